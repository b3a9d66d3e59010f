//! State-space search. Knows nothing of planning.

mod cost;
pub(crate) mod engine;
mod error;
mod limits;
mod plan;
mod problem;

pub use cost::Cost;
pub use error::{Invalid, Limit, NoPlan};
pub use limits::{Cancel, Limits};
#[allow(unused_imports)]
pub(crate) use limits::{Watch, limit_methods};
pub use plan::{Plan, PlanFor, Stats};
pub use problem::Problem;
