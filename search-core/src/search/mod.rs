//! State-space search. Knows nothing of planning.
//!
//! Describe a space as a [`Problem`] or an [`FnProblem`], choose a [`Search`], and run it.

mod arrivals;
mod builder;
mod closures;
mod cost;
mod driver;
pub(crate) mod engine;
mod error;
mod footprint;
mod graph;
mod guard;
mod observe;
mod plan;
mod problem;
mod route;
mod rules;
mod run;
mod store;
pub mod strategy;
mod trail;

pub use builder::Search;
pub use closures::FnProblem;
pub use cost::Cost;
pub use error::{Ending, Invalid, NoPlan};
pub use observe::{Observer, OnTaken, Tracer, Visit};
pub use plan::{Plan, PlanFor, Stats};
pub use problem::{Problem, Reversible};
pub use rules::{Indexed, KeepAll, Prune, Sameness, WholeState};
pub use run::{Plans, Run};
pub use search_model::{Cancel, Limit, Limits};
pub(crate) use search_model::{limit_methods, limits::Watch};
#[doc(hidden)]
pub use store::PackedSpace;
pub use strategy::{Frontier, Node, Strategy};
pub(crate) use trail::Trail;
