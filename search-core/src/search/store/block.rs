//! The successors of a block of states, made ahead of their expansion.

use super::{StateSet, Successor};
use crate::search::engine::{Id, prefetch};
use std::hint::select_unpredictable;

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
        let states = &set.states[..];
        let last = states.len() as Id - 1;
        self.kept.clear();
        self.kept.extend(self.made.iter().map(|new| {
            let guess = set.table.guess(new.hash);
            let twin = select_unpredictable(guess < last, guess, last);
            prefetch(states, twin as usize);
            twin
        }));
        // Each position overwrites a twin that has already been read.
        let (kept, mut count) = (&mut self.kept[..], 0);
        for (index, new) in self.made.iter().enumerate() {
            let twin = kept[index];
            let is_new = states[twin as usize] != new.state;
            kept[count] = index as u32;
            count += usize::from(is_new | matters(new.place as usize, twin, new.cost));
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
