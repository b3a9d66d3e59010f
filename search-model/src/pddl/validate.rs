//! Judges a plan file against the files of its task.

use std::sync::Arc;

use super::read::{Pricing, read_priced};
use super::{
    Error, ErrorKind, Score, Source, Warning, WarningKind, read_steps_within, score, warnings,
};
use crate::eval::{CheckError, Fault, Interpreter, StepError};
use crate::limits::Watch;
use crate::meter::Meter;
use crate::{Arithmetic, Instance, Limits, Number};

/// What [`validate`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Validation {
    /// Whether the steps make a plan.
    pub verdict: Verdict,
    /// How a valid plan fares under the metric, unless its total cost overflows.
    pub score: Option<Score>,
    /// What is suspect in the task, and why the plan has no cost if it has none.
    pub warnings: Vec<Warning>,
}

/// Whether some steps make a plan. [`validate`] has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// They do.
    Valid {
        /// The number of steps.
        length: usize,
        /// What the plan adds to the metric. It is `None` where [`Score::cost`] is, and
        /// [`Validation::score`] then has the figure.
        cost: Option<u64>,
    },
    /// They do not, for this reason.
    Invalid(Error),
    /// They could not be replayed: a number overflows, or a formula is
    /// [too large](ErrorKind::TooLarge).
    Undecided(Error),
}

/// Replays a plan file on a task as it is written, without grounding it. The metric may be of any
/// form, since validity does not depend on it. A timed task takes a timed plan, and one with an
/// `:htn` takes a plan with its decomposition.
///
/// ```
/// use search_core::pddl::{self, Source, Verdict};
///
/// let domain = Source::new("mine", "(define (domain mine) (:functions (gold))
///     (:action dig :effect (increase (gold) 10)))");
/// let problem = Source::new("rush", "(define (problem rush) (:init (= (gold) 0))
///     (:goal (> (gold) 15)) (:metric maximize (gold)))");
/// let judge = |plan| pddl::validate(&domain, &problem, &Source::new("plan", plan));
/// assert_eq!(judge("(dig) (dig)")?.verdict, Verdict::Valid { length: 2, cost: None });
/// assert_eq!(judge("(dig) (dig)")?.score.unwrap().value, Some(20.0));
/// assert!(matches!(judge("(dig)")?.verdict, Verdict::Invalid(_)));
/// # Ok::<(), pddl::Error>(())
/// ```
///
/// # Errors
/// Those of [`read`](fn@super::read), and a plan file that is not a list of steps.
pub fn validate(domain: &Source, problem: &Source, plan: &Source) -> Result<Validation, Error> {
    validate_within([domain, problem, plan], &Limits::new().watch())
}

/// As [`validate`], within limits while the files are read.
pub fn validate_within(
    [domain, problem, plan]: [&Source; 3],
    watch: &Watch,
) -> Result<Validation, Error> {
    let meter = || Meter::new(watch.clone());
    let read = |pricing| read_priced(domain, problem, pricing, &meter());
    let mut instance = read(Pricing::ByMetric)?;
    if let Some(tasks) = &instance.tasks {
        return super::validate_tree::validate(&instance, tasks, plan, &meter());
    }
    if instance.is_timed() {
        return super::validate_timed::validate(&instance, plan, &meter());
    }
    let start = || Interpreter::new(&instance).start();
    let steps = match read_steps_within(&instance, &start, plan, &meter()) {
        Err(error) if error.kind() == ErrorKind::Invalid => {
            return Ok(Validation {
                verdict: Verdict::Invalid(error),
                score: None,
                warnings: warnings(&instance).to_vec(),
            });
        }
        steps => steps?,
    };
    let mut outcome = score(&instance, &steps);
    // PDDL allows a negative cost, and any total.
    if let Err(failure @ CheckError::Step { index, .. }) = &outcome
        && matches!(
            fault_of(failure),
            Some(Fault::NegativeCost { .. } | Fault::NegativeRealCost { .. })
        )
    {
        let operator = &instance.domain.operators[steps[*index].operator as usize];
        instance = read(Pricing::refused_by(&operator.name))?;
        outcome = score(&instance, &steps);
    }
    let (mut warnings, mut outcome) = (warnings(&instance).to_vec(), outcome.map(Some));
    if outcome == Err(CheckError::CostOverflow) {
        let why = Error::new(ErrorKind::Unsupported, CheckError::CostOverflow.to_string());
        warnings.push(Warning {
            kind: WarningKind::MetricIgnored,
            cause: why.causing("no cost is given"),
        });
        make_free(&mut instance);
        outcome = score(&instance, &steps).map(|_| None);
    }
    let score = outcome.as_ref().ok().copied().flatten();
    let (length, cost) = (steps.len(), score.and_then(|score| score.cost));
    Ok(Validation {
        verdict: outcome.map_or_else(verdict_on, |_| Verdict::Valid { length, cost }),
        score,
        warnings,
    })
}

/// The costs are still read, since a step whose cost has no value cannot be taken.
fn make_free(instance: &mut Instance) {
    for operator in &mut Arc::make_mut(&mut instance.domain).operators {
        let (zero, cost) = (Number::Constant(0), operator.cost.clone());
        operator.cost = Number::Binary(Arithmetic::Multiply, zero.into(), cost.into());
    }
}

/// Only some failures show that a plan is wrong. PDDL has no overflow.
pub(super) fn verdict_on(failure: CheckError) -> Verdict {
    let step = match failure {
        CheckError::Step { index, .. } => Some(index + 1),
        _ => None,
    };
    let because = |kind| Error::new(kind, failure.to_string()).about_step(step);
    verdict_by(fault_of(&failure), because)
}

pub(super) fn verdict_by(fault: Option<&Fault>, because: impl Fn(ErrorKind) -> Error) -> Verdict {
    match fault {
        None | Some(Fault::Unstated { .. } | Fault::Conflict { .. }) => {
            Verdict::Invalid(because(ErrorKind::Invalid))
        }
        Some(Fault::TooLarge { .. }) => Verdict::Undecided(because(ErrorKind::TooLarge)),
        Some(_) => Verdict::Undecided(because(ErrorKind::Unsupported)),
    }
}

fn fault_of(failure: &CheckError) -> Option<&Fault> {
    match failure {
        CheckError::Step {
            error: StepError::Fault { fault, .. },
            ..
        }
        | CheckError::Fault(fault) => Some(fault),
        _ => None,
    }
}
