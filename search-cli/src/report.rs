//! What a command has to say, as text and as JSON, and its exit status.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;

use search_core::{Limit, NoPlan, ProblemError, pddl};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Solved,
    Valid,
    Unsolvable,
    Invalid,
    Error,
    Stopped,
    GaveUp,
}

impl Status {
    pub fn code(self) -> u8 {
        self.name_and_code().1
    }

    fn name_and_code(self) -> (&'static str, u8) {
        match self {
            Self::Solved => ("solved", 0),
            Self::Valid => ("valid", 0),
            Self::Unsolvable => ("unsolvable", 1),
            Self::Invalid => ("invalid", 1),
            Self::Error => ("error", 2),
            Self::Stopped => ("stopped", 3),
            Self::GaveUp => ("gave-up", 3),
        }
    }
}

/// How much of the command's result a report is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// It leaves the JSON object open.
    Opening,
    /// It adds its fields to that object, and closes it.
    Closing,
}

/// It is cheap to clone and quick to print, even with a long plan.
#[derive(Clone)]
#[must_use]
pub struct Report {
    status: Status,
    /// For standard output, unless JSON takes its place.
    output: Arc<String>,
    /// For standard error.
    notes: Vec<String>,
    /// For standard error, after the notes.
    figures: Vec<String>,
    fields: BTreeMap<&'static str, Arc<Box<RawValue>>>,
}

impl Report {
    pub fn new(status: Status) -> Self {
        Self {
            status,
            output: Arc::default(),
            notes: Vec::new(),
            figures: Vec::new(),
            fields: BTreeMap::new(),
        }
    }

    /// A report with the same status, and nothing to say.
    pub fn blank(&self) -> Self {
        Self::new(self.status)
    }

    pub fn error(cause: impl Display) -> Self {
        Self::new(Status::Error).reason(cause)
    }

    /// What stands when a limit ends the work.
    pub fn cut_short(standing: Option<Self>, limit: Limit) -> Self {
        match standing {
            Some(report) if report.status == Status::Stopped => report.reason(limit),
            Some(report) => report.note(NoPlan::Stopped(limit)),
            None => limit.into(),
        }
    }

    /// Makes this an error, and keeps what it has to print.
    pub fn failed(mut self, cause: impl Display) -> Self {
        self.status = Status::Error;
        self.reason(cause)
    }

    /// Explains a status that is not success.
    pub fn reason(self, reason: impl Display) -> Self {
        let line = format!("{}: {reason}", self.status.name_and_code().0);
        let report = match self.status {
            // The verdict is what `validate` is asked for.
            Status::Invalid => self.output(line + "\n"),
            _ => self.note(line),
        };
        report.field("message", reason.to_string())
    }

    /// Explains the status by a place in a file.
    pub fn at(self, error: &pddl::Error) -> Self {
        let report = self.reason(error).field("message", error.message());
        report.field("location", place(error.location()))
    }

    /// Lists warnings in the JSON. As text they have been printed already.
    pub fn warned(self, warnings: &[pddl::Warning]) -> Self {
        if warnings.is_empty() {
            return self;
        }
        let json =
            |w: &pddl::Warning| json!({"message": w.message(), "location": place(w.location())});
        self.field("warnings", Value::from_iter(warnings.iter().map(json)))
    }

    /// Gives what a plan adds to the metric. Unless that is a plain cost, gives the metric's value too.
    pub fn scored(self, score: &pddl::Score) -> Self {
        if let Some(cost) = score.cost {
            return self.field("cost", cost);
        }
        let figures = [
            ("cost", score.added),
            ("metric", score.value),
            ("makespan", score.makespan),
        ];
        figures
            .into_iter()
            .fold(self, |report, figure| match figure {
                // As text, a whole number has no `.0`.
                (name, Some(figure)) => report.number(name, figure),
                (_, None) => report,
            })
    }

    pub fn output(mut self, text: impl Into<Arc<String>>) -> Self {
        self.output = text.into();
        self
    }

    pub fn note(mut self, note: impl Display) -> Self {
        self.notes.push(note.to_string());
        self
    }

    pub fn figures(mut self, line: String) -> Self {
        self.figures.push(line);
        self
    }

