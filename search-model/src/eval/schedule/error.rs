//! Why a schedule is not valid.

use std::fmt;

use crate::eval::{CheckError, Fault, StepError};

/// Why a schedule is not valid. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScheduleError {
    /// The first time at which something could go wrong, as text.
    pub time: String,
    /// What could go wrong.
    pub breach: Breach,
}

impl ScheduleError {
    #[doc(hidden)]
    pub fn new(time: String, breach: Breach) -> Self {
        Self { time, breach }
    }
}

/// What could go wrong in a schedule, for some instants of its plain effects.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Breach {
    /// A condition of a step is false, or the step cannot be evaluated.
    Step(StepError),
    /// A step's duration is not its operator's.
    Duration {
        /// The step.
        step: String,
        /// The right duration.
        wanted: String,
    },
    /// A step's duration is negative, or too long to count.
    BadDuration {
        /// The step.
        step: String,
    },
    /// A step starts while the same action is under way.
    OverlapsItself {
        /// The step.
        step: String,
    },
    /// A step's effects, cost or duration depend on when another step's effects take place.
    Indeterminate {
        /// The step.
        step: String,
    },
    /// Two overlapping writes disagree. In PDDL, one happening touches what a simultaneous one does.
    Interference {
        /// The step or event that writes.
        one: String,
        /// The other.
        other: String,
        /// What they both touch.
        atom: String,
    },
    /// A `never` holds, or one that held at the start gets worse.
    Violated {
        /// The constraint, with its arguments.
        constraint: String,
    },
    /// A part of the goal does not hold after its deadline.
    Late {
        /// That part.
        condition: String,
        /// The deadline.
        due: String,
    },
    /// The goal does not hold when the last step has ended.
    AtEnd(CheckError),
    /// A constraint, a deadline or the goal cannot be evaluated.
    Fault(Fault),
    /// So many steps overlap that the check could not be finished. The schedule may be valid.
    TooManyCases,
    /// The problem has tasks, which no schedule can do.
    Tasks,
}

impl From<Fault> for Breach {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step(error) => error.fmt(f),
            Self::Duration { step, wanted } => write!(f, "`{step}` must last {wanted}"),
            Self::BadDuration { step } => {
                write!(f, "the duration of `{step}` is negative or too long")
            }
            Self::OverlapsItself { step } => write!(f, "`{step}` overlaps itself"),
            Self::Indeterminate { step } => {
                write!(
                    f,
                    "what `{step}` does depends on when another step takes effect"
                )
            }
            Self::Interference { one, other, atom } => {
                write!(f, "{one} and {other} interfere over `{atom}`")
            }
            Self::Violated { constraint } => write!(f, "`never {constraint}` could be broken"),
            Self::Late { condition, due } => {
                write!(f, "`{condition}` is due by {due}, and may not hold")
            }
            Self::AtEnd(error) => error.fmt(f),
            Self::Fault(fault) => fault.fmt(f),
            Self::TooManyCases => write!(f, "too many steps overlap for the check to finish"),
            Self::Tasks => write!(f, "a problem with `tasks` cannot be scheduled"),
        }
    }
}

impl fmt::Display for ScheduleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at time {}, {}", self.time, self.breach)
    }
}

impl std::error::Error for ScheduleError {}
