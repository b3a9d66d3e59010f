//! Times optimal replanning from varying states.
//!
//!     cargo run --release --manifest-path benches/agents/Cargo.toml [-- --no-goap]

mod domains;
mod peers;
mod table;

use std::hint::black_box;
use std::time::{Duration, Instant};

use peers::Solver;
use search_core::prelude::*;
use table::Table;

/// The starts that are timed. As many others warm our planner up.
const STARTS: usize = 32;
const LEAST_TIME: Duration = Duration::from_millis(200);

/// Distinct states that seeded random walks end in, and from which a plan of some steps exists.
fn starts(problem: &impl Planning) -> Vec<State> {
    let (mut rng, mut found) = (fastrand::Rng::with_seed(1), Vec::new());
    for attempt in 0..2000 {
        if found.len() == 2 * STARTS {
            break;
        }
        let mut state = problem.start();
        for _ in 0..rng.u32(..14 + attempt / 16) {
            let mut options = Vec::new();
            problem.successors(&state, |_, next, _| options.push(next));
            state = rng.choice(options).unwrap_or(state);
        }
        let plan = Planner::blind()
            .expansion_limit(50_000)
            .run(&problem.starting_at(&state).expect("a reachable state"));
        if !found.contains(&state) && plan.is_ok_and(|plan| !plan.is_empty()) {
            found.push(state);
        }
    }
    assert_eq!(found.len(), 2 * STARTS, "the agent has too few states");
    rng.shuffle(&mut found);
    found
}

/// The mean microseconds of a plan, and the cost from each start.
fn time(mut solver: Solver) -> (f64, Vec<u64>) {
    let (began, mut rounds) = (Instant::now(), 1);
    let costs = (0..STARTS).map(&mut solver).collect();
    while began.elapsed() < LEAST_TIME {
        (0..STARTS).for_each(|at| _ = black_box(solver(black_box(at))));
        rounds += 1;
    }
    (
        began.elapsed().as_secs_f64() * 1e6 / (rounds * STARTS) as f64,
        costs,
    )
}

/// Prints a row, and gives how many times as fast we are as the hand-written A* and the GOAP crates.
fn race(problem: &impl Planning) -> [f64; 2] {
    let mut starts = starts(problem);
    let replan = |start| {
        problem
            .starting_at(start)
            .expect("a reachable state")
            .solve()
            .expect("a plan")
            .cost()
    };
    let warm_up = starts.split_off(STARTS);
    let first_began = Instant::now();
    warm_up
        .iter()
        .cycle()
        .take(2000)
        .for_each(|start| _ = replan(start));
    let warming = first_began.elapsed().as_secs_f64() * 1e3;

    let table = Table::new(problem.situation());
    let (ours, costs) = time(Box::new(|at| replan(&starts[at])));
    let (by_hand, their_costs) = time(peers::hand_written(&table, &starts));
    assert_eq!(costs, their_costs, "both are optimal");
    let [dogoap, goap] = [peers::dogoap, peers::goap].map(|peer| {
        if std::env::args().any(|arg| arg == "--no-goap") {
            return f64::NAN;
        }
        let (micros, their_costs) = time(peer(&table, &starts));
        assert!(
            costs
                .iter()
                .zip(their_costs)
                .all(|(&ours, theirs)| ours <= theirs),
            "no plan beats an optimal one"
        );
        micros
    });
    let ratios = [by_hand / ours, dogoap.min(goap) / ours];
    let (name, actions) = (&problem.situation().instance().name, table.actions.len());
    println!(
        "| {name} | {actions} | {ours:.2} | {by_hand:.1} | {dogoap:.0} | {goap:.0} | {:.1}x | {:.0}x | {warming:.1} |",
        ratios[0], ratios[1]
    );
    ratios
}

fn main() -> Result<(), ProblemError> {
    println!(
        "| Agent | Actions | Ours, µs | By hand | `dogoap` | `goap` | Against by hand | Against GOAP | First 2,000 plans, ms |"
    );
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
    let rows = [
        race(&domains::Cook::new()?),
        race(&domains::Soldier::new()?),
        race(&domains::Thief::new()?),
        race(&domains::Porter::new()?),
        race(&domains::Settler::new()?),
        race(&domains::Herbalist::new()?),
    ];
    let mean = |column: usize| {
        (rows.iter().map(|row| row[column].ln()).sum::<f64>() / rows.len() as f64).exp()
    };
    println!(
        "| Geometric mean | | | | | | {:.1}x | {:.0}x | |",
        mean(0),
        mean(1)
    );
    Ok(())
}
