//! Planning and state-space search.

pub mod model;

#[cfg(feature = "pddl")]
pub mod pddl;
#[cfg(feature = "pddl")]
mod sexpr;

pub mod search;

mod ground;
mod pace;
mod planner;
mod planning;
mod situation;
mod task;

pub use ground::ProblemError;
pub use model::StepRef;
pub use model::eval::{CheckError, StepError};
pub use planner::{Planner, PlannerPlans, PlannerRun};
pub use planning::Planning;
pub use situation::{NamedStep, Situation, State};

pub use search::{Cancel, Cost, Invalid, Limit, Limits, NoPlan, Plan, Problem, Stats};

/// Everything that a program needs to state and solve a problem.
pub mod prelude {
    pub use crate::search::{Cancel, Cost, Invalid, Limit, Limits, NoPlan, Plan, Problem, Stats};
    pub use crate::{CheckError, Planner, PlannerRun, Planning, ProblemError, State, StepError};
}
