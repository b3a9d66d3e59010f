//! The start state as the problem gives it, ready for look-up.

use super::ProblemError;
use super::tuples::{Tuples, key};
use crate::model::{Instance, Value};

#[derive(Debug)]
pub(crate) struct Given {
    atoms: Tuples,
    values: Vec<Value>,
}

impl Given {
    pub fn new(instance: &Instance) -> Result<Self, ProblemError> {
        let mut atoms = Tuples::with_capacity(instance.init.len());
        let mut values = Vec::with_capacity(instance.init.len());
        for (atom, value) in &instance.init {
            let (id, new) = atoms.insert(&key(atom.symbol, &atom.args));
            if new {
                values.push(*value);
            } else if values[id as usize] != *value {
                return Err(ProblemError::GivenTwice {
                    name: instance.atom_name(atom),
                    first: instance.value_name(values[id as usize]),
                    second: instance.value_name(*value),
                });
            }
        }
        Ok(Self { atoms, values })
    }

    #[inline]
    pub fn get(&self, atom: &[u32]) -> Option<Value> {
        self.atoms.find(atom).map(|id| self.values[id as usize])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[u32], Value)> {
        self.atoms.lists.iter().zip(self.values.iter().copied())
    }
}
