//! Makes a situation a [`Problem`], with steps that print themselves.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Situation, State};
use crate::model::{Instance, Step, StepRef};
use crate::search::{Invalid, PackedSpace, Problem};

/// An action of a [`Situation`]. It prints as `stack(A, B)`.
#[derive(Clone)]
pub struct NamedStep {
    step: Step,
    instance: Arc<Instance>,
}

impl NamedStep {
    /// The operator and its arguments.
    pub fn step(&self) -> &Step {
        &self.step
    }

    /// The problem that it belongs to.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }
}

impl PartialEq for NamedStep {
    fn eq(&self, other: &Self) -> bool {
        self.step == other.step
    }
}

impl Eq for NamedStep {}

impl Hash for NamedStep {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.step.hash(hasher);
    }
}

impl fmt::Display for NamedStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.instance.step_name(&self.step))
    }
}

impl fmt::Debug for NamedStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Situation {
    pub(crate) fn named(&self, step: StepRef<'_>) -> NamedStep {
        NamedStep {
            step: step.into(),
            instance: Arc::clone(&self.start.world().instance),
        }
    }
}

/// Its costs are in [units](crate::model::Costs::scale) of the domain, even where those are `f64`s.
///
/// `is_goal` and `successors` panic where their `try_` forms, which searches call, give an error.
impl Problem for Situation {
    type State = State;
    type Action = NamedStep;
    type Cost = u64;
    const PACKS: bool = true;

    fn start(&self) -> State {
        self.start.clone()
    }

    fn is_goal(&self, state: &State) -> bool {
        self.reached(state)
            .unwrap_or_else(|invalid| panic!("{invalid}"))
    }

    fn successors(&self, state: &State, emit: impl FnMut(NamedStep, State, u64)) {
        self.try_successors(state, emit)
            .unwrap_or_else(|invalid| panic!("{invalid}"));
    }

    fn heap_bytes(&self, state: &State) -> usize {
        state.heap_bytes()
    }

    fn unsearchable(&self) -> Option<Invalid> {
        let why = if self.tasks.is_some() {
            "a `Search` takes any steps it likes, and would ignore the problem's tasks: use a `Planner`"
        } else if !self.wishes().is_empty() {
            "a `Search` cannot weigh wishes: use a `Planner`, or drop them with `without_wishes`"
        } else {
            return self.check_sequential().err();
        };
        Some(Invalid::message(why))
    }

    fn packed(&self) -> Option<Box<dyn PackedSpace<State>>> {
        self.space(false)
    }

    fn packed_action(&self, step: u32) -> Option<NamedStep> {
        Some(self.named(self.ground_step(step)))
    }

    fn try_is_goal(&self, state: &State) -> Result<bool, Invalid> {
        self.reached(state)
    }

    fn try_successors(
        &self,
        state: &State,
        mut emit: impl FnMut(NamedStep, State, u64),
    ) -> Result<(), Invalid> {
        self.expand(state, &mut |step, next, cost| {
            emit(self.named(step), next, cost.units())
        })
    }
}
