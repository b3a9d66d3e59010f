//! What a plan does to the metric, in the task's own terms.

use std::fmt;

use super::origin::Origin;
use crate::eval::{CheckError, Interpreter, ScheduleError, Snapshot};
use crate::{Atom, Costs, GroundAtom, Instance, Number, Step, Term, TimedStep, Value};

/// Stands for `total-time` in a metric, where no variable is in scope.
pub(super) const TOTAL_TIME: Number = Number::Variable { slot: 0, first: 0 };

/// Likewise for `is-violated`, with a position among the [names](Metric::preferences).
pub(super) fn violations_of(name: usize) -> Number {
    Number::Variable {
        slot: 1,
        first: name as i64,
    }
}

/// The inverse of [`violations_of`].
pub(super) fn violated_name(number: &Number) -> Option<usize> {
    match *number {
        Number::Variable { slot: 1, first } => Some(first as usize),
        _ => None,
    }
}

/// A problem's `:metric`, in which `/` is exact and the functions are not scaled.
pub(super) struct Metric {
    pub(super) formula: Number,
    pub(super) is_maximized: bool,
    /// The names of the goal's preferences.
    pub(super) preferences: Vec<String>,
    /// With no preference violated.
    pub(super) at_start: Option<f64>,
}

/// What a metric reads at one moment.
pub(super) struct Readings<'a> {
    /// `total-time`.
    pub(super) time: f64,
    pub(super) number: &'a dyn Fn(&GroundAtom) -> Option<f64>,
    /// How many preferences with this name are violated.
    pub(super) violations: &'a dyn Fn(&str) -> f64,
}

impl Metric {
    pub(super) fn new(formula: Number, is_maximized: bool, preferences: Vec<String>) -> Self {
        Self {
            formula,
            is_maximized,
            preferences,
            at_start: None,
        }
    }

    /// Its value, if it has one.
    pub(super) fn value(&self, readings: &Readings<'_>) -> Option<f64> {
        self.evaluate(&self.formula, readings)
    }

    fn evaluate(&self, part: &Number, readings: &Readings<'_>) -> Option<f64> {
        let value = match part {
            Number::Constant(value) => *value as f64,
            Number::State(atom) => (readings.number)(&ground(atom))?,
            Number::Binary(operation, left, right) => operation.on_floats(
                self.evaluate(left, readings)?,
                self.evaluate(right, readings)?,
            ),
            _ if let Some(name) = violated_name(part) => {
                (readings.violations)(&self.preferences[name])
            }
            _ => readings.time,
        };
        value.is_finite().then_some(value)
    }
}

/// An atom that stands where no variable is in scope.
pub(super) fn ground(atom: &Atom) -> GroundAtom {
    let args = atom.args.iter().map(|&term| match term {
        Term::Object(object) => object,
        Term::Variable(_) => unreachable!("no variable is in scope"),
    });
    GroundAtom {
        symbol: atom.symbol,
        args: args.collect(),
    }
}

/// How a plan fares under its task's metric. It prints as what the plan adds. [`score`] has an
/// example.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// What the plan adds to the metric, which may be negative. It is `None` if the metric lacks a
    /// value at either end of the plan.
    pub added: Option<f64>,
    /// The metric's value after the plan, if it has one.
    pub value: Option<f64>,
    /// The same as `added`, exactly, if the metric is minimized and every step adds a whole number
    /// that is not negative. Then it is the plan's `cost()` too.
    pub cost: Option<u64>,
    /// When the last step of a timed plan ends.
    pub makespan: Option<f64>,
}

/// Its numbers are never NaN.
impl Eq for Score {}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.cost, self.added) {
            (Some(cost), _) => cost.fmt(f),
            (None, Some(added)) => added.fmt(f),
            (None, None) => f.pad("undefined"),
        }
    }
}

