//! Times matching and queries on 10 to 100,000 items. Where the time for each item stays level,
//! the work grows no faster than the input.

use std::hint::black_box;
use std::time::{Duration, Instant};

use search_core::pattern::{Facts, Pattern, Query, Sexp};

const SIZES: [usize; 3] = [10, 1_000, 100_000];

/// The best of three timings, in nanoseconds for each item. `job` must give `expected`.
fn time(size: usize, expected: usize, job: impl Fn() -> usize) -> f64 {
    let sample = |_| {
        let (began, repeats) = (Instant::now(), SIZES[2] / size);
        for _ in 0..repeats {
            assert_eq!(black_box(job()), expected);
        }
        began.elapsed()
    };
    let best: Duration = (0..3).map(sample).min().unwrap();
    best.as_nanos() as f64 / SIZES[2] as f64
}

fn row(name: &str, measure: impl Fn(usize) -> f64) {
    let cells = SIZES.map(|size| format!("{:.0}", measure(size)));
    println!("| {name} | {} |", cells.join(" | "));
}

fn items(size: usize, item: impl Fn(usize) -> String) -> Vec<Sexp> {
    (0..size).map(|n| item(n).parse().unwrap()).collect()
}

fn matching(pattern: &str, item: fn(usize) -> String, expected: fn(usize) -> usize) {
    let compiled: Pattern = pattern.parse().unwrap();
    row(&format!("`{pattern}`"), |size| {
        let input = Sexp::list(items(size, item));
        time(size, expected(size), || compiled.matches(&input).count())
    });
}

/// Towers of four blocks, so five facts to a tower.
fn tower_fact(n: usize) -> String {
    match n % 5 {
        0 => format!("(clear b{n})"),
        4 => format!("(on-table b{})", n - 1),
        _ => format!("(on b{} b{n})", n - 1),
    }
}

fn querying(query: &str, expected: fn(usize) -> usize) {
    let compiled: Query = query.parse().unwrap();
    row(&format!("Query `{query}`"), |size| {
        let facts = Facts::from_iter(items(size, tower_fact));
        time(size, expected(size), || compiled.matches(&facts).count())
    });
}

fn main() {
    println!("| Nanoseconds for each item | 10 | 1,000 | 100,000 |\n| --- | --: | --: | --: |");
    let number = |n: usize| n.to_string();
    matching("(?_* ?x ?_*)", number, |size| size);
    matching("(?before* (?is ?n less 0) ?after*)", number, |_| 0);
    matching("(?a* ?b* ?c* ?d* ?e* missing ?f*)", number, |_| 0);
    matching("(?x* ?x*)", |_| "a".to_owned(), |_| 1);
    matching("(?_* (?_* cat ?_*) ?_*)", |n| format!("(dog {n})"), |_| 0);
    row("Indexing the facts", |size| {
        let facts = items(size, tower_fact);
        time(size, size, || Facts::from_iter(facts.iter().cloned()).len())
    });
    querying("(on ?x ?y) (clear ?x)", |size| size / 5);
    querying("(on ?x ?y) (?not (clear ?x))", |size| size / 5 * 2);
    querying("(clear ?x) (on ?y ?z) (on ?x ?y)", |size| size / 5);
}
