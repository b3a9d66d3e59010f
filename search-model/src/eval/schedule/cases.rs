//! Checks something in every case of which pending effects have taken place.
//!
//! A rough reading settles most questions at once. Where it does not, one pending step is decided
//! each way, so a sum costs as many readings as it has terms and not as many as it has cases.

use super::rough::Rough;
use super::{Breach, Progress};
use crate::eval::effects::Writes;
use crate::eval::world::{Bindings, World};
use crate::eval::{Fault, StepError, Violation};
use crate::{Atom, Condition, Effect, GroundAtom, Number, Step, SymbolKind, Term};

/// One question may take this many readings.
const MOST_CASES: u32 = 1 << 16;

type Question<'q, T> = &'q mut dyn FnMut(&mut Rough<'_, '_>) -> T;
type Check<'q> = &'q mut dyn FnMut(&mut World<'_>) -> Result<(), Breach>;

impl Progress<'_> {
    /// Runs `check` in each case, except those for which `is_sure` vouches together.
    fn in_every_case(&mut self, is_sure: Question<bool>, check: Check) -> Result<(), Breach> {
        self.world.tried = 0;
        if self.pending.writes.is_empty() {
            return check(&mut self.world);
        }
        self.split(is_sure, check, &mut { MOST_CASES })
    }

    fn split(
        &mut self,
        is_sure: Question<bool>,
        check: Check,
        left: &mut u32,
    ) -> Result<(), Breach> {
        *left = left.checked_sub(1).ok_or(Breach::TooManyCases)?;
        let mut rough = Rough {
            world: &mut self.world,
            pending: &self.pending,
            culprit: None,
            may_fail: false,
            derived: (0, 0),
        };
        if is_sure(&mut rough) && !rough.may_fail {
            return Ok(());
        }
        let Some(culprit) = rough.culprit else {
            return check(&mut self.world);
        };
        self.suppose(culprit, false, is_sure, check, left)?;
        (self.pending.contenders(culprit).into_iter())
            .try_for_each(|first| self.suppose(first, true, is_sure, check, left))
    }

    /// Goes through the cases in which some pending writes take place next, or never.
    fn suppose(
        &mut self,
        at: usize,
        has_happened: bool,
        is_sure: Question<bool>,
        check: Check,
        left: &mut u32,
    ) -> Result<(), Breach> {
        (self.pending.is_decided[at], self.pending.has_happened[at]) = (true, has_happened);
        let outcome = if !self.pending.is_possible(at) {
            Ok(())
        } else if has_happened {
            let writes = self.pending.writes[at].clone();
            let old = self.world.values_under(&writes);
            let outcome = (self.world.commit(writes).map_err(Breach::from))
                .and_then(|()| self.split(is_sure, check, left));
            self.world.restore(old);
            outcome
        } else {
            self.split(is_sure, check, left)
        };
        (self.pending.is_decided[at], self.pending.has_happened[at]) = (false, false);
        outcome
    }

    pub(super) fn require(&mut self, step: &Step, condition: &Condition) -> Result<(), Breach> {
        let (judge, instance) = (self.judge, self.world.instance);
        let params = &instance.domain.operators[step.operator as usize].params;
        self.in_every_case(
            &mut |rough| rough.truth(condition, &mut step.args.to_vec()) == Some(true),
            &mut |world| match world.unmet(condition, params, &step.args) {
                Ok(None) => Ok(()),
                Ok(Some(condition)) => {
                    let step = instance.step_name(step);
                    Err(Breach::Step(StepError::Unmet { step, condition }))
                }
                Err(fault) => Err(Breach::Step(judge.fault_in(step, fault))),
            },
        )
    }

    /// Something that a step reads, which must be the same in every case.
    fn determinate<T: PartialEq>(
        &mut self,
        step: &Step,
        is_sure: Question<bool>,
        read: impl Fn(&mut World<'_>, &mut Bindings) -> Result<T, Fault>,
    ) -> Result<T, Breach> {
        let judge = self.judge;
        let read = |world: &mut World<'_>| {
            read(world, &mut step.args.to_vec())
                .map_err(|it| Breach::Step(judge.fault_in(step, it)))
        };
        let first = read(&mut self.world)?;
        self.in_every_case(
            &mut |rough| {
                // Where the cases left agree with each other, one of them stands for all.
                if is_sure(rough) && !rough.may_fail {
                    rough.culprit = None;
                }
                false
            },
            &mut |world| {
                (read(world)? == first)
                    .then_some(())
                    .ok_or_else(|| indeterminate(world, step))
            },
        )?;
        Ok(first)
    }

    pub(super) fn number(&mut self, step: &Step, number: &Number) -> Result<i64, Breach> {
        let is_sure = &mut |rough: &mut Rough<'_, '_>| {
            let (least, most) = rough.range(number, &mut step.args.to_vec());
            least == most
        };
        self.determinate(step, is_sure, |world, bindings| {
            world.number(number, bindings)
        })
    }

    pub(super) fn writes(&mut self, step: &Step, effects: &[Effect]) -> Result<Writes, Breach> {
        self.determinate(
            step,
            &mut |rough| rough.is_determinate(effects, &mut step.args.to_vec()),
            |world, bindings| world.writes(effects, bindings),
        )
    }

    /// Whether a condition surely has this truth.
    pub(super) fn is_surely(
        &mut self,
        (condition, truth): (&Condition, bool),
        args: &[u32],
    ) -> Result<bool, Breach> {
        let mut is_sure = true;
        let outcome = self.in_every_case(
            &mut |rough| rough.truth(condition, &mut args.to_vec()) == Some(truth),
            &mut |world| {
                is_sure = world.holds(condition, &mut args.to_vec())? == truth;
                is_sure.then_some(()).ok_or(Breach::TooManyCases)
            },
        );
        if is_sure {
            outcome.map(|()| true)
        } else {
            Ok(false)
        }
    }

    /// Checks the violations that read any of these atoms.
    pub(super) fn check_constraints(&mut self, changed: &[GroundAtom]) -> Result<(), Breach> {
        let instance = self.world.instance;
        for violation in self.violations_reading(changed) {
            let body = &instance.domain.constraints[violation.0 as usize].body;
            if !self.standing.lasting.contains(&violation)
                && !self.is_surely((body, false), &violation.1)?
            {
                return Err(violated(&self.world, &violation));
            }
        }
        Ok(())
    }

    /// Refuses writes that could worsen a violation that is there.
    pub(super) fn check_lasting(&mut self, writes: &Writes) -> Result<(), Breach> {
        if self.standing.lasting.is_empty() {
            return Ok(());
        }
        let changed: Vec<_> = writes.atoms().cloned().collect();
        let mut touched = self.violations_reading(&changed);
        touched.retain(|violation| self.standing.lasting.contains(violation));
        let judge = self.judge;
        for violation in &touched {
            // Reasons have no rough reading, so each pending step that touches it is decided.
            let rivals = (0..self.pending.writes.len()).filter(|&at| {
                let atoms: Vec<_> = self.pending.writes[at].atoms().cloned().collect();
                !self.pending.is_decided[at] && self.violations_reading(&atoms).contains(violation)
            });
            let rivals: Vec<_> = rivals.collect();
            let body = &judge.instance.domain.constraints[violation.0 as usize].body;
            self.in_every_case(
                &mut |rough| {
                    rough.culprit = rivals
                        .iter()
                        .copied()
                        .find(|&at| !rough.pending.is_decided[at]);
                    false
                },
                &mut |before| {
                    let state = before.state.clone().into_owned();
                    let mut after = judge.world(&state);
                    after.commit(writes.clone())?;
                    let is_worse = after.holds(body, &mut violation.1.to_vec())?
                        && (!before.holds(body, &mut violation.1.to_vec())?
                            || after.is_worse_than(before, violation)?);
                    if is_worse {
                        Err(violated(before, violation))
                    } else {
                        Ok(())
                    }
                },
            )?;
        }
        Ok(())
    }

    /// At least the violations whose truth depends on one of these atoms, sorted.
    fn violations_reading(&self, changed: &[GroundAtom]) -> Vec<Violation> {
        let (instance, mut found) = (self.world.instance, Vec::new());
        let domain = &instance.domain;
        let mut written = vec![false; domain.symbols.len()];
        changed
            .iter()
            .for_each(|atom| written[atom.symbol as usize] = true);
        if !domain.rules.is_empty() {
            written = domain.readers().spread(written);
        }
        for (index, constraint) in (0..).zip(&domain.constraints) {
            let mut patterns = Vec::new();
            constraint.body.for_each_atom(&mut |read: &Atom| {
                let blank = vec![None; constraint.params.len()];
                if domain.symbol(read.symbol).kind == SymbolKind::Derived {
                    patterns.extend(written[read.symbol as usize].then_some(blank));
                    return;
                }
                let alike = changed.iter().filter(|atom| atom.symbol == read.symbol);
                patterns.extend(alike.filter_map(|atom| matched(read, atom, blank.clone())));
            });
            patterns.sort_unstable();
            patterns.dedup();
            for pattern in patterns {
                let mut all = vec![crate::Args::new()];
                for (param, known) in constraint.params.iter().zip(pattern) {
                    let values: Vec<_> = match known {
                        Some(arg) => instance
                            .admits(param.extent, arg)
                            .then_some(arg)
                            .into_iter()
                            .collect(),
                        None => instance.bindings(param.extent).collect(),
                    };
                    let longer = all.iter().flat_map(|args| {
                        values
                            .iter()
                            .map(|&value| args.iter().copied().chain([value]).collect())
                    });
                    all = longer.collect();
                }
                found.extend(all.into_iter().map(|args| (index, args)));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// The parameters under which `read` can be `atom`.
fn matched(
    read: &Atom,
    atom: &GroundAtom,
    mut params: Vec<Option<u32>>,
) -> Option<Vec<Option<u32>>> {
    for (term, &arg) in read.args.iter().zip(&atom.args) {
        let fits = match *term {
            Term::Object(object) => object == arg,
            Term::Variable(slot) => {
                (params.get_mut(slot as usize)).is_none_or(|param| *param.get_or_insert(arg) == arg)
            }
        };
        fits.then_some(())?;
    }
    Some(params)
}

fn violated(world: &World<'_>, violation: &Violation) -> Breach {
    let constraint = world.instance.violation_name(violation);
    Breach::Violated { constraint }
}

pub(super) fn indeterminate(world: &World<'_>, step: &Step) -> Breach {
    let step = world.instance.step_name(step);
    Breach::Indeterminate { step }
}
