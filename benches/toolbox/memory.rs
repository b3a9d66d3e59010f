//! The peak heap memory of each case of the toolbox benchmark. It is a program of its own because
//! counting allocations would distort the timings.
//!
//! `cargo bench --bench toolbox_memory -- [FILTER]`

mod applied;
mod cases;
mod held_out;
mod spaces;

use search_core::prelude::*;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

/// A thread keeps its last search's table for the next, which would hide that table from the count.
fn holding_the_spare_table() -> impl Sized {
    let still = Box::leak(Box::new(FnProblem::new(0, |_| [((), 0, 1)], |_| true)));
    let mut run = Search::breadth_first().start(still);
    assert!(run.finish().is_ok());
    run
}

fn main() {
    let filter = std::env::args()
        .skip(1)
        .find(|arg| !arg.starts_with("--"))
        .unwrap_or_default();
    println!("| Case | {} | Share |", cases::LIBRARIES[..2].join(" | "));
    for case in cases::sets()
        .iter()
        .flat_map(|(_, cases)| cases)
        .filter(|case| case.name.contains(&filter))
    {
        (case.prepare)();
        let [(our_answer, ours), (their_answer, theirs)] = [0, 1].map(|library| {
            let _holder = holding_the_spare_table();
            let search = &case.searches[library];
            HEAP.reset_peak_usage();
            let before = HEAP.current_usage();
            (search(), HEAP.peak_usage() - before)
        });
        cases::assert_agree(&case.name, &[our_answer, their_answer]);
        let share = ours as f64 / theirs as f64;
        println!(
            "| {:24} | {ours:10} | {theirs:10} | {share:4.2} |",
            case.name
        );
    }
}
