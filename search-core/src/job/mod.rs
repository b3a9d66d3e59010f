//! What a strategy is given, and how it reports.
//!
//! A strategy is an `async fn` from a [`Job`] to a [`Route`]. It never looks at a clock or a
//! limit: it records its work and memory in [`Job::pace`], and its owner decides at each pause
//! whether it goes on.

pub(crate) mod aside;
pub(crate) mod drive;
pub(crate) mod lanes;
pub(crate) mod log;
pub(crate) mod shift;
pub(crate) mod space;
mod thought;

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub use thought::{Thought, ThoughtKind};

use crate::ground::Grounding;
use crate::model::{ArithmeticError, Condition};
use crate::on_demand::Itinerary;
use crate::pace::Pace;
use crate::search::engine::{Id, Tree};
use crate::search::{Invalid, Limit, NoPlan, Stats};
use crate::support::{Spares, lock};
use crate::task::{Cursor, Failure, Guard, OpId, Task};

/// Overflow lies at the far end of many a sound model. A division by zero or a clash of writes is
/// more often a mistake that bars every plan, and looking for a way round it could take for ever. So
/// that gets this much work, about half a second.
const FORBEARANCE: u64 = 1 << 28;

/// The operators of a plan, as ids of the problem's own task and not of a preprocessed one.
pub(crate) type Route = smallvec::SmallVec<[OpId; 32]>;

/// The error for something that only a bug in this crate can cause.
#[cold]
pub(crate) fn fault(what: &str) -> Invalid {
    Invalid::message(format_args!("internal error in search-core: {what}"))
}

/// A task with a start and a goal, and the run that they belong to.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub task: &'a Task,
    pub start: &'a [u64],
    pub goal: &'a Guard,
    /// If `task` is preprocessed, the operator of the problem's own task behind each of its own.
    /// They are in rising order.
    pub origins: Option<&'a [OpId]>,
    pub pace: &'a Pace,
    /// Lasts between runs towards this goal on the problem's own task, from any start.
    pub spares: &'a Spares<space::Buffers>,
    pub grounding: &'a Grounding,
    /// Preprocessing keeps all that could make a step fail, whether or not it matters to the goal.
    pub keeps_faults: bool,
    /// Preprocessing keeps every plan, and keeps apart any two states that differ.
    pub keeps_plans: bool,
    /// The step whose precondition the goal is, if it is not the problem's own.
    pub preparing: Option<OpId>,
    /// The goal as the problem has it.
    pub condition: &'a Condition,
    pub(crate) control: &'a Control,
}

/// What a running strategy shares with its owner.
#[derive(Debug, Default)]
pub(crate) struct Control {
    pub pace: Pace,
    pub expansion_limit: u64,
    /// More than 1 lets the search for the cheapest plan start threads between two pauses.
    pub threads: usize,
    pub report: Mutex<Report>,
    /// The work of grounding the problem. Whether a run has that to do must not change its budgets.
    pub grounding_work: AtomicU64,
    /// The memory of a grounding that the run has come to need.
    pub grounding_bytes: AtomicUsize,
}

#[derive(Debug, Default)]
pub(crate) struct Report {
    pub stats: Stats,
    /// A plan that is cheaper than any before it, until the owner takes it.
    pub improvement: Option<Route>,
    /// A plan that was found on the lifted model. It stands in for the route.
    pub itinerary: Option<Arc<Itinerary>>,
    /// The way to the most promising state so far.
    pub partial: Route,
    /// The first step, or test of the goal, that was set aside because it cannot be evaluated.
    pub fault: Option<Invalid>,
    /// The run's work when it first met a fault that looks like a mistake.
    first_mistake: Option<u64>,
    has_plan: bool,
    /// The search left out some plans, so that its best is not proved to be the cheapest.
    pub is_unproved: bool,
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

    /// All the work so far.
    pub fn work(&self) -> u64 {
        self.pace.spent() + self.grounding_work.load(Relaxed)
    }

    /// The result of a run that has ended. One that a limit has stopped gives its best plan.
    pub fn conclude(
        &self,
        outcome: Result<Result<Route, NoPlan>, Limit>,
    ) -> Result<(Route, Stats), NoPlan> {
        let mut report = lock(&self.report);
        match outcome.unwrap_or_else(|limit| Err(limit.into())) {
            Ok(route) => Ok((route, report.stats)),
            Err(stop @ NoPlan::Stopped(_)) => {
                Ok((report.improvement.take().ok_or(stop)?, report.stats))
            }
            Err(verdict) => Err(verdict),
        }
    }

