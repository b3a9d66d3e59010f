//! Advances any strategy under its limits.

use super::guard::Guard;
use super::rules::Rules;
use super::strategy::{Context, Status};
use super::{Invalid, Limit, NoPlan, Observer, PlanFor, Problem, Prune, Sameness, Search};
use super::{Stats, Strategy};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

/// The most expansions between two checks of the limits.
const LONGEST_STRIDE: u64 = 64;
/// While a clock matters, strides are kept to about this long, however slow an expansion is.
const STRIDE_TIME: Duration = Duration::from_micros(20);
/// Strides are kept to about this much new memory, however large a state is.
const STRIDE_BYTES: usize = 1 << 18;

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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    New,
    Ready,
    /// A call was left by unwinding, so the engine may have lost states.
    Broken,
}

/// Everything about a run that changes.
pub(super) struct Driver<P: Problem, S: Strategy<P>> {
    engine: S::Engine,
    pub guard: Guard,
    phase: Phase,
    /// What the caller holds for this run, which counts towards the memory limit too.
    pub other_bytes: usize,
}

impl<P: Problem, S: Strategy<P>> Driver<P, S> {
    #[inline]
    pub fn new<K, F>(search: &Search<S, K, F>) -> Self {
        Self {
            engine: search.strategy.engine(),
            guard: Guard::new(search.limits.watch()),
            phase: Phase::New,
            other_bytes: 0,
        }
    }

    pub fn stats(&self) -> Stats {
        S::stats(&self.engine)
    }

    /// Goes on to the next goal. Returns false if the budget ran out first.
    #[inline]
    pub fn seek<K: Sameness<P::State>, F: Prune<P::State>>(
        &mut self,
        search: &Search<S, K, F>,
        problem: &P,
        observer: &mut impl Observer<P::State, P::Action, P::Cost>,
        budget: Budget,
    ) -> Result<bool, NoPlan> {
        if self.phase == Phase::New
            && let Some(why) = problem.unsearchable()
        {
            return Err(why.into());
        }
        let is_new = match std::mem::replace(&mut self.phase, Phase::Broken) {
            Phase::Broken => return Err(Invalid::message("this run has panicked before").into()),
            phase => phase == Phase::New,
        };
        let context = &mut Context::<P, Rules<K, F>, _> {
            problem,
            rules: &search.rules,
            observer,
            guard: &mut self.guard,
        };
        let (engine, other_bytes) = (&mut self.engine, self.other_bytes);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            if is_new {
                search.strategy.begin(engine, context)?;
            }
            advance(search, engine, context, budget, other_bytes)
        }));
        match (outcome, self.guard.cut()) {
            (Ok(outcome), cut) => {
                self.phase = Phase::Ready;
                cut.map_or(outcome, |limit| Err(limit.into()))
            }
            (Err(_), Some(limit)) if self.guard.is_abandoned() => Err(limit.into()),
            (Err(panic), _) => resume_unwind(panic),
        }
    }

    /// The plan for the goal that [`Self::seek`] has just reached. If it `is_last`, the driver is
    /// then fit only to be dropped.
    #[inline]
    pub fn plan(&mut self, problem: &P, is_last: bool) -> Result<PlanFor<P>, Invalid> {
        S::plan(&mut self.engine, problem, is_last)
    }

    pub fn partial_plan(&self, strategy: &S, problem: &P) -> Option<PlanFor<P>> {
        let engine = (self.phase == Phase::Ready).then_some(&self.engine)?;
        strategy
            .partial(engine)?
            .into_plan_within(problem, self.stats(), self.guard.cut_place())
            .ok()
    }
}

#[inline(never)]
fn advance<P: Problem, S: Strategy<P>, K: Sameness<P::State>, F: Prune<P::State>>(
    search: &Search<S, K, F>,
    engine: &mut S::Engine,
    context: &mut Context<'_, P, Rules<K, F>, impl Observer<P::State, P::Action, P::Cost>>,
    budget: Budget,
    other_bytes: usize,
) -> Result<bool, NoPlan> {
    let is_timed = budget.until.is_some() || search.limits.time.is_some();
    let mut clock = is_timed.then(Instant::now);
    // A token is checked after each expansion, unless a clock tells that they are quick.
    let longest = match search.limits.cancel {
        Some(_) if !is_timed => 1,
        _ => LONGEST_STRIDE,
    };
    let may_be_large = std::mem::needs_drop::<P::State>() || size_of::<P::State>() > 256;
    let mut stride = match (is_timed, may_be_large) {
        (true, _) => 1,
        (false, true) => longest.min(4),
        (false, false) => longest,
    };
    let mut expanded = S::stats(engine).expanded;
    let mut bytes = S::bytes(engine);
    let target = expanded.saturating_add(budget.expansions);
    while context.guard.cut().is_none() {
        context
            .guard
            .check(bytes.saturating_add(other_bytes), expanded)?;
        let allowed = context.guard.watch.expansions_left(expanded);
        let steps = stride.min(target - expanded).min(allowed);
        match search.strategy.advance(engine, context, steps)? {
            Status::Found => return Ok(true),
            Status::Exhausted => return Err(context.guard.qualified(NoPlan::Unsolvable)),
            Status::GaveUp => return Err(context.guard.qualified(NoPlan::GaveUp)),
            Status::Paused => expanded = S::stats(engine).expanded,
        }
        if context.guard.watch.expansions_left(expanded) == 0 {
            return Err(Limit::Expansions.into());
        }
        if expanded == target {
            break;
        }
        let bytes_before = std::mem::replace(&mut bytes, S::bytes(engine));
        let mut was_light = bytes.saturating_sub(bytes_before) < STRIDE_BYTES;
        if let Some(before) = &mut clock {
            let now = Instant::now();
            if budget.until.is_some_and(|until| now >= until) {
                break;
            }
            was_light &= now - std::mem::replace(before, now) < STRIDE_TIME;
        }
        stride = if was_light { stride * 2 } else { stride / 2 }.clamp(1, longest);
    }
    Ok(false)
}
