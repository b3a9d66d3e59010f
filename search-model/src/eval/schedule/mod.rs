//! Validates schedules on the lifted model.
//!
//! [`Progress`] follows a schedule from one happening to the next. The plain effects of a step that
//! is under way are *pending*: they may have taken place or not. Whatever is read must come out
//! right in every such case.

mod cases;
mod endings;
mod error;
mod mentions;
mod pending;
mod progress;
mod rough;
mod simultaneous;

pub use error::{Breach, ScheduleError};
#[doc(hidden)]
pub use progress::{Progress, Standing, Underway};

use super::{CheckError, Interpreter, Snapshot};
use crate::costs::Price;
use crate::{Condition, Ticks, TimedStep};

/// Plan files round their times, so those that are this many times closer than PDDL's separation are one.
const INSTANTS_IN_A_SEPARATION: Ticks = 100;

/// What a valid schedule comes to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// When its last step ends.
    pub makespan: Ticks,
    /// The costs that are written, and the wishes that are missed.
    #[doc(hidden)]
    pub price: Price,
    /// The state then.
    pub end: Snapshot,
}

/// Things that happen at one time do so in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Happening {
    End {
        rank: u32,
        step: usize,
    },
    Event(usize),
    Start(usize),
    /// A deadline falls due.
    Due,
}

impl Interpreter<'_> {
    /// Checks a schedule, for every instant at which its plain effects might take place.
    ///
    /// ```
    /// # use search_core::{model::{eval::Interpreter, *}, prelude::*};
    /// ops! { mod tea { state { hot; } op boil() { add: hot; duration: 3; } } }
    /// problem! { struct Break for tea { goal: hot; } }
    ///
    /// let instance = Break::new()?.situation().to_instance();
    /// let judge = Interpreter::new(&instance);
    /// let boil = TimedStep::new(Step { operator: 0, args: Default::default() }, 2, 5);
    /// assert_eq!(judge.check_schedule(&judge.start(), &[boil], &instance.goal)?.makespan, 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Names the first thing that could go wrong, and its time.
    pub fn check_schedule(
        &self,
        start: &Snapshot,
        steps: &[TimedStep],
        goal: &Condition,
    ) -> Result<Totals, ScheduleError> {
        let domain = &self.instance.domain;
        let at = |time| {
            move |breach| ScheduleError {
                time: domain.time_name(time),
                breach,
            }
        };
        if self.instance.tasks.is_some() {
            return Err(at(0)(Breach::Tasks));
        }
        let makespan = steps.iter().map(|step| step.end).max().unwrap_or(0);
        let lasting = self
            .violations(start)
            .map_err(|fault| at(0)(fault.into()))?;
        let standing = Standing::new(start.clone(), lasting, self.instance);
        let mut progress = Progress::new(self, standing);
        for instant in self.happenings(steps, makespan).chunk_by(|a, b| a.0 == b.0) {
            let time = instant[0].0;
            let happenings: Vec<_> = instant.iter().map(|it| it.1).collect();
            match domain.follows_pddl() {
                true => progress.happen_at_once(&happenings, steps),
                false => progress.happen_in_order(&happenings, steps),
            }
            .and_then(|()| progress.close(time))
            .map_err(at(time))?;
        }
        let (end, price) = progress.conclude(goal).map_err(at(makespan))?;
        Ok(Totals {
            makespan,
            price,
            end,
        })
    }

    fn happenings(&self, steps: &[TimedStep], makespan: Ticks) -> Vec<(Ticks, Happening)> {
        let mut all = Vec::new();
        for (step, timed) in steps.iter().enumerate() {
            all.push((timed.start, Happening::Start(step)));
            let rank = timed.end_rank;
            all.extend(
                (timed.end > timed.start).then_some((timed.end, Happening::End { rank, step })),
            );
        }
        // The last end comes before an event at the same time, except in PDDL.
        let is_last_reached =
            self.instance.domain.follows_pddl() || steps.iter().any(|step| step.start == makespan);
        let events = self.instance.events.iter().enumerate();
        all.extend(events.filter_map(|(at, event)| {
            (event.time < makespan || event.time == makespan && is_last_reached)
                .then_some((event.time, Happening::Event(at)))
        }));
        let dues = self.instance.deadlines.iter().map(|deadline| deadline.time);
        all.extend(
            dues.filter(|&due| due < makespan)
                .map(|due| (due, Happening::Due)),
        );
        all.sort_unstable();
        let rounding = self.instance.domain.separation() / INSTANTS_IN_A_SEPARATION;
        let mut instant = 0;
        for (time, happening) in &mut all {
            let ends_at_once =
                matches!(*happening, Happening::End { step, .. } if steps[step].start >= instant);
            if *time - instant > rounding || ends_at_once {
                instant = *time;
            }
            *time = instant;
        }
        all.sort_unstable();
        all
    }
}

impl Progress<'_> {
    fn happen_in_order(&mut self, all: &[Happening], steps: &[TimedStep]) -> Result<(), Breach> {
        for happening in all {
            if let Happening::End { step, .. } = *happening {
                self.land(step)?;
            }
        }
        for happening in all {
            match *happening {
                Happening::End { step, .. } => self.end(step)?,
                Happening::Event(event) => self.event(event)?,
                Happening::Start(id) => {
                    let duration = self.duration(&steps[id].step)?;
                    self.expect_duration(&steps[id], duration, 0)?;
                    self.start(id, &steps[id].step, duration)?;
                }
                Happening::Due => {}
            }
        }
        Ok(())
    }

    fn expect_duration(
        &self,
        timed: &TimedStep,
        wanted: Ticks,
        slack: Ticks,
    ) -> Result<(), Breach> {
        let given = timed.end.checked_sub(timed.start);
        if given.is_some_and(|given| given.abs_diff(wanted) <= slack) {
            return Ok(());
        }
        let instance = self.world.instance;
        Err(Breach::Duration {
            step: instance.step_name(&timed.step),
            wanted: instance.domain.time_name(wanted),
        })
    }

    fn conclude(mut self, goal: &Condition) -> Result<(Snapshot, Price), Breach> {
        let at_end = |error: CheckError| Breach::AtEnd(error);
        if let Some(violation) = self.standing.lasting.first() {
            let constraint = self.world.instance.violation_name(violation);
            return Err(at_end(CheckError::Violated { constraint }));
        }
        if let Some(condition) = self.world.unmet(goal, &[], &[])? {
            return Err(at_end(CheckError::GoalUnmet { condition }));
        }
        let missed = self
            .judge
            .missed_price_in(&mut self.world)
            .map_err(at_end)?;
        let price = self.standing.price.plus(missed);
        let price = price.ok_or(at_end(CheckError::CostOverflow))?;
        Ok((self.world.state.into_owned(), price))
    }
}
