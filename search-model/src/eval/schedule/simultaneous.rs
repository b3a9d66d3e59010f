//! PDDL 2.1's meaning for things that happen at one time (Fox and Long, 2003): all read the state
//! before it, and none may touch what another reads or writes.

use std::collections::{BTreeMap, BTreeSet};

use super::progress::Phase;
use super::{Breach, Happening, Progress};
use crate::eval::effects::Writes;
use crate::{Condition, Effect, GroundAtom, Number, Step, TimedStep};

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
                        footprints.push(self.footprint(
                            step,
                            &operator.pre,
                            &operator.effects,
                            None,
                        )?);
                        self.standing.underway.pop();
                        continue;
                    };
                    let (first, duration) = (&timing.at_start, Some(&timing.duration));
                    footprints.push(self.footprint(step, &first.pre, &first.effects, duration)?);
                    if timed.end == timed.start {
                        footprints.push(self.footprint(
                            step,
                            &timing.at_end.pre,
                            &timing.at_end.effects,
                            None,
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
                        None,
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
        duration: Option<&Number>,
    ) -> Result<Footprint, Breach> {
        self.require(step, pre)?;
        let instance = self.world.instance;
        Ok(Footprint {
            name: format!("`{}`", instance.step_name(step)),
            reads: instance.mentions((pre, effects), duration, &step.args),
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
