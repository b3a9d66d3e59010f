//! One corpus of graphs against every strategy.

use crate::each;
use crate::graph::{Cheapest, Graph};
use search_core::prelude::*;

/// Most graphs are small enough for the strategies that take exponential time.
fn corpus() -> impl Iterator<Item = (u64, Graph)> {
    crate::seeds(400).map(|seed| {
        (
            seed,
            Graph::random(seed, if is_small(seed) { 12 } else { 400 }),
        )
    })
}

fn is_small(seed: u64) -> bool {
    !seed.is_multiple_of(8)
}

#[test]
fn every_strategy_keeps_its_promise() {
    let mut solvable = 0;
    for (seed, graph) in corpus() {
        let h = graph.heuristic();
        let cheapest = graph.least(|cost| cost).ok_or(NoPlan::Unsolvable);
        let fewest = graph.least(|_| 1).ok_or(NoPlan::Unsolvable);
        let verdict = fewest.clone().map(drop);
        let cost = |plan| graph.checked(plan).cost();
        let steps = |plan| graph.checked(plan).len() as u64;
        solvable += usize::from(verdict.is_ok());

        each!(name, search in [
            Search::uniform_cost(),
            Search::a_star(h),
            Search::a_star(h).cheapest_paths(),
            Search::bidirectional(),
            Search::with_frontier(Cheapest::default),
        ] {
            assert_eq!(search.run(&graph).map(cost), cheapest, "{name}, seed {seed}");
        });
        assert_eq!(
            Search::breadth_first().run(&graph).map(steps),
            fewest,
            "seed {seed}"
        );
        each!(name, search in [
            Search::depth_first(),
            Search::best_first(h),
            Search::best_first(h).counting_cost(),
            Search::iterative_widening((0..).map(|n| 1 << n), h),
        ] {
            assert_eq!(search.run(&graph).map(cost).map(drop), verdict, "{name}, seed {seed}");
        });
        each!(name, search in [
            Search::beam(2, h),
            Search::beam(2, h).counting_cost(),
            Search::level_beam(2, h),
            Search::level_beam(0, h),
        ] {
            let outcome = search.run(&graph).map(cost).map(drop);
            assert!(outcome == verdict || outcome == Err(NoPlan::GaveUp), "{name}, seed {seed}");
        });
        let wide = Search::level_beam(1000, h).run(&graph);
        assert_eq!(wide.map(steps), fewest, "seed {seed}");

        let weighted = Search::weighted_a_star(2.5, h).run(&graph).map(cost);
        let within =
            weighted.map(|cost| cheapest.as_ref().is_ok_and(|least| 2 * cost <= 5 * least));
        assert_eq!(within, verdict.clone().map(|()| true), "seed {seed}");

        for limit in [0, 1, 3, 6] {
            match Search::depth_first()
                .depth_limit(limit as usize)
                .run(&graph)
                .map(steps)
            {
                Ok(steps) => assert!(steps <= limit, "seed {seed}"),
                Err(NoPlan::GaveUp) => {
                    assert!(!fewest.as_ref().is_ok_and(|&n| n <= limit), "seed {seed}")
                }
                Err(other) => assert_eq!(Err(other), verdict, "seed {seed}"),
            }
        }

        if is_small(seed) {
            assert_eq!(
                Search::ida_star(h).run(&graph).map(cost),
                cheapest,
                "seed {seed}"
            );
            assert_eq!(
                Search::a_star(h).all_paths().run(&graph).map(cost),
                cheapest,
                "seed {seed}"
            );
            assert_eq!(
                Search::iterative_deepening().run(&graph).map(steps),
                fewest,
                "seed {seed}"
            );
            if verdict.is_ok() {
                let tree = Search::breadth_first().tree_search().run(&graph);
                assert_eq!(tree.map(steps), fewest, "seed {seed}");
            }
        }
    }
    let count = crate::seeds(400).count();
    let is_mixed = (count * 3 / 8..count * 7 / 8).contains(&solvable);
    assert!(is_mixed || count < 100, "{solvable} solvable graphs");
}

#[test]
fn floats_and_narrow_integers_give_the_same_costs() {
    for (seed, graph) in
        corpus().filter(|(_, graph)| graph.edges.iter().all(|edge| edge.2 < 1 << 14))
    {
        macro_rules! check {
            ($($cost:ty)*) => {$(
                let moves = |&node: &usize| {
                    let leaving = graph.edges.iter().filter(move |edge| edge.0 == node);
                    leaving.map(|edge| ((), edge.1, edge.2 as $cost))
                };
                let problem = FnProblem::new(graph.start(), moves, |node| graph.is_goal(node))
                    .or_starting_at(graph.starts.clone());
                let plan = Search::a_star(|node| graph.heuristic()(node).min(1 << 23) as $cost).run(&problem);
                assert_eq!(plan.ok().map(|plan| plan.cost() as u64), graph.least(|cost| cost), "seed {seed}");
            )*};
        }
        check!(f32 f64 i32 u128);
    }
}

