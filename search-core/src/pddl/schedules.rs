//! Timed plans in terms of a problem's own schedules.

use super::{Error, ErrorKind, Source, read_timed_steps, score_schedule, write_timed_steps};
use crate::api::schedule::{time_of, timed_steps_of};
use crate::model::eval::ScheduleError;
use crate::model::{StepRef, TimedStep};
use crate::{PlanCost, Planning, Schedule};

/// A schedule in the competitions' timed format: a step on each line, then comments with its
/// makespan and what it adds to the metric.
///
/// ```
/// # use search_core::{pddl, prelude::*};
/// ops! { mod tea { state { hot; } op boil() { add: hot; duration: 3; } } }
/// problem! { struct Break for tea { goal: hot; } }
///
/// let problem = Break::new()?;
/// let text = pddl::write_schedule(&problem, &problem.schedule()?)?;
/// assert_eq!(text, "0.000: (boil) [3.000]\n; makespan = 3\n; cost = 3\n");
///
/// let later = pddl::read_schedule(&problem, &pddl::Source::new("plan", "2.001: (boil) [3]"))?;
/// assert_eq!(problem.check_schedule(&later)?, 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Fails if it is not a valid schedule of `problem`.
pub fn write_schedule<P: Planning<C>, C: PlanCost>(
    problem: &P,
    schedule: &Schedule<P::Action, C>,
) -> Result<String, Error> {
    let invalid = |wrong: ScheduleError| Error::new(ErrorKind::Invalid, wrong.to_string());
    let instance = problem.situation().to_instance();
    let steps = timed_steps_of(problem, schedule).map_err(invalid)?;
    let score = score_schedule(&instance, &steps).map_err(invalid)?;
    let (text, makespan) = (
        write_timed_steps(&instance, &steps),
        score.makespan.unwrap_or(0.0),
    );
    Ok(format!("{text}; makespan = {makespan}\n; cost = {score}\n"))
}

/// Reads a timed plan as the problem's own actions, with the names that [`export`](super::export)
/// gives. [`Planning::check_schedule`] tells whether it is valid, and [`write_schedule`] has an
/// example.
///
/// # Errors
/// Those of [`read_timed_steps`].
pub fn read_schedule<P: Planning<C>, C: PlanCost>(
    problem: &P,
    plan: &Source,
) -> Result<Schedule<P::Action, C>, Error> {
    let instance = problem.situation().instance();
    let time = |ticks| time_of(&instance.domain, ticks);
    let typed = |timed: &TimedStep| {
        let action = problem.action(StepRef::from(&timed.step));
        (action, time(timed.start), time(timed.end))
    };
    Ok(Schedule::from_times(
        read_timed_steps(instance, plan)?.iter().map(typed),
    ))
}
