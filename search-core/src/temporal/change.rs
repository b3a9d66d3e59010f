//! What one moment of a step does to each variable and number.

use std::sync::Arc;

use crate::ground::PHANTOM;
use crate::model::{Arithmetic, Update};
use crate::task::{FactId, Failure, Variables, When, Write};

/// A variable by its id or, counted on from there, a number by its word.
pub(super) type Resource = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Change {
    Fact(FactId),
    Set(i64),
    Add(i64),
    AddReal(i64),
}

impl Change {
    /// Whether the order of two changes to one resource makes no difference. PDDL never lets two
    /// assignments to a number coincide.
    pub fn commutes(self, other: Self, is_pddl: bool) -> bool {
        match (self, other) {
            (Self::Add(_), Self::Add(_)) | (Self::AddReal(_), Self::AddReal(_)) => true,
            (Self::Set(_), _) if is_pddl => false,
            _ => self == other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Delta {
    pub resource: Resource,
    pub change: Change,
}

/// Sorted. Only the increases to an `f64` share a resource.
pub(super) type Deltas = Arc<[Delta]>;

/// Those that change something.
pub(super) fn real(deltas: &[Delta]) -> &[Delta] {
    let phantoms = deltas.iter().rev().take_while(|it| it.resource >= PHANTOM);
    &deltas[..deltas.len() - phantoms.count()]
}

/// What some effects come to in a state.
pub(super) fn resolve(whens: &[When], vars: &Variables, state: &[u64]) -> Result<Deltas, Failure> {
    let (mut all, first_word) = (Vec::new(), vars.vars.len() as Resource);
    let mut assigned = Vec::new();
    for when in whens {
        if !when.test.holds(vars, state)? {
            continue;
        }
        for write in &when.writes {
            let (resource, change) = match *write {
                Write::Delete(fact @ PHANTOM..) => (fact, Change::Fact(fact)),
                Write::Add(fact) | Write::Delete(fact) => (vars.var_id(fact), Change::Fact(fact)),
                Write::Assign(fact) => {
                    assigned.push(vars.var_id(fact));
                    (vars.var_id(fact), Change::Fact(fact))
                }
                Write::Update(word, update, ref amount) => {
                    let amount = amount.value(vars, state)?;
                    let change = match update {
                        Update::Set => Change::Set(amount),
                        Update::Increase => Change::Add(amount),
                        Update::Decrease => Change::Add(Arithmetic::Subtract.apply(0, amount)?),
                        Update::RealIncrease => Change::AddReal(amount),
                        Update::RealDecrease => Change::AddReal(-amount),
                    };
                    (first_word + word, change)
                }
            };
            all.push(Delta { resource, change });
        }
    }
    all.sort_unstable();
    let mut merged: Vec<Delta> = Vec::with_capacity(all.len());
    for delta in all {
        let Some(last) = merged
            .last_mut()
            .filter(|last| last.resource == delta.resource)
        else {
            merged.push(delta);
            continue;
        };
        match (last.change, delta.change) {
            (Change::AddReal(_), _) => merged.push(delta),
            (Change::Add(one), Change::Add(other)) => {
                last.change = Change::Add(Arithmetic::Add.apply(one, other)?)
            }
            (one, other) if one == other => {}
            // An addition wins over a deletion.
            (Change::Fact(_), _) if !assigned.contains(&delta.resource) => *last = delta,
            (Change::Set(value), change) => {
                let old = state[(delta.resource - first_word) as usize] as i64;
                (changed(old, change)? == value)
                    .then_some(())
                    .ok_or(Failure::Conflict)?;
            }
            _ => return Err(Failure::Conflict),
        }
    }
    Ok(merged.into())
}

fn changed(old: i64, change: Change) -> Result<i64, Failure> {
    Ok(match change {
        Change::Add(amount) => Arithmetic::Add.apply(old, amount)?,
        Change::AddReal(amount) => Arithmetic::RealAdd.apply(old, amount)?,
        Change::Set(value) => value,
        Change::Fact(_) => old,
    })
}

/// Makes the changes, and leaves the derived variables as they were.
pub(super) fn apply(deltas: &[Delta], vars: &Variables, state: &mut [u64]) -> Result<(), Failure> {
    for delta in real(deltas) {
        if let Change::Fact(fact) = delta.change {
            vars.establish(fact, state);
        } else {
            let word = &mut state[delta.resource as usize - vars.vars.len()];
            *word = changed(*word as i64, delta.change)? as u64;
        }
    }
    Ok(())
}

/// What gives back all that some deletions and decreases take.
pub(super) fn undone(deltas: &[Delta]) -> Deltas {
    let opposite = |delta: &Delta| Delta {
        change: match delta.change {
            Change::Fact(fact) => Change::Fact(fact + 1),
            Change::Add(amount) => Change::Add(amount.saturating_neg()),
            Change::AddReal(amount) => Change::AddReal(-amount),
            set @ Change::Set(_) => set,
        },
        ..*delta
    };
    real(deltas).iter().map(opposite).collect()
}
