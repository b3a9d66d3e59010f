//! The lifted domain and problem, as plain data.
//!
//! The macros and the PDDL reader both produce this model, and everything else consumes it.
//! Whoever builds one keeps its ids in range and its arities right, or the functions that take it
//! may panic.
//!
//! The model grows with the language. Make its structs with `new` and then set their fields, and
//! give each `match` on one of its enums a `_` arm.

pub use search_model::{
    Args, Argument, Arithmetic, ArithmeticError, Atom, Comparison, CompoundTask, Condition,
    Constraint, Costs, Deadline, Decomposition, Domain, Effect, Event, Extent, GroundAtom, Host,
    Instance, Mark, Method, Number, ObjectId, Operator, Real, Rule, RustCall, Semantics, Slot,
    Snap, Step, StepRef, Subtask, Symbol, SymbolId, SymbolKind, Term, Ticks, TimedStep, Timing,
    TypeId, Unary, Update, Value, Variable, Wish, eval,
};
pub(crate) use search_model::{MOST_BINDINGS, applied};
