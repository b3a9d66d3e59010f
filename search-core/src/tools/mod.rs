//! Extras, each behind a feature. The crate's root makes them public.

#[cfg(any(feature = "explorer", feature = "picture"))]
mod changes;
#[cfg(feature = "explorer")]
pub mod explorer;
#[cfg(feature = "pattern")]
pub mod pattern;
#[cfg(feature = "picture")]
pub mod picture;
#[cfg(feature = "prompt")]
pub mod prompt;
#[cfg(any(feature = "explorer", feature = "picture"))]
mod waits;
#[cfg(any(feature = "explorer", feature = "picture"))]
mod wishes;
