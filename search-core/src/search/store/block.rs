//! The successors of a block of states, made ahead of their expansion.

use super::{StateSet, Successor};
use crate::search::engine::Id;

/// Here a successor's `place` is that of its parent in the block.
pub(super) struct Block<State, C> {
    pub made: Vec<Successor<State, C>>,
    /// The positions in `made` of those that survived sifting.
    kept: Vec<u32>,
    next: usize,
}

impl<State, C> Default for Block<State, C> {
    #[inline]
    fn default() -> Self {
        Self {
            made: Vec::new(),
            kept: Vec::new(),
            next: 0,
        }
    }
}

impl<State: Eq, C: Copy> Block<State, C> {
    /// Drops most of the repeats that do not matter, and returns how many. Whether a state is new
    /// cannot be predicted, so the loop does not branch on it.
    #[inline(always)]
    pub fn sift(&mut self, set: &StateSet<State>, matters: impl Fn(usize, Id, C) -> bool) -> u64 {
        let last = set.states.len() - 1;
        self.kept.resize(self.made.len(), 0);
        let (kept, mut count) = (&mut self.kept[..], 0);
        for (index, new) in (0..).zip(&self.made) {
            let twin = last.min(set.table.guess(new.hash) as usize);
            let is_new = set.states[twin] != new.state;
            kept[count] = index;
            count += usize::from(is_new | matters(new.place as usize, twin as Id, new.cost));
        }
        self.kept.truncate(count);
        self.next = 0;
        (self.made.len() - count) as u64
    }

    /// The next successor of the parent at `place`, passing over those of earlier parents.
    #[inline(always)]
    pub fn next_of(&mut self, place: usize) -> Option<&Successor<State, C>> {
        loop {
            let new = &self.made[*self.kept.get(self.next)? as usize];
            if new.place as usize > place {
                return None;
            }
            self.next += 1;
            if new.place as usize == place {
                return Some(new);
            }
        }
    }
}
