//! Writes Rust.
//!
//! The code per operator and per fact is kept small, since it is compiled in the user's crate.
//! `__search` names the library's hidden runtime, and `__domain` the hidden part of a domain's
//! module.

mod attributes;
mod blocks;
mod code;
mod const_checks;
mod constructors;
mod domain;
mod editor;
mod enums;
mod given;
mod goal;
mod operands;
mod problem;
mod summary;
mod tasks;
mod types;

#[cfg(feature = "pddl")]
pub use attributes::serde;
pub use domain::{Provenance, module};
pub use problem::problem;
