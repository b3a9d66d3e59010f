//! The search toolbox, against brute force and the `pathfinding` crate.

mod control;
mod corpus;
mod deep;
mod faults;
mod graph;
mod many;

/// Runs `$body` with `$search` bound to each of the searches in turn, and `$name` to its source.
macro_rules! each {
    ($name:ident, $search:ident in [$($made:expr),* $(,)?] $body:block) => {$({
        let ($name, $search) = (stringify!($made), $made);
        $body
    })*};
}
use each;
