//! Listing a problem's plans from the cheapest on, and counting the cheapest.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::Duration;

use super::PlanCost;
#[cfg(doc)]
use super::Planner;
use super::planning::{Planning, plan_along};
use super::run::{Stride, for_duration};
use crate::engines::{Collector, Natural};
use crate::job::Control;
use crate::search::{Ending, Limits, NoPlan, PlanFor, Problem, Stats};
use crate::situation::Run;
use crate::support::lock;
use crate::task::OpId;

/// Says at each pause whether a slice is over.
type Enough<'a> = &'a mut dyn FnMut(&Control, bool) -> bool;

/// The plans of a problem, the cheapest first. [`Planner::alternatives`] makes it.
///
/// It gives each sequence of steps that leads to the goal without being in any state twice. A plan
/// ends as soon as the goal holds, unless there are wishes to go on for. Of plans that cost the same,
/// those with fewer steps that cost nothing come first.
///
/// For a problem that has tasks or needs a schedule, it ends at once with [`Ending::Invalid`].
///
/// ```
/// # use search_core::prelude::*;
/// ops! { mod stairs { state { height: i64; }
///     op step() { set: height += 1; cost: 2; }
///     op leap() { set: height += 2; cost: 3; }
/// } }
/// problem! { struct Climb for stairs { init: height = 0; goal: height == 3; } }
///
/// let plans = Planner::optimal().alternatives(&Climb::new()?);
/// assert_eq!(Vec::from_iter(plans.take(3).map(|plan| plan.cost())), [5, 5, 6]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "plans are found only as they are asked for"]
pub struct Alternatives<P> {
    run: Collecting<P>,
    stride: Stride,
    ending: Option<Ending>,
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> Alternatives<P> {
    pub(crate) fn new(collector: Collector, limits: &Limits, problem: P) -> Self {
        Self {
            run: Collecting::new(collector, limits, problem),
            stride: Stride::default(),
            ending: None,
        }
    }

    /// Like [`next`](Iterator::next), but works only for about as long as this many expansions take.
    pub fn advance(&mut self, expansions: u64) -> Poll<Option<PlanFor<P>>> {
        let mut enough = lock(&self.run.core).after(expansions);
        self.slice(&mut enough)
    }

    /// Like [`next`](Iterator::next), but works only for about this long.
    pub fn advance_for(&mut self, slice: Duration) -> Poll<Option<PlanFor<P>>> {
        let progress;
        (progress, self.stride) = for_duration(slice, self.stride, |enough| self.slice(enough));
        progress
    }

    /// Why there is no further plan, once [`next`](Iterator::next) has said so.
    /// [`Ending::Exhausted`] is the proof that all have been given.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        self.run.stats()
    }

    fn slice(&mut self, enough: Enough<'_>) -> Poll<Option<PlanFor<P>>> {
        if self.ending.is_some() {
            return Poll::Ready(None);
        }
        let mut core = lock(&self.run.core);
        core.work(&mut |control, has_plan| has_plan || enough(control, has_plan));
        let next = match (core.best.take(), core.result()) {
            (Some(route), _) => self.run.plan(&core, &route),
            (None, Some(result)) => Err(result.clone().expect_err("a list ends without a plan")),
            (None, None) => return Poll::Pending,
        };
        self.ending = next.as_ref().err().cloned().map(Ending::from);
        Poll::Ready(next.ok())
    }
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> Iterator for Alternatives<P> {
    type Item = PlanFor<P>;

    fn next(&mut self) -> Option<PlanFor<P>> {
        to_the_end(|enough| self.slice(enough))
    }
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> std::iter::FusedIterator for Alternatives<P> {}

impl<P> fmt::Debug for Alternatives<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Alternatives")
            .field("ending", &self.ending)
            .field("stats", &self.run.stats())
            .finish_non_exhaustive()
    }
}

/// How many cheapest plans a problem has, from [`Planner::count_cheapest`]. It is exact however
/// large, and can be printed and compared.
///
/// It counts the [`Alternatives`] that tie for first place: those with the least cost and, if some
/// steps cost nothing, with the fewest of these.
///
/// ```
/// # use search_core::prelude::*;
/// ops! { mod town { state { x: i64; y: i64; }
///     op east() { set: x += 1; }
///     op north() { set: y += 1; }
/// } }
/// problem! { struct Walk for town { init: x = 0, y = 0; goal: x == 20, y == 20; } }
///
/// let (plan, count) = Planner::optimal().count_cheapest(&Walk::new()?)?;
/// assert_eq!((plan.cost(), count.to_u128()), (40, Some(137_846_528_820)));
/// assert_eq!(format!("{count} is 10^{:.1}", count.log10()), "137846528820 is 10^11.1");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlanCount(Natural);

