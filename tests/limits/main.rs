//! Problems that strain the planner: each must end in the right answer or a clear error.

#[path = "../../benches/common/mod.rs"]
mod common;
mod constructs;
mod costs;
mod panics;
#[path = "../../benches/limits/problems.rs"]
#[allow(dead_code, reason = "the benchmark uses the rest")]
mod problems;
mod sizes;
#[path = "../../benches/limits/constructs.rs"]
mod strains;
mod structure;

use search_core::prelude::*;

/// Those that find the cheapest plan.
const EXACT: [Planner; 3] = [Planner::optimal(), Planner::blind(), Planner::anytime()];

/// Those that find a plan if there is one.
fn complete() -> impl Iterator<Item = Planner> {
    EXACT.into_iter().chain([Planner::fast()])
}