    pub fn field(self, name: &'static str, value: impl Into<Value>) -> Self {
        self.raw_field(name, to_raw_value(&value.into()))
    }

    pub fn list(self, name: &'static str, items: &[&str]) -> Self {
        self.raw_field(name, to_raw_value(items))
    }

    pub fn objects(self, name: &'static str, items: &[Box<RawValue>]) -> Self {
        self.raw_field(name, to_raw_value(items))
    }

    /// A number of any size, with all its digits.
    pub fn number(self, name: &'static str, number: impl Display) -> Self {
        self.raw_field(name, RawValue::from_string(number.to_string()))
    }

    /// Its fields alone.
    pub fn to_object(&self) -> Box<RawValue> {
        RawValue::from_string(self.json(Part::Whole)).expect("the fields are JSON")
    }

    fn raw_field(mut self, name: &'static str, json: serde_json::Result<Box<RawValue>>) -> Self {
        let json = json.expect("text and numbers are JSON");
        self.fields.insert(name, Arc::new(json));
        self
    }

    /// Gives the exit status.
    pub fn print(mut self, part: Part, as_json: bool) -> u8 {
        let (name, mut code) = self.status.name_and_code();
        if as_json {
            if part != Part::Closing {
                self = self.field("status", name);
            }
            let json = self.json(part);
            self = self.output(json);
        }
        let mut stdout = io::stdout().lock();
        let written = stdout.write_all(self.output.as_bytes());
        if let Err(error) = written.and_then(|()| stdout.flush())
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            self.notes
                .push(format!("error: cannot print the result: {error}"));
            code = Status::Error.code();
        }
        for note in self.notes.iter().chain(&self.figures) {
            // There is nowhere left to report a failure of standard error.
            let _ = writeln!(io::stderr(), "{note}");
        }
        code
    }

    fn json(&self, part: Part) -> String {
        let mut json = String::new();
        for (name, value) in &self.fields {
            let is_first = json.is_empty() && part != Part::Closing;
            let before = if is_first { "{" } else { "," };
            json.extend([before, "\"", name, "\":", value.get()]);
        }
        json + if part == Part::Opening { "" } else { "}\n" }
    }
}

impl From<pddl::Error> for Report {
    fn from(error: pddl::Error) -> Self {
        match error.kind() {
            pddl::ErrorKind::Stopped(_) => Self::new(Status::Stopped).reason(error),
            _ => Self::new(Status::Error).at(&error),
        }
    }
}

impl From<Limit> for Report {
    fn from(limit: Limit) -> Self {
        Self::new(Status::Stopped).reason(limit)
    }
}

impl From<ProblemError> for Report {
    fn from(error: ProblemError) -> Self {
        match error {
            ProblemError::Stopped { .. } => Self::new(Status::Stopped).reason(error),
            ProblemError::TooLarge { .. } => Self::new(Status::GaveUp).reason(error),
            _ => Self::error(error),
        }
    }
}

impl From<NoPlan> for Report {
    fn from(verdict: NoPlan) -> Self {
        match verdict {
            NoPlan::Unsolvable => Self::new(Status::Unsolvable).reason(verdict),
            NoPlan::GaveUp => Self::new(Status::GaveUp).reason(verdict),
            NoPlan::Stopped(limit) => limit.into(),
            NoPlan::Invalid(fault) => Self::error(fault),
        }
    }
}

fn place(location: Option<&pddl::Location>) -> Option<Value> {
    location.map(|at| json!({"file": at.file, "line": at.line, "column": at.column}))
}

pub fn print_warnings(warnings: &[pddl::Warning]) {
    for warning in warnings {
        let _ = writeln!(io::stderr(), "warning: {warning}");
    }
}

/// `cost 7`, `cost -0.5, metric 9.5` or `makespan 2.5`.
pub fn worded(score: &pddl::Score) -> String {
    let cost = match (score.cost, score.value) {
        (None, Some(value)) => format!("cost {score}, metric {value}"),
        _ => format!("cost {score}"),
    };
    match score.makespan {
        Some(time) if [score.added, score.value] == [Some(time); 2] => format!("makespan {time}"),
        Some(time) => format!("makespan {time}, {cost}"),
        None => cost,
    }
}

/// `1 step`, `2 steps`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
