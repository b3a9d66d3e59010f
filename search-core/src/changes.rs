//! What differs between two states, for showing to a person.

use std::cmp::Ordering;

use crate::model::{GroundAtom, Instance, Value};

/// An item of [`State::entries`](crate::State::entries).
pub(crate) type Entry = (GroundAtom, Value);

/// An atom whose value differs. `None` is a false fact, or a value that was never given.
pub(crate) struct Change {
    pub atom: GroundAtom,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// The differences between two sorted lists of entries, in the order of their atoms.
pub(crate) fn between(mut before: &[Entry], mut after: &[Entry]) -> Vec<Change> {
    let mut changes = Vec::new();
    loop {
        let order = match (before.first(), after.first()) {
            (Some(old), Some(new)) => old.0.cmp(&new.0),
            (Some(_), None) => Ordering::Less,
            _ => Ordering::Greater,
        };
        let old = order.is_le().then(|| before.split_off_first()).flatten();
        let new = order.is_ge().then(|| after.split_off_first()).flatten();
        let Some((atom, _)) = old.or(new) else {
            return changes;
        };
        if old != new {
            changes.push(Change {
                atom: atom.clone(),
                before: old.map(|entry| entry.1),
                after: new.map(|entry| entry.1),
            });
        }
    }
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

/// `1 step`, `2 steps`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
