//! Resolves names, checks types and finds mistakes of logic.

mod candidates;
mod contradiction;
mod declarations;
mod effects;
mod formula;
mod lookup;
pub mod lower;
mod numbers;
mod problem;
mod recursion;
pub mod resolved;
mod rust_block;
mod scope;
mod tasks;
mod time;

pub use declarations::domain;
pub use problem::problem;
