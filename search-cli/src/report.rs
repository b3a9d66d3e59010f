//! What a command has to say, as text and as JSON, and its exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use search_core::{Limit, NoPlan, ProblemError, pddl};
use serde_json::{Map, Value, json};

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

#[must_use]
pub struct Report {
    status: Status,
    /// For standard output, unless JSON takes its place.
    output: String,
    /// For standard error.
    notes: Vec<String>,
    fields: Map<String, Value>,
}

impl Report {
    pub fn new(status: Status) -> Self {
        Self {
            status,
            output: String::new(),
            notes: Vec::new(),
            fields: Map::new(),
        }
    }

    pub fn error(cause: impl Display) -> Self {
        Self::new(Status::Error).reason(cause)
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
        let location = error.location().map(
            |pddl::Location { file, line, column }| json!({"file": file, "line": line, "column": column}),
        );
        let report = self.reason(error).field("message", error.message());
        report.field("location", location)
    }

    pub fn output(mut self, text: String) -> Self {
        self.output = text;
        self
    }

    pub fn note(mut self, note: impl Display) -> Self {
        self.notes.push(note.to_string());
        self
    }

    pub fn field(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(name.to_owned(), value.into());
        self
    }

    pub fn print(mut self, as_json: bool) -> ExitCode {
        let (name, mut code) = self.status.name_and_code();
        if as_json {
            self.fields.insert("status".to_owned(), name.into());
            self.output = format!("{}\n", Value::Object(self.fields));
        }
        let mut stdout = io::stdout().lock();
        let written = stdout.write_all(self.output.as_bytes());
        if let Err(error) = written.and_then(|()| stdout.flush())
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            self.notes
                .push(format!("error: cannot print the result: {error}"));
            code = Status::Error.name_and_code().1;
        }
        for note in self.notes {
            // There is nowhere left to report a failure of standard error.
            let _ = writeln!(io::stderr(), "{note}");
        }
        ExitCode::from(code)
    }
}

impl From<pddl::Error> for Report {
    fn from(error: pddl::Error) -> Self {
        Self::new(Status::Error).at(&error)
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

/// `1 step`, `2 steps`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
