//! A relaxation that covers any number of copies of a PDDL action that adds to a number.
//!
//! Nothing keeps such an action from overlapping itself, so no search can try all its schedules. Here
//! its first use makes the number *loose*, which means that it passes every test from then on. Each
//! schedule is still valid, so the cheapest one of the relaxation is a lower bound.

use std::sync::Arc;

use super::for_each_write;
use crate::model::{
    Atom, Condition, Effect, Instance, Number, Symbol, SymbolId, SymbolKind, Update,
};

/// The relaxation, unless there is no such action, or more than conditions depend on its numbers.
pub(crate) fn loosened(problem: &Instance) -> Option<Instance> {
    let mut relaxed = problem.clone();
    let domain = Arc::make_mut(&mut relaxed.domain);
    let mut flags = Flags(vec![None; domain.symbols.len()]);
    for timing in domain.operators.iter_mut().flat_map(|op| &mut op.timing) {
        let mut takes_a_fact = false;
        for_each_write(&timing.at_start.effects, &mut |_, write| {
            takes_a_fact |= !matches!(write, Effect::Update(..));
        });
        if !takes_a_fact {
            flags.raise(&mut timing.at_start.effects, &mut domain.symbols);
            flags.raise(&mut timing.at_end.effects, &mut domain.symbols);
        }
    }
    let mut is_read = flags.0.iter().all(Option::is_none);
    let note = &mut |symbol: SymbolId, _| is_read |= flags.0[symbol as usize].is_some();
    for operator in &domain.operators {
        operator.timing().duration.for_each_read(note);
        operator.cost.for_each_read(note);
        operator.all_effects().for_each(|it| it.for_each_read(note));
    }
    (domain.rules.iter()).for_each(|rule| rule.body.for_each_read(note));
    (!is_read).then_some(())?;

    for operator in &mut domain.operators {
        flags.excuse(&mut operator.pre, true)?;
        if let Some(timing) = &mut operator.timing {
            for (_, condition) in super::windows::conditions(timing) {
                flags.excuse(condition, true)?;
            }
        }
    }
    for never in &mut domain.constraints {
        flags.excuse(&mut never.body, false)?;
    }
    let wishes = relaxed.wishes.iter_mut().map(|wish| &mut wish.condition);
    for wanted in wishes.chain([&mut relaxed.goal]) {
        flags.excuse(wanted, true)?;
    }
    Some(relaxed)
}

/// For each number that can become loose, the fact that says it has.
struct Flags(Vec<Option<SymbolId>>);

impl Flags {
    /// Makes each effect that adds to a number loosen it instead.
    fn raise(&mut self, effects: &mut [Effect], symbols: &mut Vec<Symbol>) {
        for effect in effects {
            match effect {
                Effect::Update(atom, update, _) if *update != Update::Set => {
                    let symbol = *self.0[atom.symbol as usize].get_or_insert_with(|| {
                        let params = symbols[atom.symbol as usize].params.clone();
                        symbols.push(Symbol::new("loose", params, SymbolKind::Fact));
                        symbols.len() as SymbolId - 1
                    });
                    let args = atom.args.clone();
                    *effect = Effect::Add(Atom { symbol, args });
                }
                Effect::If(_, then, otherwise) => {
                    self.raise(then, symbols);
                    self.raise(otherwise, symbols);
                }
                Effect::For(_, body) => self.raise(body, symbols),
                _ => {}
            }
        }
    }

    /// Gives each comparison of a loose number the `truth` that is wanted of it.
    fn excuse(&self, condition: &mut Condition, truth: bool) -> Option<()> {
        match condition {
            Condition::Compare(_, left, right) => {
                let mut parts = Vec::new();
                self.list(left, &mut parts)?;
                self.list(right, &mut parts)?;
                if !parts.is_empty() {
                    let (is_loose, test) = (Condition::Or(parts), condition.clone());
                    *condition = match truth {
                        true => Condition::Or(vec![is_loose, test]),
                        false => Condition::And(vec![!is_loose, test]),
                    };
                }
                Some(())
            }
            Condition::Not(inner) => self.excuse(inner, !truth),
            Condition::All(_, body) | Condition::Any(_, body) => self.excuse(body, truth),
            Condition::And(parts) | Condition::Or(parts) => {
                (parts.iter_mut()).try_for_each(|part| self.excuse(part, truth))
            }
            _ => Some(()),
        }
    }

    /// Lists the flags of the numbers that one reads. A sum, which PDDL lacks, is refused.
    fn list(&self, number: &Number, flags: &mut Vec<Condition>) -> Option<()> {
        match number {
            Number::State(Atom { symbol, args }) => {
                let flag = self.0[*symbol as usize].map(|symbol| (symbol, args.clone()));
                flags.extend(flag.map(|(symbol, args)| Condition::Fact(Atom { symbol, args })));
                Some(())
            }
            Number::Binary(_, left, right) => self.list(left, flags).and(self.list(right, flags)),
            Number::Abs(inner) | Number::Unary(_, inner) => self.list(inner, flags),
            Number::Sum(..) => None,
            _ => Some(()),
        }
    }
}