/// States that own memory take another way through the store, which remembers moves.
#[test]
fn heavy_states_give_the_same_plans() {
    for (seed, graph) in corpus() {
        let moves = |node: &Vec<usize>| {
            let mut moves = Vec::new();
            graph.successors(&node[0], |edge, to, cost| {
                moves.push((edge, vec![to], cost))
            });
            moves
        };
        let heavy = FnProblem::new(vec![graph.start()], moves, |node| graph.is_goal(&node[0]))
            .or_starting_at(graph.starts.iter().map(|&start| vec![start]));
        let h = graph.heuristic();
        macro_rules! check {
            ($($light:expr, $heavy:expr;)*) => {$(assert_eq!(
                $light.run(&graph).map(|plan| (plan.cost(), plan.into_actions())),
                $heavy.run(&heavy).map(|plan| (plan.cost(), plan.into_actions())),
                "seed {seed}"
            );)*};
        }
        check! {
            Search::breadth_first(), Search::breadth_first();
            Search::depth_first(), Search::depth_first();
            Search::a_star(h), Search::a_star(|node: &Vec<usize>| h(&node[0]));
        }
    }
}

/// Large searches make their successors in blocks, which small graphs never reach. Dead ends
/// beside the start make this one large from its first step.
#[test]
fn large_searches_agree_with_pathfinding() {
    const SIDE: u64 = 120;
    const DEAD_ENDS: u64 = 330_000;
    const GOAL: u64 = SIDE * SIDE - 1;
    let noise = |n: u64| n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20;
    for dearest in [3, 1 << 36] {
        let moves = |&cell: &u64| {
            let around = [
                cell + 1,
                cell + SIDE,
                cell.wrapping_sub(1),
                cell.wrapping_sub(SIDE),
            ];
            let is_near =
                move |&next: &u64| next <= GOAL && (next % SIDE).abs_diff(cell % SIDE) <= 1;
            around
                .into_iter()
                .filter(is_near)
                .map(move |next| (next, noise(cell * 5 + next) % dearest))
        };
        let checked_moves = |cell: &u64| {
            assert_ne!(*cell, GOAL, "a goal was expanded");
            let dead_ends =
                (1..=DEAD_ENDS * u64::from(*cell == 0)).map(|n| (2 * GOAL + n, 1 << 60));
            dead_ends
                .chain(moves(cell))
                .map(|(next, cost)| ((), next, cost))
        };
        let problem = FnProblem::new(0, checked_moves, |&cell| cell == GOAL);
        let distances = pathfinding::prelude::dijkstra_all(&GOAL, |&cell| {
            let back = move |(next, _)| (next, noise(next * 5 + cell) % dearest);
            moves(&cell).map(back)
        });
        // Admissible, and inconsistent enough to reopen states.
        let h = |cell: &u64| {
            distances
                .get(cell)
                .map_or(0, |to| (to.1 / 8).saturating_sub(noise(*cell) % dearest))
        };
        let least = Ok(distances[&0].1);

        assert_eq!(
            Search::uniform_cost().run(&problem).map(|plan| plan.cost()),
            least
        );
        let whole = Search::a_star(h).run(&problem);
        assert_eq!(whole.clone().map(|plan| plan.cost()), least);
        let mut sliced = Search::a_star(h).start(&problem).observe(|_| ());
        while sliced.advance(7).is_pending() {}
        assert_eq!(sliced.finish(), whole);
        if dearest == 3 {
            let fewest = Search::breadth_first().run(&problem);
            assert_eq!(fewest.map(|plan| plan.len() as u64), Ok(2 * (SIDE - 1)));
        }
    }
}

#[test]
fn uniform_cost_takes_a_goal_first_among_the_states_of_its_cost() {
    for goal in 64..128 {
        let tree = FnProblem::new(
            1,
            |&n: &u32| [((), 2 * n, 1), ((), 2 * n + 1, 1)],
            |&n| n == goal,
        );
        assert_eq!(
            Search::uniform_cost().run(&tree).unwrap().stats().expanded,
            63
        );
    }
}

/// Each state carries a hash of its path, so only a key can make the space finite, and a plan that
/// mixed two paths could not be replayed.
#[test]
fn searching_by_key_gives_true_paths_and_keeps_the_guarantees() {
    for (seed, graph) in corpus() {
        let moves = |&(node, trail): &(usize, u64)| {
            let mut moves = Vec::new();
            graph.successors(&node, |edge, to, cost| {
                moves.push((edge, (to, (trail * 3 + edge as u64) % 5), cost));
            });
            moves
        };
        let problem = FnProblem::new((graph.start(), 0), moves, |state| graph.is_goal(&state.0))
            .or_starting_at(graph.starts.iter().map(|&start| (start, 1)));
        let key = |state: &(usize, u64)| state.0;
        let h = |state: &(usize, u64)| graph.heuristic()(&state.0);
        let fewest = graph
            .least(|_| 1)
            .map(|steps| steps as usize)
            .ok_or(NoPlan::Unsolvable);

        let plan = Search::a_star(h).same_by(key).run(&problem);
        assert_eq!(
            plan.ok().map(|plan| plan.cost()),
            graph.least(|cost| cost),
            "seed {seed}"
        );
        let plan = Search::breadth_first().same_by(key).run(&problem);
        assert_eq!(plan.map(|plan| plan.len()), fewest, "seed {seed}");
        each!(name, search in [
            Search::depth_first(),
            Search::depth_first().depth_limit(*fewest.as_ref().unwrap_or(&1000)),
            Search::best_first(h),
        ] {
            let outcome = search.same_by(key).run(&problem).map(drop);
            assert_eq!(outcome, fewest.clone().map(drop), "{name}, seed {seed}");
        });
    }
}
