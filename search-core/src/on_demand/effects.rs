//! Grounds an operator's effects into the writes of the draft.

use super::Outcome;
use super::binder::{Binder, Cell, UNKNOWN};
use super::census::filter_of;
use crate::model::{Atom, Condition, Effect, Update};
use crate::task::{Expr, Test, When, Write};

impl Binder<'_> {
    /// They are `uncertain` if it is unknown whether they happen.
    pub fn effects(&mut self, effects: &[Effect], uncertain: bool) -> Outcome<()> {
        for effect in effects {
            match effect {
                Effect::If(condition, then, otherwise) => {
                    self.branch((condition, true), then, uncertain)?;
                    if !otherwise.is_empty() {
                        self.branch((condition, false), otherwise, uncertain)?;
                    }
                }
                Effect::For(variables, body) => {
                    let uncertain =
                        uncertain || variables.iter().any(|it| self.is_left_open(it.extent));
                    self.for_bindings(variables, (filter_of(body), true), &mut |binder| {
                        binder.effects(body, uncertain).map(|()| false)
                    })?;
                }
                Effect::Add(atom)
                | Effect::Delete(atom)
                | Effect::Assign(atom, _)
                | Effect::Update(atom, ..) => match self.mover {
                    Some(mover) if mover.symbol == atom.symbol => {
                        self.displace(effect, mover.argument)
                    }
                    _ => self.write(atom, effect, uncertain)?,
                },
            }
        }
        Ok(())
    }

    fn branch(
        &mut self,
        (condition, truth): (&Condition, bool),
        effects: &[Effect],
        uncertain: bool,
    ) -> Outcome<()> {
        let unknowns = self.unknowns();
        let guard = self.test(condition, truth)?;
        let uncertain = uncertain || self.unknowns() != unknowns;
        match guard {
            Test::Constant(false) => return Ok(()),
            Test::Constant(true) => return self.effects(effects, uncertain),
            _ => {}
        }
        let was_guarded = self.is_guarded;
        self.is_guarded |= !matches!(guard, Test::Within { .. });
        self.draft.guards.push(guard);
        let outer = self.draft.writes.len();
        self.effects(effects, uncertain)?;
        let draft = &mut *self.draft;
        let test = Test::junction(true, draft.guards.iter().cloned());
        if draft.writes.len() > outer || test.can_fail() {
            let writes = draft.writes.drain(outer..).collect();
            draft.whens.push(When { test, writes });
        }
        draft.guards.pop();
        self.is_guarded = was_guarded;
        Ok(())
    }

    /// Notes a write to the mover, which is under no condition.
    #[inline]
    fn displace(&mut self, effect: &Effect, argument: Option<usize>) {
        match (effect, argument) {
            _ if self.abstraction.is_some() => {}
            (&Effect::Assign(_, to), _) => self.draft.to = Some(self.object(to)),
            (Effect::Add(atom), Some(at)) => self.draft.to = Some(self.object(atom.args[at])),
            (Effect::Delete(atom), Some(at)) => {
                self.draft.leaves = self.object(atom.args[at]) == self.here
            }
            _ => {}
        }
    }

    fn write(&mut self, atom: &Atom, effect: &Effect, uncertain: bool) -> Outcome<()> {
        let unknowns = self.unknowns();
        let mut uncertain = uncertain;
        let write = match (effect, self.read(atom)?) {
            (Effect::Add(_), Cell::Fact(fact)) => Some(Write::Add(fact)),
            (Effect::Delete(_), Cell::Fact(fact)) => Some(Write::Delete(fact - 1)),
            (&Effect::Assign(_, value), Cell::Word(word)) => {
                uncertain |= self.object(value) == UNKNOWN;
                Some(Write::Update(
                    word,
                    Update::Set,
                    Expr::Constant(self.object(value).into()),
                ))
            }
            (Effect::Update(_, update, amount), Cell::Word(word)) => {
                Some(Write::Update(word, *update, self.number(amount)?))
            }
            // A fact that is so for ever.
            _ => None,
        };
        match &mut self.abstraction {
            Some(it) if uncertain || it.unknowns != unknowns => {
                it.is_dropped[atom.symbol as usize] = true
            }
            _ => self.draft.writes.extend(write),
        }
        Ok(())
    }
}
