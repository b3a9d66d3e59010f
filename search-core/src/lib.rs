//! Planning and state-space search.

pub mod model;

pub mod search;

/// Everything that a program needs to state and solve a problem.
pub mod prelude {}
