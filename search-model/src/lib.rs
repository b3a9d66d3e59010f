//! The lifted planning model beneath `search-core`, which re-exports it.
//!
//! A [`Domain`] and an [`Instance`] are plain data, and [`eval`] runs them directly. The `pddl`
//! feature reads and writes them. Hidden items serve `search-core` and its macros, and may
//! change in any release.

mod classical;
#[doc(hidden)]
pub mod codec;
#[doc(hidden)]
pub mod costs;
mod decomposition;
mod domain;
pub mod eval;
mod formula;
mod hierarchy;
mod instance;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod meter;
#[doc(hidden)]
pub mod pace;
#[cfg(feature = "pddl")]
pub mod pddl;
#[doc(hidden)]
pub mod plural;
#[doc(hidden)]
pub mod reads;
#[doc(hidden)]
pub mod real;
#[cfg(feature = "sexpr")]
#[doc(hidden)]
pub mod sexpr;
#[doc(hidden)]
pub mod spelling;
#[doc(hidden)]
pub mod strata;
#[doc(hidden)]
pub mod substitution;
mod survey;
mod time;
mod typing;
mod wish;

pub use costs::Costs;
pub use decomposition::{Decomposition, Mark};
pub use domain::{
    Constraint, Domain, Extent, Operator, Rule, Semantics, Symbol, SymbolKind, Variable,
};
pub use formula::{
    Arithmetic, ArithmeticError, Atom, Comparison, Condition, Effect, Number, RustCall, Term,
    Update,
};
pub use hierarchy::{Argument, CompoundTask, Method, Subtask};
#[doc(hidden)]
pub use instance::applied;
pub use instance::{Args, GroundAtom, Host, Instance, Step, StepRef, Value};
pub use limits::{Cancel, Limit, Limits};
pub use real::{Real, Unary};
#[doc(hidden)]
pub use time::LATEST;
pub use time::{Deadline, Event, Snap, Ticks, TimedStep, Timing};
pub use wish::Wish;

/// The most bindings of variables that are tried, to ground a problem or to evaluate one state.
#[doc(hidden)]
pub const MOST_BINDINGS: u64 = 2_000_000_000;

/// An object of an [`Instance`]. Ids are shared by all types and count from 0.
pub type ObjectId = u32;
/// A position in [`Domain::types`].
pub type TypeId = u32;
/// A position in [`Domain::symbols`].
pub type SymbolId = u32;
/// A variable, by its position among those in scope: first the parameters, then the variables of
/// each enclosing quantifier or `for`, outermost first.
pub type Slot = u32;
