//! Times `Search` against the `pathfinding` crate, and ends with a table of the ratios.
//!
//! `cargo bench --bench toolbox -- [FILTER] [--quick]`

mod applied;
mod cases;
mod spaces;

use criterion::{Criterion, SamplingMode};
use std::time::{Duration, Instant};

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(30))
        .measurement_time(Duration::from_millis(200))
        .configure_from_args();
    let timed = cases::sets().map(|(set, cases)| (set, time(&mut criterion, set, cases)));
    for (set, rows) in timed.iter().filter(|(_, rows)| !rows.is_empty()) {
        print_table(set, rows);
    }
}

/// The name of a case, our seconds and theirs.
type Row = (String, f64, f64);

fn time(criterion: &mut Criterion, set: &str, cases: Vec<cases::Case>) -> Vec<Row> {
    let mut rows = Vec::new();
    for case in cases {
        let mut group = criterion.benchmark_group(format!("{set}/{}", case.name));
        group.sampling_mode(SamplingMode::Flat);
        let mut answers = [0.0; 2];
        let medians = [0, 1].map(|library| {
            let mut seconds = Vec::new();
            group.bench_function(cases::LIBRARIES[library], |bencher| {
                (case.prepare)();
                bencher.iter_custom(|runs| {
                    let begun = Instant::now();
                    (0..runs).for_each(|_| answers[library] = case.searches[library]());
                    let elapsed = begun.elapsed();
                    seconds.push(elapsed.as_secs_f64() / runs as f64);
                    elapsed
                });
            });
            seconds.sort_by(f64::total_cmp);
            seconds.get(seconds.len() / 2).copied()
        });
        if let [Some(ours), Some(theirs)] = medians {
            cases::assert_agree(&case.name, answers);
            rows.push((case.name.clone(), ours, theirs));
        }
    }
    rows
}

fn print_table(set: &str, rows: &[Row]) {
    println!("\n| Case | {} | Speed-up |", cases::LIBRARIES.join(" | "));
    for (name, ours, theirs) in rows {
        let [a, b] = [ours, theirs].map(|&seconds| Duration::from_secs_f64(seconds));
        println!(
            "| {name:24} | {a:9.2?} | {b:9.2?} | {:5.2} |",
            theirs / ours
        );
    }
    let logs: f64 = rows
        .iter()
        .map(|(_, ours, theirs)| (theirs / ours).ln())
        .sum();
    println!(
        "geometric mean of {} {set} cases: {:.2}",
        rows.len(),
        (logs / rows.len() as f64).exp()
    );
}
