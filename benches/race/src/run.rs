//! One planner on one task: its command line, its results, and the check of its plan.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;

use crate::entrant::Entrant;
use crate::options::{Mode, Options};
use crate::planners::{PLAN, json};
use crate::process::{self, Finished};
use crate::suite::Task;

const CHECK_LIMIT: Duration = Duration::from_secs(600);
/// Costs that differ by a smaller share are one decimal, rounded in two ways.
const ROUNDING: f64 = 1e-9;
/// Java would otherwise collect its garbage on every core.
const ONE_JAVA_THREAD: [&str; 2] = ["-XX:+UseSerialGC", "-XX:ActiveProcessorCount=1"];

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
    /// What the plan adds to the metric, or a timed plan's makespan.
    pub cost: Option<f64>,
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
    pub fn run(&self, entrant: &Entrant, task: &Task) -> Result<Outcome> {
        let (planner, mode, limit) = (entrant.planner, self.options.mode, self.options.time_limit);
        let Some(program) = &entrant.program else {
            return Ok(task.listed(planner, limit));
        };
        let folder = tempfile::tempdir()?;
        let folder = folder.path();
        let command = self.command(program, entrant.form.arguments, task);
        let finished = process::run(command, folder, limit, self.interrupted)?;
        let plan = (planner.plan)(folder, &finished);
        let claim = if finished.timed_out {
            Status::TimedOut
        } else {
            (planner.claim)(&finished)
        };
        let mut outcome = Outcome::new(claim, finished.seconds);
        outcome.peak_bytes = (!finished.timed_out).then_some(finished.peak_bytes);
        (outcome.own_seconds, outcome.expanded) = (planner.figures)(mode, &finished.stdout);

        let label = format!("{}, {}", task.name, planner.title);
        if outcome.status == Status::Failed {
            complain(&label, &finished);
        } else if outcome.status == Status::Unsolvable && task.cost().is_some() {
            outcome.status = Status::Wrong;
        } else if mode == Mode::Anytime && plan.is_some() {
            outcome.status = Status::Solved;
        }
        if outcome.status == Status::Solved && mode != Mode::Translate {
            let cost = plan.map(|plan| self.validated_cost(&plan, task, &label));
            outcome.cost = cost.transpose()?.flatten();
            match (outcome.cost, task.cost().filter(|_| mode == Mode::Optimal)) {
                (None, _) => outcome.status = Status::InvalidPlan,
                (Some(cost), Some(listed)) if self.contradicts(cost, listed) => {
                    outcome.status = Status::Wrong
                }
                _ => {}
            }
        }
        Ok(outcome)
    }

    fn contradicts(&self, optimum: f64, listed: f64) -> bool {
        !is_same_cost(optimum, listed) && (optimum > listed || !self.options.best_known)
    }

    fn command(&self, program: &Path, arguments: &str, task: &Task) -> Command {
        let launcher = match program.extension().and_then(OsStr::to_str) {
            Some("py") => vec![&*self.options.python],
            Some("jar") => [&["java"][..], &ONE_JAVA_THREAD, &["-jar"]].concat(),
            _ => Vec::new(),
        };
        let arguments = arguments.split(' ').map(|word| match word {
            "DOMAIN" => task.domain.clone().into(),
            "PROBLEM" => task.problem.clone().into(),
            "PLAN" => PLAN.into(),
            "THREADS" => self.options.threads.to_string().into(),
            "SECONDS" => self.options.time_limit.as_secs_f64().to_string().into(),
            word => OsString::from(word),
        });
        let launcher = launcher.into_iter().map(OsString::from);
        let words: Vec<_> = launcher.chain([program.into()]).chain(arguments).collect();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command
    }

    /// The plan's cost, if every validator accepts it and they agree.
    fn validated_cost(&self, plan: &str, task: &Task, label: &str) -> Result<Option<f64>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join(PLAN), plan)?;
        let judge = |program: &Path, arguments| -> Result<Option<String>> {
            let validator = self.command(program, arguments, task);
            let finished = process::run(validator, folder.path(), CHECK_LIMIT, self.interrupted)?;
            if finished.code != Some(0) {
                complain(label, &finished);
                return Ok(None);
            }
            Ok(Some(finished.stdout))
        };
        let ours = self.options.command.clone().unwrap_or_default();
        let report = judge(&ours, "validate --json DOMAIN PROBLEM PLAN")?;
        let report = json(&report.unwrap_or_default());
        let cost = report["makespan"].as_f64().or(report["cost"].as_f64());
        let Some(checker) = &self.options.checker else {
            return Ok(cost);
        };
        let second =
            judge(checker, "DOMAIN PROBLEM PLAN")?.and_then(|text| text.trim().parse().ok());
        let agreed = cost.filter(|&cost| second.is_some_and(|second| is_same_cost(cost, second)));
        if agreed.is_none() && cost != second {
            eprintln!("{label}: the validators disagree, with costs {cost:?} and {second:?}");
        }
        Ok(agreed)
    }
}

pub fn is_same_cost(a: f64, b: f64) -> bool {
    (a - b).abs() <= ROUNDING * a.abs().max(b.abs())
}

fn complain(label: &str, finished: &Finished) {
    let (code, last_words) = (
        finished.code,
        finished.stdout.lines().last().unwrap_or_default(),
    );
    eprintln!("{label}: exit {code:?}: {last_words}\n{}", finished.stderr);
}
