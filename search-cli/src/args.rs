//! The command line.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, Subcommand};

const EXIT_STATUS: &str = "\
Exit status:
  0  a plan, or a valid plan
  1  proved unsolvable, or an invalid plan
  2  bad input or usage
  3  stopped or gave up";

/// Solves PDDL and HDDL planning tasks and validates plans.
#[derive(Parser)]
#[command(name = "search-plan", version, after_help = EXIT_STATUS)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find a plan and print it
    #[command(after_help = EXIT_STATUS)]
    Solve(Solve),
    /// Replay a plan, and print its cost or the first step that fails
    Validate {
        #[command(flatten)]
        task: Files,
        /// The plan file
        plan: PathBuf,
        #[command(flatten)]
        limits: LimitArgs,
    },
    /// Read and ground a task, and print its size
    Check {
        #[command(flatten)]
        task: Files,
        #[command(flatten)]
        limits: LimitArgs,
    },
    /// Open a task at a prompt, to take steps, query and edit the state, and plan
    Repl {
        #[command(flatten)]
        task: Files,
    },
}

#[derive(clap::Args)]
pub struct Files {
    /// The PDDL domain file
    pub domain: PathBuf,
    /// The PDDL problem file
    pub problem: PathBuf,
}

#[derive(clap::Args)]
pub struct Solve {
    #[command(flatten)]
    pub task: Files,
    #[command(flatten)]
    pub mode: Mode,
    /// Also write the plan to this file, atomically; --anytime rewrites it with each better plan
    #[arg(long, value_name = "FILE")]
    pub plan_file: Option<PathBuf>,
    /// Also write an HTML page that steps through the plan
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub limits: LimitArgs,
    /// Use up to this many threads; with more than one, the plan may differ from run to run
    #[arg(long, value_name = "N", default_value = "1")]
    pub threads: NonZero<usize>,
    /// End as soon as a task is proved unsolvable, without finding out why
    #[arg(long)]
    pub no_explanation: bool,
    /// Report what the planner decides, and when, on standard error
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Mode {
    /// The cheapest plan, proved (the default)
    #[arg(long)]
    optimal: bool,
    /// Some plan, soonest
    #[arg(long)]
    pub fast: bool,
    /// Ever cheaper plans, until one is proved optimal, a limit is reached or Ctrl-C is pressed
    #[arg(long)]
    pub anytime: bool,
    /// For HDDL, the first decomposition by the order in which the methods are written
    #[arg(long)]
    pub in_order: bool,
    /// The K cheapest plans, the cheapest first
    #[arg(long, value_name = "K")]
    pub alternatives: Option<NonZero<usize>>,
    /// The cheapest plan, and how many plans are as cheap
    #[arg(long)]
    pub count: bool,
}

#[derive(clap::Args)]
pub struct LimitArgs {
    /// Stop after this much wall time, reading and grounding included
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time_limit: Option<Duration>,
    /// Stop at this much resident memory, such as 512M or 2G [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory_limit: Option<usize>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().map(Duration::try_from_secs_f64);
    let seconds = seconds.and_then(Result::ok);
    seconds.ok_or("expected a number of seconds, such as 30 or 0.5")
}

fn size(text: &str) -> Result<usize, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text);
    let bytes = bytes.map_err(|_| "expected a size, such as 512M or 2G")?;
    Ok(usize::try_from(bytes).unwrap_or(usize::MAX))
}
