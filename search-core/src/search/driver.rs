//! Advances any strategy under its limits.

use super::rules::Rules;
use super::strategy::{Context, Status};
use super::{Invalid, Limit, NoPlan, Observer, PlanFor, Problem, Prune, Sameness, Search};
use super::{Stats, Strategy, Watch};
use std::time::{Duration, Instant};

/// The most expansions between two checks of the limits.
const LONGEST_STRIDE: u64 = 64;
/// While a clock matters, strides are kept to about this long, however slow an expansion is.
const STRIDE_TIME: Duration = Duration::from_micros(20);

/// How far one call may take a search.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub expansions: u64,
    pub until: Option<Instant>,
}

impl Budget {
    pub const UNLIMITED: Self = Self {
        expansions: u64::MAX,
        until: None,
    };
}

/// Everything about a run that changes.
pub(super) struct Driver<P: Problem, S: Strategy<P>> {
    pub engine: S::Engine,
    watch: Watch,
    begun: bool,
}

impl<P: Problem, S: Strategy<P>> Driver<P, S> {
    #[inline]
    pub fn new<K, F>(search: &Search<S, K, F>) -> Self {
        Self {
            engine: search.strategy.engine(),
            watch: search.limits.watch(),
            begun: false,
        }
    }

    pub fn stats(&self) -> Stats {
        S::stats(&self.engine)
    }

    /// Goes on to the next goal. Returns false if the budget ran out first.
    pub fn seek<K: Sameness<P::State>, F: Prune<P::State>>(
        &mut self,
        search: &Search<S, K, F>,
        problem: &P,
        observer: &mut impl Observer<P::State, P::Action, P::Cost>,
        budget: Budget,
    ) -> Result<bool, NoPlan> {
        let context = &mut Context::<P, Rules<K, F>, _> {
            problem,
            rules: &search.rules,
            observer,
        };
        if !std::mem::replace(&mut self.begun, true) {
            search.strategy.begin(&mut self.engine, context)?;
        }
        let is_timed = budget.until.is_some() || search.limits.time.is_some();
        let mut clock = is_timed.then(Instant::now);
        let is_urgent = is_timed || search.limits.cancel.is_some();
        let mut stride = if is_urgent { 1 } else { LONGEST_STRIDE };
        let mut expanded = self.stats().expanded;
        let target = expanded.saturating_add(budget.expansions);
        loop {
            self.watch.check(S::bytes(&self.engine), expanded)?;
            let steps = stride
                .min(target - expanded)
                .min(self.watch.expansions_left(expanded));
            match search.strategy.advance(&mut self.engine, context, steps)? {
                Status::Found => return Ok(true),
                Status::Exhausted => return Err(NoPlan::Unsolvable),
                Status::GaveUp => return Err(NoPlan::GaveUp),
                Status::Paused => expanded = self.stats().expanded,
            }
            if self.watch.expansions_left(expanded) == 0 {
                return Err(Limit::Expansions.into());
            }
            if expanded == target {
                return Ok(false);
            }
            if let Some(before) = &mut clock {
                let now = Instant::now();
                if budget.until.is_some_and(|until| now >= until) {
                    return Ok(false);
                }
                let was_quick = now - std::mem::replace(before, now) < STRIDE_TIME;
                stride = if was_quick { stride * 2 } else { stride / 2 }.clamp(1, LONGEST_STRIDE);
            }
        }
    }

    /// The plan for the goal that [`Self::seek`] has just reached.
    pub fn plan(&self, problem: &P) -> Result<PlanFor<P>, Invalid> {
        S::found(&self.engine).into_plan(problem, self.stats())
    }
}
