//! Finds the cheapest plan.

use super::blind::blind;
use super::job::{Job, Route};
use crate::search::NoPlan;

pub(super) async fn optimal(job: Job<'_>) -> Result<Route, NoPlan> {
    blind(job, u64::MAX).await?.ok_or(NoPlan::GaveUp)
}
