//! A run of the planner that can be held, advanced in slices, and iterated.

use std::fmt;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use search_model::costs::Price;

use super::Planner;
use super::planning::{Planning, plan_along, plan_of};
use crate::api::{PlanCost, tasks};
use crate::engines::Strategy;
use crate::job::{Control, Thought};
use crate::on_demand::Itinerary;
use crate::search::{Ending, NoPlan, PlanFor, Problem, Stats};
use crate::situation::Run;
use crate::support::lock;

/// A run of the [`Planner`] that works only when it is advanced.
///
/// It owns a copy of the problem, so it can live in a struct or move to another thread. However
/// it is sliced, it finds the same plan as [`Planner::run`] on one thread. Dropping it ends it.
///
/// ```
/// # use search_core::prelude::*;
/// # ops! { mod mine { state { gold: i64; } op dig() { set: gold += 10; } } }
/// # problem! { struct Rush for mine { init: gold = 0; goal: gold >= 500; } }
/// use std::{task::Poll, time::Duration};
///
/// let mut run = Planner::optimal().start(&Rush::new()?);
/// let plan = loop {
///     match run.advance_for(Duration::from_millis(1)) {
///         Poll::Ready(result) => break result?,
///         Poll::Pending => println!("so far: {}", run.partial_plan()),
///     }
/// };
/// assert_eq!(plan.len(), 50);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a run does nothing until it is advanced"]
pub struct PlannerRun<P> {
    problem: P,
    strategy: Strategy,
    stride: Stride,
    // A mutex that is never contended makes the run `Sync`, which game engines ask of components.
    core: std::sync::Mutex<Run>,
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> PlannerRun<P> {
    pub(crate) fn new(planner: &Planner, problem: P) -> Self {
        let start = match problem.situation().tasks() {
            Some(_) => tasks::run,
            None => Run::new,
        };
        let start = match problem.situation().check_sequential() {
            Ok(()) => start,
            Err(_) => refused,
        };
        let core = start(planner.strategy, &planner.limits, problem.situation()).into();
        Self {
            problem,
            strategy: planner.strategy,
            stride: Stride::default(),
            core,
        }
    }

    /// Works for about as long as this many expansions take, set-up included, without a clock.
    /// Once the run has ended, every call gives its result.
    pub fn advance(&mut self, expansions: u64) -> Poll<Result<PlanFor<P>, NoPlan>> {
        let mut enough = lock(&self.core).after(expansions);
        self.slice(&mut enough)
    }

    /// Works for about this long, and seldom longer. Once the run has ended, every call gives its result.
    pub fn advance_for(&mut self, slice: Duration) -> Poll<Result<PlanFor<P>, NoPlan>> {
        let progress;
        (progress, self.stride) = for_duration(slice, self.stride, |enough| self.slice(enough));
        progress
    }

    /// Works to the end.
    ///
    /// # Errors
    /// See [`NoPlan`].
    pub fn finish(&mut self) -> Result<PlanFor<P>, NoPlan> {
        match self.slice(&mut |_, _| false) {
            Poll::Ready(result) => result,
            Poll::Pending => unreachable!("a slice with no end lasts until the run's"),
        }
    }

    pub(crate) fn traced(mut self) -> (Result<PlanFor<P>, NoPlan>, Vec<Thought>) {
        let control = Arc::clone(&lock(&self.core).control);
        lock(&control.report).trace = Some(Vec::new());
        let result = self.finish();
        (
            result,
            lock(&control.report).trace.take().unwrap_or_default(),
        )
    }

    fn slice(
        &self,
        enough: &mut dyn FnMut(&Control, bool) -> bool,
    ) -> Poll<Result<PlanFor<P>, NoPlan>> {
        let mut core = lock(&self.core);
        core.work(enough);
        match (core.result(), &core.best) {
            (None, _) => Poll::Pending,
            (Some(Ok(route)), _) | (Some(Err(NoPlan::Stopped(_))), Some(route)) => {
                Poll::Ready(self.plan(&core, route, true))
            }
            (Some(Err(verdict)), _) => Poll::Ready(Err(verdict.clone())),
        }
    }

    /// Ends the run with [`Limit::Cancelled`](crate::Limit::Cancelled), unless it has ended already, and frees its memory.
    pub fn cancel(&mut self) {
        lock(&self.core).cancel();
    }

    /// The best whole plan so far, if there is one.
    #[must_use]
    pub fn best(&self) -> Option<PlanFor<P>> {
        let core = lock(&self.core);
        let route = core
            .result()
            .and_then(|result| result.as_ref().ok())
            .or(core.best.as_ref())?;
        self.plan(&core, route, true).ok()
    }

    /// The [`best`](Self::best) plan, or else valid steps to the most promising state so far. They
    /// may be none, and the goal may not be reachable after them.
    #[must_use]
    pub fn partial_plan(&self) -> PlanFor<P> {
        self.best().unwrap_or_else(|| {
            let core = lock(&self.core);
            let partial = lock(&core.control.report).partial.clone();
            let plan = self
                .plan(&core, &partial, false)
                .or_else(|_| self.plan(&core, &[], false));
            plan.expect("a plan of no steps cannot fail")
        })
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        lock(&self.core).control.stats()
    }

    /// Whether the run has ended with a plan that is proved to be the cheapest.
    pub fn is_proved_optimal(&self) -> bool {
        let core = lock(&self.core);
        self.proves(&core) && matches!(core.result(), Some(Ok(_)))
    }

    fn proves(&self, core: &Run) -> bool {
        self.strategy.is_optimal() && !lock(&core.control.report).is_unproved
    }

    /// The problem that is being solved.
    pub fn problem(&self) -> &P {
        &self.problem
    }

    fn plan(&self, core: &Run, route: &[u32], whole: bool) -> Result<PlanFor<P>, NoPlan> {
        if self.problem.situation().tasks().is_some() {
            let stats = core.control.stats();
            return tasks::plan_along(&self.problem, self.strategy, (route, whole), stats);
        }
        let (situation, stats) = (self.problem.situation(), core.control.stats());
        let itinerary = lock(&core.control.report).itinerary.clone();
        let nothing = || Itinerary::empty(situation.instance().domain.costs, stats).into();
        match itinerary.or_else(|| situation.is_unground().then(nothing)) {
            Some(itinerary) => Ok(plan_of(&self.problem, itinerary)),
            None => plan_along(
                &self.problem,
                &situation.packed_start(),
                route,
                whole,
                stats,
            ),
        }
    }
}

/// The longest recent time between two pauses. A slice ends early rather than overrun by that.
#[derive(Clone, Copy, Default)]
pub(super) struct Stride(Duration);

/// Gives `work` a test that says when a slice of this length is over.
pub(super) fn for_duration<T>(
    slice: Duration,
    Stride(mut stride): Stride,
    work: impl FnOnce(&mut dyn FnMut(&Control, bool) -> bool) -> T,
) -> (T, Stride) {
    let (began, mut last_pause) = (Instant::now(), Duration::ZERO);
    let progress = work(&mut |_, _| {
        let now = began.elapsed();
        stride = stride.max(now - last_pause);
        last_pause = now;
        now + stride.min(slice / 4 * 3) >= slice
    });
    (progress, Stride(stride.min(slice) / 8 * 7))
}

/// The run for a problem that only `schedule` can solve.
fn refused(_: Strategy, limits: &crate::Limits, situation: &crate::Situation) -> Run {
    let refusal = situation.check_sequential();
    Run::of(limits, situation, |_| async {
        Err(refusal.expect_err("it is refused").into())
    })
}

impl<P> fmt::Debug for PlannerRun<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let core = lock(&self.core);
        f.debug_struct("PlannerRun")
            .field("ended", &core.result().is_some())
            .field("stats", &core.control.stats())
            .finish_non_exhaustive()
    }
}

