//! Solves the 100 15-puzzles of Korf (1985) with IDA*, and checks the published lengths.
//!
//! `cargo bench --bench korf -- FILE`, where each line of FILE after the heading holds a name, the
//! tiles and the optimal length, separated by tabs.

#[path = "../examples/fifteen/board.rs"]
mod board;
#[path = "../examples/fifteen/patterns.rs"]
mod patterns;

use search_core::prelude::*;
use std::time::Instant;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(path) = std::env::args().skip(1).find(|arg| !arg.starts_with("--")) else {
        println!("usage: cargo bench --bench korf -- FILE");
        return Ok(());
    };
    let table = std::fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;

    let begun = Instant::now();
    let patterns = patterns::Patterns::new();
    println!("pattern databases built in {:.2?}", begun.elapsed());

    let search = Search::ida_star(|board| patterns.estimate(board));
    let (begun, mut solved, mut total) = (Instant::now(), 0, Stats::default());
    for line in table.lines().skip(1).filter(|line| !line.trim().is_empty()) {
        let [name, tiles, published] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("expected three columns in {line:?}").into());
        };
        let board: board::Board = tiles.parse()?;
        if !board.is_solvable() {
            return Err(format!("{name} cannot be solved").into());
        }
        let plan = search.run(&board)?;
        if published.trim().parse() != Ok(plan.len()) {
            return Err(format!("{name} took {} moves, not {published}", plan.len()).into());
        }
        println!("{name:>4}: {} moves, {}", plan.len(), plan.stats());
        solved += 1;
        total += *plan.stats();
    }
    let seconds = begun.elapsed().as_secs_f64();
    let rate = total.evaluated as f64 / seconds / 1e6;
    println!("{solved} solved at the published lengths in {seconds:.2} s: {total}");
    println!("{rate:.1} million states evaluated a second");
    Ok(())
}
