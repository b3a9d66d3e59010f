//! Compares the planners with brute force where numbers have no bound, and steps may be free.

use super::{endless_cases, seeds};
use crate::prelude::*;

/// Enough for the arguments about numbers to have had some milliseconds.
const EXPANSIONS: u64 = 200_000;

#[test]
fn every_planner_settles_nearly_every_endless_problem_and_rightly() {
    let (mut open, mut refuted) = (Vec::new(), 0);
    for case in endless_cases() {
        let planners = [
            Planner::optimal(),
            Planner::blind(),
            Planner::anytime(),
            Planner::fast(),
        ];
        for (planner, is_optimal) in planners.into_iter().zip([true, true, true, false]) {
            let mut run = planner.start(&case.situation);
            let mut slices = std::iter::repeat_with(|| run.advance(EXPANSIONS / 40)).take(40);
            match slices.find(std::task::Poll::is_ready) {
                Some(std::task::Poll::Ready(result)) => {
                    refuted +=
                        usize::from(!case.graph.is_whole && result == Err(NoPlan::Unsolvable));
                    result
                        .iter()
                        .filter(|_| is_optimal)
                        .for_each(|plan| case.demand_no_padding(plan));
                    case.judge(result, is_optimal);
                }
                _ => open.push(case.seed),
            }
        }
    }
    let endless = endless_cases()
        .iter()
        .filter(|case| !case.graph.is_whole)
        .count();
    assert!(
        endless > seeds().count() / 20 && refuted > endless / 10,
        "{endless} {refuted}"
    );
    // Four planners ran on each, and no method can settle them all.
    assert!(open.len() <= 4 * endless / 30, "{open:?} of {endless}");
}
