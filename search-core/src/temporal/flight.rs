//! A ground state with the steps that are under way in it, and what each happening does to them.
//!
//! This is the exact meaning of time, as the search for the best schedule and the replay of every
//! schedule use it. The validator says the same of the lifted model, and shares nothing with it.

use search_model::costs::Price;
use smallvec::SmallVec;

use super::activity::{Activity, Moment};
use super::cases::{Cases, Refusal, demand};
use super::change::{self, Change, Delta, Deltas, Resource};
use super::ground::Timed;
use crate::model::Ticks;
use crate::pace::Pace;
use crate::task::{Failure, OpId, Packed, Test};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Phase {
    /// It started at this very time, so its plain effects are still to come.
    Fresh,
    Open,
    /// It ends at this very time, so they have taken place.
    Landed,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Running {
    pub op: OpId,
    pub phase: Phase,
    pub plain: Deltas,
    pub gives: Deltas,
    cost: i64,
}

/// A resource that is read, or else changed.
pub(super) type Touch = (Resource, Option<Change>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Flight {
    /// Without the pending effects.
    pub state: Packed,
    /// By operator, and then by age.
    pub running: SmallVec<[Running; 2]>,
    /// How many events have happened, and how many deadlines have fallen due.
    pub events: u32,
    pub dues: u32,
    /// In PDDL, all that has been touched at this time, sorted.
    pub touched: Vec<Touch>,
}

impl Flight {
    pub fn new(timed: &Timed) -> Self {
        Self {
            state: Packed::from_slice(&timed.start),
            running: SmallVec::new(),
            events: 0,
            dues: 0,
            touched: Vec::new(),
        }
    }
}

/// Whether two sorted lists of touches may not come at one time.
pub(super) fn interfere(some: &[Touch], others: &[Touch]) -> bool {
    some.iter().any(|&(resource, own)| {
        let first = others.partition_point(|other| other.0 < resource);
        let mut alike = others[first..]
            .iter()
            .take_while(|other| other.0 == resource);
        alike.any(|other| match (own, other.1) {
            (Some(own), Some(other)) => !own.commutes(other, true),
            (own, other) => own.is_some() || other.is_some(),
        })
    })
}

/// Makes things happen to a flight. After a refusal, the flight is of no further use.
pub(super) struct Pilot<'a> {
    timed: &'a Timed,
    pace: &'a Pace,
    pub flight: Flight,
    /// Holds the state, and the plain effects of the running step at each position.
    pub cases: Cases<'a>,
    nothing: Deltas,
    changed: Vec<Delta>,
}

impl<'a> Pilot<'a> {
    pub fn new(timed: &'a Timed, pace: &'a Pace) -> Self {
        Self {
            timed,
            pace,
            flight: Flight::new(timed),
            cases: Cases::new(timed, pace),
            nothing: Deltas::from([]),
            changed: Vec::new(),
        }
    }

    pub fn load(&mut self, flight: &Flight) {
        self.flight.clone_from(flight);
        self.cases.state.copy_from_slice(&flight.state);
        self.list_pending();
    }

    pub fn save(&mut self) -> &Flight {
        self.flight.state.copy_from_slice(&self.cases.state);
        &self.flight
    }

    fn list_pending(&mut self) {
        self.cases.clear();
        for running in &self.flight.running {
            self.cases.push(if running.phase == Phase::Open {
                &running.plain
            } else {
                &self.nothing
            });
        }
    }

    fn activity(&self, op: OpId) -> Result<&'a Activity, Refusal> {
        self.timed
            .activity(op, self.pace)
            .map_err(|_| Refusal::Unsure)
    }

    /// Starts a step, and gives its duration and its price. One of no duration also ends.
    pub fn start(&mut self, op: OpId) -> Result<(Ticks, Price), Refusal> {
        let activity = self.activity(op)?;
        for moment in [&activity.plain, &activity.uses, &activity.start] {
            self.cases.require(&moment.pre, true)?;
        }
        let duration = self.timed.ticks(
            self.timed.operator(op),
            self.cases.value(&activity.duration)?,
        );
        let duration = duration.ok_or(Failure::BadDuration)?;
        let cost = activity
            .cost
            .as_ref()
            .map_or(Ok(0), |cost| self.cases.value(cost))?;
        let price = self.timed.price(cost)?;
        let (taken, own) = (
            self.cases.deltas(&activity.uses)?,
            self.cases.deltas(&activity.start)?,
        );
        let (gives, before) = (activity.gives(&taken), self.state_if_recovering());
        self.apply(&activity.uses, &taken)?;
        self.apply(&activity.start, &own)?;
        if duration == 0 {
            for moment in [&activity.plain, &activity.end] {
                self.perform(moment)?;
            }
            self.apply(&activity.uses, &gives)?;
        }
        self.check_changes(before)?;
        if duration > 0 {
            let running = &mut self.flight.running;
            let plain = self.nothing.clone();
            running.insert(
                running.partition_point(|other| other.op <= op),
                Running {
                    op,
                    phase: Phase::Fresh,
                    plain,
                    gives,
                    cost,
                },
            );
            self.list_pending();
        }
        Ok((duration, price))
    }

    fn perform(&mut self, moment: &Moment) -> Result<(), Refusal> {
        self.cases.require(&moment.pre, true)?;
        let deltas = self.cases.deltas(moment)?;
        self.apply(moment, &deltas)
    }

    fn apply(&mut self, moment: &Moment, deltas: &Deltas) -> Result<(), Refusal> {
        if self.timed.is_pddl() && !moment.is_empty() {
            let writes = deltas.iter().map(|it| (it.resource, Some(it.change)));
            let own: Vec<_> = moment
                .reads
                .iter()
                .map(|&read| (read, None))
                .chain(writes)
                .collect();
            let touched = &mut self.flight.touched;
            demand(!interfere(&own, touched))?;
            for touch in own {
                if let Err(place) = touched.binary_search(&touch) {
                    touched.insert(place, touch);
                }
            }
        }
        self.check_agreement(deltas)?;
        self.changed.extend_from_slice(change::real(deltas));
        Ok(self.cases.apply(deltas)?)
    }

    fn check_agreement(&self, deltas: &[Delta]) -> Result<(), Refusal> {
        demand(change::real(deltas).iter().all(|own| {
            self.cases
                .writers(own.resource)
                .all(|other| own.change.commutes(other.1, false))
        }))
    }

    /// Lets the plain effects of a step that ends now take place. All land before any ends.
    pub fn land(&mut self, place: usize) -> Result<(), Refusal> {
        let running = &mut self.flight.running[place];
        running.phase = Phase::Landed;
        self.cases.is_decided[place] = true;
        Ok(self
            .cases
            .apply(&std::mem::replace(&mut running.plain, self.nothing.clone()))?)
    }

    /// Ends a step that has landed.
    pub fn end(&mut self, place: usize) -> Result<(), Refusal> {
        let done = self.flight.running.remove(place);
        let (activity, before) = (self.activity(done.op)?, self.state_if_recovering());
        self.list_pending();
        self.perform(&activity.end)?;
        self.apply(&activity.uses, &done.gives)?;
        self.check_changes(before)
    }

    pub fn next_event(&mut self) -> Result<(), Refusal> {
        let before = self.state_if_recovering();
        self.perform(&self.timed.events[self.flight.events as usize].1)?;
        self.flight.events += 1;
        self.check_changes(before)
    }

    /// Lets time pass, once so many deadlines have fallen due.
    pub fn close(&mut self, dues: u32) -> Result<(), Refusal> {
        self.flight.touched.clear();
        self.changed.clear();
        let mut has_news =
            std::mem::replace(&mut self.flight.dues, dues) != dues || self.timed.is_pddl();
        for place in 0..self.flight.running.len() {
            if self.flight.running[place].phase != Phase::Fresh {
                continue;
            }
            let moment = &self.activity(self.flight.running[place].op)?.plain;
            self.cases.require(&moment.pre, true)?;
            let plain = self.cases.deltas(moment)?;
            self.check_agreement(&plain)?;
            if self.is_recovering() {
                let before = self.cases.state.clone();
                self.cases.apply(&plain)?;
                self.check_lasting(&before, &plain)?;
                self.cases.state = before;
            }
            self.changed.extend_from_slice(change::real(&plain));
            self.cases.push(&plain);
            let running = &mut self.flight.running[place];
            (running.phase, running.plain, has_news) = (Phase::Open, plain, true);
        }
        if !has_news {
            return Ok(());
        }
        self.list_pending();
        self.check_constraints()?;
        self.check_running()
    }

    fn state_if_recovering(&mut self) -> Option<Vec<u64>> {
        self.changed.clear();
        self.is_recovering().then(|| self.cases.state.clone())
    }

    fn is_recovering(&self) -> bool {
        !self.timed.task().constraints.lasting.is_empty()
    }

    fn check_changes(&mut self, before: Option<Vec<u64>>) -> Result<(), Refusal> {
        if self.changed.is_empty() {
            return Ok(());
        }
        if let Some(before) = before {
            self.check_lasting(&before, &self.changed)?;
        }
        self.check_constraints()?;
        // PDDL's invariants are not read between things that happen at one time.
        if self.timed.is_pddl() {
            Ok(())
        } else {
            self.check_running()
        }
    }

    /// A violation that the start had is mended by one step at a time.
    fn check_lasting(&self, before: &[u64], deltas: &[Delta]) -> Result<(), Refusal> {
        let (vars, after) = (self.timed.vars(), &self.cases.state);
        for reasons in &self.timed.task().constraints.lasting {
            let mut reads = Vec::new();
            reasons.for_each_read(&mut |read| self.timed.sources(read, &mut reads));
            if deltas.iter().any(|delta| reads.contains(&delta.resource)) {
                let violation = &reasons.parts[0].test;
                if reads
                    .iter()
                    .any(|&read| self.cases.writers(read).next().is_some())
                {
                    return Err(Refusal::Unsure);
                }
                demand(
                    !violation.holds(vars, after)?
                        || violation.holds(vars, before)?
                            && !reasons.are_worse(vars, before, after),
                )?;
            }
        }
        Ok(())
    }

    fn check_constraints(&mut self) -> Result<(), Refusal> {
        let (timed, gauges) = (self.timed, &self.timed.gauges);
        let mut risks: SmallVec<[_; 16]> = SmallVec::new();
        for delta in self.changed.drain(..) {
            let watching = timed.terms_touched(delta, &self.cases.state);
            let watching =
                watching.map(|term| &gauges.gauges[gauges.terms[term as usize].gauge as usize]);
            risks.extend(
                watching
                    .filter(|it| it.floor.is_some())
                    .filter_map(|it| it.violation),
            );
        }
        risks.sort_unstable();
        risks.dedup();
        for (violation, case) in risks {
            let violation: &Test = &timed.task().constraints.violations[violation as usize];
            self.cases.require(
                violation.cases().get(case as usize).unwrap_or(violation),
                false,
            )?;
        }
        Ok(())
    }

    fn check_running(&mut self) -> Result<(), Refusal> {
        for place in 0..self.flight.running.len() {
            let Running {
                op,
                phase: Phase::Open,
                cost,
                ..
            } = self.flight.running[place]
            else {
                continue;
            };
            let activity = self.activity(op)?;
            self.cases.require(&activity.during.pre, true)?;
            self.cases.is_decided[place] = true;
            self.cases.require(&activity.plain.pre, true)?;
            if activity.plain.fixed.is_none() {
                demand(self.cases.deltas(&activity.plain)? == self.flight.running[place].plain)?;
            }
            if let (Some(number), false) = (&activity.cost, activity.has_exact_moments) {
                demand(self.cases.value(number)? == cost)?;
            }
            self.cases.is_decided[place] = false;
        }
        let dues = &self.timed.dues[..self.flight.dues as usize];
        dues.iter()
            .try_for_each(|due| self.cases.require(&due.test, true))
    }
}
