//! Takes steps from a user's state.
//!
//! The ground task gives the quick "yes". Anything else is put to the lifted interpreter, which
//! can name the cause.

use std::borrow::Cow;
use std::sync::Arc;

use search_model::costs::Price;

use super::{GroundGoal, Situation, State};
use crate::ground::{Grounding, ProblemError, key};
use crate::model::eval::{CheckError, Interpreter, StepError};
use crate::model::{Step, StepRef, Value};
use crate::search::Invalid;
use crate::search::engine::PackedStore;
use crate::task::{Cursor, Failure, OpId, Packed, Scratch, Task, copy_state};

#[derive(Debug, Default)]
pub(super) struct Buffers {
    pub scratch: Scratch,
    pub ops: Vec<OpId>,
    /// The states of a search.
    pub store: PackedStore,
}

impl Situation {
    /// The goal, ground for a task that `state` fits, and the state in that task's form.
    #[inline]
    pub(super) fn packed(
        &self,
        state: &State,
    ) -> Result<(Cow<'_, Arc<GroundGoal>>, Packed), Invalid> {
        self.check_owns(state).map_err(Invalid::message)?;
        let goal = if self.goal.refusal.is_none() && self.goal.variant.holds(&state.edits) {
            Cow::Borrowed(&*self.goal)
        } else {
            let goal = state
                .world()
                .any_goal_for(&state.edits, self.goal(), self.wishes());
            Cow::Owned(goal.map_err(Invalid::message)?)
        };
        let packed = state.pack(&goal.variant);
        Ok((goal, packed))
    }

    /// Whether a plan may end in `state`.
    ///
    /// # Errors
    /// Fails if the goal cannot be evaluated, or the state is another problem's.
    #[doc(hidden)]
    pub fn reached(&self, state: &State) -> Result<bool, Invalid> {
        if let Some(errand) = self.unground()
            && self.check_owns(state).is_ok()
            && let Some(reached) = errand.starts_at_goal()
        {
            return Ok(reached);
        }
        let (goal, packed) = self.packed(state)?;
        let task = &goal.grounding.task;
        let invalid = |failure| {
            let cause = task.rules.cause(failure, &task.vars, &packed);
            Invalid::SetAside(goal.grounding.fault_text(None, cause))
        };
        let mut reached = goal.guard.holds(&task.vars, &packed).map_err(invalid)?;
        for violation in &task.constraints.violations {
            if !reached {
                break;
            }
            reached = !violation.holds(&task.vars, &packed).map_err(invalid)?;
        }
        Ok(reached)
    }

