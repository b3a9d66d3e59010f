//! `search-plan validate`. It does not ground the task.

use std::path::Path;

use search_core::model::eval::{CheckError, Fault, Interpreter, StepError};
use search_core::model::{Instance, Step};
use search_core::pddl::{ErrorKind, Reader};

use crate::args::Files;
use crate::report::{Report, Status, counted};
use crate::watchdog::Watchdog;

pub fn validate(files: &Files, plan: &Path, watchdog: &Watchdog) -> Result<Report, Report> {
    let instance = files.read(watchdog)?;
    let reader = Reader::within(&watchdog.limits());
    let steps = match reader.read_steps(&instance, &reader.open(plan)?) {
        Err(error) if error.kind() == ErrorKind::Invalid => {
            return Err(Report::new(Status::Invalid).at(&error));
        }
        steps => steps?,
    };
    watchdog.progress.show("validating");
    let cost = replay(&instance, &steps).map_err(|error| {
        let report = Report::new(status_of(&error)).reason(&error);
        match error {
            CheckError::Step { index, .. } => report.field("step", index + 1),
            _ => report,
        }
    })?;
    let length = counted(steps.len(), "step");
    Ok(Report::new(Status::Valid)
        .output(format!("valid: {length}, cost {cost}\n"))
        .field("length", steps.len())
        .field("cost", cost))
}

/// Only some failures show that a plan is wrong. PDDL has no overflow, and allows a negative cost.
fn status_of(error: &CheckError) -> Status {
    let fault = match error {
        CheckError::Step {
            error: StepError::Fault { fault, .. },
            ..
        }
        | CheckError::Fault(fault) => fault,
        CheckError::CostOverflow => return Status::Error,
        _ => return Status::Invalid,
    };
    match fault {
        Fault::Unstated { .. } | Fault::Conflict { .. } => Status::Invalid,
        Fault::TooLarge { .. } => Status::GaveUp,
        _ => Status::Error,
    }
}

/// The plan's cost, by the task as it was read.
pub fn replay(instance: &Instance, steps: &[Step]) -> Result<u64, CheckError> {
    let interpreter = Interpreter::new(instance);
    interpreter.validate(&interpreter.start(), steps, &instance.goal)
}
