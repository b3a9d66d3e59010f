//! `schedule`, and what the other commands do where steps cannot be taken one at a time.

use super::planning::{NO_PLAN, chosen_planner};
use super::{Answer, Explorer, MOST_LINES, numbered, refusal};
use crate::plural::counted;
use crate::tools::waits::waits_text;
use crate::tools::wishes::missed_text;
use crate::{Cancel, NoPlan, Planner, Planning, ScheduleFor, Situation};

impl Explorer {
    pub(super) fn needs_schedule(&self) -> bool {
        self.one_at_a_time().is_err()
    }

    /// Refuses a command that takes or weighs single steps, if the problem has none.
    pub(super) fn one_at_a_time(&self) -> Answer<()> {
        (self.now.problem.check_sequential())
            .map_err(|why| refusal(format!("the problem is timed: {why}")))
    }

    /// `None` if there is proved to be no schedule.
    pub(super) fn find_schedule(
        &self,
        planner: Planner,
        cancel: &Cancel,
    ) -> Answer<Option<ScheduleFor<Situation>>> {
        match planner.cancel_on(cancel).schedule(&self.here()?) {
            Err(NoPlan::Unsolvable) => Ok(None),
            found => found.map(Some).map_err(refusal),
        }
    }

    pub(super) fn schedule(&self, option: &str, cancel: &Cancel) -> Answer {
        let (planner, quality) = chosen_planner(option)?;
        Ok(match self.find_schedule(planner, cancel)? {
            None => NO_PLAN.to_owned(),
            Some(schedule) => format!("{} ({quality})", self.listing(&schedule, false)),
        })
    }

    /// What each step waits for, unless there is no schedule.
    pub(super) fn explain_schedule(&self, cancel: &Cancel) -> Answer<Option<String>> {
        let schedule = self.find_schedule(Planner::optimal(), cancel)?;
        Ok(schedule.map(|schedule| self.listing(&schedule, true)))
    }

    fn listing(&self, schedule: &ScheduleFor<Situation>, shows_waits: bool) -> String {
        let domain = &self.names.instance().domain;
        let (time, critical) = (|ticks| domain.time_name(ticks), schedule.critical_path());
        let lines = schedule
            .steps()
            .iter()
            .enumerate()
            .take(MOST_LINES)
            .map(|(at, step)| {
                let mut line = format!(
                    "{} to {}: {}",
                    time(step.start()),
                    time(step.end()),
                    step.action()
                );
                if shows_waits && !step.after().is_empty() {
                    let waits = waits_text(step.after(), time, |number| format!("step {number}"));
                    line += &format!(", after {waits}");
                }
                (
                    at + 1,
                    line + if critical.contains(&at) {
                        "  [critical]"
                    } else {
                        ""
                    },
                )
            });
        let mut text = numbered(lines).map_or(String::new(), |lines| lines + "\n");
        if schedule.len() > MOST_LINES {
            text += &format!("… and {} more\n", schedule.len() - MOST_LINES);
        }
        let (length, makespan) = (counted(schedule.len(), "step"), time(schedule.makespan()));
        let end = self.here().ok().and_then(|here| here.end_of(schedule).ok());
        let missed = end.and_then(|end| missed_text(&self.now.problem, &end));
        let missed = missed.map_or(String::new(), |missed| format!(", missing {missed}"));
        format!(
            "{text}{length}, makespan {makespan}, cost {}{missed}",
            time(schedule.cost())
        )
    }
}
