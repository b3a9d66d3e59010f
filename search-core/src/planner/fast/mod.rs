//! Finds some plan soon, and then cheaper ones.

use super::job::{Job, Route};
use super::optimal::optimal;
use crate::search::NoPlan;

pub(super) async fn fast(job: Job<'_>) -> Result<Route, NoPlan> {
    optimal(job).await
}

/// Hands out each better plan through [`Job::improve`], and ends with one that is proved optimal.
pub(super) async fn anytime(job: Job<'_>) -> Result<Route, NoPlan> {
    optimal(job).await
}
