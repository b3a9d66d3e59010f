//! A frontier together with its states and its loop.

use crate::planner::drive::{Driver, Outcome, Searcher};
use crate::planner::job::{Job, Route};
use crate::planner::space::{States, TaskSpace};
use crate::search::engine::{Frontier, FrontierLoop, Id, Progress};
use crate::search::{Invalid, NoPlan};

/// A frontier over a task's states.
pub(super) trait Policy: for<'s> Frontier<TaskSpace<'s>> {
    /// See [`Searcher::closest`].
    fn closest(&self) -> Id;

    fn bytes(&self) -> usize;
}

/// Searches until there is a result, or for about `work` units.
pub(super) async fn search(
    job: Job<'_>,
    mut policy: impl Policy,
    work: u64,
) -> Result<Outcome, NoPlan> {
    let (mut states, mut frontier_loop) = (States::default(), FrontierLoop::default());
    let mut space = TaskSpace::new(job, &mut states);
    frontier_loop.start(&mut space, &mut policy, 0)?;
    let mut search = Search {
        space,
        frontier_loop,
        policy,
    };
    Driver::new(job).drive(&mut search, work).await
}

struct Search<'a, P> {
    space: TaskSpace<'a>,
    frontier_loop: FrontierLoop,
    policy: P,
}

impl<P: Policy> Searcher for Search<'_, P> {
    fn frontier_loop(&mut self) -> &mut FrontierLoop {
        &mut self.frontier_loop
    }

    fn advance(&mut self, steps: u64) -> Result<Progress, Invalid> {
        self.frontier_loop
            .advance(&mut self.space, &mut self.policy, steps)
    }

    fn route_to(&mut self, id: Id) -> Result<Route, Invalid> {
        self.space.route_to(&self.frontier_loop.tree, id)
    }

    fn closest(&self) -> Id {
        self.policy.closest()
    }

    fn bytes(&self) -> usize {
        self.space.states.store.bytes() + self.policy.bytes()
    }
}
