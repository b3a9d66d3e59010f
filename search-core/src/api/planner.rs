//! The choice of a planner and of its limits.

use super::planning::{Planning, plan_by};
use super::{Alternatives, CountRun, PlanCount, PlannerPlans, PlannerRun};
use crate::api::PlanCost;
use crate::engines::{Collector, Strategy};
use crate::explain::{WhyNot, why_missed, why_not};
use crate::job::Thought;
use crate::search::{Limits, NoPlan, PlanFor, limit_methods};

/// Finds plans for a `problem!`, with heuristics that it works out from the operators.
///
/// ```
/// use std::time::Duration;
/// use search_core::prelude::*;
///
/// ops! { mod mine { state { gold: i64; } op dig() { set: gold += 10; } } }
/// problem! { struct Rush for mine { init: gold = 0; goal: gold >= 500; } }
///
/// let rush = Rush::new()?;
/// assert_eq!(Planner::fast().time_limit(Duration::from_secs(5)).run(&rush)?.len(), 50);
/// assert_eq!(Planner::blind().expansion_limit(9).run(&rush), Err(NoPlan::Stopped(Limit::Expansions)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Planner {
    pub(super) strategy: Strategy,
    pub(super) limits: Limits,
    threads: usize,
}

impl Planner {
    pub(super) const fn with(strategy: Strategy) -> Self {
        Self {
            strategy,
            limits: Limits::new(),
            threads: 1,
        }
    }

    /// Finds the cheapest plan, and proves that it is.
    pub const fn optimal() -> Self {
        Self::with(Strategy::Optimal)
    }

    /// Finds the cheapest plan with no heuristic and no pruning: a baseline, for teaching and
    /// measuring.
    pub const fn blind() -> Self {
        Self::with(Strategy::Blind)
    }

    /// Finds some plan, soonest. It is complete: if it says that there is none, there is none.
    ///
    /// With wishes, it then spends a little longer on meeting those that pay. A limit that is reached
    /// meanwhile gives the best plan so far.
    pub const fn fast() -> Self {
        Self::with(Strategy::Fast)
    }

    /// Finds a plan soon and then cheaper ones, until one is proved optimal or a limit is reached.
    ///
    /// [`plans`](Self::plans) gives each in turn, and says why they ended. [`run`](Self::run)
    /// gives the last.
    pub const fn anytime() -> Self {
        Self::with(Strategy::Anytime)
    }

    /// Means-ends analysis, the method of the classic General Problem Solver. It is incomplete,
    /// so it may end in [`NoPlan::GaveUp`], and its plans need not be the cheapest.
    pub const fn means_ends() -> Self {
        Self::with(Strategy::MeansEnds)
    }

    /// For a problem with tasks, finds the first decomposition by the order in which the methods are
    /// written, and then by that of their parameters' objects. Without tasks, it finds a cheapest plan.
    ///
    /// It tries one cheapest plan for each `achieve`, and does not enter a task that recurs with the
    /// same arguments in the same state. After cutting either short, it fails with [`NoPlan::GaveUp`].
    pub const fn in_order() -> Self {
        Self::with(Strategy::InOrder)
    }

    limit_methods!(.limits);

