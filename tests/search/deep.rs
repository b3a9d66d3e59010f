//! A path far deeper than any call stack. Iterative deepening is left out: it would take 10^12 steps.

use crate::each;
use crate::graph::Cheapest;
use search_core::prelude::*;

const DEPTH: u64 = 2_000_000;

struct Line;

impl Problem for Line {
    type State = u64;
    type Action = ();
    type Cost = u64;

    fn start(&self) -> u64 {
        0
    }

    fn is_goal(&self, n: &u64) -> bool {
        *n == DEPTH
    }

    fn successors(&self, n: &u64, mut emit: impl FnMut((), u64, u64)) {
        emit((), n + 1, 1);
    }
}

impl Reversible for Line {
    fn goals(&self, mut emit: impl FnMut(u64)) {
        emit(DEPTH);
    }

    fn predecessors(&self, n: &u64, mut emit: impl FnMut((), u64, u64)) {
        emit((), n - 1, 1);
    }
}

fn left(n: &u64) -> u64 {
    DEPTH - n
}

#[test]
fn blind_strategies_go_two_million_steps() {
    each!(name, search in [
        Search::breadth_first(),
        Search::depth_first().all_paths(),
        Search::uniform_cost(),
        Search::bidirectional(),
        Search::with_frontier(Cheapest::default),
    ] {
        assert_eq!(search.run(&Line).map(|plan| plan.cost()), Ok(DEPTH), "{name}");
    });
}

#[test]
fn informed_strategies_go_two_million_steps() {
    each!(name, search in [
        Search::weighted_a_star(2.0, left),
        Search::ida_star(left),
        Search::best_first(left),
        Search::level_beam(2, left),
    ] {
        assert_eq!(search.run(&Line).map(|plan| plan.cost()), Ok(DEPTH), "{name}");
    });
}

#[test]
fn a_long_plan_can_be_printed_cloned_and_compared() {
    let line = FnProblem::new(0, |&n: &u32| [('x', n + 1, 1)], |&n| n == 1_000_000);
    let plan = Search::depth_first().tree_search().run(&line).unwrap();
    assert!(plan.to_string().ends_with("\n 999999. x\n1000000. x"));
    assert!(plan.clone() == plan);
    assert_eq!(plan.into_iter().len(), 1_000_000);
}
