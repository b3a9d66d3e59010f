//! Runs a search for another start, goal or task than the run's own.

use std::pin::Pin;
use std::task::Poll;

use super::{Control, Job, Route};
use crate::search::NoPlan;
use crate::support::lock;

pub(crate) type Searching<'a> = Pin<Box<dyn Future<Output = Result<Route, NoPlan>> + Send + 'a>>;

/// The reports of such a search. Its work, memory and expansions count as the run's, but its
/// plans and its faults say nothing about the run's problem.
pub(crate) struct Aside(Control);

/// Why such a search has stopped.
pub(crate) enum News {
    Ended(Result<Route, NoPlan>),
    /// It has handed out a plan, and can go on.
    Improved(Route),
    OutOfWork,
}

impl Aside {
    pub fn new(job: Job<'_>) -> Self {
        let control = Control::new(job.control.expansion_limit);
        lock(&control.report).has_plan = true;
        Self(control)
    }

    /// The same job, reporting here.
    pub fn job<'a>(&'a self, job: Job<'a>) -> Job<'a> {
        Job {
            pace: &self.0.pace,
            control: &self.0,
            ..job
        }
    }

    /// Advances a search on [`job`](Self::job) for the `owner`, until its work in all passes `work`.
    pub async fn advance(&self, owner: Job<'_>, search: &mut Searching<'_>, work: u64) -> News {
        let (own, mut held) = (&self.0, owner.pace.hold(0));
        while own.pace.spent() <= work {
            let before = own.pace.spent();
            lock(&own.report).stats = owner.control.stats();
            let progress = own.pace.resume(search.as_mut());
            lock(&owner.control.report).stats = own.stats();
            owner.pace.charge((own.pace.spent() - before) as usize);
            held.set(own.pace.bytes());
            if let Poll::Ready(result) = progress {
                return News::Ended(result);
            }
            owner.pace.pause().await;
            if let Some(route) = lock(&own.report).improvement.take() {
                return News::Improved(route);
            }
        }
        News::OutOfWork
    }
}

impl Job<'_> {
    /// Notes a plan that is not to be handed out. A step that fails then no longer ends the run.
    pub fn keep_in_reserve(&self, route: Route) {
        let report = &mut *lock(&self.control.report);
        (report.partial, report.has_plan) = (route, true);
    }
}
