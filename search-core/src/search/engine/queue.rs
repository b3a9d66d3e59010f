//! A priority queue of ids: buckets for small integers, and a heap for everything else.

use super::Id;
use super::stacks::{Pool, Stack};
use crate::search::Cost;
use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// Ties from here up go to the heap. Two levels of 64-bit masks cover the rest.
const TIES: u32 = 64 * 64;
/// A heap this small is quicker than setting up buckets.
const SMALL_HEAP: usize = 24;

/// Gives ids by lowest priority and then lowest tie.
///
/// Each priority above the current one is a plain stack, with no ties stored, so an entry takes
/// four bytes. When its turn comes, the stack is dealt into a bucket per tie.
#[derive(Debug)]
pub struct Queue<C: Cost> {
    heap: BinaryHeap<Entry<C::Key>>,
    pool: Pool,
    /// `layers[i]` holds the priority `base + i`. Empty until the heap has outgrown `SMALL_HEAP`.
    layers: Vec<Stack>,
    base: u32,
    /// The layer that has been dealt into `ties`. Those below it are empty.
    current: usize,
    /// Bounds the number of layers, so that passing over empty ones stays cheap.
    pushes: usize,
    ties: Vec<Stack>,
    /// A bit for each bucket of `ties` that holds something, and a bit for each word of those.
    occupied: Vec<u64>,
    summary: u64,
}

impl<C: Cost> Default for Queue<C> {
    fn default() -> Self {
        Self {
            heap: BinaryHeap::new(),
            pool: Pool::default(),
            layers: Vec::new(),
            base: 0,
            current: 0,
            pushes: 0,
            ties: Vec::new(),
            occupied: Vec::new(),
            summary: 0,
        }
    }
}

impl<C: Cost> Queue<C> {
    pub fn clear(&mut self) {
        self.heap.clear();
        self.pool.clear();
        self.layers.clear();
        self.ties.clear();
        self.occupied.clear();
        (self.current, self.pushes, self.summary) = (0, 0, 0);
    }

    pub fn reserve(&mut self) {
        self.heap.reserve(SMALL_HEAP);
    }

    #[inline(always)]
    pub fn push(&mut self, priority: C, tie: u32, id: Id) {
        self.pushes += 1;
        match self.layer_of(priority) {
            Some(layer) if layer > self.current => self.pool.push(&mut self.layers[layer], id),
            Some(layer) if layer == self.current => self.push_current(tie, id),
            _ => self.heap.push(Entry::new(priority.key(), tie, id)),
        }
    }

    #[inline(always)]
    fn layer_of(&mut self, priority: C) -> Option<usize> {
        let priority = priority.narrow()?;
        let layer = priority.wrapping_sub(self.base) as usize;
        if layer < self.layers.len() {
            Some(layer)
        } else if self.layers.is_empty() && self.heap.len() < SMALL_HEAP {
            None
        } else {
            self.add_layer(priority)
        }
    }

    #[inline(never)]
    fn add_layer(&mut self, priority: u32) -> Option<usize> {
        if self.layers.is_empty() {
            self.base = C::from_key(self.heap.peek()?.key).narrow()?;
            self.layers.push(Stack::EMPTY);
        }
        let layer = priority.checked_sub(self.base)? as usize;
        if layer > self.pushes {
            return None;
        }
        self.layers
            .resize(self.layers.len().max(layer + 1), Stack::EMPTY);
        Some(layer)
    }

    #[inline]
    fn current_priority(&self) -> C {
        C::widen(self.base + self.current as u32)
    }

    #[inline(always)]
    fn push_current(&mut self, tie: u32, id: Id) {
        if tie >= TIES {
            return self
                .heap
                .push(Entry::new(self.current_priority().key(), tie, id));
        }
        let tie = tie as usize;
        if tie >= self.ties.len() {
            self.ties.resize(tie + 1, Stack::EMPTY);
            self.occupied.resize(tie / 64 + 1, 0);
        }
        self.pool.push(&mut self.ties[tie], id);
        self.occupied[tie / 64] |= 1 << (tie % 64);
        self.summary |= 1 << (tie / 64);
    }