    /// Calls `emit(step, next state, cost)` for each step that applies in `state`, in the order of
    /// the operators and then of their arguments.
    ///
    /// # Errors
    /// Fails, after all the others, if a step cannot be evaluated. Fails at once if the state is another problem's.
    #[doc(hidden)]
    pub fn expand(
        &self,
        state: &State,
        emit: &mut dyn FnMut(StepRef<'_>, State, Price),
    ) -> Result<(), Invalid> {
        if self.is_lifted() {
            return self.expand_lifted(state, emit);
        }
        let (goal, before) = self.packed(state)?;
        let (grounding, mut after) = (&*goal.grounding, before.clone());
        let mut buffers: Box<Buffers> = goal.spares.take().unwrap_or_default();
        let Buffers { scratch, ops, .. } = &mut *buffers;
        goal.variant.list_candidates(&before, scratch, ops);
        let mut fault = None;
        for &op in &*ops {
            copy_state(&before, &mut after);
            let step = grounding.step(op);
            let units = grounding.task.step(op, &before, &mut after, scratch);
            let price = |units| grounding.price(op, units, &before);
            match units.and_then(|units| units.map(price).transpose()) {
                Ok(Some(cost)) => emit(step, state.unpack(&goal.variant, &after), cost),
                Ok(None) => {}
                Err(Failure::Broken) => {
                    if let Ok((next, cost)) = self.take_step(state, &step.into()) {
                        emit(step, next, cost);
                    }
                }
                Err(failure @ Failure::NegativeCost) => {
                    return Err(grounding.invalid(Some(op), failure));
                }
                Err(failure) => _ = fault.get_or_insert((op, failure)),
            }
        }
        goal.spares.give_back(buffers);
        fault.map_or(Ok(()), |(op, failure)| {
            Err(Invalid::SetAside(grounding.fault_text(Some(op), failure)))
        })
    }

    /// The state after some steps and their cost, if the ground task can vouch for them.
    fn replay(&self, state: &State, steps: &[Step]) -> Option<(State, Price)> {
        let (goal, start) = self.packed(state).ok()?;
        state
            .gives(goal.needs.iter().map(|need| &need.atom))
            .then_some(())?;
        let grounding = &*goal.grounding;
        let Task {
            vars, constraints, ..
        } = &grounding.task;
        let mut folded =
            (grounding.folded_violations.iter()).map(|&at| &constraints.violations[at as usize]);
        if folded.any(|test| test.holds(vars, &start) != Ok(false) && !constraints.may_last(test)) {
            return None;
        }
        let (mut cursor, mut total) = (
            Cursor::new(&grounding.task, &start),
            self.instance().domain.costs.nothing(),
        );
        for step in steps {
            total = total.plus(take(grounding, &mut cursor, step)?.1)?;
        }
        Some((state.unpack(&goal.variant, cursor.state()), total))
    }

    /// The ground operators that take some steps from the start, as far as they apply.
    pub(crate) fn route(&self, steps: &[Step]) -> Vec<OpId> {
        let grounding = &self.goal.grounding;
        let mut cursor = Cursor::new(&grounding.task, &self.packed_start());
        steps
            .iter()
            .map_while(|step| Some(take(grounding, &mut cursor, step)?.0))
            .collect()
    }

    /// The state after a step, and the step's cost.
    pub(crate) fn take_step(
        &self,
        state: &State,
        step: &Step,
    ) -> Result<(State, Price), StepError> {
        if let Some(outcome) = self.replay(state, std::slice::from_ref(step)) {
            return Ok(outcome);
        }
        let refused = |error| self.refusal(step, &error);
        self.check_owns(state).map_err(refused)?;
        let before = state.snapshot();
        let (after, cost) = Interpreter::new(self.instance()).successor(&before, step)?;
        let deleted = before
            .entries()
            .into_iter()
            .filter(|(atom, _)| after.get(atom).is_none());
        let mut next = state.clone();
        for (atom, value) in deleted
            .map(|(atom, _)| (atom, Value::Truth(false)))
            .chain(after.entries())
        {
            next.write(&atom, value).map_err(refused)?;
        }
        Ok((next, cost))
    }

    /// The cost of steps that lead from `state` to the goal, or `None` if they do not.
    pub(crate) fn quick_check(&self, state: &State, steps: &[Step]) -> Option<Price> {
        let (end, cost) = self.replay(state, steps)?;
        self.reached(&end).ok()?.then_some(())?;
        self.with_missed(cost, &end)
    }

    /// Replays steps from `state` on the lifted model, and gives their cost.
    pub(crate) fn validate_steps(
        &self,
        state: &State,
        steps: &[Step],
    ) -> Result<Price, CheckError> {
        self.check_owns(state)
            .map_err(|_| CheckError::ForeignState)?;
        Interpreter::new(self.instance())
            .with_wishes(self.wishes())
            .price(&state.snapshot(), steps, self.goal())
    }

    fn refusal(&self, step: &Step, error: &ProblemError) -> StepError {
        StepError::BadArgument {
            step: self.instance().step_name(step),
            reason: error.to_string(),
        }
    }
}

/// Takes a step if it applies, and gives its operator and its cost.
#[inline]
fn take(grounding: &Grounding, cursor: &mut Cursor<'_>, step: &Step) -> Option<(OpId, Price)> {
    let op = grounding.op(&key(step.operator, &step.args))?;
    let op = grounding.case_in(op, cursor.state());
    Some((op, grounding.take(op, cursor).ok()??))
}
