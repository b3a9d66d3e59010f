//! Explanations, in the user's own names: why there is no plan, and why a plan is as it is.

mod chain;
mod horizon;
mod providers;
mod rationale;
mod why_not;

pub use chain::{Missing, Root};
pub use rationale::{Link, Rationale};
pub use why_not::WhyNot;
