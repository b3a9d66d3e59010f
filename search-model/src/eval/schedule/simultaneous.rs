//! PDDL 2.1's meaning for things that happen at one time (Fox and Long, 2003): all read the state
//! before it, and none may touch what another reads or writes.

use std::collections::{BTreeMap, BTreeSet};

use super::progress::Phase;
use super::{Breach, Happening, Progress};
use crate::eval::effects::Writes;
use crate::eval::world::{Bindings, World, bind};
use crate::{Condition, Effect, GroundAtom, Number, Step, TimedStep, Variable};

/// What one happening touches.
struct Footprint {
    name: String,
    reads: BTreeSet<GroundAtom>,
    writes: Writes,
}

impl Progress<'_> {
    pub(super) fn happen_at_once(
        &mut self,
        all: &[Happening],
        steps: &[TimedStep],
    ) -> Result<(), Breach> {
        let instance = self.world.instance;
        let mut footprints = Vec::new();
        for happening in all {
            match *happening {
                Happening::Start(id) => {
                    let (timed, step) = (&steps[id], &steps[id].step);
                    let duration = self.duration(step)?;
                    // A plan file gives durations only to the precision of the separation.
                    self.expect_duration(timed, duration, instance.domain.separation())?;
                    self.enter(id, step, Writes::default())?;
                    let operator = self.operator(step);
                    let Some(timing) = &operator.timing else {
                        footprints.push(self.footprint(step, &operator.pre, &operator.effects)?);
                        self.standing.underway.pop();
                        continue;
                    };
                    let mut first =
                        self.footprint(step, &timing.at_start.pre, &timing.at_start.effects)?;
                    Reads(&self.world, &mut first.reads)
                        .number(&timing.duration, &mut step.args.to_vec());
                    footprints.push(first);
                    if timed.end == timed.start {
                        footprints.push(self.footprint(
                            step,
                            &timing.at_end.pre,
                            &timing.at_end.effects,
                        )?);
                        self.standing.underway.pop();
                    }
                }
                Happening::End { step: id, .. } => {
                    let place = self.place_of(id);
                    self.standing.underway[place].phase = Phase::Landed;
                    let (step, timing) = (&steps[id].step, self.operator(&steps[id].step).timing());
                    footprints.push(self.footprint(
                        step,
                        &timing.at_end.pre,
                        &timing.at_end.effects,
                    )?);
                }
                Happening::Event(event) => footprints.push(Footprint {
                    name: "a timed literal".to_owned(),
                    reads: BTreeSet::new(),
                    writes: Writes::of(&instance.events[event]),
                }),
                Happening::Due => {}
            }
        }
        self.standing
            .underway
            .retain(|it| it.phase != Phase::Landed);
        self.check_independence(&footprints)?;
        for footprint in footprints {
            self.world.commit(footprint.writes)?;
        }
        Ok(())
    }

    fn footprint(
        &mut self,
        step: &Step,
        pre: &Condition,
        effects: &[Effect],
    ) -> Result<Footprint, Breach> {
        self.require(step, pre)?;
        let (mut reads, bindings) = (BTreeSet::new(), &mut step.args.to_vec());
        Reads(&self.world, &mut reads).condition(pre, bindings);
        Reads(&self.world, &mut reads).effects(effects, bindings);
        Reads(&self.world, &mut reads).add_sources();
        Ok(Footprint {
            name: format!("`{}`", self.world.instance.step_name(step)),
            reads,
            writes: self.writes(step, effects)?,
        })
    }

    fn check_independence(&self, all: &[Footprint]) -> Result<(), Breach> {
        let mut writers = BTreeMap::<_, Vec<usize>>::new();
        for (at, footprint) in all.iter().enumerate() {
            footprint
                .writes
                .atoms()
                .for_each(|atom| writers.entry(atom).or_default().push(at));
        }
        for (at, own) in all.iter().enumerate() {
            for atom in own.reads.iter().chain(own.writes.atoms()) {
                let clashes = |other: &Footprint| {
                    let is_assigned = other
                        .writes
                        .values
                        .get(atom)
                        .is_some_and(|it| it.word().is_some());
                    own.reads.contains(atom)
                        || is_assigned
                        || !own.writes.commutes_on(atom, &other.writes)
                };
                let mut others = writers.get(atom).into_iter().flatten();
                if let Some(&other) = others.find(|&&other| other != at && clashes(&all[other])) {
                    return Err(Breach::Interference {
                        one: all[other].name.clone(),
                        other: own.name.clone(),
                        atom: self.world.instance.atom_name(atom),
                    });
                }
            }
        }
        Ok(())
    }
}

