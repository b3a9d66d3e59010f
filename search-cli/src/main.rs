//! `search-plan`: solves PDDL planning tasks and validates plans.

mod args;
mod budget;
mod page;
mod plan_file;
mod progress;
mod repl;
mod report;
mod solve;
mod task;
mod validate;

use std::process::ExitCode;

use clap::Parser;

use args::{Args, Command};

fn main() -> ExitCode {
    let args = Args::parse();
    let report = match &args.command {
        Command::Solve(options) => solve::solve(options),
        Command::Validate { task, plan } => validate::validate(task, plan),
        Command::Repl { task } => repl::repl(task, args.json),
        Command::Check { task, limits } => task::check(task, limits),
    };
    report.unwrap_or_else(|failure| failure).print(args.json)
}
