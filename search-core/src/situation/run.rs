//! Runs a strategy on a situation in slices, and checks what it finds.

mod head_start;

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;

use search_model::costs::Price;

use super::{Situation, State};
use crate::engines::{Collector, Strategy, Worker};
use crate::job::{Control, Route, fault};
use crate::pace::apart;
use crate::search::{Invalid, Limit, Limits, NoPlan, Trail, Watch};
use crate::support::lock;
use crate::task::{Cursor, OpId};

/// The work that counts as one expansion of a slice, for set-up and for costly heuristics.
pub(crate) const WORK_PER_EXPANSION: u64 = 1024;

type Computation = Pin<Box<dyn Future<Output = Result<Route, NoPlan>> + Send>>;

/// A run that works only when it is told to.
pub(crate) struct Run {
    pub control: Arc<Control>,
    pub(super) watch: Watch,
    grounding_bytes: usize,
    /// Gives way to its result, which frees the search's memory.
    computation: Result<Computation, Result<Route, NoPlan>>,
    /// The cheapest plan that has been handed out on the way.
    pub best: Option<Route>,
}

impl Run {
    /// A run that may find its plan on demand, and leave it in the report.
    pub fn new(strategy: Strategy, limits: &Limits, situation: &Situation) -> Self {
        let effort = situation.effort(strategy, limits);
        if effort.is_none() && !situation.is_unground() {
            return Self::on_task(strategy, limits, situation);
        }
        let own = situation.clone();
        let greedy = situation.head_start(strategy, limits);
        Self::of(limits, situation, |control| async move {
            match greedy {
                Some(greedy) => apart(own.pursue_after(greedy, effort, &control)).await,
                None => own.pursue(strategy, effort, &control).await,
            }
        })
    }

    /// A run whose plan is a route.
    pub fn on_task(strategy: Strategy, limits: &Limits, situation: &Situation) -> Self {
        let (goal, start) = (Arc::clone(&*situation.goal), situation.packed_start());
        Self::of(limits, situation, |control| async move {
            (strategy.pursue(goal.request(&start), &control, Worker::ALONE)).await
        })
    }

    /// A run that lists or counts plans.
    pub fn collecting(collector: Arc<Collector>, limits: &Limits, situation: &Situation) -> Self {
        let own = situation.clone();
        Self::of(limits, situation, |control| async move {
            let refusal = |what| {
                Invalid::message(format_args!(
                    "it has {what}, so its plans cannot be listed or counted"
                ))
            };
            if own.tasks().is_some() {
                return Err(refusal("tasks").into());
            }
            if let (Err(_), Some(construct)) =
                (own.check_sequential(), own.instance().needs_schedule())
            {
                return Err(refusal(construct).into());
            }
            own.begin(None, &control).await?;
            let start = own.packed_start();
            (collector.pursue(own.goal.request(&start), &control)).await
        })
    }

    /// A run of any computation that reports to the control which it is given.
    pub fn of<F: Future<Output = Result<Route, NoPlan>> + Send + 'static>(
        limits: &Limits,
        situation: &Situation,
        computation: impl FnOnce(Arc<Control>) -> F,
    ) -> Self {
        let control = Arc::new(Control::new(limits.expansions));
        let computation = computation(Arc::clone(&control));
        Self {
            control,
            watch: limits.watch(),
            grounding_bytes: situation.grounding_bytes(),
            computation: Ok(Box::pin(computation)),
            best: None,
        }
    }

    /// Works until the run ends, or `enough(control, whether a better plan came)` at a pause.
    pub fn work(&mut self, enough: &mut dyn FnMut(&Control, bool) -> bool) {
        let pace = &self.control.pace;
        while let Ok(computation) = &mut self.computation {
            let shared = if pace.spent() == 0 {
                0
            } else {
                (self.grounding_bytes).max(self.control.grounding_bytes.load(Relaxed))
            };
            let progress = match self.watch.check_holding(pace.bytes(), shared) {
                Ok(()) => pace.resume(computation.as_mut()),
                Err(limit) => Poll::Ready(Err(limit.into())),
            };
            if let Poll::Ready(result) = progress {
                self.computation = Err(result);
                return;
            }
            let improvement = lock(&self.control.report).improvement.take();
            let improved = improvement.is_some();
            self.best = improvement.or(self.best.take());
            if enough(&self.control, improved) {
                return;
            }
        }
    }

    /// Says "enough" after about as long as this many expansions take, set-up included.
    pub fn after(&self, expansions: u64) -> impl FnMut(&Control, bool) -> bool + use<> {
        let last = self.control.stats().expanded.saturating_add(expansions);
        let work = expansions.saturating_mul(WORK_PER_EXPANSION);
        let until = self.control.work().saturating_add(work);
        move |control, _| control.work() >= until || control.stats().expanded >= last
    }

    pub fn cancel(&mut self) {
        if self.result().is_none() {
            self.computation = Err(Err(Limit::Cancelled.into()));
        }
    }

    pub fn result(&self) -> Option<&Result<Route, NoPlan>> {
        self.computation.as_ref().err()
    }
}

impl Situation {
    /// Replays a route on the problem's own task. So no preprocessing or pruning can make a wrong plan.
    pub(crate) fn trail(
        &self,
        start: &[u64],
        route: &[OpId],
        whole: bool,
    ) -> Result<(Trail<State>, Price), Invalid> {
        let (goal, first) = (&self.goal, self.start_state());
        let (grounding, task) = (&*goal.grounding, &goal.grounding.task);
        let (mut cursor, mut total) = (
            Cursor::new(task, start),
            self.instance().domain.costs.nothing(),
        );
        for &op in route {
            let cost = grounding
                .take(op, &mut cursor)
                .map_err(|failure| grounding.invalid(Some(op), failure))?;
            let cost = cost.ok_or_else(|| fault("a step of the plan does not apply"))?;
            total = total.plus(cost).ok_or(Invalid::CostOverflow)?;
        }
        let invalid = |failure| grounding.invalid(None, failure);
        if whole && !(task.satisfies(cursor.state(), &goal.guard)).map_err(invalid)? {
            return Err(fault("the plan does not reach the goal"));
        }
        if whole {
            total =
                (goal.wishes.total(total, task, cursor.state())).ok_or(Invalid::CostOverflow)?;
        }
        let ends = [first.clone(), first.unpack(&goal.variant, cursor.state())];
        let (variant, route) = (Arc::clone(&goal.variant), Route::from_slice(route));
        let list = move |first: &State| {
            let replayed = "the route has been replayed once";
            let mut cursor = Cursor::new(&variant.grounding.task, &first.pack(&variant));
            let later = route.iter().map(|&op| {
                cursor.step(op).expect(replayed);
                first.unpack(&variant, cursor.state())
            });
            std::iter::once(first.clone()).chain(later).collect()
        };
        Ok((Trail::deferred(ends, list), total))
    }
}
