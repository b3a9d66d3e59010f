//! Planning inside a running program, through the macros.

mod allocation;
mod explanations;
mod following;
mod runs;