    /// Lets [`fast`](Self::fast) and [`optimal`](Self::optimal) use up to this many threads in
    /// [`run`](Self::run). With more than one, the plan may differ from run to run, though that of
    /// `optimal` is always a cheapest one. A problem with wishes or tasks takes one thread, and so
    /// does `optimal` under a limit on expansions.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads.max(1);
        self
    }

    /// Plans to the end.
    ///
    /// # Errors
    /// See [`NoPlan`].
    pub fn run<P: Planning<C>, C: PlanCost>(&self, problem: &P) -> Result<PlanFor<P>, NoPlan> {
        plan_by(problem, self.strategy, &self.limits, self.threads)
    }

    /// Begins a run that does its work in slices.
    pub fn start<P: Planning<C>, C: PlanCost>(&self, problem: &P) -> PlannerRun<P> {
        PlannerRun::new(self, problem.clone())
    }

    /// Plans, each strictly cheaper than the last. Only [`anytime`](Self::anytime) gives more than
    /// one, and [`fast`](Self::fast) where there are wishes.
    pub fn plans<P: Planning<C>, C: PlanCost>(&self, problem: &P) -> PlannerPlans<P> {
        PlannerPlans::new(self.start(problem))
    }

    /// Every plan in turn, the cheapest first. Take as many as you want; the limits apply to the
    /// whole iteration. [`Alternatives`] says which plans there are, and has an example.
    ///
    /// It uses the heuristics of [`optimal`](Self::optimal) whatever this planner's strategy, unless
    /// that is [`blind`](Self::blind).
    pub fn alternatives<P: Planning<C>, C: PlanCost>(&self, problem: &P) -> Alternatives<P> {
        Alternatives::new(
            Collector::list(self.strategy),
            &self.limits,
            problem.clone(),
        )
    }

    /// One of the cheapest plans, and how many there are. They are not listed, so the work depends on
    /// the states and not on the number. [`PlanCount`] says what is counted, and has an example.
    ///
    /// It searches as [`alternatives`](Self::alternatives) does.
    ///
    /// # Errors
    /// See [`NoPlan`]. A problem that has tasks or needs a schedule is refused as invalid.
    pub fn count_cheapest<P: Planning<C>, C: PlanCost>(
        &self,
        problem: &P,
    ) -> Result<(PlanFor<P>, PlanCount), NoPlan> {
        self.start_count(problem).finish()
    }

    /// Begins a [count](Self::count_cheapest) that does its work in slices.
    pub fn start_count<P: Planning<C>, C: PlanCost>(&self, problem: &P) -> CountRun<P> {
        CountRun::new(
            Collector::count(self.strategy),
            &self.limits,
            problem.clone(),
        )
    }

    /// Plans to the end, and also gives the reasoning of [`means_ends`](Self::means_ends), whether
    /// it succeeds or not. Other strategies have none to give.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// # ops! { mod mine { state { gold: i64; } op dig() { set: gold += 10; } } }
    /// # problem! { struct Rush for mine { init: gold = 0; goal: gold >= 500; } }
    /// let (plan, thoughts) = Planner::means_ends().run_traced(&Rush::new()?);
    /// assert_eq!(thoughts[0].to_string(), "Goal: gold >= 500");
    /// assert_eq!(plan?.len(), 50);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run_traced<P: Planning<C>, C: PlanCost>(
        &self,
        problem: &P,
    ) -> (Result<PlanFor<P>, NoPlan>, Vec<Thought>) {
        self.start(problem).traced()
    }

    /// Why a problem has no plan, or `None` if it has one.
    ///
    /// This solves the problem and several easier ones, with [`fast`](Self::fast) whatever this
    /// planner's strategy, and under this planner's limits.
    ///
    /// # Errors
    /// Fails if a limit is reached, or the problem is invalid.
    pub fn why_not<C: PlanCost>(
        &self,
        problem: &impl Planning<C>,
    ) -> Result<Option<WhyNot>, NoPlan> {
        why_not(problem.situation(), &self.limits)
    }

    /// [`Planning::why_missed`], under this planner's limits.
    ///
    /// # Errors
    /// Fails if a limit is reached, the problem is invalid, or it has no wish at that position.
    pub fn why_missed<C: PlanCost>(
        &self,
        problem: &impl Planning<C>,
        end: &crate::State,
        wish: usize,
    ) -> Result<Option<WhyNot>, NoPlan> {
        why_missed(problem.situation(), (end, wish), &self.limits)
    }
}

/// [`Planner::optimal`].
impl Default for Planner {
    fn default() -> Self {
        Self::optimal()
    }
}
