//! Times planning with tasks: on hierarchies of the size that games have, and on very long plans.
//!
//!     cargo run --release --manifest-path benches/tasks/Cargo.toml --features bevy_bae [-- games|long]

#[allow(dead_code, reason = "the build script shares it")]
mod design;
#[cfg(feature = "bevy_bae")]
mod peer;

use std::hint::black_box;
use std::time::{Duration, Instant};

use search_core::prelude::*;

include!(concat!(env!("OUT_DIR"), "/designs.rs"));

const STARTS: usize = 32;
const LEAST_TIME: Duration = Duration::from_millis(200);

/// A state, as a hand-written planner has it.
#[derive(Clone, Copy)]
pub struct Blackboard {
    facts: [bool; design::FACTS],
    numbers: [i64; design::NUMBERS],
}

/// The mean microseconds of a plan, and the steps of all the plans.
fn time(mut solver: impl FnMut(usize) -> usize) -> (f64, usize) {
    let steps = (0..STARTS).map(&mut solver).sum();
    let (began, mut rounds) = (Instant::now(), 0);
    while began.elapsed() < LEAST_TIME {
        (0..16 * STARTS).for_each(|at| _ = black_box(solver(black_box(at % STARTS))));
        rounds += 16;
    }
    (
        began.elapsed().as_secs_f64() * 1e6 / (rounds * STARTS) as f64,
        steps,
    )
}

fn race<P: Planning<Action: PartialEq + std::fmt::Debug>>(
    methods: usize,
    problem: &P,
    state: fn(&P, &Blackboard) -> State,
    by_hand: impl Fn(&mut Blackboard, &mut Vec<P::Action>) -> bool,
) {
    let mut rng = fastrand::Rng::with_seed(1);
    let starts: [_; STARTS] = std::array::from_fn(|_| Blackboard {
        facts: std::array::from_fn(|_| rng.bool()),
        numbers: std::array::from_fn(|_| rng.i64(0..10)),
    });
    let (states, planner) = (
        starts.map(|start| state(problem, &start)),
        Planner::in_order(),
    );
    let ours = |at: usize| {
        planner
            .run(&problem.starting_at(&states[at]).unwrap())
            .unwrap()
    };
    let theirs = |at: usize| {
        let mut plan = Vec::new();
        assert!(by_hand(&mut { starts[at] }, &mut plan));
        plan
    };
    (0..STARTS).for_each(|at| assert_eq!(ours(at).actions(), theirs(at)));
    let (ours, steps) = time(|at| black_box(ours(at)).len());
    let (theirs, _) = time(|at| black_box(theirs(at)).len());
    print!(
        "| {methods} | {:.1} | {ours:.2} µs | {theirs:.2} µs ",
        steps as f64 / STARTS as f64
    );
    #[cfg(feature = "bevy_bae")]
    {
        let (peer, its_steps) = time(peer::solver(
            &design::Design::with_methods(methods),
            &starts,
        ));
        assert_eq!(its_steps, steps);
        print!("| {peer:.1} µs ");
    }
    println!("|");
}

ops! {
    mod stairs {
        state { height: i64 = 0; }
        op climb() { set: height += 1; }
        /// Each call ends before the next begins.
        task flat(n: i64) {
            method none { pre: n == 0; }
            method one { pre: n == 1; climb(); }
            method halves { pre: n > 1; flat(n / 2); flat(n - n / 2); }
        }
        /// All the calls are open at once.
        task deep(n: i64) {
            method none { pre: n == 0; }
            method more { pre: n > 0; deep(n - 1); climb(); }
        }
    }
}
problem! { struct Stairs for stairs { tasks: flat(0); } }

fn long_plans() {
    println!("| Task | `in_order` | `fast` | `solve` |");
    let sizes = [100_000, 1_000_000];
    for task in [
        sizes.map(|n| stairs::Task::Flat { n }),
        sizes.map(|n| stairs::Task::Deep { n }),
    ]
    .concat()
    {
        let problem = Stairs::new().unwrap().with_tasks([task]).unwrap();
        print!("| `{task}` ");
        for planner in [Planner::in_order(), Planner::fast(), Planner::optimal()] {
            let began = Instant::now();
            black_box(planner.run(&problem).unwrap());
            print!("| {} ms ", began.elapsed().as_millis());
        }
        println!("|");
    }
}

fn main() {
    let wanted = std::env::args().nth(1);
    if wanted.as_deref() != Some("long") {
        println!("| Methods | Steps | `in_order` | By hand | `bevy_bae` |");
        race(20, &of_20::Agent::new().unwrap(), of_20::state, of_20::t0);
        race(52, &of_52::Agent::new().unwrap(), of_52::state, of_52::t0);
        race(
            100,
            &of_100::Agent::new().unwrap(),
            of_100::state,
            of_100::t0,
        );
    }
    if wanted.as_deref() != Some("games") {
        long_plans();
    }
}
