//! The problem's metric, and its weight for each number that steps change.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Context;
use super::init::Start;
use super::ratio::Ratio;
use super::sections::Sections;
use crate::pddl::error::Checked;
use crate::pddl::score::{Metric, TOTAL_TIME, ground, violated_name};
use crate::pddl::syntax::Word;
use crate::{Args, Arithmetic, Domain, GroundAtom, Number, SymbolId};

impl<'t> Context<'t> {
    /// The word `minimize` or `maximize`, and the formula after it, if there is a `:metric`.
    pub(super) fn metric(
        &mut self,
        problem: &Sections<'t>,
    ) -> Checked<Option<(Word<'t>, Checked<Metric>)>> {
        let Some(section) = problem.only(":metric")? else {
            return Ok(None);
        };
        let [direction, formula] = section.exactly()?;
        let direction = Word::of(direction, "`minimize` or `maximize`")?;
        let is_maximized = match direction.text {
            "minimize" => false,
            "maximize" => true,
            _ => return Err(direction.unknown("direction", ["minimize", "maximize"])),
        };
        self.is_in_metric = true;
        let formula = self.number(formula);
        self.is_in_metric = false;
        let metric = formula
            .map(|formula| Metric::new(formula, is_maximized, self.preferences.names.clone()));
        Ok(Some((direction, metric)))
    }
}

/// A weighted sum of numbers, of violated preferences and of the plan's length, to be minimized.
pub(super) struct Weights {
    pub(super) of_numbers: BTreeMap<SymbolId, BTreeMap<Args, Ratio>>,
    /// By the position of a name among those of the metric.
    pub(super) of_preferences: BTreeMap<usize, Ratio>,
    pub(super) per_step: Ratio,
}

impl Weights {
    /// Every step costs 1.
    pub(super) fn length() -> Self {
        Self {
            of_numbers: BTreeMap::new(),
            of_preferences: BTreeMap::new(),
            per_step: Ratio::ONE,
        }
    }

    /// What steps add to `total-cost`, or the length if none does.
    pub(super) fn of_total_cost(symbol: SymbolId, domain: &Domain) -> Self {
        if !domain.written_symbols()[symbol as usize] {
            return Self::length();
        }
        Self {
            of_numbers: [(symbol, [(Args::new(), Ratio::ONE)].into())].into(),
            of_preferences: BTreeMap::new(),
            per_step: Ratio::ZERO,
        }
    }

    /// Gives `None` unless the metric is such a sum, plus a constant.
    pub(super) fn of(metric: &Metric, domain: &Domain, start: &Start) -> Option<Self> {
        let (written, mut is_read) = (domain.written_symbols(), vec![false; domain.symbols.len()]);
        let note = &mut |symbol, _| is_read[symbol as usize] = !written[symbol as usize];
        metric.formula.for_each_read(note);
        let unchanging = (start.numbers()).filter(|(atom, _)| is_read[atom.symbol as usize]);
        let mut weights = Self {
            of_numbers: BTreeMap::new(),
            of_preferences: BTreeMap::new(),
            per_step: Ratio::ZERO,
        };
        let sign = Ratio::whole(if metric.is_maximized { -1 } else { 1 });
        weights.add(&metric.formula, sign, &unchanging.collect())?;
        Some(weights)
    }

    fn add(&mut self, part: &Number, weight: Ratio, known: &Unchanging<'_>) -> Option<()> {
        let total = match part {
            _ if constant(part, known).is_some() => return Some(()),
            _ if *part == TOTAL_TIME => &mut self.per_step,
            _ if let Some(name) = violated_name(part) => {
                self.of_preferences.entry(name).or_insert(Ratio::ZERO)
            }
            Number::State(atom) => {
                let GroundAtom { symbol, args } = ground(atom);
                let of_symbol = self.of_numbers.entry(symbol).or_default();
                of_symbol.entry(args).or_insert(Ratio::ZERO)
            }
            Number::Binary(operation @ (Arithmetic::Add | Arithmetic::Subtract), left, right) => {
                self.add(left, weight, known)?;
                return self.add(right, Ratio::ZERO.apply(*operation, weight)?, known);
            }
            Number::Binary(Arithmetic::Multiply, left, right)
                if let Some(factor) = constant(left, known) =>
            {
                return self.add(right, weight.times(factor)?, known);
            }
            Number::Binary(operation, left, right) => {
                let weight = weight.apply(*operation, constant(right, known)?)?;
                return self.add(left, weight, known);
            }
            _ => return None,
        };
        *total = total.apply(Arithmetic::Add, weight)?;
        Some(())
    }
}

type Unchanging<'s> = FxHashMap<&'s GroundAtom, Ratio>;

fn constant(number: &Number, known: &Unchanging<'_>) -> Option<Ratio> {
    match number {
        Number::Constant(value) => Some(Ratio::whole(*value)),
        Number::State(atom) => known.get(&ground(atom)).copied(),
        Number::Binary(operation, left, right) => {
            constant(left, known)?.apply(*operation, constant(right, known)?)
        }
        _ => None,
    }
}
