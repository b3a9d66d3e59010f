//! One side on one task: its command line, its results, and the check of its plan.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use crate::options::{Mode, Options, Side};
use crate::process::{self, Finished};
use crate::suite::Task;

const PLAN: &str = "plan";
const CHECK_LIMIT: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Solved,
    TimedOut,
    /// It ended by itself with no plan, and claimed nothing.
    GaveUp,
    Unsolvable,
    Failed,
    InvalidPlan,
    /// The result contradicts the suite's cost.
    Wrong,
}

impl Status {
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Failed | Self::InvalidPlan | Self::Wrong)
    }
}

pub struct Outcome {
    pub status: Status,
    /// The whole run.
    pub seconds: f64,
    /// What the planner reports for its search alone, or for its translator alone.
    pub own_seconds: Option<f64>,
    pub peak_bytes: Option<u64>,
    pub expanded: Option<u64>,
    pub cost: Option<u64>,
}

impl Outcome {
    pub fn new(status: Status, seconds: f64) -> Self {
        Self {
            status,
            seconds,
            own_seconds: None,
            peak_bytes: None,
            expanded: None,
            cost: None,
        }
    }

    pub fn solved(&self) -> Option<&Self> {
        (self.status == Status::Solved).then_some(self)
    }
}

pub struct Runner<'a> {
    pub options: &'a Options,
    pub interrupted: &'a AtomicBool,
}

impl Runner<'_> {
    pub fn run(&self, side: Side, task: &Task) -> Result<Outcome> {
        let folder = tempfile::tempdir()?;
        let folder = folder.path();
        let (mode, limit) = (self.options.mode, self.options.time_limit);
        let command = match side {
            Side::Ours => self.ours(task),
            Side::Downward => self.downward(task),
        };
        let finished = process::run(command, folder, limit, self.interrupted)?;
        let mut outcome = Outcome::new(status(side, &finished), finished.seconds);
        outcome.peak_bytes = (!finished.timed_out).then_some(finished.peak_bytes);
        (outcome.own_seconds, outcome.expanded) = reported(side, mode, &finished.stdout);

        if outcome.status == Status::Failed {
            complain(task, &finished);
        } else if outcome.status == Status::Unsolvable && task.cost().is_some() {
            outcome.status = Status::Wrong;
        } else if mode == Mode::Anytime && last_plan(folder).is_some() {
            outcome.status = Status::Solved;
        }
        if outcome.status == Status::Solved && mode != Mode::Translate {
            outcome.cost = self.validated_cost(side, task, folder)?;
            let optimum = task.cost().filter(|_| mode == Mode::Optimal);
            match (outcome.cost, optimum) {
                (None, _) => outcome.status = Status::InvalidPlan,
                (Some(cost), Some(optimum)) if cost != optimum => outcome.status = Status::Wrong,
                _ => {}
            }
        }
        Ok(outcome)
    }

    fn search_plan(&self, verb: &str, task: &Task) -> Command {
        let mut command = Command::new(self.options.command.clone().unwrap_or_default());
        command.args([verb, "--json"]);
        command.args([&task.domain, &task.problem]);
        command
    }

    fn ours(&self, task: &Task) -> Command {
        let mode = match self.options.mode {
            Mode::Optimal => "--optimal",
            Mode::Fast => "--fast",
            Mode::Anytime => "--anytime",
            Mode::Translate => return self.search_plan("check", task),
        };
        let mut command = self.search_plan("solve", task);
        let threads = self.options.threads.to_string();
        command.args([mode, "--plan-file", PLAN, "--threads", &threads]);
        command
    }

    fn downward(&self, task: &Task) -> Command {
        let (before, after): (&[&str], &[&str]) = match self.options.mode {
            Mode::Optimal => (&[], &["--search", "astar(lmcut())"]),
            Mode::Fast => (&["--alias", "lama-first"], &[]),
            Mode::Anytime => (&["--alias", "lama"], &[]),
            Mode::Translate => (&["--translate"], &[]),
        };
        let mut command = Command::new(&self.options.python);
        command.args(&self.options.downward);
        command.args(["--plan-file", PLAN]).args(before);
        command.args([&task.domain, &task.problem]).args(after);
        command
    }

    /// The plan's cost, if every validator accepts it and they agree.
    fn validated_cost(&self, side: Side, task: &Task, folder: &Path) -> Result<Option<u64>> {
        let Some(plan) = last_plan(folder) else {
            return Ok(None);
        };
        let judge = |mut validator: Command| -> Result<Option<String>> {
            validator.arg(&plan);
            let finished = process::run(validator, folder, CHECK_LIMIT, self.interrupted)?;
            if finished.code != Some(0) {
                complain(task, &finished);
                return Ok(None);
            }
            Ok(Some(finished.stdout))
        };
        let report = judge(self.search_plan("validate", task))?;
        let cost = report.and_then(|report| json(&report)["cost"].as_u64());
        let (Side::Ours, Some(checker)) = (side, &self.options.checker) else {
            return Ok(cost);
        };
        let mut second = Command::new(checker);
        if checker.extension().is_some_and(|end| end == "py") {
            second = Command::new(&self.options.python);
            second.arg(checker);
        }
        second.args([&task.domain, &task.problem]);
        let second = judge(second)?.and_then(|text| text.trim().parse().ok());
        Ok(cost.filter(|_| cost == second))
    }
}

fn status(side: Side, finished: &Finished) -> Status {
    match (side, finished.code) {
        _ if finished.timed_out => Status::TimedOut,
        (_, Some(0)) => Status::Solved,
        (Side::Ours, Some(1)) | (Side::Downward, Some(10 | 11)) => Status::Unsolvable,
        (Side::Ours, Some(3)) | (Side::Downward, Some(12 | 20..=24 | 34)) => Status::GaveUp,
        _ => Status::Failed,
    }
}

/// The planner's own figures: its time, and the states that it expanded.
fn reported(side: Side, mode: Mode, output: &str) -> (Option<f64>, Option<u64>) {
    let last = |before: &str, after: char| {
        let rests = output.split(before).skip(1);
        let figures = rests.filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        Some(figures.last()?.split_once(after)?.0)
    };
    match (side, mode) {
        (Side::Ours, _) => {
            let report = json(output);
            let seconds = report["seconds"]["search"].as_f64();
            (seconds, report["stats"]["expanded"].as_u64())
        }
        (Side::Downward, Mode::Translate) => {
            let done = last("Done! [", ']').and_then(|times| times.split_once("CPU, "));
            let seconds = done.and_then(|(_, wall)| wall.strip_suffix("s wall-clock"));
            (seconds.and_then(|s| s.parse().ok()), None)
        }
        (Side::Downward, _) => (
            last("Total time: ", 's').and_then(|s| s.parse().ok()),
            last("Expanded ", ' ').and_then(|n| n.parse().ok()),
        ),
    }
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_default()
}

/// Fast Downward numbers its anytime plans, and may be killed while it writes one. A whole plan
/// ends with its cost.
fn last_plan(folder: &Path) -> Option<PathBuf> {
    let is_whole = |path: &PathBuf| fs::read_to_string(path).is_ok_and(|p| p.contains("; cost"));
    let numbered = (1..).map(|number| folder.join(format!("{PLAN}.{number}")));
    let only = Some(folder.join(PLAN)).filter(is_whole);
    numbered.take_while(is_whole).last().or(only)
}

fn complain(task: &Task, finished: &Finished) {
    let (name, code) = (&task.name, finished.code);
    let last_words = finished.stdout.lines().last().unwrap_or_default();
    eprintln!("{name}: exit {code:?}: {last_words}\n{}", finished.stderr);
}
