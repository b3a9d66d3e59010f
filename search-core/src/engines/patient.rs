//! The cheapest plan if that comes soon, and else any, within a bounded amount of work.

use super::{optimal, satisficing};
use crate::job::lanes::Lanes;
use crate::job::{Job, Route};
use crate::pace::{Pace, apart};
use crate::search::NoPlan;

/// The optimal planner works alone for this long, some 20 ms, and for so many passes over the task.
const ALONE: (u64, u64) = (1 << 23, 256);
/// After that, the fast one does this many times as much.
const RATIO: u64 = 4;

/// How long an agent can wait, as a multiple of what the optimal planner does alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patience {
    /// It has another goal to turn to. This is about a fifth of a second.
    Short = 3,
    /// It has nothing else to do. This is about two seconds.
    Long = 20,
}

impl Patience {
    /// The work that the optimal planner does alone.
    pub(super) fn alone(job: Job<'_>) -> u64 {
        ALONE.0 + ALONE.1 * job.task.size()
    }

    /// The work after which it runs out.
    pub(super) fn work(self, job: Job<'_>) -> u64 {
        Self::alone(job) * self as u64
    }
}

pub(crate) async fn within(job: Job<'_>, patience: Patience) -> Result<Route, NoPlan> {
    let (alone, limit) = (Patience::alone(job), patience.work(job));
    let [proving, hurrying, waiting] = <[Pace; 3]>::default();
    let on = |pace| Job { pace, ..job };
    let mut lanes = Lanes::new(job.pace);
    lanes.add(&proving, 1, apart(optimal::after_blind(on(&proving), 1)));
    let hurry = apart(satisficing::fast(on(&hurrying), satisficing::Worker::ALONE));
    lanes.add_by(&hurrying, move |spent| alone + spent / RATIO, hurry);
    lanes.add_by(&waiting, move |_| limit, async { Err(NoPlan::GaveUp) });
    lanes.next().await.unwrap_or(Err(NoPlan::GaveUp))
}
