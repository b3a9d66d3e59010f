//! Which way each symbol would have to change to be of use to something.

use super::for_each_write;
use crate::model::{
    Arithmetic, Comparison, Condition, Domain, Effect, Instance, Number, SymbolId, Timing, Update,
    Value,
};

/// For each symbol, whether its fall and whether its rise may help.
pub(crate) struct Wants(Vec<[bool; 2]>);

impl Wants {
    pub fn of(problem: &Instance) -> Self {
        let domain = &*problem.domain;
        let mut wants = Self(vec![[false; 2]; domain.symbols.len()]);
        for operator in &domain.operators {
            let timing = operator.timing();
            for part in [
                &timing.pre,
                &timing.uses.pre,
                &timing.at_start.pre,
                &timing.during,
                &timing.at_end.pre,
            ] {
                wants.condition(part, true);
            }
            let either = &mut |symbol: SymbolId, _| wants.0[symbol as usize] = [true; 2];
            operator
                .all_effects()
                .for_each(|effect| effect.for_each_read(either));
            timing.duration.for_each_read(either);
            operator.cost.for_each_read(either);
        }
        domain
            .constraints
            .iter()
            .for_each(|never| wants.condition(&never.body, false));
        problem
            .deadlines
            .iter()
            .for_each(|deadline| wants.condition(&deadline.condition, true));
        wants.spread(domain);
        wants
    }

    pub fn with_goal(problem: &Instance) -> Self {
        let mut wants = Self::of(problem);
        wants.condition(&problem.goal, true);
        wants.spread(&problem.domain);
        wants
    }

    /// Whether giving an atom this value may spoil something.
    pub fn may_harm(&self, symbol: SymbolId, value: Value) -> bool {
        match value {
            Value::Truth(truth) => self.0[symbol as usize][usize::from(!truth)],
            _ => self.0[symbol as usize] != [false; 2],
        }
    }

    /// Passes what is wanted of derived facts on to what they are derived from.
    fn spread(&mut self, domain: &Domain) {
        loop {
            let before = self.0.clone();
            for rule in &domain.rules {
                for truth in [false, true] {
                    if before[rule.symbol as usize][usize::from(truth)] {
                        self.condition(&rule.body, truth);
                    }
                }
            }
            if before == self.0 {
                return;
            }
        }
    }

    fn condition(&mut self, condition: &Condition, truth: bool) {
        match condition {
            Condition::Fact(atom) => self.0[atom.symbol as usize][usize::from(truth)] = true,
            Condition::Is(atom, _) => self.0[atom.symbol as usize] = [true; 2],
            Condition::Compare(comparison, left, right) => {
                let comparison = if truth {
                    *comparison
                } else {
                    comparison.negated()
                };
                for rises in [false, true] {
                    let barred = match rises {
                        true => [Comparison::Less, Comparison::AtMost],
                        false => [Comparison::Greater, Comparison::AtLeast],
                    };
                    if !barred.contains(&comparison) {
                        self.number(left, rises);
                        self.number(right, !rises);
                    }
                }
            }
            Condition::Not(inner) => self.condition(inner, !truth),
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter().for_each(|part| self.condition(part, truth))
            }
            Condition::All(_, body) | Condition::Any(_, body) => self.condition(body, truth),
            _ => {}
        }
    }

    fn number(&mut self, number: &Number, rises: bool) {
        let is_positive = |number: &Number| number.literal().is_some_and(|it| it >= 0);
        match number {
            Number::State(atom) => self.0[atom.symbol as usize][usize::from(rises)] = true,
            Number::Binary(operation, left, right) => match operation.on_integers() {
                Arithmetic::Add | Arithmetic::Min | Arithmetic::Max | Arithmetic::Subtract => {
                    self.number(left, rises);
                    self.number(
                        right,
                        rises != (operation.on_integers() == Arithmetic::Subtract),
                    );
                }
                Arithmetic::Multiply | Arithmetic::Divide if is_positive(right) => {
                    self.number(left, rises)
                }
                Arithmetic::Multiply if is_positive(left) => self.number(right, rises),
                _ => self.either_way(number),
            },
            Number::Unary(_, inner) => self.number(inner, rises),
            Number::Sum(_, filter, term) => {
                self.number(term, rises);
                self.condition(filter, rises);
                if !is_positive(term) {
                    self.condition(filter, !rises);
                }
            }
            _ => self.either_way(number),
        }
    }

    fn either_way(&mut self, number: &Number) {
        number.for_each_read(&mut |symbol, _| self.0[symbol as usize] = [true; 2]);
    }

    /// Whether a step's start provides something that its end takes away.
    pub fn is_envelope(&self, timing: &Timing) -> bool {
        let direction = |write: &Effect| match write {
            Effect::Add(_)
            | Effect::Assign(..)
            | Effect::Update(_, Update::Increase | Update::RealIncrease, _) => Some(true),
            Effect::Update(_, Update::Set, _) => None,
            _ => Some(false),
        };
        let mut is_envelope = false;
        for_each_write(&timing.uses.effects, &mut |atom, _| {
            is_envelope |= self.0[atom.symbol as usize][0]
        });
        for_each_write(&timing.at_start.effects, &mut |atom, write| {
            let Some(rises) =
                direction(write).filter(|&it| self.0[atom.symbol as usize][usize::from(it)])
            else {
                return;
            };
            for_each_write(&timing.at_end.effects, &mut |other, last| {
                is_envelope |= other == atom
                    && (direction(last) != Some(rises) || matches!(last, Effect::Assign(..)));
            });
        });
        is_envelope
    }
}
