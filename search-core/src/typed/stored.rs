//! A plan as data that outlives the program.

use serde::{Serialize, Serializer};

use crate::Plan;

/// A plan is stored as the sequence of its actions. Read that back as a `Vec` of actions, and make
/// it a plan again with [`Typed::restore`](crate::Typed::restore), which checks it.
impl<State, Action: Serialize, Cost: Copy> Serialize for Plan<State, Action, Cost> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.actions().serialize(serializer)
    }
}
