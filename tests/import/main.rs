//! Domains that `ops!` takes from PDDL files.

mod classical;
mod numbers;
mod tasks;
mod timed;

type Outcome = Result<(), Box<dyn std::error::Error>>;