    /// `tie_of(id, priority)` tells again the tie that an entry was pushed with. Without it, all
    /// ties are zero.
    #[inline(always)]
    pub fn pop(&mut self, tie_of: Option<impl Fn(Id, C) -> u32>) -> Option<Id> {
        self.pop_with_priority(tie_of).map(|(_, id)| id)
    }

    /// Like [`pop`](Self::pop), and tells the priority too.
    #[inline(always)]
    pub fn pop_with_priority(&mut self, tie_of: Option<impl Fn(Id, C) -> u32>) -> Option<(C, Id)> {
        let unpack = |entry: Entry<C::Key>| (C::from_key(entry.key), entry.id());
        if !C::IS_FLOAT && self.summary == 0 && self.current + 1 < self.layers.len() {
            self.open_next_layer(tie_of);
        }
        if C::IS_FLOAT || self.summary == 0 {
            return self.heap.pop().map(unpack);
        }
        let word = self.summary.trailing_zeros() as usize;
        let tie = word * 64 + self.occupied[word].trailing_zeros() as usize;
        if let Some(top) = self.heap.peek()
            && (top.key, top.tie()) < (self.current_priority().key(), tie as u32)
        {
            return self.heap.pop().map(unpack);
        }
        let id = self.pool.pop(&mut self.ties[tie]);
        if self.ties[tie].is_empty() {
            self.occupied[word] &= self.occupied[word] - 1;
            self.summary &= !(u64::from(self.occupied[word] == 0) << word);
        }
        Some((self.current_priority(), id))
    }

    /// Moves up to the next layer that holds something, but not past the top of the heap.
    fn open_next_layer(&mut self, tie_of: Option<impl Fn(Id, C) -> u32>) {
        while self.summary == 0
            && self.current + 1 < self.layers.len()
            && self
                .heap
                .peek()
                .is_none_or(|top| top.key > self.current_priority().key())
        {
            self.current += 1;
            let mut layer = std::mem::replace(&mut self.layers[self.current], Stack::EMPTY);
            let priority = self.current_priority();
            while !layer.is_empty() {
                let id = self.pool.pop(&mut layer);
                self.push_current(tie_of.as_ref().map_or(0, |tie_of| tie_of(id, priority)), id);
            }
        }
    }

    /// Every entry, by priority and then by tie.
    pub fn sorted(&self, tie_of: impl Fn(Id, C) -> u32) -> Vec<Id> {
        let current = self.ties.iter().map(|&stack| (self.current, stack));
        let mut entries = self.heap.clone().into_vec();
        for (layer, stack) in current.chain(self.layers.iter().copied().enumerate()) {
            let priority = C::widen(self.base + layer as u32);
            let entry = |id| Entry::new(priority.key(), tie_of(id, priority), id);
            entries.extend(self.pool.iter(stack).map(entry));
        }
        entries.sort_unstable();
        entries.into_iter().rev().map(Entry::id).collect()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.heap.as_slice()) + self.pool.bytes() + size_of_val(&self.layers[..])
    }
}

/// Greatest when it should leave the heap first. Among equals the newest state leaves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Entry<K> {
    key: K,
    tie_then_age: u64,
}

impl<K> Entry<K> {
    #[inline]
    fn new(key: K, tie: u32, id: Id) -> Self {
        Self {
            key,
            tie_then_age: u64::from(tie) << 32 | u64::from(!id),
        }
    }

    #[inline]
    fn tie(&self) -> u32 {
        (self.tie_then_age >> 32) as u32
    }

    #[inline]
    fn id(self) -> Id {
        !(self.tie_then_age as u32)
    }
}

impl<K: Ord> Ord for Entry<K> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (&other.key, other.tie_then_age).cmp(&(&self.key, self.tie_then_age))
    }
}

impl<K: Ord> PartialOrd for Entry<K> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    // The heap sifts with `<=`, whose result cannot be predicted; this form has no branch.
    #[inline]
    fn le(&self, other: &Self) -> bool {
        (other.key < self.key)
            | ((other.key == self.key) & (other.tie_then_age <= self.tie_then_age))
    }
}
