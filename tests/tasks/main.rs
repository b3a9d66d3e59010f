//! Tasks and methods: through the macros, followed, in the tools, and as HDDL.

mod following;
mod hddl;
mod language;
mod life;
mod tools;
