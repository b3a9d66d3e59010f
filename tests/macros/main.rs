//! `ops!` and `problem!`, from the source text to the plan.

mod reference;
