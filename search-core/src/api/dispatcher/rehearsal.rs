//! Tries a new schedule out before any of it is handed out.
//!
//! A schedule may count on one step to end inside another. If that is not safe, the inner step is
//! held back, and once the outer one has ended there may be no way to the goal.

use std::sync::Arc;

use super::Dispatcher;
use crate::api::{PlanCost, Planning};
use crate::search::Problem;
use crate::temporal::{After, Timetable};

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> Dispatcher<P> {
    /// Takes the steps one at a time instead, if only that reaches the goal.
    pub(super) fn rehearse(&mut self) {
        let Some(agenda) = &self.agenda else { return };
        let mut operators = self.instance.domain.operators.iter();
        let has_ends = operators.any(|it| !it.timing().at_end.effects.is_empty());
        let may_take_longer = self.instance.deadlines.is_empty();
        if !has_ends || !may_take_longer || self.clone().reaches_goal() {
            return;
        }
        let mut serial = agenda.clone();
        serial.timetable = Arc::new(one_at_a_time(&agenda.timetable));
        let mut other = self.clone();
        other.agenda = Some(serial.clone());
        if other.reaches_goal() {
            self.agenda = Some(serial);
        }
    }

    /// Whether the agenda is enough when every step succeeds on time.
    fn reaches_goal(mut self) -> bool {
        while !self.is_done && self.agenda.is_some() {
            self.wake_at = None;
            self.start_what_can(&mut Vec::new());
            let first = self.errands.iter().min_by_key(|it| it.due).cloned();
            match (first, self.wake_at) {
                (Some(errand), time) if time.is_none_or(|time| errand.due <= time) => {
                    self.pass_to(errand.due);
                    self.finished(errand.ticket);
                }
                (_, Some(time)) => self.pass_to(time),
                (_, None) => break,
            }
        }
        self.review();
        self.is_done
    }
}

/// Each step waits for the one that was to end before it.
fn one_at_a_time(timetable: &Timetable) -> Timetable {
    let mut serial = timetable.clone();
    let mut order: Vec<_> = (0..serial.steps.len()).collect();
    order.sort_by_key(|&at| (serial.steps[at].end, serial.steps[at].end_rank));
    for after in &mut serial.after {
        after.retain(|wait| matches!(wait, After::Time(_)));
    }
    for pair in order.windows(2) {
        serial.after[pair[1]].insert(0, After::Ended(pair[0]));
    }
    serial
}
