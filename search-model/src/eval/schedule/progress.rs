//! A state with the steps that are under way in it, and what each happening does to them.

use std::borrow::Cow;

use super::Breach;
use super::cases::indeterminate;
use super::pending::Pending;
use crate::costs::Price;
use crate::eval::effects::Writes;
use crate::eval::world::World;
use crate::eval::{CheckError, Interpreter, Snapshot, Violation};
use crate::real::decode;
use crate::{GroundAtom, Operator, Step, Ticks, Value};

/// A step that has started and not ended.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Underway {
    pub id: usize,
    pub step: Step,
    pub(super) phase: Phase,
    pub(super) plain: Writes,
    cost: i64,
    /// What undoes its `uses`.
    pub(super) gives_back: Writes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// It started at this very time, so its plain effects are still to come.
    Fresh,
    Open,
    /// It ends at this very time, so they have taken place.
    Landed,
}

/// All that a [`Progress`] knows, to be kept between its uses.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Standing {
    /// Without the pending effects.
    pub state: Snapshot,
    pub underway: Vec<Underway>,
    /// The violations that the start had, and that are not surely gone.
    pub lasting: Vec<Violation>,
    pub price: Price,
    /// The deadlines up to this time have fallen due.
    due: Option<Ticks>,
}

impl Standing {
    /// A state that has these violations, with no step under way.
    pub fn new(state: Snapshot, lasting: Vec<Violation>, instance: &crate::Instance) -> Self {
        let price = instance.domain.costs.nothing();
        Self {
            state,
            underway: Vec::new(),
            lasting,
            price,
            due: None,
        }
    }
}

/// Follows steps through time. After an error it is of no further use.
#[doc(hidden)]
pub struct Progress<'a> {
    pub(super) judge: &'a Interpreter<'a>,
    pub(super) world: World<'a>,
    /// Its state has moved to `world`.
    pub(super) standing: Standing,
    pub(super) pending: Pending,
    /// The id of the step behind each of those.
    owners: Vec<usize>,
    /// What the happening in hand has overwritten.
    journal: Vec<(GroundAtom, Option<Value>)>,
}

impl<'a> Progress<'a> {
    pub fn new(judge: &'a Interpreter<'a>, mut standing: Standing) -> Self {
        let state = Cow::Owned(std::mem::take(&mut standing.state));
        let mut progress = Self {
            judge,
            world: World::new(judge.instance, &judge.definitions, state),
            standing,
            pending: Pending::default(),
            owners: Vec::new(),
            journal: Vec::new(),
        };
        progress.list_pending();
        progress
    }

    pub fn into_standing(self) -> Standing {
        let state = self.world.state.into_owned();
        Standing {
            state,
            ..self.standing
        }
    }

    pub(super) fn list_pending(&mut self) {
        (self.pending, self.owners) = Default::default();
        for open in self
            .standing
            .underway
            .iter()
            .filter(|it| it.phase == Phase::Open)
        {
            self.pending.push(open.plain.clone());
            self.owners.push(open.id);
        }
    }

