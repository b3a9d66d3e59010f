//! How closely `Search` keeps its limits of time and memory in endless spaces.
//!
//! `cargo bench --bench toolbox_limits -- [FILTER]`

use search_core::prelude::*;
use std::hash::Hash;
use std::time::{Duration, Instant};

const TIME: Duration = Duration::from_secs(1);
const MEMORY: usize = 256 << 20;

/// The peak of resident memory since the last call, in bytes. Only Linux tells it in this way.
fn take_peak_memory() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    std::fs::write("/proc/self/clear_refs", "5").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<usize>().ok()? << 10)
}

/// Runs one search. Each gets a process of its own, since an allocator keeps what was freed.
fn measure(name: &str, search: impl Fn(&Limits) -> Option<NoPlan>) {
    let (program, wanted) = (std::env::args().next(), std::env::args().nth(1));
    let wanted = wanted
        .filter(|arg| !arg.starts_with('-'))
        .unwrap_or_default();
    if wanted != name {
        if let Some(program) = program.filter(|_| name.contains(&wanted)) {
            let status = std::process::Command::new(program).arg(name).status();
            assert!(status.is_ok_and(|status| status.success()));
        }
        return;
    }
    assert_eq!(
        search(&Limits::new().memory_limit(MEMORY)),
        Some(Limit::Memory.into())
    );
    let share = take_peak_memory().map_or(f64::NAN, |peak| peak as f64 / MEMORY as f64);
    let began = Instant::now();
    let outcome = search(&Limits::new().time_limit(TIME).memory_limit(8 << 30));
    let late = (began.elapsed().as_secs_f64() - TIME.as_secs_f64()) * 1e3;
    assert_eq!(outcome, Some(Limit::Time.into()));
    println!(
        "{name:28} ended {late:+5.0} ms from its time limit; used {share:.2} of its memory limit"
    );
}

/// A tree in which a state's `width` successors are `make` of numbers that are mostly new.
fn on<T: Clone + Eq + Hash>(space: &str, width: u64, make: fn(u64) -> T) {
    let moves = |&(n, _): &(u64, T)| {
        (0..width).map(move |branch| {
            let next = (n ^ n >> 29)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .wrapping_add(branch + 1);
            ((), (next, make(next)), next % 3 + 1)
        })
    };
    let tree = FnProblem::new((1, make(1)), moves, |_| false);
    let h = |&(n, _): &(u64, T)| n >> 62;
    let scattered = |&(n, _): &(u64, T)| n >> 24;
    macro_rules! each {
        ($($name:literal $search:expr),*) => {$(
            measure(&format!("{space}/{}", $name), |limits| $search.limits(limits).run(&tree).err());
        )*};
    }
    each!(
        "breadth_first" Search::breadth_first(),
        "a_star" Search::a_star(h),
        "sparse_a_star" Search::a_star(scattered),
        "best_first" Search::best_first(scattered),
        "all_paths" Search::depth_first().all_paths()
    );
}

fn main() {
    on("numbers", 3, |_| ());
    on("strings", 3, |n| n.to_string());
    on("nested", 3, |n| vec![n.to_string(); 10]);
    on("endless-list", u64::MAX, |n| n.to_string());
}
