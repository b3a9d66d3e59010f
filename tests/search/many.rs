//! Iterators of plans.

use crate::each;
use crate::graph::Graph;
use search_core::prelude::*;

fn corpus() -> impl Iterator<Item = (u64, Graph)> {
    crate::seeds(300).map(|seed| (seed, Graph::random(seed, 9)))
}

#[test]
fn there_is_one_plan_for_each_goal_state() {
    for (seed, graph) in corpus() {
        let end = |(start, edges): &(usize, Vec<usize>)| {
            edges.last().map_or(*start, |&e| graph.edges[e].1)
        };
        let mut reachable: Vec<_> = graph.loop_free_paths().iter().map(end).collect();
        reachable.sort();
        reachable.dedup();
        let h = graph.heuristic();
        each!(name, search in [
            Search::breadth_first(),
            Search::depth_first().depth_limit(20),
            Search::a_star(h),
            Search::ida_star(h),
            Search::iterative_widening(1.., h),
        ] {
            let mut plans = search.plans(&graph);
            let mut ends: Vec<_> = plans.by_ref().map(|plan| *graph.checked(plan).end()).collect();
            ends.sort();
            assert_eq!((&ends, plans.ending()), (&reachable, Some(&Ending::Exhausted)), "{name}, seed {seed}");
        });
    }
}

#[test]
fn all_paths_gives_each_loop_free_path_once() {
    for (seed, graph) in corpus() {
        each!(name, search in [
            Search::breadth_first(),
            Search::depth_first(),
            Search::uniform_cost(),
            Search::iterative_deepening(),
            Search::ida_star(graph.heuristic()),
        ] {
            let plans = search.all_paths().plans(&graph).map(|plan| graph.checked(plan));
            let mut paths: Vec<_> = plans.map(|plan| (plan.states()[0], plan.into_actions())).collect();
            paths.sort();
            assert_eq!(paths, graph.loop_free_paths(), "{name}, seed {seed}");
        });
    }
}

#[test]
fn cheapest_paths_gives_each_path_to_a_first_goal_in_order() {
    for (seed, graph) in corpus() {
        let expected = graph.paths_to_first_goals();
        let mut search = Search::a_star(graph.heuristic())
            .cheapest_paths()
            .plans(&graph);
        let plans: Vec<_> = search.by_ref().map(|plan| graph.checked(plan)).collect();
        assert!(plans.is_sorted_by_key(Plan::cost), "seed {seed}");
        let mut paths: Vec<_> = plans
            .into_iter()
            .map(|p| (p.states()[0], p.into_actions()))
            .collect();
        paths.sort();
        assert_eq!(
            (paths, search.ending()),
            (expected, Some(&Ending::Exhausted)),
            "seed {seed}"
        );
    }
}

#[test]
fn the_cheapest_few_of_very_many_paths_agree_with_pathfinding() {
    let moves = |&(x, y): &(u32, u32)| {
        let around = [
            (x + 1, y),
            (x, y + 1),
            (x.wrapping_sub(1), y),
            (x, y.wrapping_sub(1)),
        ];
        let inside = around.into_iter().filter(|&(x, y)| x < 12 && y < 12);
        inside.map(|(x, y)| ((x, y), 1 + (x * x * 7 + y * 13 + x * y) % 9))
    };
    let grid = FnProblem::new(
        (0, 0),
        |at| moves(at).map(|(to, cost)| ((), to, cost)),
        |&at| at == (11, 11),
    );
    let ours = Search::uniform_cost()
        .cheapest_paths()
        .plans(&grid)
        .take(20)
        .map(|plan| plan.cost());
    let theirs = pathfinding::prelude::yen(&(0, 0), moves, |&at| at == (11, 11), 20);
    assert_eq!(
        ours.collect::<Vec<_>>(),
        theirs.iter().map(|path| path.1).collect::<Vec<_>>()
    );
}

#[test]
fn an_iterator_says_why_it_ended() {
    let stairs = FnProblem::new(0, |&n: &u32| [((), n + 1, 2), ((), n + 2, 3)], |&n| n == 4);
    let search = Search::depth_first().prune(|&n| n > 4).all_paths();

    let mut plans = search.clone().plans(&stairs).good_enough(7);
    assert_eq!(
        plans.by_ref().map(|plan| plan.cost()).collect::<Vec<u32>>(),
        [8, 7]
    );
    assert_eq!(plans.ending(), Some(&Ending::GoodEnough));

    let mut plans = search.clone().plans(&stairs);
    assert_eq!((plans.by_ref().take(2).count(), plans.ending()), (2, None));

    let mut plans = search.depth_limit(2).plans(&stairs);
    assert_eq!(
        (plans.by_ref().count(), plans.ending()),
        (1, Some(&Ending::GaveUp))
    );
}
