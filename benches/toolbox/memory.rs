//! The peak heap memory of each case of the toolbox benchmark. It is a program of its own because
//! counting allocations would distort the timings.
//!
//! `cargo bench --bench toolbox_memory -- [FILTER]`

mod applied;
mod cases;
mod spaces;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn main() {
    let filter = std::env::args()
        .skip(1)
        .find(|arg| !arg.starts_with("--"))
        .unwrap_or_default();
    println!("| Case | {} | Share |", cases::LIBRARIES.join(" | "));
    for case in cases::sets()
        .iter()
        .flat_map(|(_, cases)| cases)
        .filter(|case| case.name.contains(&filter))
    {
        (case.prepare)();
        let [(our_answer, ours), (their_answer, theirs)] = case.searches.each_ref().map(|search| {
            HEAP.reset_peak_usage();
            let before = HEAP.current_usage();
            (search(), HEAP.peak_usage() - before)
        });
        cases::assert_agree(&case.name, [our_answer, their_answer]);
        let share = ours as f64 / theirs as f64;
        println!(
            "| {:24} | {ours:10} | {theirs:10} | {share:4.2} |",
            case.name
        );
    }
}
