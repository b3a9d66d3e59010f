//! A run that schedules, and that can be held, advanced in slices, and iterated.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::Duration;

use super::run::{Stride, for_duration};
use super::{PlanCost, Planner, Planning, Schedule, ScheduleFor};
use crate::job::Control;
use crate::search::{Ending, NoPlan, Problem, Stats};
use crate::situation::Scheduling;
use crate::support::lock;
use crate::temporal::Timetable;

impl Planner {
    /// Schedules to the end. If a limit stops it, it gives the best schedule so far, except that
    /// [`optimal`](Self::optimal) gives none but the best of all.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// ops! { mod tea { state { hot; } op boil() { add: hot; duration: 3; } } }
    /// problem! { struct Break for tea { goal: hot; } }
    ///
    /// let problem = Break::new()?;
    /// assert_eq!(Planner::fast().schedule(&problem)?.makespan(), 3);
    /// assert_eq!(Planner::anytime().schedules(&problem).count(), 1);
    /// assert_eq!(Planner::optimal().start_schedule(&problem).finish()?.len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// See [`NoPlan`].
    pub fn schedule<P: Planning<C>, C: PlanCost>(
        &self,
        problem: &P,
    ) -> Result<ScheduleFor<P>, NoPlan> {
        self.start_schedule(problem).finish()
    }

    /// Begins a run that schedules in slices. [`schedule`](Self::schedule) has an example.
    pub fn start_schedule<P: Planning<C>, C: PlanCost>(&self, problem: &P) -> ScheduleRun<P> {
        ScheduleRun {
            problem: problem.clone(),
            stride: Stride::default(),
            core: Scheduling::of(self.strategy, &self.limits, problem.situation()).into(),
        }
    }

    /// Schedules, each strictly cheaper than the last. Only [`anytime`](Self::anytime) gives more
    /// than one. [`schedule`](Self::schedule) has an example.
    pub fn schedules<P: Planning<C>, C: PlanCost>(&self, problem: &P) -> Schedules<P> {
        Schedules {
            run: self.start_schedule(problem),
            last: None,
            ending: None,
        }
    }
}

/// A run of the [`Planner`] that schedules only when it is advanced.
///
/// However it is sliced, it finds the same schedule as [`Planner::schedule`], which has an example.
#[must_use = "a run does nothing until it is advanced"]
pub struct ScheduleRun<P> {
    problem: P,
    stride: Stride,
    core: Mutex<Scheduling>,
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> ScheduleRun<P> {
    /// Works for about as long as this many expansions take, without a clock. Once the run has
    /// ended, every call gives its result.
    pub fn advance(&mut self, expansions: u64) -> Poll<Result<ScheduleFor<P>, NoPlan>> {
        let mut enough = lock(&self.core).run.after(expansions);
        self.slice(&mut enough)
    }

    /// Works for about this long. Once the run has ended, every call gives its result.
    pub fn advance_for(&mut self, slice: Duration) -> Poll<Result<ScheduleFor<P>, NoPlan>> {
        let progress;
        (progress, self.stride) = for_duration(slice, self.stride, |enough| self.slice(enough));
        progress
    }

    /// Works to the end.
    ///
    /// # Errors
    /// See [`NoPlan`].
    pub fn finish(&mut self) -> Result<ScheduleFor<P>, NoPlan> {
        let timetable = lock(&self.core).finish()?;
        Ok(self.typed(&timetable))
    }

    fn slice(
        &self,
        enough: &mut dyn FnMut(&Control, bool) -> bool,
    ) -> Poll<Result<ScheduleFor<P>, NoPlan>> {
        lock(&self.core).run.work(enough);
        let result = lock(&self.core).result();
        result.map_or(Poll::Pending, |result| {
            Poll::Ready(result.map(|it| self.typed(&it)))
        })
    }

    /// Ends the run with [`Limit::Cancelled`](crate::Limit::Cancelled), unless it has ended already.
    pub fn cancel(&mut self) {
        lock(&self.core).run.cancel();
    }

    /// The best schedule so far, if there is one.
    #[must_use]
    pub fn best(&self) -> Option<ScheduleFor<P>> {
        let best = lock(&self.core).best();
        best.map(|best| self.typed(&best))
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        lock(&self.core).run.control.stats()
    }

    /// Whether the run has ended with a schedule that is proved to be the cheapest.
    pub fn is_proved_optimal(&self) -> bool {
        lock(&self.core).is_proved_optimal()
    }

    /// The problem that is being scheduled.
    pub fn problem(&self) -> &P {
        &self.problem
    }

    fn typed(&self, timetable: &Timetable) -> ScheduleFor<P> {
        Schedule::new(&self.problem, timetable, self.stats())
    }
}

impl<P> fmt::Debug for ScheduleRun<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ended = lock(&self.core).run.result().is_some();
        f.debug_struct("ScheduleRun")
            .field("ended", &ended)
            .finish_non_exhaustive()
    }
}

/// Schedules that are each strictly cheaper than the last. [`Planner::schedules`] makes it.
#[derive(Debug)]
#[must_use = "schedules are found only as they are asked for"]
pub struct Schedules<P> {
    run: ScheduleRun<P>,
    last: Option<Arc<Timetable>>,
    ending: Option<Ending>,
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> Schedules<P> {
    /// Why there is no further schedule, once [`next`](Iterator::next) has said so.
    /// [`Ending::Exhausted`] is the proof that no cheaper one exists.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        self.run.stats()
    }
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> Iterator for Schedules<P> {
    type Item = ScheduleFor<P>;

    fn next(&mut self) -> Option<ScheduleFor<P>> {
        self.ending.is_none().then_some(())?;
        let next = lock(&self.run.core).next_after(self.last.as_deref());
        let next = next
            .map_err(|ending| self.ending = Some(ending.into()))
            .ok()?;
        Some(self.run.typed(self.last.insert(next)))
    }
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> std::iter::FusedIterator for Schedules<P> {}
