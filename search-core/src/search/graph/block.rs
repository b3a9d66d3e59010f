//! Successors that are made before they are looked up, so that their cache misses overlap.

use super::nodes::Nodes;
use crate::search::engine::{Id, prefetch};
use crate::search::rules::Ruling;
use std::hint::select_unpredictable;

/// The most states that are prepared at once.
pub(super) const BLOCK: usize = 64;
/// No further state is prepared once there are this many successors, which fill the nearest caches.
const MOST_SUCCESSORS: usize = 1 << 10;

#[derive(Clone)]
pub(super) struct Successor<State, Action, C> {
    pub state: State,
    pub action: Action,
    pub cost: C,
    pub hash: u32,
    /// In a block, the place of its parent; or else its own among the moves.
    pub place: u32,
}

/// The successors of several states that are soon to be expanded.
pub(super) struct Block<State, C> {
    pub made: Vec<Successor<State, (), C>>,
    /// For each parent that has been prepared, where its successors end in `made`.
    pub ends: Vec<u32>,
    /// The positions in `made` of those that survived sifting.
    kept: Vec<u32>,
    next: usize,
}

impl<State, C> Default for Block<State, C> {
    fn default() -> Self {
        Self {
            made: Vec::new(),
            ends: Vec::new(),
            kept: Vec::new(),
            next: 0,
        }
    }
}

impl<State: Eq, C: Copy> Block<State, C> {
    #[inline]
    pub fn is_full(&self) -> bool {
        self.made.len() >= MOST_SUCCESSORS
    }

    /// Drops most repeats, but for those where `matters(the parent's place, the cost of the step,
    /// the stored label)`. Whether a state is new cannot be predicted, so the loop does not branch on it.
    #[inline(always)]
    pub fn sift<Label: Copy>(
        &mut self,
        nodes: &Nodes<State, Label>,
        rules: &impl Ruling<State>,
        matters: impl Fn(usize, C, Label) -> bool,
    ) {
        let list = &nodes.list[..];
        let last = list.len() as Id - 1;
        self.kept.clear();
        self.kept.extend(self.made.iter().map(|new| {
            let guess = nodes.guess(&new.state, new.hash, rules);
            let twin = select_unpredictable(guess < last, guess, last);
            prefetch(list, twin as usize);
            twin
        }));
        // Each position overwrites a twin that has already been read.
        let (kept, mut count) = (&mut self.kept[..], 0);
        for (index, new) in self.made.iter().enumerate() {
            let twin = &list[kept[index] as usize];
            let is_new = twin.state != new.state;
            kept[count] = index as u32;
            count += usize::from(is_new | matters(new.place as usize, new.cost, twin.label));
        }
        self.kept.truncate(count);
        self.next = 0;
    }

    /// How many successors the parent at `place` had before the sifting.
    #[inline(always)]
    pub fn count_of(&self, place: usize) -> u64 {
        let start = self.ends.get(place.wrapping_sub(1)).map_or(0, |&end| end);
        (self.ends[place] - start).into()
    }

    /// The next successor of the parent at `place`, passing over those of earlier parents.
    #[inline(always)]
    pub fn next_of(&mut self, place: usize) -> Option<&Successor<State, (), C>> {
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