/// Replays a plan from the task's start, and measures it by the metric as that was written.
///
/// ```
/// use search_core::pddl::{self, Source};
///
/// let domain = Source::new("lamp", "(define (domain lamp) (:predicates (lit)) (:functions (oil))
///     (:action light :effect (and (lit) (decrease (oil) 0.25))))");
/// let problem = Source::new("dusk", "(define (problem dusk) (:init (= (oil) 2))
///     (:goal (lit)) (:metric maximize (oil)))");
/// let task = pddl::read(&domain, &problem)?;
/// let score = pddl::score(&task, &pddl::read_steps(&task, &Source::new("plan", "(light)"))?)?;
/// assert_eq!((score.added, score.value), (Some(-0.25), Some(1.75)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Names the first step that cannot be taken, or the part of the goal that is not met.
pub fn score(instance: &Instance, steps: &[Step]) -> Result<Score, CheckError> {
    let interpreter = Interpreter::new(instance);
    let (end, cost) = interpreter.outcome(&interpreter.start(), steps, &instance.goal)?;
    Ok(Score {
        cost: has_plain_metric(instance).then_some(cost.units()),
        ..measured(
            instance,
            &end,
            steps.len() as f64,
            instance.domain.costs.value(cost),
        )
    })
}

/// Checks a timed plan from the task's start, and measures it by the metric as that was written.
/// [`read_timed_steps`](super::read_timed_steps) has an example.
///
/// # Errors
/// Names the first thing that goes wrong, and its time.
pub fn score_schedule(instance: &Instance, steps: &[TimedStep]) -> Result<Score, ScheduleError> {
    let (interpreter, domain) = (Interpreter::new(instance), &instance.domain);
    let totals = interpreter.check_schedule(&interpreter.start(), steps, &instance.goal)?;
    let makespan = domain.units(totals.makespan);
    let cost = domain.price_of_time() * makespan + domain.costs.value(totals.price);
    Ok(Score {
        makespan: Some(makespan),
        ..measured(instance, &totals.end, makespan, cost)
    })
}

/// The score of a plan that takes this `time`, has this `cost` and leads to `end`.
fn measured(instance: &Instance, end: &Snapshot, time: f64, cost: f64) -> Score {
    let (domain, metric) = (&instance.domain, metric_of(instance));
    let at_start = metric.map_or(Some(0.0), |metric| metric.at_start);
    let (added, value) = if domain.unpriced_metric.is_some() {
        let read = |atom: &GroundAtom| match end.get(atom)? {
            Value::Number(units) => Some(units as f64 / domain.symbol(atom.symbol).scale as f64),
            Value::Real(value) => Some(value.get()),
            _ => None,
        };
        let mut violated = rustc_hash::FxHashMap::<_, f64>::default();
        let missed = Interpreter::new(instance).missed(end);
        for &at in missed.iter().flatten() {
            *violated
                .entry(instance.wishes[at].name.as_deref())
                .or_default() += 1.0;
        }
        let readings = Readings {
            time,
            number: &read,
            violations: &|name| violated.get(&Some(name)).copied().unwrap_or(0.0),
        };
        let value = metric.and_then(|metric| metric.value(&readings));
        let added = value.zip(at_start).map(|(end, start)| sum(end, -start));
        (added, value.map(|value| sum(value, 0.0)))
    } else {
        let is_maximized = metric.is_some_and(|metric| metric.is_maximized);
        let added = sum(if is_maximized { -cost } else { cost }, 0.0);
        (Some(added), at_start.map(|start| sum(start, added)))
    };
    Score {
        added,
        value,
        cost: None,
        makespan: None,
    }
}

/// Whether a plan's cost is just what it adds to the metric.
pub fn has_plain_metric(instance: &Instance) -> bool {
    instance.domain.costs == Costs::Whole
        && instance.domain.unpriced_metric.is_none()
        && metric_of(instance).is_none_or(|metric| !metric.is_maximized)
}

fn metric_of(instance: &Instance) -> Option<&Metric> {
    Origin::of(instance)?.metric.as_ref()
}

/// The sum without the noise of binary rounding, which lies past the 14th digit of the larger part.
fn sum(left: f64, right: f64) -> f64 {
    let first_digit = left.abs().max(right.abs()).log10().floor().max(-100.0);
    let places = (13.0 - first_digit).max(0.0) as usize;
    let rounded = format!("{:.places$}", left + right).parse::<f64>();
    // Adding 0 turns -0 into 0.
    rounded.expect("a printed number can be read") + 0.0
}
