//! Restacks randomly piled blocks with `Planner::fast`, building the problem included.
//!
//! `cargo bench --bench restack -- [BLOCKS]`

use std::time::Instant;

use search_core::prelude::*;

mod common;

use common::blocks;

problem! {
    struct Restack(count: usize, from: &[Vec<usize>], to: &[Vec<usize>]) for blocks {
        objects { Block: 0..count; }
        init: for pile in from {
            on_table(pile[0]),
            for pair in pile.windows(2) { on(pair[1], pair[0]) },
            clear(pile[pile.len() - 1])
        };
        goal: for pile in to {
            on_table(pile[0]),
            for pair in pile.windows(2) { on(pair[1], pair[0]) }
        };
    }
}

/// Piles from the bottom up. About one block in `height` starts a new one.
fn piles(count: usize, height: usize, random: &mut fastrand::Rng) -> Vec<Vec<usize>> {
    let mut blocks: Vec<_> = (0..count).collect();
    random.shuffle(&mut blocks);
    let piles = blocks.chunk_by(|_, _| random.usize(..height) > 0);
    piles.map(<[_]>::to_vec).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count = std::env::args().skip(1).find(|arg| arg != "--bench");
    let count = count.map_or(Ok(50), |count| count.parse())?;
    let mut times = Vec::new();
    println!("seed  piles  steps  expanded  new (s)  in all (s)");
    for seed in 0..20 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let height = [3, 7, 15, 50][seed as usize % 4];
        let (from, to) = (piles(count, height, random), piles(count, height, random));
        let began = Instant::now();
        let problem = Restack::new(count, &from, &to)?;
        let built = began.elapsed().as_secs_f64();
        let plan = Planner::fast().run(&problem)?;
        let total = began.elapsed().as_secs_f64();
        problem.validate(plan.actions())?;
        let (piles, steps, expanded) = (from.len(), plan.len(), plan.stats().expanded);
        println!("{seed:4} {piles:6} {steps:6} {expanded:9} {built:8.3} {total:11.3}");
        times.push(total);
    }
    times.sort_by(f64::total_cmp);
    let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
    println!("{count} blocks: median {median:.3} s, worst {worst:.3} s");
    Ok(())
}
