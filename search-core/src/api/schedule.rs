//! A schedule in the user's own types.

use std::fmt;

use search_model::costs::Price;

use super::plan_cost::is_real;
use super::{PlanCost, Planning};
use crate::model::eval::{Breach, Interpreter, ScheduleError, Snapshot, StepError};
use crate::model::{Costs, Domain, StepRef, Ticks, TimedStep};
use crate::search::{Problem, Stats};
use crate::temporal::{After, Timetable};

/// The [`Schedule`] of a problem.
pub type ScheduleFor<P> = Schedule<<P as Problem>::Action, <P as Problem>::Cost>;

/// Steps with their times. It prints as a list.
///
/// Times have the type of the domain's costs. A PDDL task counts them in millionths.
///
/// ```
/// use search_core::prelude::*;
///
/// ops! {
///     mod kitchen {
///         state { water; cup; tea; }
///         op boil() { add: water; duration: 4; }
///         op fetch() { add: cup; duration: 1; }
///         op pour() { pre: water, cup; add: tea; duration: 2; }
///     }
/// }
/// problem! { struct Break for kitchen { goal: tea; } }
///
/// let schedule = Break::new()?.schedule()?;
/// assert_eq!((schedule.makespan(), schedule.cost(), schedule.len()), (6, 6, 3));
/// let pour = &schedule.steps()[2];
/// assert_eq!((pour.action(), pour.start(), pour.end()), (&kitchen::Action::Pour, 4, 6));
/// assert_eq!(pour.after(), [After::Ended(0), After::Ended(1)]);
/// assert_eq!(schedule.critical_path().len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Schedule<Action, Time = u64> {
    steps: Vec<ScheduledStep<Action, Time>>,
    makespan: Time,
    cost: Time,
    #[cfg_attr(feature = "serde", serde(skip))]
    stats: Stats,
    /// The same steps in the model, and how many of its ticks make 1.
    #[cfg_attr(feature = "serde", serde(skip))]
    model: (Vec<TimedStep>, Ticks),
}

/// One step of a [`Schedule`], which has an example.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ScheduledStep<Action, Time = u64> {
    action: Action,
    start: Time,
    end: Time,
    /// Steps that end at one time do so in this order.
    end_rank: u32,
    after: Vec<After<Time>>,
}

impl<Action, Time: Copy> ScheduledStep<Action, Time> {
    /// What is done.
    pub fn action(&self) -> &Action {
        &self.action
    }

    /// When it starts.
    pub fn start(&self) -> Time {
        self.start
    }

    /// When it ends.
    pub fn end(&self) -> Time {
        self.end
    }

    /// What must come before it starts. With only plain clauses and `uses`, any execution that
    /// respects this is safe, however long the steps really take.
    pub fn after(&self) -> &[After<Time>] {
        &self.after
    }
}

/// A time in the user's type.
pub(crate) fn time_of<C: PlanCost>(domain: &Domain, ticks: Ticks) -> C {
    C::from_price(match domain.costs {
        _ if is_real::<C>() => Price::Real(domain.units(ticks)),
        Costs::Real if !domain.follows_pddl() => Price::Real(domain.units(ticks)),
        _ => Price::Units(ticks),
    })
}

/// The inverse, unless the time is negative or too late.
pub(crate) fn ticks_of<C: PlanCost>(domain: &Domain, time: C) -> Option<Ticks> {
    match time.to_price() {
        Price::Units(ticks) => Some(ticks).filter(|&ticks| ticks <= search_model::LATEST),
        Price::Real(units) => domain.ticks(units),
    }
}

/// The whole cost of a schedule, in the unit of its times.
fn cost_of<C: PlanCost>(domain: &Domain, makespan: Ticks, price: Price) -> C {
    let value = domain.price_of_time() * domain.units(makespan) + domain.costs.value(price);
    C::from_price(match price {
        _ if is_real::<C>() => Price::Real(value),
        Price::Units(units) if !domain.follows_pddl() => {
            Price::Units(makespan.saturating_add(units))
        }
        _ => Price::Units((value * domain.ticks_per_unit() as f64).round() as u64),
    })
}

