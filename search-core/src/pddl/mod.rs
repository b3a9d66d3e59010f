//! Reads and writes PDDL, the planning competitions' format.
//!
//! ```
//! use search_core::pddl::{self, Source};
//!
//! let domain = "(define (domain lamp) (:predicates (lit)) (:action switch-on :effect (lit)))";
//! let problem = "(define (problem dark) (:domain lamp) (:init) (:goal (lit)))";
//! let instance = pddl::read(&Source::new("lamp", domain), &Source::new("dark", problem))?;
//! assert_eq!(instance.domain.operators[0].name, "switch-on");
//! # Ok::<(), pddl::Error>(())
//! ```

mod planning;
mod reader;
mod schedules;
#[cfg(test)]
mod tests;

pub use planning::{export, load, read_plan, write_plan};
pub use reader::Reader;
pub use schedules::{read_schedule, write_schedule};
pub use search_model::pddl::{
    DeclaredType, DomainFile, Error, ErrorKind, Export, Location, Score, Source, Validation,
    Verdict, Warning, WarningKind, read, read_domain, read_steps, read_timed_steps, score,
    score_schedule, validate, warnings, write_steps, write_timed_steps, write_tree,
};
