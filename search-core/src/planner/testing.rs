//! Runs one technique by itself, for tests.

use super::finish;
use super::job::{Control, Job, Route};
use crate::search::{NoPlan, PlanFor};
use crate::situation::Situation;

/// The plan that a strategy finds, with no limit.
pub(crate) fn plan_with(
    situation: &Situation,
    strategy: impl AsyncFnOnce(Job<'_>) -> Result<Route, NoPlan>,
) -> Result<PlanFor<Situation>, NoPlan> {
    let (start, control) = (situation.packed_start(), Control::new(u64::MAX));
    let search = strategy(Job::new(&situation.goal, &start, &control));
    let route = control.pace.finish(search, || Ok::<_, NoPlan>(()))??;
    finish::plan(situation, &start, &route, true, control.stats())
}
