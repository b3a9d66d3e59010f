//! Costs at the limits of their types.

use crate::graph::Graph;
use crate::{each, seeds};
use search_core::prelude::*;

/// Checks a graph whose costs are `scale(0..=most)`, where `scale(most)` is all that the type holds.
fn check<C: Cost>(seed: u64, most: u64, scale: fn(u64) -> C) {
    let graph = Graph::with_costs(seed, 10, |rng| match rng.u8(..4) {
        0 => [0, 1, most - 1, most][rng.usize(..4)],
        _ => rng.u64(..=most * 2 / 3),
    });
    let moves = |is_forward: bool| {
        let edges = &graph.edges;
        move |&node: &usize| {
            let turned = edges.iter().map(move |&(from, to, cost)| match is_forward {
                true => (from, to, cost),
                false => (to, from, cost),
            });
            let leaving = turned.filter(move |edge| edge.0 == node);
            leaving.map(move |(_, to, cost)| (cost, to, scale(cost)))
        }
    };
    let problem = FnProblem::new(graph.start(), moves(true), |node| graph.is_goal(node))
        .or_starting_at(graph.starts.clone())
        .reversible(graph.goals.clone(), moves(false));
    let h = |node: &usize| scale(graph.heuristic()(node).min(most));
    let total = |plan: Plan<usize, u64, C>| {
        let total = plan.iter().sum();
        assert!(total <= most && scale(total) == plan.cost(), "seed {seed}");
        total
    };
    let (least, overflow) = (graph.least(|cost| cost), Err(Invalid::CostOverflow.into()));
    let is_true_refusal = |outcome: &_| least.is_none() && *outcome == Err(NoPlan::Unsolvable);

    each!(name, search in [
        Search::uniform_cost(),
        Search::a_star(h),
        Search::a_star(h).all_paths(),
        Search::a_star(h).same_by(|&node: &usize| node),
        Search::a_star(h).cheapest_paths(),
        Search::ida_star(h),
        Search::bidirectional(),
    ] {
        let outcome = search.run(&problem).map(total);
        match least.filter(|&least| least <= most) {
            Some(least) => assert_eq!(outcome, Ok(least), "{name}, seed {seed}"),
            None => assert!(outcome == overflow || is_true_refusal(&outcome), "{name}, seed {seed}"),
        }
    });
    each!(name, search in [
        Search::breadth_first().same_by(|&node: &usize| node),
        Search::depth_first().all_paths(),
        Search::iterative_deepening(),
        Search::best_first(h).counting_cost(),
    ] {
        let outcome = search.run(&problem).map(total);
        let is_its_plan_too_dear = least.is_some() && outcome == overflow;
        assert!(outcome.is_ok() || is_its_plan_too_dear || is_true_refusal(&outcome), "{name}, seed {seed}");
    });

    let mut expected = graph.costs_to_first_goals();
    let all_fit = expected.iter().all(|&cost| cost <= most);
    expected.retain(|&cost| cost <= most);
    let mut plans = Search::a_star(h).cheapest_paths().plans(&problem);
    let listed: Vec<_> = plans.by_ref().map(total).collect();
    assert_eq!(listed, expected, "seed {seed}");
    assert!(
        all_fit || plans.ending() != Some(&Ending::Exhausted),
        "seed {seed}"
    );
}

#[test]
fn an_overflow_matters_only_if_the_answer_depends_on_it() {
    for seed in seeds(300) {
        check(seed, 255, |cost| cost as u8);
        check(seed, 127, |cost| cost as i8);
        check(seed, 255, |cost| cost as u32 * (u32::MAX / 255));
        check(seed, 255, |cost| cost * (u64::MAX / 255));
        check(seed, 127, |cost| cost as i64 * (i64::MAX / 127));
        check(seed, 255, |cost| u128::from(cost) * (u128::MAX / 255));
        check(seed, 255, |cost| cost as f32 * 2f32.powi(120));
    }
}

#[test]
fn an_infinite_step_is_avoided() {
    let moves = |&n: &u32| [("wall", 3, f64::INFINITY), ("walk", n + 1, 0.5)];
    let problem = FnProblem::new(0, moves, |&n| n == 3);
    each!(name, search in [Search::uniform_cost(), Search::a_star(|_| 0.0), Search::ida_star(|_| 0.0)] {
        assert_eq!(search.run(&problem).map(|plan| plan.cost()), Ok(1.5), "{name}");
    });
}

#[test]
fn a_float_total_that_overflows_is_no_dead_end() {
    let problem = FnProblem::new(
        0,
        |&n: &u32| (n < 2).then_some(((), n + 1, f64::MAX)),
        |&n| n == 2,
    );
    let h = |&n: &u32| if n == 1 { f64::MAX } else { 0.0 };
    each!(name, search in [Search::a_star(h), Search::ida_star(h), Search::best_first(h).counting_cost()] {
        assert_eq!(search.run(&problem), Err(Invalid::CostOverflow.into()), "{name}");
    });
}
