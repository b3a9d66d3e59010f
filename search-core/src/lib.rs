//! Planning and state-space search.

pub mod model;

#[cfg(feature = "pddl")]
pub mod pddl;
#[cfg(any(feature = "pddl", feature = "pattern"))]
mod sexpr;

#[cfg(any(feature = "explorer", feature = "picture"))]
mod changes;
#[cfg(feature = "explorer")]
pub mod explorer;
#[cfg(feature = "pattern")]
pub mod pattern;
#[cfg(feature = "picture")]
pub mod picture;
#[cfg(feature = "prompt")]
pub mod prompt;

pub mod search;

mod explain;
mod ground;
mod pace;
mod planner;
mod planning;
mod situation;
mod task;
#[cfg(test)]
mod testing;
mod typed;

// Lets the test support be shared with the workspace's tests.
#[cfg(test)]
extern crate self as search_core;

pub use explain::{Link, Missing, Rationale, Root, WhyNot};
pub use ground::ProblemError;
pub use model::StepRef;
pub use model::eval::{CheckError, StepError};
pub use planner::{FollowError, Follower, Planner, PlannerPlans, PlannerRun, Thought, ThoughtKind};
pub use planning::Planning;
pub use situation::{NamedStep, Situation, State};
#[doc(hidden)]
pub use typed::__private;
pub use typed::{Goal, IntoObject, Object, StateNumber, StateObject, Typed, Valued, Vocabulary};

pub use search::{
    Cancel, Cost, Ending, FnProblem, Invalid, Limit, Limits, NoPlan, Plan, Problem, Reversible,
    Search, Stats, Tracer,
};

/// Everything that a program needs to state and solve a problem.
pub mod prelude {
    pub use crate::search::{
        Cancel, Cost, Ending, FnProblem, Invalid, Limit, Limits, NoPlan, Plan, Problem, Reversible,
        Search, Stats, Tracer,
    };
    pub use crate::{
        CheckError, FollowError, Follower, Planner, PlannerRun, Planning, ProblemError, State,
        StepError, WhyNot,
    };
    pub use crate::{Goal, Typed, ops, problem};
}
