//! The command line.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

/// Races search-plan against Fast Downward, validates the plans and compares the results.
#[derive(Parser)]
pub struct Options {
    /// What to race
    pub mode: Mode,
    /// A TSV file with the columns `domain` and `problem`, and optionally `cost`
    pub suite: PathBuf,
    /// The folder that the suite's paths start from
    pub tasks: PathBuf,
    /// Fast Downward's driver, fast-downward.py
    pub downward: Option<PathBuf>,
    /// Seconds of wall time for each run
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    pub time_limit: Duration,
    /// How many tasks to run at once
    #[arg(long, default_value = "1")]
    pub jobs: NonZero<usize>,
    /// Threads for each run of search-plan
    #[arg(long, default_value = "1")]
    pub threads: NonZero<usize>,
    /// Only the problems whose path contains one of these
    #[arg(long, value_name = "TEXT,...", value_delimiter = ',')]
    pub filter: Vec<String>,
    /// Run only one side. Ours is then compared with any times that the suite lists
    #[arg(long, value_name = "SIDE")]
    pub only: Option<Side>,
    /// A second validator, run as `CHECKER DOMAIN PROBLEM PLAN` on our plans; it prints the cost
    #[arg(long)]
    pub checker: Option<PathBuf>,
    /// Save a row for each task
    #[arg(long, value_name = "FILE.tsv")]
    pub rows: Option<PathBuf>,
    /// Save a plot of the tasks solved over time
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    /// The search-plan to race [default: the one beside this program]
    #[arg(long, value_name = "PATH")]
    pub command: Option<PathBuf>,
    /// The interpreter for the driver, and for a checker named *.py
    #[arg(long, default_value = "python3")]
    pub python: String,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    /// --optimal against astar(lmcut())
    Optimal,
    /// --fast against lama-first
    Fast,
    /// --anytime against lama: the best plan when the time is up
    Anytime,
    /// Parsing and grounding against the translator
    Translate,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Side {
    Ours,
    Downward,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

impl Options {
    /// Makes the paths absolute, since each run has a folder of its own.
    pub fn checked(mut self) -> Result<Self> {
        anyhow::ensure!(
            self.downward.is_some() || !self.runs(Side::Downward),
            "give the path of fast-downward.py, or `--only ours`"
        );
        let beside = std::env::current_exe()?.with_file_name("search-plan");
        let paths = [
            Some(self.command.get_or_insert(beside)),
            Some(&mut self.tasks),
            self.downward.as_mut(),
            self.checker.as_mut(),
        ];
        for path in paths.into_iter().flatten() {
            let missing = || format!("cannot find {}", path.display());
            *path = path.canonicalize().with_context(missing)?;
        }
        Ok(self)
    }

    pub fn runs(&self, side: Side) -> bool {
        self.only.is_none_or(|only| only == side)
    }

    pub fn peer_name(&self) -> String {
        let configuration = match self.mode {
            Mode::Optimal => "astar(lmcut())",
            Mode::Fast => "lama-first",
            Mode::Anytime => "lama",
            Mode::Translate => "translator",
        };
        if self.runs(Side::Downward) {
            format!("Fast Downward, {configuration}")
        } else {
            "Fast Downward, as listed (not this run)".to_owned()
        }
    }
}