    pub fn stats(&self) -> Stats {
        lock(&self.report).stats
    }
}

impl<'a> Job<'a> {
    /// The operator of the problem's own task that `op` stands for.
    #[inline]
    pub fn origin(&self, op: OpId) -> OpId {
        self.origins.map_or(op, |origins| origins[op as usize])
    }

    /// The operator of this task that stands for one of the problem's own, if there is one.
    pub fn own(&self, op: OpId) -> Option<OpId> {
        let find = |origins: &[OpId]| Some(origins.binary_search(&op).ok()? as OpId);
        self.origins.map_or(Some(op), find)
    }

    /// The operator that takes the same step as `op` in this state. A preprocessed task knows only `op`.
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

    /// The error for a step, or else the goal, that cannot be evaluated.
    #[cold]
    pub fn invalid(&self, op: Option<OpId>, failure: Failure) -> Invalid {
        // The steps that settle wishes come after the problem's own.
        let is_own = |&op: &OpId| (op as usize) < self.grounding.task.ops.len();
        let op = op.map(|op| self.origin(op)).filter(is_own);
        self.grounding.invalid(op, failure)
    }

    /// Leaves out a step, or a test of the goal, that cannot be evaluated. No valid plan has it, so
    /// it is reported only if no plan is found.
    ///
    /// # Errors
    /// A negative cost ends the run, since the step might belong to a cheaper plan than any other.
    /// So does a mistake that the run keeps meeting for [`FORBEARANCE`] without finding a plan.
    #[cold]
    pub fn set_aside(&self, op: Option<OpId>, failure: Failure) -> Result<(), Invalid> {
        let (report, now) = (&mut *lock(&self.control.report), self.control.pace.spent());
        if failure != Failure::Arithmetic(ArithmeticError::Overflow) {
            report.first_mistake.get_or_insert(now);
        }
        let is_overdue = (report.first_mistake).is_some_and(|first| now - first > FORBEARANCE);
        if failure == Failure::NegativeCost || is_overdue && !report.has_plan {
            return Err(self.invalid(op, failure));
        }
        report
            .fault
            .get_or_insert_with(|| self.invalid(op, failure));
        Ok(())
    }

    /// Takes overflow for a mistake from now on, since it seems to lie on every way to the goal.
    pub fn suspect_overflow(&self) {
        let now = self.control.pace.spent();
        lock(&self.control.report).first_mistake.get_or_insert(now);
    }

    /// The cost of a step, unless it is forbidden or is [set aside](Self::set_aside).
    #[inline]
    pub fn allowed(
        &self,
        op: OpId,
        outcome: Result<Option<u64>, Failure>,
    ) -> Result<Option<u64>, Invalid> {
        outcome.or_else(|failure| self.set_aside(Some(op), failure).map(|()| None))
    }

    /// A state in which the goal cannot be evaluated is [set aside](Self::set_aside) as one.
    #[inline(always)]
    pub fn test_goal(&self, state: &[u64]) -> Result<bool, Invalid> {
        (self.task.satisfies(state, self.goal))
            .or_else(|failure| self.set_aside(self.preparing, failure).map(|()| false))
    }

    #[inline]
    pub fn is_goal(&self, state: &[u64]) -> bool {
        self.test_goal(state) == Ok(true)
    }

    /// A verdict, or else the fault that it may be due to.
    pub(crate) fn qualified(&self, verdict: NoPlan) -> NoPlan {
        match (&verdict, &lock(&self.control.report).fault) {
            (NoPlan::Unsolvable | NoPlan::GaveUp, Some(fault)) => fault.clone().into(),
            _ => verdict,
        }
    }

    /// Whether the steps of a plan from a preprocessed task can all be taken in the problem's own. A job
    /// that is preprocessed itself leaves that to the one that it came from.
    pub async fn vouches_for(&self, route: &[OpId]) -> bool {
        if self.origins.is_some() || self.task.ops.are_plain() {
            return true;
        }
        let mut cursor = Cursor::new(self.task, self.start);
        for &op in route {
            if !matches!(self.allowed(op, cursor.step(op)), Ok(Some(_))) {
                return false;
            }
            self.pace
                .work(self.task.step_work() - self.task.words)
                .await;
        }
        true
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
        {
            let report = &mut *lock(&self.control.report);
            (report.improvement, report.has_plan) = (Some(route), true);
        }
        self.pace.pause().await;
    }

    /// Sets the partial plan that the run offers.
    pub fn offer_partial(&self, route: Route) {
        lock(&self.control.report).partial = route;
    }
}
