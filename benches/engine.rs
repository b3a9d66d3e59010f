//! Times the engine through the macros.
//!
//!     cargo bench --bench engine -- [sussman] [gripper] [slices] [calls]

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use search_core::prelude::*;

mod common;

use common::{Piles, blocks, shuffled_piles};

ops! {
    mod gripper {
        type Ball = u32;
        enum Room { A, B }
        enum Hand { Left, Right }
        state { robot_in(Room); lies_in(Ball, Room); free(Hand); carries(Hand, Ball); }
        op go(from: Room, to: Room) { pre: robot_in(from), from != to; add: robot_in(to); del: robot_in(from); }
        op pick(ball: Ball, room: Room, hand: Hand) {
            pre: lies_in(ball, room), robot_in(room), free(hand);
            add: carries(hand, ball);
            del: lies_in(ball, room), free(hand);
        }
        op put(ball: Ball, room: Room, hand: Hand) {
            pre: carries(hand, ball), robot_in(room);
            add: lies_in(ball, room), free(hand);
            del: carries(hand, ball);
        }
    }
}

problem! {
    struct Gripper(balls: u32) for gripper {
        objects { Ball: 0..balls; }
        init: robot_in(A), free(Left), free(Right), for ball in 0..balls { lies_in(ball, A) };
        goal: for ball in 0..balls { lies_in(ball, B) };
    }
}

type Outcome = Result<(), Box<dyn Error>>;

type Part = fn() -> Outcome;

/// Prints the mean time of a call.
fn time<T>(name: &str, mut call: impl FnMut() -> T) {
    let (began, mut calls) = (Instant::now(), 0);
    while began.elapsed() < Duration::from_millis(200) {
        (0..=calls / 8).for_each(|_| _ = black_box(call()));
        calls += calls / 8 + 1;
    }
    println!("{name}: {:.2?}", began.elapsed() / calls);
}

fn sussman() -> Outcome {
    let solve = || Piles::new(&[&[2, 0], &[1]], 3).map(|problem| problem.solve());
    let began = Instant::now();
    assert_eq!(solve()??.len(), 3);
    println!(
        "Sussman, built and solved, the first time: {:.2?}",
        began.elapsed()
    );
    time("Sussman, built and solved", solve);
    Ok(())
}

fn gripper() -> Outcome {
    let began = Instant::now();
    let plan = Planner::blind().run(&Gripper::new(14)?)?;
    assert_eq!(plan.cost(), 41);
    println!(
        "Gripper with 14 balls, blind: {:.2?}, {}",
        began.elapsed(),
        plan.stats()
    );
    println!("at most {} MiB resident", common::resident("VmHWM")?);
    Ok(())
}

fn slices_of(name: &str, problem: &impl Planning) {
    const SLICE: Duration = Duration::from_millis(1);
    for (strategy, planner) in [
        ("optimal", Planner::optimal()),
        ("fast", Planner::fast()),
        ("anytime", Planner::anytime()),
    ] {
        let (mut run, mut lengths) = (planner.start(problem), Vec::new());
        while lengths.len() < 2000 {
            let began = Instant::now();
            let progress = run.advance_for(SLICE);
            lengths.push(began.elapsed());
            if progress.is_ready() {
                break;
            }
        }
        lengths.sort_unstable();
        let (count, on_time) = (
            lengths.len(),
            lengths.partition_point(|&length| length <= SLICE * 6 / 5),
        );
        println!(
            "{name}, {strategy}: {:.1}% of {count} slices within 1.2 ms; 99th percentile {:.2?}, longest {:.2?}",
            100.0 * on_time as f64 / count as f64,
            lengths[count * 99 / 100],
            lengths[count - 1]
        );
    }
}

fn slices() -> Outcome {
    slices_of("20 blocks", &shuffled_piles(20)?);
    slices_of("50 blocks", &shuffled_piles(50)?);
    Ok(())
}

fn calls() -> Outcome {
    for count in [5, 20, 50] {
        let problem = shuffled_piles(count)?;
        println!("{count} blocks, {} steps", problem.situation().step_count());
        let (plan, mut state) = (Planner::fast().run(&problem)?, problem.start());
        time("  new", || shuffled_piles(count));
        time("  set", || problem.set(&mut state, blocks::clear(1), true));
        let state = problem.start();
        time("  holds", || problem.holds(&state, blocks::clear(1)));
        time("  starting_at", || problem.starting_at(&state));
        time("  with_goal", || {
            problem.with_goal(blocks::on(0, 1).and(blocks::clear(0)))
        });
        time("  successors", || {
            problem.successors(&state, |action, next, _| _ = black_box((action, next)))
        });
        time("  apply", || problem.apply(&state, &plan.actions()[0]));
        time("  check", || problem.check(&state, plan.actions()));
        time("  validate", || problem.validate(plan.actions()));
        time("  why_this", || problem.why_this(plan.actions()));
        let absurd = problem.with_goal(blocks::on(0, 1).and(blocks::clear(1)))?;
        time("  why_not", || absurd.why_not());
    }
    Ok(())
}

fn main() -> Outcome {
    let chosen: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-'))
        .collect();
    let parts: [(&str, Part); 4] = [
        ("sussman", sussman),
        ("gripper", gripper),
        ("slices", slices),
        ("calls", calls),
    ];
    let mut parts = parts
        .iter()
        .filter(|part| chosen.is_empty() || chosen.iter().any(|name| name == part.0));
    parts.try_for_each(|part| part.1())
}
