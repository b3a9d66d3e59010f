//! Reads and writes PDDL, the planning competitions' format.

mod error;
mod lookalike;
mod names;
mod origin;
mod plan;
mod read;
mod score;
mod source;
mod spellings;
mod syntax;
mod validate;
mod validate_timed;
mod validate_tree;
mod warning;
mod write;

pub use error::{Error, ErrorKind, Location};
pub use plan::{read_steps, read_timed_steps, write_steps, write_timed_steps, write_tree};
pub use read::{DeclaredType, DomainFile, read, read_domain};
pub use score::{Score, score, score_schedule};
pub use source::Source;
pub use validate::{Validation, Verdict, validate};
pub use warning::{Warning, WarningKind, warnings};
pub use write::Export;
#[doc(hidden)]
pub use {
    plan::{read_steps_within, read_tree_steps},
    read::read_within,
    score::has_plain_metric,
    validate::validate_within,
    write::{is_priced, write},
};