    pub(super) fn operator(&self, step: &Step) -> &'a Operator {
        &self.judge.instance.domain.operators[step.operator as usize]
    }

    pub(super) fn place_of(&self, id: usize) -> usize {
        let place = self.standing.underway.iter().position(|it| it.id == id);
        place.expect("a step ends after it has started")
    }

    /// How long a step would last if it started now.
    pub fn duration(&mut self, step: &Step) -> Result<Ticks, Breach> {
        self.judge.check_arguments(step).map_err(Breach::Step)?;
        let (instance, timing) = (self.world.instance, self.operator(step).timing());
        for condition in [&timing.pre, &timing.uses.pre, &timing.at_start.pre] {
            self.require(step, condition)?;
        }
        let value = self.number(step, &timing.duration)?;
        let ticks = match timing.duration.is_real(&instance.domain) {
            true => instance.domain.ticks(decode(value)),
            false => Ticks::try_from(value)
                .ok()
                .filter(|&ticks| ticks <= crate::LATEST),
        };
        ticks.ok_or_else(|| Breach::BadDuration {
            step: instance.step_name(step),
        })
    }

    /// Starts a step whose [`duration`](Self::duration) has just been read.
    pub fn start(&mut self, id: usize, step: &Step, duration: Ticks) -> Result<(), Breach> {
        let (instance, timing) = (self.world.instance, self.operator(step).timing());
        if !instance.domain.follows_pddl()
            && self.standing.underway.iter().any(|it| it.step == *step)
        {
            return Err(Breach::OverlapsItself {
                step: instance.step_name(step),
            });
        }
        let taken = self.writes(step, &timing.uses.effects)?;
        let own = self.writes(step, &timing.at_start.effects)?;
        self.enter(id, step, taken.undone())?;
        let by = || format!("`{}`", instance.step_name(step));
        if duration > 0 {
            return self.happen(vec![taken, own], &by, |_| Ok(()));
        }
        self.happen(vec![taken, own], &by, |progress| {
            progress.require(step, &timing.pre)?;
            let plain = progress.writes(step, &progress.operator(step).effects)?;
            progress.apply(plain.clone(), &by)?;
            progress.require(step, &timing.at_end.pre)?;
            let last = progress.writes(step, &timing.at_end.effects)?;
            let done = progress
                .standing
                .underway
                .pop()
                .expect("it has just started");
            for writes in [&last, &done.gives_back] {
                progress.apply(writes.clone(), &by)?;
            }
            Ok(())
        })
    }

    /// Notes a step as under way, and pays for it.
    pub(super) fn enter(
        &mut self,
        id: usize,
        step: &Step,
        gives_back: Writes,
    ) -> Result<(), Breach> {
        let operator = self.operator(step);
        let mut cost = 0;
        if operator.is_cost_written {
            cost = self.number(step, &operator.cost)?;
            let price = self.judge.priced(cost);
            let price = price.map_err(|fault| Breach::Step(self.judge.fault_in(step, fault)))?;
            let total = self.standing.price.plus(price);
            self.standing.price = total.ok_or(Breach::AtEnd(CheckError::CostOverflow))?;
        }
        self.standing.underway.push(Underway {
            id,
            step: step.clone(),
            phase: Phase::Fresh,
            plain: Writes::default(),
            cost,
            gives_back,
        });
        Ok(())
    }

    /// Makes some writes and then `more`, all in one piece, and checks all that is left exposed.
    fn happen(
        &mut self,
        writes: Vec<Writes>,
        by: &dyn Fn() -> String,
        more: impl FnOnce(&mut Self) -> Result<(), Breach>,
    ) -> Result<(), Breach> {
        for writes in writes {
            self.apply(writes, by)?;
        }
        more(self)?;
        let journal = std::mem::take(&mut self.journal);
        if journal.is_empty() {
            return Ok(());
        }
        if !self.standing.lasting.is_empty() {
            let mut net = Writes::default();
            for (atom, _) in &journal {
                let value = self.world.state.get(atom).unwrap_or(Value::Truth(false));
                net.values.insert(atom.clone(), value);
            }
            self.world.restore(journal.iter().rev().cloned().collect());
            self.check_lasting(&net)?;
            self.world.commit(net)?;
        }
        let changed: Vec<_> = journal.into_iter().map(|entry| entry.0).collect();
        self.check_all(&changed)
    }

    fn apply(&mut self, writes: Writes, by: &dyn Fn() -> String) -> Result<(), Breach> {
        self.check_agreement(&writes, by)?;
        self.journal.extend(self.world.values_under(&writes));
        Ok(self.world.commit(writes)?)
    }

    pub(super) fn check_agreement(
        &self,
        writes: &Writes,
        by: &dyn Fn() -> String,
    ) -> Result<(), Breach> {
        let instance = self.world.instance;
        for atom in writes.atoms() {
            let mut rivals = self.pending.writers(atom);
            if let Some(at) = rivals.find(|&at| !writes.commutes_on(atom, &self.pending.writes[at]))
            {
                let other = &self.standing.underway[self.place_of(self.owners[at])].step;
                return Err(Breach::Interference {
                    one: by(),
                    other: format!("`{}`", instance.step_name(other)),
                    atom: instance.atom_name(atom),
                });
            }
        }
        Ok(())
    }

    /// Lets the plain effects of a step that ends now take place. All land before any ends.
    pub fn land(&mut self, id: usize) -> Result<(), Breach> {
        let place = self.place_of(id);
        let underway = &mut self.standing.underway[place];
        underway.phase = Phase::Landed;
        let plain = std::mem::take(&mut underway.plain);
        if let Some(at) = self.owners.iter().position(|&owner| owner == id) {
            self.pending.is_decided[at] = true;
        }
        self.world.commit(plain)?;
        self.forget_repaired()
    }

    /// Ends a step that has landed.
    pub fn end(&mut self, id: usize) -> Result<(), Breach> {
        let done = self.standing.underway.remove(self.place_of(id));
        let (instance, timing) = (self.world.instance, self.operator(&done.step).timing());
        self.require(&done.step, &timing.at_end.pre)?;
        let own = self.writes(&done.step, &timing.at_end.effects)?;
        let by = || format!("`{}`", instance.step_name(&done.step));
        self.happen(vec![own, done.gives_back], &by, |_| Ok(()))
    }

    pub fn event(&mut self, event: usize) -> Result<(), Breach> {
        let writes = Writes::of(&self.world.instance.events[event]);
        self.happen(vec![writes], &|| "an event".to_owned(), |_| Ok(()))
    }

    /// Lets time pass, so that the steps which have just started may take effect.
    pub fn close(&mut self, now: Ticks) -> Result<(), Breach> {
        self.list_pending();
        let (instance, mut changed) = (self.world.instance, Vec::new());
        let mut has_news = false;
        for place in 0..self.standing.underway.len() {
            if self.standing.underway[place].phase != Phase::Fresh {
                continue;
            }
            let step = self.standing.underway[place].step.clone();
            let operator = self.operator(&step);
            self.require(&step, &operator.timing().pre)?;
            let plain = self.writes(&step, &operator.effects)?;
            self.check_agreement(&plain, &|| format!("`{}`", instance.step_name(&step)))?;
            self.check_lasting(&plain)?;
            changed.extend(plain.atoms().cloned());
            self.pending.push(plain.clone());
            let underway = &mut self.standing.underway[place];
            self.owners.push(underway.id);
            (underway.phase, underway.plain, has_news) = (Phase::Open, plain, true);
        }
        let earlier = self.standing.due.replace(now);
        let mut dues = instance.deadlines.iter().map(|deadline| deadline.time);
        has_news |= dues.any(|due| Some(due) > earlier && due <= now);
        match has_news || instance.domain.follows_pddl() {
            true => self.check_all(&changed),
            false => Ok(()),
        }
    }

    fn check_all(&mut self, changed: &[GroundAtom]) -> Result<(), Breach> {
        self.check_constraints(changed)?;
        self.forget_repaired()?;
        for place in 0..self.standing.underway.len() {
            if self.standing.underway[place].phase == Phase::Open {
                self.check_open(place)?;
            }
        }
        let instance = self.world.instance;
        for deadline in &instance.deadlines {
            if Some(deadline.time) <= self.standing.due
                && !self.is_surely((&deadline.condition, true), &[])?
            {
                return Err(Breach::Late {
                    condition: instance.condition_name(&deadline.condition, &[], &[]),
                    due: instance.domain.time_name(deadline.time),
                });
            }
        }
        Ok(())
    }

    fn check_open(&mut self, place: usize) -> Result<(), Breach> {
        let Underway {
            id,
            step,
            plain,
            cost,
            ..
        } = self.standing.underway[place].clone();
        let operator = self.operator(&step);
        let timing = operator.timing();
        self.require(&step, &timing.during)?;
        let own = self.owners.iter().position(|&owner| owner == id);
        let own = own.expect("an open step is pending");
        self.pending.is_decided[own] = true;
        self.require(&step, &timing.pre)?;
        let is_plain_cost = operator.is_cost_written && !timing.has_exact_moments();
        if self.writes(&step, &operator.effects)? != plain
            || is_plain_cost && self.number(&step, &operator.cost)? != cost
        {
            return Err(indeterminate(&self.world, &step));
        }
        self.check_lasting(&plain)?;
        self.pending.is_decided[own] = false;
        Ok(())
    }

    fn forget_repaired(&mut self) -> Result<(), Breach> {
        let constraints = &self.judge.instance.domain.constraints;
        for violation in std::mem::take(&mut self.standing.lasting) {
            if !self.is_surely(
                (&constraints[violation.0 as usize].body, false),
                &violation.1,
            )? {
                self.standing.lasting.push(violation);
            }
        }
        Ok(())
    }

    /// Ends a step as the world says that it did, with no check. If it has failed, it only gives
    /// back what it uses.
    pub fn settle(&mut self, id: usize, has_succeeded: bool) -> Result<(), Breach> {
        let done = self.standing.underway.remove(self.place_of(id));
        self.list_pending();
        if has_succeeded {
            self.world.commit(done.plain)?;
            let timing = self.operator(&done.step).timing();
            self.world
                .perform(&timing.at_end.effects, &mut done.step.args.to_vec())?;
        }
        self.world.commit(done.gives_back)?;
        self.forget_repaired()
    }

    /// Makes the changes of an event, with no check.
    pub fn impose(&mut self, event: usize) -> Result<(), Breach> {
        Ok(self
            .world
            .commit(Writes::of(&self.world.instance.events[event]))?)
    }
}

impl Underway {
    /// The effects that it still has to make: its plain ones, and those that give back its `uses`.
    pub fn outstanding(&self) -> [Vec<crate::Effect>; 2] {
        [&self.plain, &self.gives_back].map(Writes::to_effects)
    }
}
