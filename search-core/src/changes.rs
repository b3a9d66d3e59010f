//! What differs between two states, for showing to a person.

use crate::State;
use crate::model::{GroundAtom, Instance, Value};

/// An item of [`State::entries`](crate::State::entries).
pub(crate) type Entry = (GroundAtom, Value);

/// An atom whose value differs. `None` is a false fact, or a value that was never given.
pub(crate) struct Change {
    pub atom: GroundAtom,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// The differences between two states of one problem, in the order of their atoms.
pub(crate) fn between(before: &State, after: &State) -> Vec<Change> {
    let stated = |value: Option<Value>| value.filter(|&value| value != Value::Truth(false));
    let change = |atom| Change {
        before: stated(before.get(&atom)),
        after: stated(after.get(&atom)),
        atom,
    };
    Vec::from_iter(before.differing_atoms(after).into_iter().map(change))
}

impl Change {
    /// `+` for what begins to hold, `-` for what ceases to, and `~` for a new value.
    pub fn sign(&self) -> char {
        match (self.before, self.after) {
            (None, _) => '+',
            (_, None) => '-',
            _ => '~',
        }
    }

    /// Such as `on(A, B)` or `fuel = 6 (was 7)`.
    pub fn text(&self, instance: &Instance) -> String {
        let shown = self.after.or(self.before).unwrap_or(Value::Truth(true));
        let text = instance.entry_name(&self.atom, shown);
        match self.after.and(self.before) {
            Some(old) => format!("{text} (was {})", instance.value_name(old)),
            None => text,
        }
    }
}
