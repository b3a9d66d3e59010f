//! The list of tasks.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::options::{Mode, Options};
use crate::run::{Outcome, Status};

#[derive(Default)]
pub struct Task {
    pub name: String,
    pub domain: PathBuf,
    pub problem: PathBuf,
    columns: HashMap<String, String>,
}

pub fn read(options: &Options) -> Result<Vec<Task>> {
    let unreadable = || format!("cannot read {}", options.suite.display());
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(b'\t').trim(csv::Trim::All);
    let mut reader = reader.from_path(&options.suite).with_context(unreadable)?;
    let mut tasks = Vec::new();
    for columns in reader.deserialize() {
        let columns: HashMap<String, String> = columns.with_context(unreadable)?;
        let column = |name| {
            let missing = || format!("the suite has no column `{name}`");
            columns.get(name).with_context(missing)
        };
        let name = column("problem")?.clone();
        if options.filter.is_empty() || options.filter.iter().any(|text| name.contains(text)) {
            tasks.push(Task {
                domain: options.tasks.join(column("domain")?),
                problem: options.tasks.join(&name),
                name,
                columns,
            });
        }
    }
    ensure!(!tasks.is_empty(), "no task is selected");
    Ok(tasks)
}

impl Task {
    fn number<T: std::str::FromStr>(&self, column: &str) -> Option<T> {
        self.columns.get(column)?.parse().ok()
    }

    pub fn cost(&self) -> Option<u64> {
        self.number("cost")
    }

    /// Fast Downward's result, if the suite lists one for this mode.
    pub fn listed(&self, options: &Options) -> Option<Outcome> {
        let listed = matches!(options.mode, Mode::Optimal | Mode::Fast);
        if !listed || !self.columns.contains_key("downward_s") {
            return None;
        }
        let limit = options.time_limit.as_secs_f64();
        Some(match self.number("downward_s").filter(|&s| s <= limit) {
            Some(seconds) => Outcome {
                cost: self.cost(),
                own_seconds: self.number("downward_search_s"),
                ..Outcome::new(Status::Solved, seconds)
            },
            None => Outcome::new(Status::TimedOut, limit),
        })
    }
}