/// Plans that are each strictly cheaper than the last. [`Planner::plans`] makes it.
///
/// ```
/// # use search_core::prelude::*;
/// # ops! { mod mine { state { gold: i64; } op dig() { set: gold += 10; } } }
/// # problem! { struct Rush for mine { init: gold = 0; goal: gold >= 500; } }
/// let mut plans = Planner::anytime().plans(&Rush::new()?);
/// assert_eq!(plans.by_ref().last().map(|plan| plan.cost()), Some(50));
/// assert_eq!(plans.ending(), Some(&Ending::Exhausted));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "plans are found only as they are asked for"]
pub struct PlannerPlans<P> {
    run: PlannerRun<P>,
    last_cost: Option<Price>,
    ending: Option<Ending>,
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> PlannerPlans<P> {
    pub(crate) fn new(run: PlannerRun<P>) -> Self {
        Self {
            run,
            last_cost: None,
            ending: None,
        }
    }

    /// Why there is no further plan, once [`next`](Iterator::next) has said so.
    ///
    /// [`Ending::Exhausted`] is the proof that no cheaper plan exists: the last one is optimal,
    /// or there is none at all.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        self.run.stats()
    }

    fn try_next(&mut self) -> Result<PlanFor<P>, NoPlan> {
        let mut core = lock(&self.run.core);
        loop {
            core.work(&mut |_, improved| improved);
            let route = match core.result() {
                Some(result) => result.as_ref().map_err(NoPlan::clone)?,
                None => core.best.as_ref().expect("it paused for a better plan"),
            };
            let plan = self.run.plan(&core, route, true)?;
            let cost = plan.cost().to_price();
            if self.last_cost.is_none_or(|last| cost < last) {
                self.last_cost = Some(cost);
                return Ok(plan);
            }
            // Before the end, this is a plan that only the rounding of `f64` costs made cheaper.
            match (core.result(), self.run.proves(&core)) {
                (None, _) => {}
                (Some(_), true) => return Err(NoPlan::Unsolvable),
                (Some(_), false) => return Err(NoPlan::GaveUp),
            }
        }
    }
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> Iterator for PlannerPlans<P> {
    type Item = PlanFor<P>;

    fn next(&mut self) -> Option<PlanFor<P>> {
        if self.ending.is_some() {
            return None;
        }
        self.try_next()
            .map_err(|ending| self.ending = Some(ending.into()))
            .ok()
    }
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> std::iter::FusedIterator for PlannerPlans<P> {}
