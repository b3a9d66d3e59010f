//! Limits, cancellation, stepping and watching.

use crate::each;
use crate::graph::{Cheapest, Graph};
use search_core::prelude::*;
use std::task::Poll;
use std::time::Duration;

/// Counts up for ever from 0, and down for ever from the goal.
struct Endless;

impl Problem for Endless {
    type State = i64;
    type Action = ();
    type Cost = u64;

    fn start(&self) -> i64 {
        0
    }

    fn is_goal(&self, n: &i64) -> bool {
        *n == -1
    }

    fn successors(&self, n: &i64, mut emit: impl FnMut((), i64, u64)) {
        emit((), n + 1 + i64::from(*n == -1), u64::from(*n < 0));
    }
}

impl Reversible for Endless {
    fn goals(&self, mut emit: impl FnMut(i64)) {
        emit(-1);
    }

    fn predecessors(&self, n: &i64, mut emit: impl FnMut((), i64, u64)) {
        emit((), n - 1, 1);
    }
}

#[test]
fn each_limit_stops_each_kind_of_search() {
    let cancelled = Cancel::new();
    cancelled.cancel();
    each!(name, search in [
        Search::breadth_first(),
        Search::depth_first().tree_search(),
        Search::uniform_cost().cheapest_paths(),
        Search::beam(2, |_| 0),
        Search::iterative_deepening(),
        Search::ida_star(|_| 0),
        Search::bidirectional(),
    ] {
        for (limits, limit) in [
            (Limits::new().memory_limit(20_000), Limit::Memory),
            (Limits::new().time_limit(Duration::from_millis(2)), Limit::Time),
            (Limits::new().cancel_on(&cancelled), Limit::Cancelled),
        ] {
            let outcome = search.clone().limits(&limits).run(&Endless);
            assert_eq!(outcome, Err(NoPlan::Stopped(limit)), "{name}");
        }
        let mut run = search.expansion_limit(777).start(&Endless);
        assert_eq!(run.finish(), Err(NoPlan::Stopped(Limit::Expansions)), "{name}");
        assert_eq!(run.stats().expanded, 777, "{name}");
        assert_eq!(run.partial_plan().unwrap().states()[0], 0, "{name}");
    });
}

#[test]
fn another_thread_can_cancel() {
    let cancel = Cancel::new();
    let (started, has_started) = std::sync::mpsc::channel();
    let mut run = Search::iterative_deepening()
        .cancel_on(&cancel)
        .start(&Endless)
        .observe(move |_| _ = started.send(()));
    let searcher = std::thread::spawn(move || run.finish());
    has_started.recv().unwrap();
    cancel.cancel();
    assert_eq!(
        searcher.join().unwrap(),
        Err(NoPlan::Stopped(Limit::Cancelled))
    );
}

#[test]
fn slicing_watching_and_a_limit_that_just_suffices_change_no_plan() {
    for seed in crate::seeds(100) {
        let graph = Graph::random(seed, 14);
        let h = graph.heuristic();
        each!(name, search in [
            Search::breadth_first(),
            Search::depth_first(),
            Search::a_star(h),
            Search::iterative_widening(1..=3, h),
            Search::ida_star(h),
            Search::bidirectional(),
            Search::with_frontier(Cheapest::default),
        ] {
            let whole = search.run(&graph);
            let mut run = search.clone().start(&graph);
            let sliced = loop {
                let before = run.stats().expanded;
                let poll = if before % 2 == 0 { run.advance(3) } else { run.advance_for(Duration::ZERO) };
                assert!(run.stats().expanded - before <= 3, "{name}, seed {seed}");
                if let Poll::Ready(outcome) = poll {
                    break outcome;
                }
            };
            assert_eq!((&sliced, &run.finish()), (&whole, &whole), "{name}, seed {seed}");

            let lists = |visit: &search_core::search::Visit<usize>| assert_eq!(visit.frontier()[0], visit.state());
            assert_eq!(search.clone().start(&graph).observe(lists).finish(), whole, "{name}, seed {seed}");
            if let Ok(plan) = &whole {
                let limited = search.expansion_limit(plan.stats().expanded + 1).run(&graph);
                assert_eq!(limited, whole, "{name}, seed {seed}");
            }
        });
    }
}

#[test]
fn a_goal_just_within_the_expansion_limit_is_found() {
    let line = FnProblem::new(0, |&n: &u32| [((), n + 1, 1)], |&n| n == 5);
    each!(name, search in [Search::breadth_first(), Search::uniform_cost(), Search::ida_star(|n| 5 - n)] {
        assert!(search.clone().expansion_limit(5).run(&line).is_ok(), "{name}");
        assert_eq!(search.expansion_limit(4).run(&line), Err(NoPlan::Stopped(Limit::Expansions)), "{name}");
    });
}

#[test]
fn the_partial_plan_leads_to_the_least_estimate() {
    let moves = |&n: &i32| [((), n - 3, 1), ((), n + 3, 1)];
    let problem = FnProblem::new(0, moves, |&n| n == 10);
    let h = |n: &i32| (n - 10).abs();
    each!(name, search in [Search::a_star(h), Search::best_first(h), Search::ida_star(h)] {
        let mut run = search.expansion_limit(200).start(&problem);
        assert_eq!(run.partial_plan(), None, "{name}");
        assert!(run.finish().is_err(), "{name}");
        assert_eq!(run.partial_plan().unwrap().states(), [0, 3, 6, 9], "{name}");
    });
}

#[test]
fn a_star_shows_its_frontier_best_first() {
    let moves = |&n: &u32| (1..=40).map(move |step| ((), n * 41 + step, step % 7));
    let problem = FnProblem::new(0, moves, |_| false);
    let cost = |&n: &u32| {
        std::iter::successors(Some(n), |n| Some(n / 41))
            .take(7)
            .map(|n| n % 41 % 7)
            .sum::<u32>()
    };
    let mut longest = 0;
    let search = Search::uniform_cost()
        .prune(|&n| n > 70_000)
        .expansion_limit(20);
    let outcome = search
        .start(&problem)
        .observe(|visit| {
            assert!(visit.frontier().is_sorted_by_key(|state| cost(state)));
            longest = longest.max(visit.frontier().len());
        })
        .finish();
    assert!(outcome.is_err() && longest > 100);
}
