//! Finds some plan soon, and then cheaper ones.

mod alternation;
mod analyses;
mod anytime;
mod bag;
mod bfws;
mod budgeted;
mod lazy;
mod lookahead;
mod neighborhood;
mod portfolio;
mod serialization;
#[cfg(test)]
mod tests;

pub(crate) use portfolio::Worker;

use super::blind::blind;
use super::safeguard::{Aim, safeguarded};
use super::trim::{may_be_padded, trimmed};
use crate::job::{Job, Route};
use crate::pace::apart;
use crate::search::NoPlan;
use portfolio::first_plan;

/// The work of the blind search that answers tiny problems before any analysis.
const BLIND_WORK: u64 = 1 << 14;

// What follows the blind search is boxed, so that tiny problems do not pay for its size.

pub(crate) async fn fast(job: Job<'_>, worker: Worker) -> Result<Route, NoPlan> {
    match blind(job, BLIND_WORK).await? {
        Some(route) if may_be_padded(job, &route) => Ok(apart(trimmed(job, route)).await),
        Some(route) => Ok(route),
        None => safe_first_plan(job, worker).await,
    }
}

/// Hands out each better plan through [`Job::improve`], and ends with one that is proved optimal.
pub(crate) async fn anytime(job: Job<'_>) -> Result<Route, NoPlan> {
    if let Some(route) = blind(job, BLIND_WORK).await? {
        return Ok(route);
    }
    let first = safe_first_plan(job, Worker::ALONE).await?;
    anytime_from(job, first).await
}

/// Likewise, from a plan that is known.
pub(crate) async fn anytime_from(job: Job<'_>, first: Route) -> Result<Route, NoPlan> {
    let record = apart(anytime::Record::new(job, first)).await?;
    apart(anytime::improve(job, &record)).await
}

async fn safe_first_plan(job: Job<'_>, worker: Worker) -> Result<Route, NoPlan> {
    let aim = if worker.index == 0 {
        Aim::Any
    } else {
        Aim::Spare
    };
    apart(safeguarded(job, aim, &move |job| {
        apart(first_plan(job, worker))
    }))
    .await
}
