//! Planning inside a running program, through the macros.

mod allocation;
mod alternatives;
mod amounts;
mod explanations;
mod following;
mod runs;
mod wishes;
mod world;
