//! The command line.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use crate::planners::{PEERS, Planner};

/// Races search-plan against other planners, validates the plans and compares the results.
#[derive(Parser)]
pub struct Options {
    /// What to race
    pub mode: Mode,
    /// A TSV file with the columns `domain` and `problem`, and optionally `cost`
    pub suite: PathBuf,
    /// The folder that the suite's paths start from
    pub tasks: PathBuf,
    /// Fast Downward's driver, fast-downward.py. It is short for `--peer downward=PATH`
    pub downward: Option<String>,
    /// A planner to race, and its program: downward, kairos, ferroplan, enhsp, lpg or optic. May be repeated
    #[arg(long = "peer", value_name = "NAME=PATH", value_parser = peer)]
    pub peers: Vec<(&'static Planner, PathBuf)>,
    /// The suite's costs are only the best that are known, so an optimal plan may cost less
    #[arg(long)]
    pub best_known: bool,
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
    /// A second validator, run as `CHECKER DOMAIN PROBLEM PLAN` on every plan; it prints the cost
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
    /// --optimal against optimal planners
    Optimal,
    /// --fast against others' first plans
    Fast,
    /// --anytime against lama: the best plan when the time is up
    Anytime,
    /// Parsing and grounding against the translator
    Translate,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Side {
    Ours,
    #[value(alias = "downward")]
    Peers,
}

fn peer(text: &str) -> Result<(&'static Planner, PathBuf)> {
    let (name, path) = text.split_once('=').context("expected NAME=PATH")?;
    let planner = PEERS.iter().find(|planner| planner.name == name);
    let planner = planner.context("no peer has that name")?;
    let can_run = planner.forms.iter().all(|form| !form.arguments.is_empty());
    anyhow::ensure!(
        can_run,
        "that peer cannot be run; only its listed times are read"
    );
    Ok((planner, path.into()))
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

impl Options {
    /// Makes the paths absolute, since each run has a folder of its own.
    pub fn checked(mut self) -> Result<Self> {
        if let Some(driver) = self.downward.take() {
            self.peers.insert(0, peer(&format!("downward={driver}"))?);
        }
        let beside = std::env::current_exe()?.with_file_name("search-plan");
        let paths = [
            Some(self.command.get_or_insert(beside)),
            Some(&mut self.tasks),
            self.checker.as_mut(),
        ];
        let programs = self.peers.iter_mut().map(|peer| &mut peer.1);
        for path in paths.into_iter().flatten().chain(programs) {
            let missing = || format!("cannot find {}", path.display());
            *path = path.canonicalize().with_context(missing)?;
        }
        Ok(self)
    }

    pub fn runs(&self, side: Side) -> bool {
        self.only.is_none_or(|only| only == side)
    }
}
