//! `search-plan validate`. It does not ground the task.

use std::path::Path;

use search_core::model::eval::{CheckError, Interpreter};
use search_core::model::{Instance, Step};
use search_core::pddl::{self, ErrorKind, Source};

use crate::args::Files;
use crate::report::{Report, Status, counted};

pub fn validate(files: &Files, plan: &Path) -> Result<Report, Report> {
    let instance = files.read()?;
    let invalid = || Report::new(Status::Invalid);
    let steps = match pddl::read_steps(&instance, &Source::open(plan)?) {
        Err(error) if error.kind() == ErrorKind::Invalid => return Err(invalid().at(&error)),
        steps => steps?,
    };
    let cost = replay(&instance, &steps).map_err(|error| match &error {
        CheckError::Step { index, .. } => invalid().reason(&error).field("step", index + 1),
        _ => invalid().reason(&error),
    })?;
    let length = counted(steps.len(), "step");
    Ok(Report::new(Status::Valid)
        .output(format!("valid: {length}, cost {cost}\n"))
        .field("length", steps.len())
        .field("cost", cost))
}

/// The plan's cost, by the task as it was read.
pub fn replay(instance: &Instance, steps: &[Step]) -> Result<u64, CheckError> {
    let interpreter = Interpreter::new(instance);
    interpreter.validate(&interpreter.start(), steps, &instance.goal)
}
