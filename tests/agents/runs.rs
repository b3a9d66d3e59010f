use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::Poll;
use std::time::Duration;

use search_core::prelude::*;

ops! {
    mod hanoi {
        type Disc = u32;
        enum Peg { Left, Middle, Right }
        state { peg(Disc): Peg; }
        op shift(disc: Disc, from: Peg, to: Peg) {
            pre: peg(disc) == from, from != to,
                 all(other: Disc if { other < disc }) { peg(other) != from, peg(other) != to };
            set: peg(disc) = to;
        }
    }
}

problem! {
    struct Hanoi(discs: u32) for hanoi {
        objects { Disc: 0..discs; }
        init: for disc in 0..discs { peg(disc) = Left };
        goal: for disc in 0..discs { peg(disc) == Right };
    }
}

fn planners() -> [Planner; 4] {
    [
        Planner::optimal(),
        Planner::blind(),
        Planner::fast(),
        Planner::anytime(),
    ]
}

#[test]
fn a_long_run_in_slices_gives_the_plan_of_an_unbroken_one() {
    for planner in planners() {
        let (problem, mut slices) = (Hanoi::new(7).unwrap(), 0);
        let mut run = planner.start(&problem);
        let plan = loop {
            slices += 1;
            if let Poll::Ready(result) = run.advance(1) {
                break result.unwrap();
            }
        };
        assert!(slices > 3, "{planner:?} took {slices}");
        assert_eq!(plan, planner.run(&Hanoi::new(7).unwrap()).unwrap());
        assert!(!run.is_proved_optimal() || plan.cost() == 127);
    }
}

#[test]
fn each_limit_stops_each_planner_and_is_named() {
    let problem = Hanoi::new(30).unwrap();
    let cancelled = Cancel::new();
    cancelled.cancel();
    for planner in planners() {
        let limited = [
            (planner.clone().expansion_limit(500), Limit::Expansions),
            (planner.clone().memory_limit(200_000), Limit::Memory),
            (
                planner.clone().time_limit(Duration::from_millis(20)),
                Limit::Time,
            ),
            (planner.clone().cancel_on(&cancelled), Limit::Cancelled),
        ];
        for (planner, limit) in limited {
            assert_eq!(
                planner.run(&problem).err(),
                Some(NoPlan::Stopped(limit)),
                "{planner:?}"
            );
        }
    }
    let pondering = Planner::means_ends().expansion_limit(500).run(&problem);
    assert_eq!(pondering.err(), Some(NoPlan::Stopped(Limit::Expansions)));
}

#[test]
fn a_stopped_run_offers_valid_steps() {
    let problem = Hanoi::new(30).unwrap();
    for planner in planners() {
        let mut run = planner.clone().expansion_limit(3000).start(&problem);
        assert_eq!(run.finish().err(), Some(NoPlan::Stopped(Limit::Expansions)));
        assert_eq!(run.stats().expanded, 3000, "{planner:?}");
        let partial = run.partial_plan();
        let end = partial
            .actions()
            .iter()
            .try_fold(problem.start(), |state, action| {
                problem.apply(&state, action)
            });
        assert_eq!(end.as_ref(), Ok(partial.end()));
        assert!(!partial.is_empty(), "{planner:?}");
    }
}

#[test]
fn a_run_can_move_to_another_thread_and_be_cancelled() {
    fn shareable<T: Send + Sync + 'static>(value: T) -> T {
        value
    }
    let mut run = shareable(Planner::optimal().start(&shareable(Hanoi::new(30).unwrap())));
    assert!(run.advance(100).is_pending());
    let stopped = std::thread::spawn(move || {
        run.cancel();
        run.finish().err()
    });
    assert_eq!(
        stopped.join().unwrap(),
        Some(NoPlan::Stopped(Limit::Cancelled))
    );
}

static BLOCK_RUNS: AtomicUsize = AtomicUsize::new(0);

ops! {
    mod roads {
        type Town = u32;
        state { at(Town); road(Town, Town); toll(Town, Town): i64; fuel: i64; }
        op drive(from: Town, to: Town) {
            pre: at(from), road(from, to), { BLOCK_RUNS.fetch_add(1, Ordering::Relaxed) < usize::MAX }, fuel >= 1;
            add: at(to);
            del: at(from);
            set: fuel -= 1;
            cost: toll(from, to);
        }
    }
}

problem! {
    struct Roads for roads {
        objects { Town: 0..4; }
        init: at(0), fuel = 9, for town in 0..3 { road(town, town + 1), toll(town, town + 1) = 2 };
        goal: at(3);
    }
}

#[test]
fn only_the_first_edit_of_an_unchanging_fact_runs_its_blocks() {
    let problem = Roads::building().unwrap().finish().unwrap();
    let cost = |state: &State| {
        problem
            .starting_at(state)
            .map(|today| today.solve().map(|plan| plan.cost()))
    };
    let (mut now, runs) = (problem.start(), BLOCK_RUNS.load(Ordering::Relaxed));
    problem.set(&mut now, roads::at(2), true).unwrap();
    problem.set_value(&mut now, roads::fuel(), 1).unwrap();
    assert_eq!(
        (cost(&now), BLOCK_RUNS.load(Ordering::Relaxed)),
        (Ok(Ok(2)), runs)
    );

    let mut now = problem.start();
    problem.set(&mut now, roads::road(0, 3), true).unwrap();
    assert_eq!(
        cost(&now).unwrap_err().to_string(),
        "`drive(0, 3)` reads `toll(0, 3)`, which was never given a value"
    );
    problem.set_value(&mut now, roads::toll(0, 3), 1).unwrap();
    assert_eq!(cost(&now), Ok(Ok(1)));

    let runs = BLOCK_RUNS.load(Ordering::Relaxed);
    std::thread::scope(|scope| {
        for toll in 0..8 {
            let (mut now, problem) = (now.clone(), &problem);
            scope.spawn(move || {
                problem
                    .set(&mut now, roads::road(0, 3), toll % 2 == 1)
                    .unwrap();
                problem
                    .set_value(&mut now, roads::toll(0, 3), toll)
                    .unwrap();
                assert_eq!(
                    cost(&now),
                    Ok(Ok(if toll % 2 == 1 { toll.min(6) as u64 } else { 6 }))
                );
            });
        }
    });
    assert_eq!(BLOCK_RUNS.load(Ordering::Relaxed), runs);
    assert_eq!(
        Hanoi::new(2).unwrap().starting_at(&now).err(),
        Some(ProblemError::ForeignState)
    );
}