impl<Action, Time: PlanCost> Schedule<Action, Time> {
    /// A schedule from actions with their starts and ends, for [`Planning::check_schedule`] to judge.
    /// What happens at one time does so in the order given. No step waits for anything but its time.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// ops! { mod tea { state { hot; } op boil() { add: hot; duration: 3; } } }
    /// problem! { struct Break for tea { goal: hot; } }
    ///
    /// let late = Schedule::from_times([(tea::Action::Boil, 2, 5)]);
    /// assert_eq!(Break::new()?.check_schedule(&late), Ok(5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_times(steps: impl IntoIterator<Item = (Action, Time, Time)>) -> Self {
        let step = |((action, start, end), end_rank)| ScheduledStep {
            action,
            start,
            end,
            end_rank,
            after: vec![After::Time(start)],
        };
        let steps: Vec<_> = steps.into_iter().zip(0..).map(step).collect();
        let ends = steps.iter().map(|step| step.end);
        let makespan = ends.fold(Time::from_price(Price::Units(0)), |last, end| {
            if end.to_price() > last.to_price() {
                end
            } else {
                last
            }
        });
        Self {
            steps,
            makespan,
            cost: makespan,
            stats: Stats::default(),
            model: (Vec::new(), 1),
        }
    }

    pub(super) fn new<P: Planning<Time> + Problem<Action = Action>>(
        problem: &P,
        timetable: &Timetable,
        stats: Stats,
    ) -> Self {
        let domain = &*problem.situation().instance().domain;
        let time = |ticks| time_of(domain, ticks);
        let steps = timetable
            .steps
            .iter()
            .zip(&timetable.after)
            .map(|(step, after)| ScheduledStep {
                action: problem.action(StepRef::from(&step.step)),
                start: time(step.start),
                end: time(step.end),
                end_rank: step.end_rank,
                after: (after.iter())
                    .map(|wait| match *wait {
                        After::Ended(step) => After::Ended(step),
                        After::Started(step) => After::Started(step),
                        After::Time(ticks) => After::Time(time(ticks)),
                    })
                    .collect(),
            });
        Self {
            steps: steps.collect(),
            makespan: time(timetable.makespan),
            cost: cost_of(domain, timetable.makespan, timetable.price),
            stats,
            model: (timetable.steps.clone(), domain.ticks_per_unit()),
        }
    }

    /// The steps, in the order in which they start.
    pub fn steps(&self) -> &[ScheduledStep<Action, Time>] {
        &self.steps
    }

    /// How many steps it has.
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// When its last step ends.
    pub fn makespan(&self) -> Time {
        self.makespan
    }

    /// Its makespan, the costs that its operators write, and the worth of the wishes that it misses.
    pub fn cost(&self) -> Time {
        self.cost
    }

    /// The work that finding it took.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The positions of a chain of steps that ends last, each of which waits longest for the one before.
    pub fn critical_path(&self) -> Vec<usize> {
        let order = |a: &(Price, usize), b: &(Price, usize)| {
            a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal)
        };
        let ends = self
            .steps
            .iter()
            .enumerate()
            .map(|(at, step)| (step.end.to_price(), at));
        let mut path: Vec<_> =
            std::iter::successors(ends.max_by(order).map(|last| last.1), |&at| {
                let waits = self.steps[at].after.iter().filter_map(|wait| match *wait {
                    After::Ended(step) => Some((self.steps.get(step)?.end.to_price(), step)),
                    After::Started(step) => Some((self.steps.get(step)?.start.to_price(), step)),
                    After::Time(time) => Some((time.to_price(), usize::MAX)),
                });
                waits
                    .max_by(order)
                    .map(|wait| wait.1)
                    .filter(|&step| step < at)
            })
            .collect();
        path.reverse();
        path
    }

    /// Its steps in the model, if a planner made it.
    #[doc(hidden)]
    pub fn timed_steps(&self) -> &[TimedStep] {
        &self.model.0
    }
}

/// A schedule's steps in the model of `problem`, wherever the schedule came from.
pub(crate) fn timed_steps_of<P: Planning<C>, C: PlanCost>(
    problem: &P,
    schedule: &Schedule<P::Action, C>,
) -> Result<Vec<TimedStep>, ScheduleError> {
    let instance = problem.situation().instance();
    let (domain, mut steps) = (&*instance.domain, Vec::new());
    for own in &schedule.steps {
        let refused = |reason: String| {
            let error = StepError::BadArgument {
                step: own.action.to_string(),
                reason,
            };
            ScheduleError::new(domain.costs.name(own.start.to_price()), Breach::Step(error))
        };
        let step = problem
            .step(&own.action)
            .map_err(|error| refused(error.to_string()))?;
        let times = ticks_of(domain, own.start).zip(ticks_of(domain, own.end));
        let (start, end) =
            times.ok_or_else(|| refused("a time of it is negative or too late".to_owned()))?;
        let mut step = TimedStep::new(step, start, end);
        step.end_rank = own.end_rank;
        steps.push(step);
    }
    // An `f64` cannot hold every tick of a late time.
    let is_same = |(own, given): (&TimedStep, &TimedStep)| own.step == given.step;
    if steps.len() == schedule.model.0.len()
        && schedule.model.1 == domain.ticks_per_unit()
        && schedule.model.0.iter().zip(&steps).all(is_same)
    {
        steps.clone_from(&schedule.model.0);
    }
    Ok(steps)
}

/// The cost of a valid schedule, and the state that it ends in.
pub(super) fn check<P: Planning<C>, C: PlanCost>(
    problem: &P,
    schedule: &Schedule<P::Action, C>,
) -> Result<(C, Snapshot), ScheduleError> {
    let instance = problem.situation().to_instance();
    let (domain, steps) = (&*instance.domain, timed_steps_of(problem, schedule)?);
    let judge = Interpreter::new(&instance);
    let totals = judge.check_schedule(&judge.start(), &steps, &instance.goal)?;
    Ok((cost_of(domain, totals.makespan, totals.price), totals.end))
}

/// Schedules are equal if their steps and costs are.
impl<Action: PartialEq, Time: PartialEq> PartialEq for Schedule<Action, Time> {
    fn eq(&self, other: &Self) -> bool {
        self.steps == other.steps && self.cost == other.cost
    }
}

impl<Action: fmt::Display, Time: PlanCost> fmt::Display for Schedule<Action, Time> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |time: Time| match time.to_price() {
            Price::Units(ticks) if self.model.1 > 1 => {
                (ticks as f64 / self.model.1 as f64).to_string()
            }
            Price::Units(ticks) => ticks.to_string(),
            Price::Real(units) => units.to_string(),
        };
        for step in &self.steps {
            writeln!(
                f,
                "{} to {}: {}",
                name(step.start),
                name(step.end),
                step.action
            )?;
        }
        write!(
            f,
            "makespan {}, cost {}",
            name(self.makespan),
            name(self.cost)
        )
    }
}
