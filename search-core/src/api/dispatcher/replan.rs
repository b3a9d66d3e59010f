//! Makes a new schedule around the steps in flight.

use std::sync::Arc;

use super::{Dispatcher, Ticket};
use crate::api::{PlanCost, Planning};
use crate::model::eval::{Interpreter, Underway};
use crate::model::{
    Atom, Comparison, Condition, Domain, Effect, Event, Extent, GroundAtom, Instance, Number,
    Operator, Snap, Symbol, SymbolKind, Term, Ticks, Timing, Value,
};
use crate::search::{Invalid, NoPlan, Problem};
use crate::situation::Scheduling;
use crate::temporal::{Order, Timetable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Waiting,
    Running(Ticket),
    Ended,
}

/// The schedule that is being followed.
#[derive(Clone)]
pub(super) struct Agenda {
    pub timetable: Arc<Timetable>,
    /// The real time of its time 0.
    pub origin: Ticks,
    pub statuses: Vec<Status>,
    /// A step was held back, so the schedule may no longer reach the goal.
    pub was_blocked: bool,
}

impl Agenda {
    pub fn has_more(&self) -> bool {
        self.statuses.contains(&Status::Waiting)
    }

    pub fn note_end(&mut self, ticket: Ticket) {
        let own = self
            .statuses
            .iter_mut()
            .find(|status| **status == Status::Running(ticket));
        own.into_iter().for_each(|status| *status = Status::Ended);
    }
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> Dispatcher<P> {
    /// Says whether there is a schedule. If not, there may be one when a step has come back.
    pub(super) fn replan(&mut self) -> Result<bool, NoPlan> {
        if self.is_stuck {
            return Ok(false);
        }
        self.note_violations();
        let problem = match self.instance.needs_schedule() {
            Some(_) => self.resumed(),
            None => self.projected()?,
        };
        let judge = Interpreter::new(&problem);
        let order = Order {
            lasting: judge.violations(&judge.start()).map_err(Invalid::message)?,
            problem: Arc::new(problem),
            strategy: self.planner.strategy,
            limits: self.planner.limits.clone(),
        };
        let timetable = match Scheduling::new(order, self.problem.situation()).finish() {
            Err(NoPlan::Unsolvable | NoPlan::GaveUp) if !self.errands.is_empty() => {
                self.is_stuck = true;
                return Ok(false);
            }
            outcome => outcome?,
        };
        let own = self.instance.domain.operators.len();
        let statuses = timetable.steps.iter().map(|timed| {
            match (timed.step.operator as usize).checked_sub(own) {
                Some(errand) => Status::Running(self.errands[errand].ticket),
                None => Status::Waiting,
            }
        });
        self.agenda = Some(Agenda {
            statuses: statuses.collect(),
            origin: self.now,
            was_blocked: false,
            timetable,
        });
        self.rehearse();
        Ok(true)
    }

    /// The problem from where the steps in flight lead. A new step still starts beside them, once
    /// it is safe to.
    fn projected(&self) -> Result<Instance, Invalid> {
        let judge = Interpreter::new(&self.lenient);
        let progress = self.landed(&judge).map_err(Invalid::message)?;
        Ok(self.instance.restated(
            progress.into_standing().state.entries(),
            self.instance.goal.clone(),
        ))
    }

    /// The problem from now on. The rest of each step in flight is an operator that must start at once.
    fn resumed(&self) -> Instance {
        let mut problem = self
            .instance
            .restated(self.standing.state.entries(), self.instance.goal.clone());
        problem.events.drain(..self.events);
        problem
            .events
            .iter_mut()
            .for_each(|event| event.time -= self.now);
        problem
            .deadlines
            .iter_mut()
            .for_each(|deadline| deadline.time = deadline.time.saturating_sub(self.now));
        if self.errands.is_empty() {
            return problem;
        }
        let mut domain = Domain::clone(&problem.domain);
        let mut declare = |domain: &mut Domain| {
            domain
                .symbols
                .push(Symbol::new("in flight", Vec::new(), SymbolKind::Fact));
            let atom = GroundAtom {
                symbol: domain.symbols.len() as u32 - 1,
                args: Default::default(),
            };
            problem.init.push((atom.clone(), Value::Truth(true)));
            atom
        };
        let (is_now, mut goal) = (declare(&mut domain), vec![self.instance.goal.clone()]);
        for (errand, underway) in self.errands.iter().zip(&self.standing.underway) {
            let is_left = Atom::from(&declare(&mut domain));
            goal.push(!Condition::Fact(is_left.clone()));
            let pre = [Atom::from(&is_now), is_left.clone()].map(Condition::Fact);
            let start = Snap::new(Condition::And(pre.into()), vec![Effect::Delete(is_left)]);
            let rest = rest_of(
                &domain,
                underway,
                start,
                errand.due.saturating_sub(self.now).max(1),
            );
            domain.operators.push(rest);
        }
        let (soon, closing) = (domain.separation().max(1), (is_now, Value::Truth(false)));
        match problem
            .events
            .binary_search_by_key(&soon, |event| event.time)
        {
            Ok(at) => problem.events[at].writes.push(closing),
            Err(at) => problem.events.insert(at, Event::new(soon, vec![closing])),
        }
        (problem.domain, problem.goal) = (Arc::new(domain), Condition::And(goal));
        problem
    }
}

fn rest_of(domain: &Domain, underway: &Underway, mut start: Snap, left: Ticks) -> Operator {
    let operator = &domain.operators[underway.step.operator as usize];
    let (old, [plain, gives_back]) = (operator.timing(), underway.outstanding());
    let bound = operator
        .params
        .iter()
        .zip(&underway.step.args)
        .zip(0..)
        .map(|((param, &arg), slot)| match param.extent {
            Extent::Objects(_) => Condition::Same(Term::Variable(slot), Term::Object(arg)),
            Extent::Integers { .. } => Condition::Compare(
                Comparison::Equal,
                Number::Variable { slot, first: 0 }.into(),
                Number::Constant(arg.into()).into(),
            ),
        });
    start.pre = Condition::And(bound.chain([start.pre]).collect());
    let mut timing = Timing::lasting(Number::Constant(left as i64));
    (timing.at_start, timing.during, timing.at_end) =
        (start, old.during.clone(), old.at_end.clone());
    timing.at_end.effects.extend(gives_back);
    let mut rest = Operator::new(
        &operator.name,
        operator.params.clone(),
        old.pre.clone(),
        plain,
        Number::Constant(0),
    );
    rest.is_cost_written = false;
    rest.timed(timing)
}
