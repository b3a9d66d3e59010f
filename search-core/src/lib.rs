//! Planning and state-space search.

pub mod model;

#[cfg(feature = "pddl")]
pub mod pddl;
#[cfg(feature = "pddl")]
mod sexpr;

pub mod search;

pub use search::{Cancel, Cost, Invalid, Limit, Limits, NoPlan, Plan, Problem, Stats};

/// Everything that a program needs to state and solve a problem.
pub mod prelude {
    pub use crate::search::{Cancel, Cost, Invalid, Limit, Limits, NoPlan, Plan, Problem, Stats};
}
