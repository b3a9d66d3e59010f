//! Judges a plan file that has a decomposition.

use super::plan::read_tree;
use super::validate::verdict_on;
use super::{Error, ErrorKind, Source, Validation, Verdict, score, warnings};
use crate::eval::Interpreter;
use crate::meter::Meter;
use crate::{Instance, Method};

pub(super) fn validate(
    instance: &Instance,
    tasks: &Method,
    plan: &Source,
    meter: &Meter,
) -> Result<Validation, Error> {
    let (verdict, score) = match read_tree(instance, plan, meter) {
        Err(error) if error.kind() == ErrorKind::Invalid => (Verdict::Invalid(error), None),
        Err(error) => return Err(error),
        Ok((steps, nodes)) => {
            let follows = |score| {
                Interpreter::new(instance)
                    .follow_tree(tasks, nodes, &steps)
                    .map(|()| score)
            };
            match score(instance, &steps).and_then(follows) {
                Ok(score) => {
                    let (length, cost) = (steps.len(), score.cost);
                    (Verdict::Valid { length, cost }, Some(score))
                }
                Err(failure) => (verdict_on(failure), None),
            }
        }
    };
    Ok(Validation {
        verdict,
        score,
        warnings: warnings(instance).to_vec(),
    })
}
