//! Carries a goal over to another problem of the same domain, whose objects may differ.

use std::sync::Arc;

use super::Situation;
use crate::ground::ProblemError;
use crate::model::{Atom, Condition, Instance, Number, Term};

impl Situation {
    /// A copy of `fresh` with this one's goal and wishes. Those that this one's problem declared
    /// give way to those of `fresh`.
    pub(crate) fn carried_to(&self, fresh: &Self) -> Result<Self, ProblemError> {
        let (declared, mut carried) = (self.instance(), fresh.clone());
        let (tasks, declared_tasks) = (self.tasks.as_ref(), self.start.world().tasks.as_ref());
        if tasks.map(Arc::as_ptr) != declared_tasks.map(Arc::as_ptr) {
            return Err(ProblemError::TasksNotCarried);
        }
        let transfer = Transfer {
            from: declared,
            to: fresh.instance(),
        };
        if self.goal.is_replaced {
            let mut goal = self.goal().clone();
            transfer.require_same_units(&goal)?;
            transfer.condition(&mut goal);
            carried = carried.with_condition(goal)?;
        }
        if self.wishes() != declared.wishes {
            let mut wishes = self.wishes().to_vec();
            if !wishes.is_empty() && declared.domain.costs != fresh.instance().domain.costs {
                return Err(other_units("costs"));
            }
            (wishes.iter()).try_for_each(|wish| transfer.require_same_units(&wish.condition))?;
            (wishes.iter_mut()).for_each(|wish| transfer.condition(&mut wish.condition));
            carried = carried.wishing(&wishes)?;
        }
        Ok(carried)
    }
}

struct Transfer<'a> {
    from: &'a Instance,
    to: &'a Instance,
}

fn other_units(what: &str) -> ProblemError {
    let message = format!(
        "the new problem counts {what} in other units, so its goals must be set anew: make a new follower"
    );
    ProblemError::Pddl { message }
}

impl Transfer<'_> {
    /// Each problem of a domain from PDDL has units of its own, in which its goals are stated.
    fn require_same_units(&self, condition: &Condition) -> Result<(), ProblemError> {
        let mut differing = None;
        condition.for_each_read(&mut |symbol, _| {
            let [old, new] = [self.from, self.to].map(|it| it.domain.symbol(symbol));
            if (old.kind, old.scale) != (new.kind, new.scale) {
                differing = Some(other_units(&format!("`{}`", old.name)));
            }
        });
        differing.map_or(Ok(()), Err)
    }

    /// A fact or a comparison about an object that is gone is false.
    fn condition(&self, condition: &mut Condition) {
        let is_there = match condition {
            Condition::Fact(atom) => self.atom(atom),
            Condition::Is(atom, value) => self.atom(atom) && self.term(value),
            Condition::Same(left, right) => self.term(left) && self.term(right),
            Condition::Compare(_, left, right) => self.number(left) && self.number(right),
            Condition::Not(inner) | Condition::All(_, inner) | Condition::Any(_, inner) => {
                return self.condition(inner);
            }
            Condition::And(parts) | Condition::Or(parts) => {
                return parts.iter_mut().for_each(|part| self.condition(part));
            }
            Condition::Rust(_) => true,
        };
        if !is_there {
            *condition = Condition::Or(Vec::new());
        }
    }

    fn number(&self, number: &mut Number) -> bool {
        match number {
            Number::Constant(_) | Number::Real(_) | Number::Variable { .. } | Number::Rust(_) => {
                true
            }
            Number::State(atom) => self.atom(atom),
            Number::Binary(_, left, right) => self.number(left) && self.number(right),
            Number::Abs(inner) | Number::Unary(_, inner) => self.number(inner),
            Number::Sum(_, filter, term) => {
                self.condition(filter);
                if !self.number(term) {
                    **filter = Condition::Or(Vec::new());
                }
                true
            }
        }
    }

    fn atom(&self, atom: &mut Atom) -> bool {
        atom.args.iter_mut().all(|arg| self.term(arg))
    }

    fn term(&self, term: &mut Term) -> bool {
        let Term::Object(object) = term else {
            return true;
        };
        let objects = &mut self.to.members.iter().flatten().copied();
        let found = (self.to.host).counterpart(&*self.from.host, *object, objects);
        found.map(|own| *object = own).is_some()
    }
}
