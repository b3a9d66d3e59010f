//! Measures how closely the planner keeps its limits, on problems that strain it. It reads resident
//! memory as Linux reports it.
//!
//!     cargo bench --bench limits -- [PROBLEM [PLANNER time|cancel MILLISECONDS MEBIBYTES]]
//!
//! With no arguments it tries every problem and planner under a time limit, a cancellation and a
//! memory limit, each in a process of its own.

use std::error::Error;
use std::process::Command;
use std::time::{Duration, Instant};

use search_core::prelude::*;

#[path = "../common/mod.rs"]
mod common;
mod constructs;
mod problems;

const PLANNERS: [(&str, Planner); 6] = [
    ("optimal", Planner::optimal()),
    ("fast", Planner::fast()),
    ("anytime", Planner::anytime()),
    ("blind", Planner::blind()),
    ("means-ends", Planner::means_ends()),
    ("in-order", Planner::in_order()),
];

fn named<T>(choices: impl IntoIterator<Item = (&'static str, T)>, name: &str) -> Result<T, String> {
    let found = choices.into_iter().find(|choice| choice.0 == name);
    Ok(found.ok_or_else(|| format!("no `{name}` here"))?.1)
}

fn problems() -> impl Iterator<Item = (&'static str, (&'static str, problems::Build))> {
    problems::ALL.into_iter().chain(constructs::ALL)
}

fn measure([problem, planner, stop, time, memory]: [&str; 5]) -> Result<(), Box<dyn Error>> {
    let (time, memory) = (
        Duration::from_millis(time.parse()?),
        memory.parse::<usize>()?,
    );
    let began = Instant::now();
    let situation = named(problems(), problem)?.1()?;
    let (building, built) = (began.elapsed(), common::resident("VmRSS")?);
    if planner == ["in-order", "means-ends"][usize::from(situation.tasks().is_some())] {
        return Ok(());
    }
    let mut limited = named(PLANNERS, planner)?.memory_limit(memory << 20);
    // From here on, the peak is the planner's.
    std::fs::write("/proc/self/clear_refs", "5")?;
    let began = Instant::now();
    if stop == "cancel" {
        let token = Cancel::new();
        limited = limited.cancel_on(&token);
        std::thread::spawn(move || {
            std::thread::sleep(time);
            token.cancel();
        });
    } else {
        limited = limited.time_limit(time);
    }
    let length = match situation.instance().is_timed() {
        true => limited.schedule(&situation).map(|schedule| schedule.len()),
        false => limited.run(&situation).map(|plan| plan.len()),
    };
    let (took, peak) = (began.elapsed(), common::resident("VmHWM")?);
    let outcome = length.map_or_else(|why| why.to_string(), |length| format!("{length} steps"));
    println!(
        "{problem}\t{planner}\tbuilt in {building:.0?} and {built} MiB\t{stop}\t{} of {} ms\t{peak} of {memory} MiB\t{outcome}",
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
    if let Ok(all) = <&[String; 5]>::try_from(&args[..]) {
        return measure(all.each_ref().map(String::as_str));
    }
    let is_wanted = |name: &str| args.is_empty() || args.iter().any(|arg| arg == name);
    for (problem, (mebibytes, _)) in problems().filter(|it| is_wanted(it.0)) {
        for (planner, _) in PLANNERS {
            for limits in [
                ["time", "700", "4096"],
                ["cancel", "300", "4096"],
                ["time", "3000", mebibytes],
            ] {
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
