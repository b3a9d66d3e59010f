//! Measures how closely the planner keeps its limits, on problems that strain it. It reads resident
//! memory as Linux reports it.
//!
//!     cargo bench --bench limits -- [PROBLEM PLANNER MILLISECONDS MEBIBYTES]
//!
//! With no arguments it tries every problem and planner under a time limit and then a memory limit,
//! each in a process of its own.

use std::error::Error;
use std::process::Command;
use std::time::{Duration, Instant};

use search_core::prelude::*;

#[path = "../common/mod.rs"]
mod common;
mod problems;

const PLANNERS: [(&str, Planner); 5] = [
    ("optimal", Planner::optimal()),
    ("fast", Planner::fast()),
    ("anytime", Planner::anytime()),
    ("blind", Planner::blind()),
    ("means-ends", Planner::means_ends()),
];

fn named<T>(choices: impl IntoIterator<Item = (&'static str, T)>, name: &str) -> Result<T, String> {
    let found = choices.into_iter().find(|choice| choice.0 == name);
    Ok(found.ok_or_else(|| format!("no `{name}` here"))?.1)
}

fn measure(problem: &str, planner: &str, time: &str, memory: &str) -> Result<(), Box<dyn Error>> {
    let (time, memory) = (
        Duration::from_millis(time.parse()?),
        memory.parse::<usize>()?,
    );
    let limited = named(PLANNERS, planner)?
        .time_limit(time)
        .memory_limit(memory << 20);
    let began = Instant::now();
    let situation = named(problems::ALL, problem)?.1()?;
    let (building, built) = (began.elapsed(), common::resident("VmRSS")?);
    // From here on, the peak is the planner's.
    std::fs::write("/proc/self/clear_refs", "5")?;
    let began = Instant::now();
    let result = limited.run(&situation);
    let (took, peak) = (began.elapsed(), common::resident("VmHWM")?);
    let outcome = result.map_or_else(
        |why| why.to_string(),
        |plan| format!("{} steps", plan.len()),
    );
    println!(
        "{problem}\t{planner}\tbuilt in {building:.0?} and {built} MiB\t{} of {} ms\t{peak} of {memory} MiB\t{outcome}",
        took.as_millis(),
        time.as_millis()
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<_> = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-'))
        .collect();
    if let [problem, planner, time, memory] = &args[..] {
        return measure(problem, planner, time, memory);
    }
    for (problem, (mebibytes, _)) in problems::ALL {
        for (planner, _) in PLANNERS {
            for limits in [["700", "4096"], ["3000", mebibytes]] {
                let mut alone = Command::new(std::env::current_exe()?);
                if !alone
                    .args([problem, planner])
                    .args(limits)
                    .status()?
                    .success()
                {
                    return Err(format!("{planner} failed on {problem}").into());
                }
            }
        }
    }
    Ok(())
}
