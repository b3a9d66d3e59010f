//! Compiles and runs the code in the README and the manual, as doctests.

#[cfg(doctest)]
#[doc = include_str!("strategies.md")]
mod strategies {}

#[cfg(doctest)]
#[doc = include_str!("pddl.md")]
mod pddl {}

#[cfg(doctest)]
#[doc = include_str!("replanning.md")]
mod replanning {}

#[cfg(doctest)]
#[doc = include_str!("explorer.md")]
mod explorer {}

#[cfg(doctest)]
#[doc = include_str!("patterns.md")]
mod patterns {}

#[cfg(doctest)]
#[doc = include_str!("pictures.md")]
mod pictures {}

#[cfg(doctest)]
#[doc = include_str!("language.md")]
mod language {}

#[cfg(doctest)]
#[doc = include_str!("tutorial.md")]
mod tutorial {}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("optimal.md")]
mod optimal {}

#[cfg(doctest)]
#[doc = include_str!("fast.md")]
mod fast {}

#[cfg(doctest)]
#[doc = include_str!("alternatives.md")]
mod alternatives {}

#[cfg(doctest)]
#[doc = include_str!("resources.md")]
mod resources {}

#[cfg(doctest)]
#[doc = include_str!("time.md")]
mod time {}

#[cfg(doctest)]
#[doc = include_str!("wishes.md")]
mod wishes {}

#[cfg(doctest)]
#[doc = include_str!("tasks.md")]
mod tasks {}

#[cfg(doctest)]
#[doc = include_str!("import.md")]
mod import {}
