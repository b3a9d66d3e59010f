//! The search toolbox, against brute force and the `pathfinding` crate.

mod control;
mod corpus;
mod deep;
mod endless;
mod faults;
mod generated;
mod graph;
mod large;
mod many;
mod overflow;
mod panics;

/// The seeds to try: `count` from 0, unless `RANDOM_PROBLEMS` and `FIRST_SEED` say otherwise.
fn seeds(count: u64) -> std::ops::Range<u64> {
    let setting =
        |name, default| std::env::var(name).map_or(default, |text| text.parse().expect(name));
    let first = setting("FIRST_SEED", 0);
    first..first + setting("RANDOM_PROBLEMS", count)
}

/// Runs `$body` with `$search` bound to each of the searches in turn, and `$name` to its source.
macro_rules! each {
    ($name:ident, $search:ident in [$($made:expr),* $(,)?] $body:block) => {$({
        let ($name, $search) = (stringify!($made), $made);
        $body
    })*};
}
use each;
