//! Decides whether costs can stand for the metric.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::cost::{Setting, improvable_by};
use super::init::Start;
use super::metric::Weights;
use super::ratio::Ratio;
use super::snaps::Snaps;
use crate::pddl::ErrorKind;
use crate::pddl::error::{Checked, Mistake};
use crate::pddl::score::{Metric, Readings};
use crate::pddl::syntax::Word;
use crate::{Condition, Domain, ObjectId};

/// What becomes of the problem's metric.
pub(in crate::pddl) enum Pricing {
    /// It gives the costs, unless its form rules that out.
    ByMetric,
    /// For this reason, every step costs 1, and the metric's functions are numbers like any other.
    Refused(String),
}

type Priced = (Option<Metric>, BTreeMap<usize, Ratio>, Option<Box<Mistake>>);

impl Pricing {
    /// For an operator whose cost would be negative.
    pub(in crate::pddl) fn refused_by(operator: &str) -> Self {
        Self::Refused(improvable_by(operator))
    }

    /// Sets the operators' costs. Gives the metric, the worths of its preferences, and why they do
    /// not stand for it, if so.
    pub(super) fn apply(
        self,
        written: Option<(Word<'_>, Checked<Metric>)>,
        domain: &mut Domain,
        (members, start, goal, snaps): (&[Vec<ObjectId>], &mut Start, &Condition, &Snaps),
    ) -> Checked<Priced> {
        let (metric, weights) = match written {
            None => (None, Ok(Weights::length())),
            Some((_, Err(why))) if why.kind() == ErrorKind::Unsupported => (None, Err(why)),
            Some((direction, metric)) => {
                let mut metric = metric?;
                metric.at_start = value_at_start(&metric, domain, start);
                let weights = self.weights(&metric, domain, start, snaps).map_err(|why| {
                    let message = format!("the metric cannot be optimised, since {why}");
                    direction.mistake(ErrorKind::Unsupported, message)
                });
                (Some(metric), weights)
            }
        };
        if let (Some(metric), Ok(_)) = (&metric, &weights) {
            let (written, symbols) = (domain.written_symbols(), &mut domain.symbols);
            metric.formula.for_each_read(&mut |symbol, _| {
                symbols[symbol as usize].is_fixed = !written[symbol as usize];
            });
        }
        let unpriced = metric.as_ref().filter(|_| weights.is_err());
        let setting = Setting {
            members,
            start,
            goal,
            unpriced: unpriced.map(|metric| &metric.formula),
        };
        let (weights, unpriced) = match weights {
            Ok(weights) => (weights, None),
            Err(why) => (Weights::length(), Some(why)),
        };
        let worths = weights.of_preferences.clone();
        snaps.charge(weights, domain, setting);
        Ok((metric, worths, unpriced))
    }

    fn weights(
        self,
        metric: &Metric,
        domain: &Domain,
        start: &Start,
        snaps: &Snaps,
    ) -> Result<Weights, String> {
        if let Self::Refused(why) = self {
            return Err(why);
        }
        let weights = Weights::of(metric, domain, start);
        let weights = weights.ok_or("it is not a sum with unchanging weights")?;
        if let Some((&name, _)) = (weights.of_preferences.iter()).find(|it| it.1.numerator < 0) {
            return Err(format!(
                "violating `{}` improves it",
                metric.preferences[name]
            ));
        }
        let obstacle = (weights.obstacle(domain)).or_else(|| snaps.obstacle(&weights, domain));
        obstacle.map_or(Ok(weights), Err)
    }
}

/// A function that has no value yet counts as 0, as `total-cost` usually does.
fn value_at_start(metric: &Metric, domain: &Domain, start: &Start) -> Option<f64> {
    let mut is_read = vec![false; domain.symbols.len()];
    (metric.formula).for_each_read(&mut |symbol, _| is_read[symbol as usize] = true);
    let values = (start.numbers()).filter(|(atom, _)| is_read[atom.symbol as usize]);
    let values: FxHashMap<_, _> = values.collect();
    let read = |atom: &_| Some(values.get(atom).map_or(0.0, |value| value.to_f64()));
    metric.value(&Readings {
        time: 0.0,
        number: &read,
        violations: &|_| 0.0,
    })
}
