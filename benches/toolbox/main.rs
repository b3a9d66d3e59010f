//! Times `Search` against the `pathfinding` crate, and ends with a table of the ratios.
//!
//! `cargo bench --bench toolbox -- [FILTER] [--quick]`

mod applied;
mod cases;
mod held_out;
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

/// The name of a case, and the seconds of each of its searches.
type Row = (String, Vec<f64>);

fn time(criterion: &mut Criterion, set: &str, cases: Vec<cases::Case>) -> Vec<Row> {
    let mut rows = Vec::new();
    for case in cases {
        let mut group = criterion.benchmark_group(format!("{set}/{}", case.name));
        group.sampling_mode(SamplingMode::Flat);
        let mut answers = vec![0.0; case.searches.len()];
        let medians = (0..answers.len()).map(|library| {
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
        if let Some(medians) = medians.collect() {
            cases::assert_agree(&case.name, &answers);
            rows.push((case.name.clone(), medians));
        }
    }
    rows
}

fn print_table(set: &str, rows: &[Row]) {
    println!("\n| Case | `Search` | `pathfinding` | Speed-up | With `indexed_by` |");
    let mut logs = [0.0; 2];
    for (name, seconds) in rows {
        let [ours, theirs] = [0, 1].map(|library| Duration::from_secs_f64(seconds[library]));
        let (plain, indexed) = (
            seconds[1] / seconds[0],
            seconds.get(2).map(|own| seconds[1] / own),
        );
        let text = indexed.map_or(String::new(), |ratio| format!("{ratio:.2}"));
        println!("| {name:24} | {ours:9.2?} | {theirs:9.2?} | {plain:5.2} | {text:5} |");
        logs[0] += plain.ln();
        logs[1] += indexed.unwrap_or(plain).ln();
    }
    let [plain, indexed] = logs.map(|sum| (sum / rows.len() as f64).exp());
    println!(
        "geometric mean of {} {set} cases: {plain:.2}, and {indexed:.2} with `indexed_by` where it suits",
        rows.len()
    );
}