impl PlanCount {
    /// The number, if it fits.
    #[must_use]
    pub fn to_u128(&self) -> Option<u128> {
        self.0.to_u128()
    }

    /// Its decimal logarithm, which is 0 if there is just one cheapest plan.
    #[must_use]
    pub fn log10(&self) -> f64 {
        self.0.log10()
    }
}

impl fmt::Display for PlanCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A count of the cheapest plans that works only when it is advanced. [`Planner::start_count`]
/// makes it. Once it has ended, every call gives its result. Dropping it ends it.
///
/// ```
/// # use search_core::prelude::*;
/// # ops! { mod mine { state { gold: i64; } op dig() { set: gold += 10; } op pan() { set: gold += 10; } } }
/// # problem! { struct Rush for mine { init: gold = 0; goal: gold >= 500; } }
/// use std::{task::Poll, time::Duration};
///
/// let mut run = Planner::optimal().start_count(&Rush::new()?);
/// let (_, count) = loop {
///     if let Poll::Ready(result) = run.advance_for(Duration::from_millis(1)) {
///         break result?;
///     }
/// };
/// assert_eq!(count.to_u128(), Some(1 << 50));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a run does nothing until it is advanced"]
pub struct CountRun<P> {
    run: Collecting<P>,
    stride: Stride,
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> CountRun<P> {
    pub(crate) fn new(collector: Collector, limits: &Limits, problem: P) -> Self {
        Self {
            run: Collecting::new(collector, limits, problem),
            stride: Stride::default(),
        }
    }

    /// Works for about as long as this many expansions take, set-up included, without a clock.
    pub fn advance(&mut self, expansions: u64) -> Poll<Result<(PlanFor<P>, PlanCount), NoPlan>> {
        let mut enough = lock(&self.run.core).after(expansions);
        self.slice(&mut enough)
    }

    /// Works for about this long, and seldom longer.
    pub fn advance_for(
        &mut self,
        slice: Duration,
    ) -> Poll<Result<(PlanFor<P>, PlanCount), NoPlan>> {
        let progress;
        (progress, self.stride) = for_duration(slice, self.stride, |enough| self.slice(enough));
        progress
    }

    /// Works to the end.
    ///
    /// # Errors
    /// Those of [`Planner::count_cheapest`].
    pub fn finish(&mut self) -> Result<(PlanFor<P>, PlanCount), NoPlan> {
        to_the_end(|enough| self.slice(enough))
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        self.run.stats()
    }

    fn slice(&self, enough: Enough<'_>) -> Poll<Result<(PlanFor<P>, PlanCount), NoPlan>> {
        let mut core = lock(&self.run.core);
        core.work(enough);
        let Some(result) = core.result() else {
            return Poll::Pending;
        };
        let plan = self
            .run
            .plan(&core, result.as_ref().map_err(NoPlan::clone)?)?;
        let total = self.run.collector.total().expect("it comes with the plan");
        Poll::Ready(Ok((plan, PlanCount(total.clone()))))
    }
}

impl<P> fmt::Debug for CountRun<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CountRun")
            .field("stats", &self.run.stats())
            .finish_non_exhaustive()
    }
}

/// What the two kinds of run share.
struct Collecting<P> {
    problem: P,
    collector: Arc<Collector>,
    // A mutex that is never contended makes the run `Sync`, which game engines ask of components.
    core: Mutex<Run>,
}

impl<P> Collecting<P> {
    fn stats(&self) -> Stats {
        lock(&self.core).control.stats()
    }
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> Collecting<P> {
    fn new(collector: Collector, limits: &Limits, problem: P) -> Self {
        let (collector, situation) = (Arc::new(collector), problem.situation());
        let core = Run::collecting(Arc::clone(&collector), limits, situation);
        Self {
            problem,
            collector,
            core: core.into(),
        }
    }

    fn plan(&self, core: &Run, route: &[OpId]) -> Result<PlanFor<P>, NoPlan> {
        let start = self.problem.situation().packed_start();
        plan_along(&self.problem, &start, route, true, core.control.stats())
    }
}

fn to_the_end<T>(slice: impl FnOnce(Enough<'_>) -> Poll<T>) -> T {
    match slice(&mut |_, _| false) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("a slice with no end lasts until there is a result"),
    }
}
