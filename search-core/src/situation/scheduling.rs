//! Runs the temporal planner on a situation.

use std::sync::Arc;

use super::{Run, Situation, State};
use crate::engines::Strategy;
use crate::job::{Route, fault};
use crate::model::Value;
use crate::model::eval::{Breach, Snapshot};
use crate::search::{Invalid, Limits, NoPlan};
use crate::support::lock;
use crate::temporal::{self, Best, Order, Timetable};

pub(crate) struct Scheduling {
    pub run: Run,
    strategy: Strategy,
    best: Arc<Best>,
}

impl Situation {
    /// Refuses a problem that can have no schedule, whatever its steps are.
    pub(crate) fn check_schedulable(&self) -> Result<(), Invalid> {
        let refusal = self.tasks().map(|_| Invalid::message(Breach::Tasks));
        refusal.map_or(Ok(()), Err)
    }

    /// A state that the validator has come to, as one of this problem.
    pub(crate) fn state_from(&self, snapshot: &Snapshot) -> State {
        let (mut state, first) = (self.start.clone(), self.start.snapshot());
        for (atom, _) in first.entries().iter().chain(&snapshot.entries()) {
            if first.get(atom) != snapshot.get(atom) {
                let value = snapshot.get(atom).unwrap_or(Value::Truth(false));
                (state.write(atom, value)).expect("steps, events and edits have written it");
            }
        }
        state
    }

    /// Refuses a problem whose steps cannot be taken one at a time.
    #[inline]
    pub(crate) fn check_sequential(&self) -> Result<(), Invalid> {
        match self.instance().needs_schedule() {
            Some("deadlines") if self.goal.is_replaced => Ok(()),
            Some(construct) => Err(Invalid::message(format_args!(
                "it has {construct}, so its steps cannot be taken one at a time; use `schedule`"
            ))),
            None => Ok(()),
        }
    }
}

impl Scheduling {
    pub fn of(strategy: Strategy, limits: &Limits, situation: &Situation) -> Self {
        let order = Order {
            problem: Arc::new(situation.to_instance()),
            lasting: situation.violations().to_vec(),
            strategy,
            limits: limits.clone(),
        };
        Self::new(order, situation)
    }

    /// A run for a problem that is made from the situation's.
    pub fn new(order: Order, situation: &Situation) -> Self {
        let (best, strategy, limits) =
            (Arc::<Best>::default(), order.strategy, order.limits.clone());
        let (shared, refusal) = (Arc::clone(&best), situation.check_schedulable());
        let mut run = Run::of(&limits, situation, |control| async move {
            refusal?;
            temporal::schedule(&order, &control, &shared)
                .await
                .map(|()| Route::new())
        });
        run.watch.expect_scattered_memory();
        Self {
            run,
            strategy,
            best,
        }
    }

    pub fn best(&self) -> Option<Arc<Timetable>> {
        lock(&self.best).clone()
    }

    pub fn result(&self) -> Option<Result<Arc<Timetable>, NoPlan>> {
        let takes_any = matches!(self.strategy, Strategy::Fast | Strategy::Anytime);
        Some(match (self.run.result()?, self.best()) {
            (Ok(_), Some(best)) => Ok(best),
            (Err(NoPlan::Stopped(_) | NoPlan::GaveUp), Some(best)) if takes_any => Ok(best),
            (Ok(_), None) => Err(fault("the search for a schedule ended with none").into()),
            (Err(verdict), _) => Err(verdict.clone()),
        })
    }

    pub fn finish(&mut self) -> Result<Arc<Timetable>, NoPlan> {
        self.run.work(&mut |_, _| false);
        self.result()
            .expect("a slice with no end lasts until the run's")
    }

    pub fn is_proved_optimal(&self) -> bool {
        self.strategy != Strategy::Fast && matches!(self.run.result(), Some(Ok(_)))
    }

    /// The next schedule that is cheaper than `last`, or why there is none.
    pub fn next_after(&mut self, last: Option<&Timetable>) -> Result<Arc<Timetable>, NoPlan> {
        let is_new =
            |next: &Arc<Timetable>| last.is_none_or(|last| next.objective < last.objective);
        let is_anytime = self.strategy == Strategy::Anytime;
        loop {
            match (self.result(), self.run.result()) {
                (Some(Ok(next)), _) if is_new(&next) => return Ok(next),
                (Some(Err(verdict)), _) => return Err(verdict),
                (_, Some(Err(verdict))) => return Err(verdict.clone()),
                (Some(_), _) if self.is_proved_optimal() => return Err(NoPlan::Unsolvable),
                (Some(_), _) => return Err(NoPlan::GaveUp),
                (None, _) => {}
            }
            if let Some(next) = self.best().filter(|next| is_anytime && is_new(next)) {
                return Ok(next);
            }
            self.run.work(&mut |_, improved| improved);
        }
    }
}
