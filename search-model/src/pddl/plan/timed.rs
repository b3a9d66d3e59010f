//! Timed plans: `0.500: (stack a b) [2.000]`, one step on each line.

use std::fmt::Write;

use super::layout::Entry;
use super::{read_entries, write_step};
use crate::meter::Meter;
use crate::pddl::error::{Checked, Mistake};
use crate::pddl::names::Names;
use crate::pddl::{Error, ErrorKind, Source};
use crate::{Domain, Instance, Step, Ticks, TimedStep};

/// Steps in the competitions' timed format. Each time is exact, and has at least three decimals.
/// [`read_timed_steps`] has an example.
///
/// # Panics
/// Panics if a step is not one of `instance`.
#[must_use]
pub fn write_timed_steps(instance: &Instance, steps: &[TimedStep]) -> String {
    let (names, domain, mut text) = (Names::of(instance), &instance.domain, String::new());
    for timed in steps {
        text.extend([&decimal(domain, timed.start), ": "]);
        write_step(instance, &names, &timed.step, &mut text);
        if lasts(domain, &timed.step) {
            _ = write!(text, " [{}]", decimal(domain, timed.end - timed.start));
        }
        text.push('\n');
    }
    text
}

fn lasts(domain: &Domain, step: &Step) -> bool {
    let timing = domain.operators[step.operator as usize].timing.as_ref();
    timing.is_some_and(|timing| domain.follows_pddl() || timing.duration.literal() != Some(0))
}

fn decimal(domain: &Domain, time: Ticks) -> String {
    let unit = domain.ticks_per_unit();
    let fraction = format!("{:0places$}", time % unit, places = unit.ilog10() as usize);
    format!("{}.{:0<3}", time / unit, fraction.trim_end_matches('0'))
}

/// Reads a timed plan, and gives its steps in the order of their starts. It checks their names and
/// types, not that they make a schedule. In a domain whose times are integers, starts are rounded
/// down.
///
/// ```
/// use search_core::pddl::{self, Source};
///
/// let domain = Source::new("tea", "(define (domain tea) (:predicates (hot))
///     (:durative-action boil :duration (= ?duration 2.5) :effect (at end (hot))))");
/// let task = pddl::read(&domain, &Source::new("break", "(define (problem break) (:goal (hot)))"))?;
/// let steps = pddl::read_timed_steps(&task, &Source::new("plan", "1: (BOIL) [2.5]"))?;
/// assert_eq!(pddl::write_timed_steps(&task, &steps), "1.000: (boil) [2.500]\n");
/// assert_eq!(pddl::score_schedule(&task, &steps)?.makespan, Some(3.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// A step that `instance` does not have, or that lacks its time or its duration, is
/// [`ErrorKind::Invalid`].
pub fn read_timed_steps(instance: &Instance, plan: &Source) -> Result<Vec<TimedStep>, Error> {
    read_timed_steps_within(instance, plan, &Meter::default())
}

pub(in crate::pddl) fn read_timed_steps_within(
    instance: &Instance,
    plan: &Source,
    meter: &Meter,
) -> Result<Vec<TimedStep>, Error> {
    read_entries(instance, plan, meter, |entries, steps| {
        let timed = (1..)
            .zip(entries)
            .zip(steps)
            .map(|((number, entry), step)| {
                place(&instance.domain, entry, step).map_err(|mistake| mistake.in_step(number))
            });
        timed.collect()
    })
}

fn place(domain: &Domain, entry: &Entry<'_>, step: Step) -> Checked<TimedStep> {
    let mistake =
        |message: &str| Mistake::new(ErrorKind::Invalid, entry.step.span(), message.into());
    let ticks = |what: &str, units: Option<f64>| {
        let help = "in a timed task, write `TIME: (action) [DURATION]`";
        let units = units.ok_or_else(|| mistake(&format!("it has no {what}")).help(help))?;
        let ticks = domain.ticks(units);
        ticks.ok_or_else(|| mistake(&format!("its {what} is negative or too large")))
    };
    let is_whole = domain.ticks_per_unit() == 1;
    let start = entry
        .time
        .map(|time| if is_whole { time.floor() } else { time });
    let start = ticks("time", start)?;
    let duration = match lasts(domain, &step) {
        true => ticks("duration", entry.duration)?,
        false => 0,
    };
    Ok(TimedStep::new(step, start, start + duration))
}
