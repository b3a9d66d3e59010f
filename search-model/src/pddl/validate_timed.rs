//! Judges a timed plan.

use rustc_hash::FxHashMap;

use super::plan::read_timed_steps_within;
use super::validate::{Validation, Verdict, verdict_by};
use super::{Error, ErrorKind, Source, score_schedule, warnings};
use crate::eval::{Breach, CheckError, Fault, ScheduleError, StepError};
use crate::meter::Meter;
use crate::{Instance, TimedStep};

pub(super) fn validate(
    instance: &Instance,
    plan: &Source,
    meter: &Meter,
) -> Result<Validation, Error> {
    let (verdict, score) = match read_timed_steps_within(instance, plan, meter) {
        Err(error) if error.kind() == ErrorKind::Invalid => (Verdict::Invalid(error), None),
        Err(error) => return Err(error),
        Ok(steps) if let Some(why) = shared_memory(instance, &steps) => {
            (Verdict::Undecided(why), None)
        }
        Ok(steps) => match score_schedule(instance, &steps) {
            Ok(score) => {
                let (length, cost) = (steps.len(), None);
                (Verdict::Valid { length, cost }, Some(score))
            }
            Err(failure) => (verdict_on(&failure), None),
        },
    };
    Ok(Validation {
        verdict,
        score,
        warnings: warnings(instance).to_vec(),
    })
}

/// What an action carries from its start to its end has one place, so two of its runs cannot share
/// any time.
fn shared_memory(instance: &Instance, steps: &[TimedStep]) -> Option<Error> {
    let domain = &instance.domain;
    let remembers = Vec::from_iter(domain.operators.iter().map(|operator| {
        // Only a hidden symbol has a space in its name, and it ends with its action's.
        let suffix = format!(" of {}", operator.name);
        domain
            .symbols
            .iter()
            .any(|symbol| symbol.name.ends_with(&suffix))
    }));
    let mut ends = FxHashMap::default();
    let again = steps.iter().position(|timed| {
        remembers[timed.step.operator as usize]
            && (ends.insert(&timed.step, timed.end)).is_some_and(|end| end >= timed.start)
    })?;
    let message = format!(
        "`{}` overlaps itself, which is not supported for an action whose end depends on the state at its start",
        instance.step_name(&steps[again].step)
    );
    Some(Error::new(ErrorKind::Unsupported, message).about_step(Some(again + 1)))
}

fn verdict_on(failure: &ScheduleError) -> Verdict {
    let because = |kind| Error::new(kind, failure.to_string());
    let fault: Option<&Fault> = match &failure.breach {
        Breach::TooManyCases => return Verdict::Undecided(because(ErrorKind::TooLarge)),
        Breach::AtEnd(CheckError::CostOverflow) => {
            return Verdict::Undecided(because(ErrorKind::Unsupported));
        }
        Breach::Step(StepError::Fault { fault, .. })
        | Breach::AtEnd(CheckError::Fault(fault))
        | Breach::Fault(fault) => Some(fault),
        _ => None,
    };
    verdict_by(fault, because)
}