/// Collects the atoms that a formula mentions, and those that they are derived from.
struct Reads<'r, 'w>(&'r World<'w>, &'r mut BTreeSet<GroundAtom>);

impl Reads<'_, '_> {
    fn each(
        &mut self,
        variables: &[Variable],
        bindings: &mut Bindings,
        visit: &dyn Fn(&mut Self, &mut Bindings),
    ) {
        let Some((variable, rest)) = variables.split_first() else {
            return visit(self, bindings);
        };
        for binding in self.0.instance.bindings(variable.extent) {
            bindings.push(binding);
            self.each(rest, bindings, visit);
            bindings.pop();
        }
    }

    /// Adds all that the derived facts among them are derived from.
    fn add_sources(&mut self) {
        let (world, mut open) = (self.0, Vec::from_iter(self.1.iter().cloned()));
        while let Some(fact) = open.pop() {
            let mut more = BTreeSet::new();
            for rule in &world.definitions.rules[fact.symbol as usize] {
                Reads(world, &mut more).condition(&rule.body, &mut fact.args.to_vec());
            }
            open.extend(more.into_iter().filter(|atom| self.1.insert(atom.clone())));
        }
    }

    fn condition(&mut self, condition: &Condition, bindings: &mut Bindings) {
        match condition {
            Condition::Fact(atom) | Condition::Is(atom, _) => {
                self.1.insert(bind(atom, bindings));
            }
            Condition::Compare(_, left, right) => [left, right]
                .iter()
                .for_each(|it| self.number(it, bindings)),
            Condition::Not(inner) => self.condition(inner, bindings),
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter().for_each(|part| self.condition(part, bindings));
            }
            Condition::All(variables, body) | Condition::Any(variables, body) => {
                self.each(variables, bindings, &|reads, bindings| {
                    reads.condition(body, bindings)
                });
            }
            _ => {}
        }
    }

    fn number(&mut self, number: &Number, bindings: &mut Bindings) {
        match number {
            Number::State(atom) => _ = self.1.insert(bind(atom, bindings)),
            Number::Binary(_, left, right) => [left, right]
                .iter()
                .for_each(|it| self.number(it, bindings)),
            Number::Abs(inner) | Number::Unary(_, inner) => self.number(inner, bindings),
            Number::Sum(variables, filter, term) => {
                self.each(variables, bindings, &|reads, bindings| {
                    reads.condition(filter, bindings);
                    reads.number(term, bindings);
                })
            }
            _ => {}
        }
    }

    fn effects(&mut self, effects: &[Effect], bindings: &mut Bindings) {
        for effect in effects {
            match effect {
                Effect::Update(_, _, amount) => self.number(amount, bindings),
                Effect::If(condition, then, otherwise) => {
                    self.condition(condition, bindings);
                    [then, otherwise]
                        .iter()
                        .for_each(|it| self.effects(it, bindings));
                }
                Effect::For(variables, body) => {
                    self.each(variables, bindings, &|reads, bindings| {
                        reads.effects(body, bindings)
                    });
                }
                Effect::Add(_) | Effect::Delete(_) | Effect::Assign(..) => {}
            }
        }
    }
}
