//! Compiles and runs the code in the README and the manual, as doctests.

#[cfg(doctest)]
#[doc = include_str!("pddl.md")]
mod pddl {}

#[cfg(doctest)]
#[doc = include_str!("replanning.md")]
mod replanning {}
