//! `search-plan`: solves PDDL planning tasks and validates plans.

mod alternatives;
mod args;
mod found;
mod output_file;
mod progress;
mod repl;
mod report;
mod solve;
mod task;
mod validate;
mod watchdog;

use std::process::ExitCode;

use clap::Parser;

use args::{Args, Command};
use report::{Part, Report};
use watchdog::Watchdog;

fn main() -> ExitCode {
    let args = Args::parse();
    let watched = |limits, work: &dyn Fn(&Watchdog) -> Result<Report, Report>| {
        let watchdog = Watchdog::start(limits, args.json)?;
        watchdog.finish(work(watchdog).unwrap_or_else(|failure| failure))
    };
    let report = match &args.command {
        Command::Solve(options) => watched(&options.limits, &|w| solve::solve(options, w)),
        Command::Validate { task, plan, limits } => {
            watched(limits, &|w| validate::validate(task, plan, w))
        }
        Command::Check { task, limits } => watched(limits, &|w| task::check(task, w)),
        Command::Repl { task } => repl::repl(task, args.json),
    };
    report
        .unwrap_or_else(|failure| failure)
        .print(Part::Whole, args.json)
        .into()
}
