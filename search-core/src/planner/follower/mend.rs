//! Saves what it can of a plan after a surprise.

use crate::ground::key;
use crate::planner::finish;
use crate::planner::job::{Control, Job, Route};
use crate::planner::trim::Replayer;
use crate::planning::Planning;
use crate::search::{PlanFor, Stats};

/// The most work spent on shortening a plan after one surprise.
const TRIMMING_WORK: u64 = 50_000;
/// The most spent on looking for an ending of the plan that works by itself.
const SKIPPING_WORK: u64 = 1_000_000;

/// A plan for `problem` made of some of `actions`, in their order, if there plainly is one.
pub(super) fn mend<P: Planning>(problem: &P, actions: &[P::Action]) -> Option<PlanFor<P>> {
    let situation = problem.situation();
    let steps = actions
        .iter()
        .filter_map(|action| problem.step(action).ok());
    let ops: Route = steps
        .filter_map(|step| situation.goal.grounding.op(&key(step.operator, &step.args)))
        .collect();
    let start = situation.packed_start();
    let route = mended_route(
        Job::new(&situation.goal, &start, &Control::new(u64::MAX)),
        &ops,
    )?;
    finish::plan(problem, &start, &route, true, Stats::default()).ok()
}

fn mended_route(job: Job<'_>, ops: &[u32]) -> Option<Route> {
    let mut replayer = Replayer::new(job);
    // Trying every ending would take quadratic time.
    let from = (0..ops.len())
        .rev()
        .take_while(|_| job.pace.spent() < SKIPPING_WORK)
        .find(|&from| replayer.works(&ops[from..]))
        .unwrap_or(0);
    job.pace
        .complete(replayer.trim(&ops[from..], TRIMMING_WORK))
}
