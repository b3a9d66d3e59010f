//! Takes the needless free steps out of a cheapest plan.
//!
//! A search that minimises cost has no reason to avoid them, and may wander through any number.

use super::shorten::{Course, Mender, Omission};
use crate::job::{Job, Route};
use crate::task::OpId;

/// The work in which later steps are dropped along with one that they need: some 10 ms, and so many
/// passes over the plan. After that, a step has to be needless by itself, which is quick to see.
const THOROUGH_WORK: u64 = 1 << 22;
const THOROUGH_PASSES: u64 = 256;
/// Trimming keeps every state of the plan, in at most this many words.
const MOST_WORDS: usize = 1 << 26;

/// Whether a plan is one to be [`trimmed`].
#[inline]
pub(crate) fn may_be_padded(job: Job<'_>, route: &[OpId]) -> bool {
    let ops = &job.task.ops;
    !ops.cost_something()
        && route.iter().any(|&op| ops.costs[op as usize] == 0)
        && route.len().saturating_mul(job.task.words) <= MOST_WORDS
}

/// A plan from which no free step can be left out.
pub(crate) async fn trimmed(job: Job<'_>, route: Route) -> Route {
    let pace = job.pace;
    let Some(mut course) = Course::new(job, &route).await else {
        return route;
    };
    let thorough_until = pace.spent()
        + THOROUGH_WORK
        + THOROUGH_PASSES * (route.len() * job.task.step_work()) as u64;
    let mut mender = Mender::new(&course, None);
    // A success doubles the stretch that is left out next, so a long detour goes in a few tries.
    let (mut at, mut stretch, mut kept) = (0, 1, 0);
    while kept < course.ops.len() {
        at %= course.ops.len();
        let omission = Omission {
            steps: at..course.ops.len().min(at + stretch),
            mends: if pace.spent() < thorough_until {
                usize::MAX
            } else {
                0
            },
        };
        if course.is_free(at) && mender.leave_out(&mut course, omission).await {
            (stretch, kept) = ((2 * stretch).min(course.ops.len()), 0);
        } else if stretch > 1 {
            stretch = 1;
        } else {
            (at, kept) = (at + 1, kept + 1);
        }
    }
    course.route()
}
