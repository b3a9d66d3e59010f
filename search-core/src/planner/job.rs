//! What a strategy is given, and how it reports.
//!
//! A strategy is an `async fn` from a [`Job`] to a [`Route`]. It never looks at a clock or a
//! limit: it records its work and memory in [`Job::pace`], and its owner decides at each pause
//! whether it goes on.

use std::sync::Mutex;

use super::Thought;
use crate::ground::Grounding;
use crate::pace::Pace;
use crate::search::engine::{Id, Tree};
use crate::search::{Invalid, Stats};
use crate::situation::{Goal, Kept, lock};
use crate::task::{Failure, Guard, OpId, Task};

/// The operators of a plan, as ids of the problem's own task and not of a refined one.
pub(crate) type Route = smallvec::SmallVec<[OpId; 32]>;

/// A task with a start and a goal, and the run that they belong to.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub task: &'a Task,
    pub start: &'a [u64],
    pub goal: &'a Guard,
    /// If `task` is refined, the operator of the problem's own task behind each of its own.
    /// They are in rising order.
    pub origins: Option<&'a [OpId]>,
    pub pace: &'a Pace,
    /// Lasts between runs towards this goal on the problem's own task, from any start.
    pub kept: &'a Kept,
    pub grounding: &'a Grounding,
    /// The goal as the problem has it.
    pub(super) source: &'a Goal,
    pub(super) control: &'a Control,
}

/// What a running strategy shares with its owner.
#[derive(Debug, Default)]
pub(crate) struct Control {
    pub pace: Pace,
    pub expansion_limit: u64,
    pub report: Mutex<Report>,
}

#[derive(Debug, Default)]
pub(crate) struct Report {
    pub stats: Stats,
    /// A plan that is cheaper than any before it, until the owner takes it.
    pub improvement: Option<Route>,
    /// The way to the most promising state so far.
    pub partial: Route,
    /// The reasoning of means-ends analysis, if the owner wants it.
    pub trace: Option<Vec<Thought>>,
}

impl Control {
    pub fn new(expansion_limit: u64) -> Self {
        Self {
            expansion_limit,
            ..Self::default()
        }
    }

    pub fn stats(&self) -> Stats {
        lock(&self.report).stats
    }
}

impl<'a> Job<'a> {
    pub(super) fn new(goal: &'a Goal, start: &'a [u64], control: &'a Control) -> Self {
        Self {
            task: &goal.grounding.task,
            start,
            goal: &goal.guard,
            origins: None,
            pace: &control.pace,
            kept: &goal.kept,
            grounding: &goal.grounding,
            source: goal,
            control,
        }
    }

    /// The operator of the problem's own task that `op` stands for.
    #[inline]
    pub fn origin(&self, op: OpId) -> OpId {
        self.origins.map_or(op, |origins| origins[op as usize])
    }

    /// The operator that takes the same step as `op` in this state. A refined task knows only `op`.
    #[inline]
    pub fn case_in(&self, op: OpId, state: &[u64]) -> OpId {
        self.origins
            .map_or_else(|| self.grounding.case_in(op, state), |_| op)
    }

    /// The route from state 0 of a tree to another, given the step that leads to each.
    pub async fn route_along(&self, tree: &Tree, id: Id, step_to: impl Fn(Id) -> OpId) -> Route {
        let mut route = Route::new();
        for id in tree.ancestry(id).take_while(|&id| id != 0) {
            route.push(self.origin(step_to(id)));
            self.pace.work(8).await;
        }
        route.reverse();
        route
    }

    /// The error for a step that cannot be evaluated.
    #[cold]
    pub fn invalid(&self, op: OpId, failure: Failure) -> Invalid {
        self.grounding.invalid(Some(self.origin(op)), failure)
    }

    #[inline]
    pub fn is_goal(&self, state: &[u64]) -> Result<bool, Invalid> {
        self.goal
            .holds(&self.task.vars, state)
            .map_err(|failure| self.grounding.invalid(None, failure))
    }

    /// Adds to the run's statistics, and gives the number of expansions that are still allowed.
    #[inline]
    pub fn count(&self, more: Stats) -> u64 {
        let stats = &mut lock(&self.control.report).stats;
        *stats += more;
        self.control.expansion_limit.saturating_sub(stats.expanded)
    }

    /// Adds work that could not pause to the statistics, unless the limit on expansions forbade it.
    #[inline]
    pub fn count_if_allowed(&self, more: Stats) -> bool {
        let stats = &mut lock(&self.control.report).stats;
        let is_allowed = stats.expanded + more.expanded <= self.control.expansion_limit;
        if is_allowed {
            *stats += more;
        }
        is_allowed
    }

    /// Hands out a plan that is strictly cheaper than any before it, and goes on.
    pub async fn improve(&self, route: Route) {
        lock(&self.control.report).improvement = Some(route);
        self.pace.pause().await;
    }

    /// Sets the partial plan that the run offers.
    pub fn offer_partial(&self, route: Route) {
        lock(&self.control.report).partial = route;
    }
}
