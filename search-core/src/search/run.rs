//! A search in progress, and the iterator of its plans.

use super::driver::{Budget, Driver};
use super::rules::Repeats;
use super::store::StateSet;
use super::{Ending, KeepAll, NoPlan, Observer, PlanFor, Problem, Prune, Sameness, Search, Stats};
use super::{OnTaken, Strategy, Visit, WholeState};
use std::fmt;
use std::iter::FusedIterator;
use std::task::Poll;
use std::time::{Duration, Instant};

/// A search that can be advanced a little at a time, made by [`Search::start`].
///
/// However it is sliced, it finds the plan that [`Search::run`] would. Once it has an outcome, it
/// gives that outcome again. If a panic passes through it, it gives [`NoPlan::Invalid`] from then on.
///
/// ```
/// # use search_core::prelude::*;
/// use std::task::Poll;
///
/// let problem = FnProblem::new(0, |&n: &u32| [((), n + 1, 1)], |&n| n == 1000);
/// let mut run = Search::breadth_first().start(&problem);
/// let mut frames = 1;
/// let plan = loop {
///     match run.advance(100) {
///         Poll::Ready(outcome) => break outcome?,
///         Poll::Pending => frames += 1,
///     }
/// };
/// assert_eq!((plan.len(), frames), (1000, 10));
/// # Ok::<(), NoPlan>(())
/// ```
#[must_use = "a search does nothing until it is advanced"]
pub struct Run<'p, P: Problem, S: Strategy<P>, K = WholeState, F = KeepAll, O = ()> {
    search: Search<S, K, F>,
    problem: &'p P,
    driver: Driver<P, S>,
    observer: O,
    outcome: Option<Result<(), NoPlan>>,
}

impl<'p, P: Problem, S: Strategy<P>, K, F> Run<'p, P, S, K, F> {
    pub(super) fn new(search: Search<S, K, F>, problem: &'p P) -> Self {
        Self {
            driver: Driver::new(&search),
            search,
            problem,
            observer: (),
            outcome: None,
        }
    }

    /// Calls `watch` each time a state is taken from the frontier.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// let tree = FnProblem::new(1, |&n: &u32| [((), 2 * n, 1), ((), 2 * n + 1, 1)], |&n| n == 5);
    /// let mut taken = Vec::new();
    /// Search::breadth_first().start(&tree).observe(|visit| taken.push(*visit.state())).finish()?;
    /// assert_eq!(taken, [1, 2, 3, 4, 5]);
    /// # Ok::<(), NoPlan>(())
    /// ```
    pub fn observe<W>(self, watch: W) -> Run<'p, P, S, K, F, OnTaken<W>>
    where
        W: FnMut(&Visit<'_, P::State>),
    {
        self.with_observer(OnTaken(watch))
    }

    /// Reports to an [`Observer`], such as a [`Tracer`](super::Tracer). Pass `&mut observer` to keep it.
    pub fn with_observer<O>(self, observer: O) -> Run<'p, P, S, K, F, O>
    where
        O: Observer<P::State, P::Action, P::Cost>,
    {
        Run {
            search: self.search,
            problem: self.problem,
            driver: self.driver,
            observer,
            outcome: self.outcome,
        }
    }
}

impl<P: Problem, S: Strategy<P>, K, F, O> Run<'_, P, S, K, F, O>
where
    K: Sameness<P::State>,
    F: Prune<P::State>,
    O: Observer<P::State, P::Action, P::Cost>,
{
    /// Expands at most `expansions` more states.
    pub fn advance(&mut self, expansions: u64) -> Poll<Result<PlanFor<P>, NoPlan>> {
        self.spend(Budget {
            expansions,
            until: None,
        })
    }

    /// Searches for about `slice`, and makes some progress however short that is.
    pub fn advance_for(&mut self, slice: Duration) -> Poll<Result<PlanFor<P>, NoPlan>> {
        self.spend(Budget {
            until: Instant::now().checked_add(slice),
            ..Budget::UNLIMITED
        })
    }

    /// Searches until there is an outcome.
    ///
    /// # Errors
    /// See [`NoPlan`].
    pub fn finish(&mut self) -> Result<PlanFor<P>, NoPlan> {
        loop {
            if let Poll::Ready(outcome) = self.spend(Budget::UNLIMITED) {
                return outcome;
            }
        }
    }

    fn spend(&mut self, budget: Budget) -> Poll<Result<PlanFor<P>, NoPlan>> {
        let outcome = match &self.outcome {
            Some(outcome) => outcome,
            None => match self
                .driver
                .seek(&self.search, self.problem, &mut self.observer, budget)
            {
                Ok(false) => return Poll::Pending,
                outcome => self.outcome.insert(outcome.map(drop)),
            },
        };
        Poll::Ready(
            outcome
                .clone()
                .and_then(|()| Ok(self.driver.plan(self.problem, false)?)),
        )
    }

    /// The best path so far, for a search that was stopped, paused or failed. It leads to the state
    /// with the lowest estimate; or, without a heuristic, to the state reached last.
    ///
    /// `None` before the first advance, after a panic or an endless list of moves, or if the problem
    /// misbehaves on that path.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// let problem = FnProblem::new(0, |&n: &u32| [((), n + 1, 1)], |&n| n == 1000);
    /// let mut run = Search::a_star(|&n| 1000 - n).expansion_limit(10).start(&problem);
    /// assert_eq!(run.finish(), Err(NoPlan::Stopped(Limit::Expansions)));
    /// assert_eq!(run.partial_plan().unwrap().end(), &10);
    /// ```
    pub fn partial_plan(&self) -> Option<PlanFor<P>> {
        self.driver
            .partial_plan(&self.search.strategy, self.problem)
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        self.driver.stats()
    }
}

impl<P: Problem, S: Strategy<P>, K, F, O> fmt::Debug for Run<'_, P, S, K, F, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut run = f.debug_struct("Run");
        run.field("stats", &self.driver.stats())
            .field("outcome", &self.outcome);
        run.finish_non_exhaustive()
    }
}

