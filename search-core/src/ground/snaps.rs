//! Grounds single moments of steps, in a grounding that was made for something that includes them.

use super::binder::{Binder, Context};
use super::halt::Halt;
use super::knowledge::{Known, with_value};
use super::tuples::{key, object};
use super::{CallRecord, Grounding, Meter, ProblemError, missing};
use crate::model::{Condition, Effect, GroundAtom, Number, Update};
use crate::task::{Draft, Expr, FactId, Read, Test, When, Write};

/// Facts from here up stand for atoms that are never true. Deleting one changes nothing, but
/// whether a step does so is still part of what it does.
pub(crate) const PHANTOM: FactId = 1 << 31;

/// Two atoms that share one only seem to interfere.
fn phantom(atom: &[u32]) -> FactId {
    PHANTOM | crate::support::hash(atom.iter().map(|&part| part.into())) as FactId
}

pub(crate) struct SnapBinder<'a> {
    cx: Context<'a>,
    binder: Binder,
}

impl Grounding {
    pub fn shared_instance(&self) -> std::sync::Arc<crate::model::Instance> {
        std::sync::Arc::clone(&self.knowledge.instance)
    }

    pub fn snap_binder<'a>(&'a self, calls: &CallRecord, meter: &'a Meter) -> SnapBinder<'a> {
        let knowledge = &self.knowledge;
        SnapBinder {
            cx: Context { knowledge, meter },
            binder: Binder {
                calls: calls.open(),
                ..Binder::default()
            },
        }
    }
}

impl SnapBinder<'_> {
    pub fn number(&mut self, number: &Number, args: &[u32]) -> Result<Expr, ProblemError> {
        self.binder.bind(args);
        self.binder
            .number(self.cx, number)
            .map_err(|halt| self.error(halt))
    }

    /// A precondition, and all the writes under their conditions.
    pub fn snap(
        &mut self,
        pre: &Condition,
        effects: &[Effect],
        args: &[u32],
    ) -> Result<(Test, Vec<When>), ProblemError> {
        if effects.is_empty() && *pre == Condition::TRUE {
            return Ok((Test::TRUE, Vec::new()));
        }
        self.binder.bind(args);
        let mut draft = self.draft(pre, effects).map_err(|halt| self.error(halt))?;
        let facts = draft.pre.facts.iter().copied().map(Test::Fact);
        let pre = Test::all(
            facts
                .chain(draft.pre.rest.conjuncts().iter().cloned())
                .collect(),
        );
        if !draft.writes.is_empty() {
            let (test, writes) = (Test::TRUE, draft.writes.into());
            draft.whens.insert(0, When { test, writes });
        }
        Ok((pre, draft.whens))
    }

    /// What it is to read an atom, unless no step can change it.
    pub fn read_of(&self, atom: &GroundAtom) -> Option<Read> {
        let (knowledge, key) = (self.cx.knowledge, key(atom.symbol, &atom.args));
        match knowledge.get(&key) {
            Some(Known::Fact(fact)) => Some(Read::Variable(fact)),
            Some(Known::Number { word, .. }) => Some(Read::Number(word)),
            Some(Known::Object { .. }) => {
                let mut objects = knowledge.instance.members.iter().flatten();
                match objects.find_map(|&value| knowledge.get(&with_value(&key, value)))? {
                    Known::Fact(fact) => Some(Read::Variable(fact)),
                    _ => None,
                }
            }
            None if knowledge.symbols[atom.symbol as usize].written => {
                Some(Read::Variable(phantom(&key)))
            }
            _ => None,
        }
    }

    fn draft(&mut self, pre: &Condition, effects: &[Effect]) -> Result<Draft, Halt> {
        let (cx, mut draft) = (self.cx, Draft::default());
        if !self.binder.requirement(cx, pre)? {
            draft.pre.rest = Test::FALSE;
            return Ok(draft);
        }
        draft
            .pre
            .assign(self.binder.parts.drain(..), cx.knowledge.vars());
        let gaps = self.binder.gaps;
        self.binder.effects(cx, effects, &mut |binder, effect| {
            let writes = writes(cx, binder, effect)?;
            if binder.guards.is_empty() {
                draft.writes.extend(writes);
            } else {
                let test = Test::junction(true, binder.guards.iter().cloned());
                let writes = writes.into();
                draft.whens.push(When { test, writes });
            }
            Ok(())
        })?;
        if self.binder.gaps > gaps {
            missing::provide_for(&mut draft, cx.knowledge);
        }
        Ok(draft)
    }

    fn error(&self, halt: Halt) -> ProblemError {
        halt.within("a step of", &self.cx.knowledge.instance.name)
    }
}

/// A write to an atom that has no place is one that nothing reachable makes, so it is left out.
fn writes(cx: Context, binder: &mut Binder, effect: &Effect) -> Result<Vec<Write>, Halt> {
    let fact = |atom: &[u32]| match cx.knowledge.get(atom) {
        Some(Known::Fact(fact)) => Some(fact),
        _ => None,
    };
    Ok(match *effect {
        Effect::Add(ref atom) => Vec::from_iter(fact(&binder.key(atom)).map(Write::Add)),
        Effect::Delete(ref atom) => {
            let atom = binder.key(atom);
            vec![Write::Delete(
                fact(&atom).map_or_else(|| phantom(&atom), |fact| fact - 1),
            )]
        }
        Effect::Assign(ref atom, value) => {
            let assignment = with_value(&binder.key(atom), object(value, &binder.binding));
            Vec::from_iter(fact(&assignment).map(Write::Assign))
        }
        Effect::Update(ref atom, update, ref amount) => {
            let Some(Known::Number { word, given }) = cx.knowledge.get(&binder.key(atom)) else {
                return Ok(Vec::new());
            };
            if update != Update::Set {
                // The old value is read, so it must have been given.
                let _: Expr = binder.state_number(cx, atom);
            }
            let flag = given.filter(|_| update == Update::Set).map(Write::Add);
            let own = Write::Update(word, update, binder.number(cx, amount)?);
            flag.into_iter().chain([own]).collect()
        }
        Effect::If(..) | Effect::For(..) => Vec::new(),
    })
}
