//! Carries a schedule out, however long its steps really take.

mod rehearsal;
mod replan;

use std::fmt;

use super::schedule::{ticks_of, time_of};
use super::{PlanCost, Planner, Planning};
use crate::ground::ProblemError;
use crate::model::eval::{Breach, Interpreter, Progress, Standing, Underway};
use crate::model::{Instance, Step, StepRef, Ticks};
use crate::search::{Invalid, NoPlan, Problem};
use crate::situation::State;
use crate::temporal::After;
use replan::{Agenda, Status};

/// Gives up after so many new schedules in a row that a step's lateness or danger has spoilt.
const MOST_STALLS: u32 = 64;

/// Stands for a step that a [`Dispatcher`] has handed out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ticket(usize);

/// A step that has been handed out, and has not come back.
#[derive(Clone, Debug)]
struct Errand {
    ticket: Ticket,
    /// When it should end.
    due: Ticks,
}

/// Hands out the steps of a schedule as they become safe, and plans again when the world differs.
///
/// It needs no runtime and reads no clock. Time 0 is the problem's start.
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
/// let mut dispatcher = Dispatcher::new(&Break::new()?);
/// let first = dispatcher.ready(0)?;
/// assert_eq!(first.len(), 2);
/// dispatcher.finished(first[0].0);
/// dispatcher.failed(first[1].0);
///
/// let again = dispatcher.ready(5)?;
/// assert_eq!(again[0].1, first[1].1);
/// dispatcher.finished(again[0].0);
/// let (ticket, action) = dispatcher.ready(9)?.remove(0);
/// assert_eq!(action, kitchen::Action::Pour);
/// dispatcher.finished(ticket);
/// assert!(dispatcher.is_done() && dispatcher.wake_at().is_none() && dispatcher.in_flight() == 0);
///
/// dispatcher.edit(|problem, state| problem.set(state, kitchen::tea(), false))?;
/// assert!(!dispatcher.is_done() && !dispatcher.problem().holds(&dispatcher.state(), kitchen::tea()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Dispatcher<P> {
    problem: P,
    planner: Planner,
    /// The problem with its deadlines, and without them for judging what is safe.
    instance: Instance,
    lenient: Instance,
    standing: Standing,
    errands: Vec<Errand>,
    agenda: Option<Agenda>,
    now: Ticks,
    /// How many events have happened, and how many tickets have been given.
    events: usize,
    tickets: usize,
    stalls: u32,
    /// No schedule exists until a step in flight comes back.
    is_stuck: bool,
    is_done: bool,
    wake_at: Option<Ticks>,
    /// An effect that could not be evaluated.
    fault: Option<Invalid>,
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> Dispatcher<P> {
    /// A dispatcher at the problem's start, which plans with [`Planner::fast`].
    pub fn new(problem: &P) -> Self {
        let instance = problem.situation().to_instance();
        let mut lenient = instance.clone();
        lenient.deadlines.clear();
        let judge = Interpreter::new(&instance);
        let standing = Standing::new(
            judge.start(),
            problem.situation().violations().to_vec(),
            &instance,
        );
        let mut dispatcher = Self {
            problem: problem.clone(),
            planner: Planner::fast(),
            standing,
            lenient,
            instance,
            errands: Vec::new(),
            agenda: None,
            now: 0,
            events: 0,
            tickets: 0,
            stalls: 0,
            is_stuck: false,
            is_done: false,
            wake_at: None,
            fault: None,
        };
        dispatcher.review();
        dispatcher
    }

    /// Plans with another planner. Its limits hold for each new schedule.
    #[must_use]
    pub fn planner(mut self, planner: Planner) -> Self {
        self.planner = planner;
        self
    }

    /// The steps to start now. Each must come back through [`finished`](Self::finished) or
    /// [`failed`](Self::failed). Time never runs backwards, so an earlier `now` counts as the latest.
    ///
    /// # Errors
    /// Fails if no step is in flight and there is no schedule from here, which includes a deadline
    /// that a new schedule cannot meet. It also fails if the planner reaches a limit. After an
    /// [`edit`](Self::edit), or at a later time, it can be asked again.
    pub fn ready(&mut self, now: C) -> Result<Vec<(Ticket, P::Action)>, NoPlan> {
        let now = ticks_of(&self.instance.domain, now)
            .ok_or_else(|| Invalid::message("the time is negative or too late"))?;
        self.pass_to(now);
        self.wake_at = None;
        let mut started = Vec::new();
        while !self.is_done {
            self.fault.take().map_or(Ok(()), Err)?;
            let is_fresh = self.agenda.is_none();
            if is_fresh && !self.replan()? {
                break;
            }
            let is_blocked = self.start_what_can(&mut started);
            self.review();
            if self.is_done {
                self.wake_at = Some(self.now);
            } else if self.agenda.is_none()
                || self.errands.is_empty() && (is_blocked || self.wake_at.is_none())
            {
                let was_blocked = self.agenda.take().is_some_and(|it| it.was_blocked);
                self.stalls += u32::from(is_blocked || was_blocked);
                if is_fresh || self.stalls > MOST_STALLS {
                    self.stalls = 0;
                    return started
                        .is_empty()
                        .then_some(NoPlan::GaveUp)
                        .map_or(Ok(started), Err);
                }
                if started.is_empty() {
                    continue;
                }
                self.wake_at = Some(self.now);
            }
            break;
        }
        Ok(started)
    }

    /// When [`ready`](Self::ready) next has news although no step comes back, if it ever does.
    pub fn wake_at(&self) -> Option<C> {
        Some(time_of(&self.instance.domain, self.wake_at?))
    }

    /// Whether the goal holds, no step is in flight, and none is left to take.
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// How many steps have been handed out and have not come back.
    pub fn in_flight(&self) -> usize {
        self.errands.len()
    }

    /// Says that a step has ended with all its effects. A ticket that has come back before is ignored.
    pub fn finished(&mut self, ticket: Ticket) {
        self.settle(ticket, true);
    }

    /// Says that a step has failed. It gives back what it `uses`, keeps its `at_start` effects and
    /// has no others. The same action may be handed out again.
    pub fn failed(&mut self, ticket: Ticket) {
        self.settle(ticket, false);
    }

    /// Reports any other change in the world, on the [`state`](Self::state). It may break a `never`.
    ///
    /// # Errors
    /// Passes on the error of `change`, and then changes nothing.
    pub fn edit(
        &mut self,
        change: impl FnOnce(&P, &mut State) -> Result<(), ProblemError>,
    ) -> Result<(), ProblemError> {
        let mut state = self.state();
        change(&self.problem, &mut state)?;
        self.problem.situation().check_owns(&state)?;
        self.standing.state = state.snapshot();
        (self.agenda, self.is_stuck, self.stalls) = (None, false, 0);
        self.note_violations();
        self.review();
        Ok(())
    }

    /// The state of the world, without the effects that steps in flight have still to make.
    pub fn state(&self) -> State {
        self.problem.situation().state_from(&self.standing.state)
    }

    /// The problem that is being carried out.
    pub fn problem(&self) -> &P {
        &self.problem
    }

    /// Changes the standing, unless that fails.
    fn attempt<T>(
        &mut self,
        change: impl FnOnce(&mut Progress<'_>) -> Result<T, Breach>,
    ) -> Result<T, Breach> {
        let judge = Interpreter::new(&self.lenient);
        let mut progress = Progress::new(&judge, self.standing.clone());
        let outcome = change(&mut progress)?;
        self.standing = progress.into_standing();
        Ok(outcome)
    }

    fn note_violations(&mut self) {
        match Interpreter::new(&self.lenient).violations(&self.standing.state) {
            Ok(violations) => self.standing.lasting = violations,
            Err(fault) => self.fault = Some(Invalid::message(fault)),
        }
    }

    fn pass_to(&mut self, now: Ticks) {
        self.now = self.now.max(now);
        let happened = self
            .instance
            .events
            .partition_point(|event| event.time <= self.now);
        if happened > self.events && !self.is_done {
            let events = std::mem::replace(&mut self.events, happened)..happened;
            _ = self.attempt(|progress| {
                events
                    .into_iter()
                    .try_for_each(|event| progress.impose(event))
            });
            self.is_stuck = false;
            self.note_violations();
            self.review();
        }
    }

    fn settle(&mut self, ticket: Ticket, has_succeeded: bool) {
        let Some(place) = self
            .errands
            .iter()
            .position(|errand| errand.ticket == ticket)
        else {
            return;
        };
        self.errands.remove(place);
        self.is_stuck = false;
        if let Err(breach) = self.attempt(|progress| progress.settle(ticket.0, has_succeeded)) {
            self.fault = Some(Invalid::message(breach));
            self.standing
                .underway
                .retain(|underway| underway.id != ticket.0);
        }
        match &mut self.agenda {
            Some(agenda) if has_succeeded => agenda.note_end(ticket),
            _ => self.agenda = None,
        }
        self.review();
    }

    fn review(&mut self) {
        let has_more = self
            .agenda
            .as_ref()
            .map_or(!self.instance.wishes.is_empty(), Agenda::has_more);
        let judge = || Interpreter::new(&self.lenient);
        self.is_done = self.errands.is_empty()
            && !has_more
            && self.instance.tasks.is_none()
            && self.fault.is_none()
            && judge().holds(&self.standing.state, &self.instance.goal) == Ok(true)
            && judge()
                .violations(&self.standing.state)
                .is_ok_and(|found| found.is_empty());
    }

    /// Starts each step that waits for nothing more and is safe. Says whether one was not safe.
    fn start_what_can(&mut self, started: &mut Vec<(Ticket, P::Action)>) -> bool {
        let Some(mut agenda) = self.agenda.take() else {
            return false;
        };
        let (timetable, mut is_blocked) = (std::sync::Arc::clone(&agenda.timetable), false);
        for (at, (timed, after)) in timetable.steps.iter().zip(&timetable.after).enumerate() {
            let is_past = |wait: &After| match *wait {
                After::Ended(step) => agenda.statuses[step] == Status::Ended,
                After::Started(step) => agenda.statuses[step] != Status::Waiting,
                After::Time(_) => true,
            };
            if agenda.statuses[at] != Status::Waiting || !after.iter().all(is_past) {
                continue;
            }
            if let Some(&After::Time(time)) = after.last()
                && agenda.origin + time > self.now
            {
                self.wake_at = self.wake_at.into_iter().chain([agenda.origin + time]).min();
                continue;
            }
            // An event that the step was to come before may now fall inside it.
            let next_event = self
                .instance
                .events
                .get(self.events)
                .map(|event| event.time);
            let real_end = self.now + (timed.end - timed.start);
            if self.now > agenda.origin + timed.start
                && next_event.is_some_and(|time| time <= real_end)
            {
                return is_blocked;
            }
            match self.start(&timed.step) {
                Ok(ticket) => {
                    agenda.statuses[at] = Status::Running(ticket);
                    started.push((ticket, self.problem.action(StepRef::from(&timed.step))));
                }
                Err(_) => is_blocked = true,
            }
        }
        // The goal may be waiting for an event, or a step for one to make it safe.
        let next_event = self
            .instance
            .events
            .get(self.events)
            .map(|event| event.time);
        let is_awaited = |&time: &Ticks| {
            time <= agenda.origin + timetable.makespan && (is_blocked || !agenda.has_more())
        };
        self.wake_at = self
            .wake_at
            .into_iter()
            .chain(next_event.filter(is_awaited))
            .min();
        agenda.was_blocked |= is_blocked;
        self.agenda = Some(agenda);
        is_blocked
    }

    fn start(&mut self, step: &Step) -> Result<Ticket, Breach> {
        let (ticket, now) = (Ticket(self.tickets), self.now);
        let judge = Interpreter::new(&self.lenient);
        let open = |progress: &mut Progress<'_>| {
            // No real step is over at once.
            let duration = progress.duration(step)?;
            progress.start(ticket.0, step, duration.max(1))?;
            progress.close(now).map(|()| duration)
        };
        let mut progress = Progress::new(&judge, self.standing.clone());
        let duration = open(&mut progress)?;
        let domain = &self.instance.domain;
        if !domain.constraints.is_empty() {
            progress.check_endings()?;
        }
        let standing = progress.into_standing();
        let has_end = |it: &Underway| {
            let timing = domain.operators[it.step.operator as usize].timing();
            !timing.at_end.effects.is_empty()
        };
        // A risk to no `never` is taken if the step cannot wait, or if waiting has led nowhere.
        if self.stalls == 0 && standing.underway.iter().any(has_end) {
            let mut trial = Progress::new(&judge, standing.clone());
            if let Err(risk) = trial.check_early_end().and_then(|()| trial.check_endings())
                && self.landed(&judge).and_then(|mut it| open(&mut it)).is_ok()
            {
                return Err(risk);
            }
        }
        self.standing = standing;
        self.tickets += 1;
        self.errands.push(Errand {
            ticket,
            due: now + duration,
        });
        Ok(ticket)
    }

    /// How things will stand if all the steps in flight succeed.
    fn landed<'a>(&self, judge: &'a Interpreter<'a>) -> Result<Progress<'a>, Breach> {
        let mut progress = Progress::new(judge, self.standing.clone());
        for errand in &self.errands {
            progress.settle(errand.ticket.0, true)?;
        }
        Ok(progress)
    }
}

impl<P> fmt::Debug for Dispatcher<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dispatcher")
            .field("in_flight", &self.errands.len())
            .field("is_done", &self.is_done)
            .finish_non_exhaustive()
    }
}
