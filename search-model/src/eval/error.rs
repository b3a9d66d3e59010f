//! Why a formula has no value, a step cannot be taken, or a plan is wrong.

use std::fmt;

use crate::{ArithmeticError, Real};

/// Why a condition, number or effect cannot be evaluated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// Overflow, or division by zero.
    Arithmetic(ArithmeticError),
    /// A number or object-valued state is read before it has a value.
    Unstated {
        /// What is read.
        atom: String,
    },
    /// Two writes of one step disagree.
    Conflict {
        /// What is written.
        atom: String,
    },
    /// A step's cost is below zero.
    NegativeCost {
        /// The cost.
        cost: i64,
    },
    /// A step's `f64` cost is below zero.
    NegativeRealCost {
        /// The cost.
        cost: Real,
    },
    /// A quantifier has too many bindings to try.
    TooLarge {
        /// The variable at which the limit was passed.
        variable: String,
        /// The limit.
        limit: u64,
    },
    /// A derived fact is negated or counted inside its own recursion.
    Unstratified {
        /// The derived fact.
        symbol: String,
    },
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Arithmetic(cause) => cause.fmt(f),
            Self::Unstated { atom } => write!(f, "`{atom}` is read but was never given a value"),
            Self::Conflict { atom } => write!(f, "`{atom}` is set to two different values"),
            Self::NegativeCost { cost } => write!(f, "the cost is negative ({cost})"),
            Self::NegativeRealCost { cost } => write!(f, "the cost is negative ({cost})"),
            Self::TooLarge { variable, limit } => write!(
                f,
                "the variable `{variable}` takes one state past the limit of {limit} bindings; restrict it with facts"
            ),
            Self::Unstratified { symbol } => {
                write!(f, "`{symbol}` is defined through its own negation")
            }
        }
    }
}

impl std::error::Error for Fault {}

impl From<ArithmeticError> for Fault {
    fn from(cause: ArithmeticError) -> Self {
        Self::Arithmetic(cause)
    }
}

/// Why a step cannot be taken.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepError {
    /// Its precondition is false.
    Unmet {
        /// The step.
        step: String,
        /// The smallest part of the precondition that is false.
        condition: String,
    },
    /// It would break a `never`.
    Forbidden {
        /// The step.
        step: String,
        /// The constraint, with its arguments.
        constraint: String,
    },
    /// It would make a `never` that is broken already worse.
    Worsens {
        /// The step.
        step: String,
        /// The constraint, with its arguments.
        constraint: String,
    },
    /// It cannot be evaluated.
    Fault {
        /// The step.
        step: String,
        /// What went wrong.
        fault: Fault,
    },
    /// It has exact moments, so it cannot be taken whole.
    Timed {
        /// The step.
        step: String,
    },
    /// It is not a step of this problem.
    BadArgument {
        /// The step.
        step: String,
        /// What is wrong with it.
        reason: String,
    },
}

impl fmt::Display for StepError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unmet { step, condition } => write!(f, "`{step}` needs `{condition}`"),
            Self::Forbidden { step, constraint } => {
                write!(f, "`{step}` would break `never {constraint}`")
            }
            Self::Worsens { step, constraint } => write!(
                f,
                "`{step}` would make the violation of `never {constraint}` worse"
            ),
            Self::Fault { step, fault } => write!(f, "in `{step}`, {fault}"),
            Self::Timed { step } => write!(
                f,
                "`{step}` has exact moments, so only a schedule can take it"
            ),
            Self::BadArgument { step, reason } => {
                write!(f, "`{step}` is not a step of this problem: {reason}")
            }
        }
    }
}

impl std::error::Error for StepError {}

/// Why a sequence of steps is not a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CheckError {
    /// A step cannot be taken.
    Step {
        /// Its position, counted from 0. The message counts from 1.
        index: usize,
        /// Why not.
        error: StepError,
    },
    /// The last state is not a goal state.
    GoalUnmet {
        /// The smallest part of the goal that is false.
        condition: String,
    },
    /// A `never` that the start state breaks is still broken at the end.
    Violated {
        /// The constraint, with its arguments.
        constraint: String,
    },
    /// The goal, or a constraint in the start state, cannot be evaluated.
    Fault(Fault),
    /// The state came from a problem that was built by another call to `new`.
    ForeignState,
    /// The steps do not come from the problem's tasks.
    Undecomposed {
        /// Where they depart from the methods.
        reason: String,
    },
    /// The problem has exact moments, events or deadlines, so only a schedule can be judged.
    Timed,
    /// The total cost does not fit its type.
    CostOverflow,
}

impl fmt::Display for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step { index, error } => write!(f, "step {}: {error}", index + 1),
            Self::GoalUnmet { condition } => write!(
                f,
                "the goal needs `{condition}`, which does not hold after the last step"
            ),
            Self::Violated { constraint } => write!(
                f,
                "`never {constraint}` is still broken after the last step"
            ),
            Self::Fault(cause) => cause.fmt(f),
            Self::ForeignState => write!(f, "the state belongs to another problem"),
            Self::Undecomposed { reason } => write!(f, "the plan does not do the tasks: {reason}"),
            Self::Timed => write!(f, "the problem's steps need times; use `check_schedule`"),
            Self::CostOverflow => write!(f, "the plan's cost overflows"),
        }
    }
}

impl std::error::Error for CheckError {}

impl From<Fault> for CheckError {
    fn from(cause: Fault) -> Self {
        Self::Fault(cause)
    }
}
