//! Small problems on which the default settings must neither hang, fail nor do harm.

mod edits;
mod endless;
mod faults;
mod following;
mod padding;
mod recovery;
mod resources;

use search_core::prelude::*;

type Outcome = Result<(), Box<dyn std::error::Error>>;

const EXACT: [Planner; 3] = [Planner::optimal(), Planner::blind(), Planner::anytime()];

/// Demands a valid plan of every complete planner, and this cost of the exact ones.
#[track_caller]
fn assert_cheapest(problem: &impl Planning, cost: u64) {
    for planner in EXACT {
        let plan = planner.run(problem).unwrap();
        assert_eq!(problem.validate(plan.actions()), Ok(cost), "{planner:?}");
    }
    let plan = Planner::fast().run(problem).unwrap();
    assert_eq!(problem.validate(plan.actions()), Ok(plan.cost()));
}

/// Demands a proof of every complete planner, and gives the reason.
#[track_caller]
fn assert_unsolvable(problem: &impl Planning) -> String {
    for planner in EXACT
        .into_iter()
        .chain([Planner::fast(), Planner::fast().threads(2)])
        .chain([Planner::optimal().threads(2)])
    {
        assert_eq!(
            planner.run(problem).err(),
            Some(NoPlan::Unsolvable),
            "{planner:?}"
        );
    }
    problem.why_not().expect("a reason").to_string()
}
