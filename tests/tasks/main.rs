//! Tasks and methods, through the macros.

mod language;
mod life;