/// The plans of a search, found one at a time, made by [`Search::plans`].
///
/// ```
/// # use search_core::prelude::*;
/// let problem = FnProblem::new(1, |&n: &u32| [((), n + 1, 1)], |&n| n % 10 == 0);
/// let mut plans = Search::breadth_first().expansion_limit(35).plans(&problem);
/// let ends: Vec<u32> = plans.by_ref().map(|plan| *plan.end()).collect();
/// assert_eq!(ends, [10, 20, 30]);
/// assert_eq!(plans.ending(), Some(&Ending::Stopped(Limit::Expansions)));
/// ```
#[must_use = "iterators are lazy"]
pub struct Plans<'p, P: Problem, S: Strategy<P>, K = WholeState, F = KeepAll, O = ()> {
    run: Run<'p, P, S, K, F, O>,
    reached: StateSet<P::State>,
    good_enough: Option<P::Cost>,
    ending: Option<Ending>,
}

impl<'p, P: Problem, S: Strategy<P>, K, F> Plans<'p, P, S, K, F> {
    pub(super) fn new(run: Run<'p, P, S, K, F>) -> Self {
        Self {
            run,
            reached: StateSet::default(),
            good_enough: None,
            ending: None,
        }
    }

    /// As [`Run::with_observer`].
    pub fn with_observer<O>(self, observer: O) -> Plans<'p, P, S, K, F, O>
    where
        O: Observer<P::State, P::Action, P::Cost>,
    {
        Plans {
            run: self.run.with_observer(observer),
            reached: self.reached,
            good_enough: self.good_enough,
            ending: self.ending,
        }
    }
}

impl<P: Problem, S: Strategy<P>, K, F, O> Plans<'_, P, S, K, F, O> {
    /// Ends after the first plan that costs `cost` or less.
    pub fn good_enough(mut self, cost: P::Cost) -> Self {
        self.good_enough = Some(cost);
        self
    }

    /// Why the iterator ended; `None` while it has not.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        self.run.driver.stats()
    }

    fn is_first_at(&mut self, goal: &P::State) -> bool
    where
        K: Sameness<P::State>,
        F: Prune<P::State>,
    {
        let before = self.reached.bytes();
        let is_new = self.reached.insert(goal, &self.run.search.rules);
        if is_new {
            let owned = self.run.problem.heap_bytes(goal);
            self.run.driver.other_bytes += self.reached.bytes() - before + owned;
        }
        is_new
    }
}

impl<P: Problem, S: Strategy<P>, K, F, O> Iterator for Plans<'_, P, S, K, F, O>
where
    K: Sameness<P::State>,
    F: Prune<P::State>,
    O: Observer<P::State, P::Action, P::Cost>,
{
    type Item = PlanFor<P>;

    fn next(&mut self) -> Option<PlanFor<P>> {
        let per_state = !S::LISTS_PATHS && self.run.search.rules.repeats == Repeats::Merged;
        while self.ending.is_none() {
            self.run.outcome = None;
            match self.run.finish() {
                Ok(plan) if per_state && !self.is_first_at(plan.end()) => {}
                Ok(plan) => {
                    if self.good_enough.is_some_and(|enough| plan.cost() <= enough) {
                        self.ending = Some(Ending::GoodEnough);
                    }
                    return Some(plan);
                }
                Err(failure) => self.ending = Some(failure.into()),
            }
        }
        None
    }
}

impl<P: Problem, S: Strategy<P>, K, F, O> FusedIterator for Plans<'_, P, S, K, F, O> where
    Self: Iterator
{
}

impl<P: Problem, S: Strategy<P>, K, F, O> fmt::Debug for Plans<'_, P, S, K, F, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut plans = f.debug_struct("Plans");
        plans
            .field("stats", &self.stats())
            .field("ending", &self.ending);
        plans.finish_non_exhaustive()
    }
}
