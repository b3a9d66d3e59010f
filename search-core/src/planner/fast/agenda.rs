//! A priority queue for one sweep of Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const END: u32 = u32::MAX;

/// Gives items by rising cost. No item may cost less than the last one taken.
pub(super) struct Agenda {
    /// For each small cost, its latest entry.
    heads: Vec<u32>,
    /// An item, and the entry before it of the same cost.
    entries: Vec<(u32, u32)>,
    current: usize,
    /// The heads from here up are unused.
    top: usize,
    dear: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Agenda {
    /// Costs below `buckets` take constant time.
    pub fn new(buckets: usize) -> Self {
        Self {
            heads: vec![END; buckets],
            entries: Vec::new(),
            current: 0,
            top: 0,
            dear: BinaryHeap::new(),
        }
    }

    pub fn clear(&mut self) {
        self.heads[self.current..self.top].fill(END);
        self.entries.clear();
        self.dear.clear();
        (self.current, self.top) = (0, 0);
    }

    #[inline]
    pub fn push(&mut self, cost: u32, item: u32) {
        match self.heads.get_mut(cost as usize) {
            Some(head) => {
                let before = std::mem::replace(head, self.entries.len() as u32);
                self.entries.push((item, before));
                self.top = self.top.max(cost as usize + 1);
            }
            None => self.dear.push(Reverse((cost, item))),
        }
    }

    /// The lowest cost, and an item that has it.
    #[inline]
    pub fn pop(&mut self) -> Option<(u32, u32)> {
        while self.current < self.top {
            let head = &mut self.heads[self.current];
            if let Some(&(item, before)) = self.entries.get(*head as usize) {
                *head = before;
                return Some((self.current as u32, item));
            }
            self.current += 1;
        }
        self.dear.pop().map(|entry| entry.0)
    }
}
