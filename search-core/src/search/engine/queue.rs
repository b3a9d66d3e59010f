//! A priority queue of ids: buckets for small integers, and a heap for everything else.

use super::Id;
use super::stacks::{Pool, Stack};
use crate::search::Cost;
use smallvec::SmallVec;
use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// Ties from here up go to the heap. Two levels of 64-bit masks cover the rest.
const TIES: u32 = 64 * 64;
/// Where an entry without a tie ranks among those of its priority.
const UNTIED: u32 = 1;
/// Deferring ties adds at most one part in this many to the work.
const UNDEALT_SHARE: usize = 8;
const FIRST_LAYERS: usize = 32;
const FIRST_CHUNKS: usize = 8;

/// Gives ids by lowest priority and then lowest tie.
///
/// Each priority above the current one is a plain stack, with no ties stored, so an entry takes
/// four bytes. When its turn comes, the stack is dealt into a bucket per tie.
#[derive(Debug)]
pub struct Queue<C: Cost> {
    heap: BinaryHeap<Entry<C::Key>>,
    pool: Pool,
    /// How many entries are in the pool.
    pooled: usize,
    /// `layers[i]` holds the priority `base + i`.
    layers: Vec<Stack>,
    base: u32,
    /// The layers below this one are empty, and `ties` belongs to it.
    current: usize,
    ties: Vec<Stack>,
    /// A bit for each bucket of `ties` that holds something, and a bit for each word of those.
    occupied: SmallVec<[u64; 2]>,
    summary: u64,
    /// Ties matter only in the last layer, and dealing is dear. So if this is set, a layer is used
    /// as a plain stack until it has had its share of the work; `undealt_pops` counts that down.
    pub defers_ties: bool,
    undealt_pops: usize,
    pops: usize,
}

impl<C: Cost> Default for Queue<C> {
    #[inline]
    fn default() -> Self {
        Self {
            heap: BinaryHeap::new(),
            pool: Pool::default(),
            pooled: 0,
            layers: Vec::new(),
            base: 0,
            current: 0,
            ties: Vec::new(),
            occupied: SmallVec::new(),
            summary: 0,
            defers_ties: false,
            undealt_pops: 0,
            pops: 0,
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
        (self.pooled, self.current, self.summary) = (0, 0, 0);
        (self.undealt_pops, self.pops) = (0, 0);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.pooled + self.heap.len()
    }

    /// With no `tie`, an entry may leave before or after those of its priority that have one.
    #[inline(always)]
    pub fn push(&mut self, priority: C, tie: impl Into<Option<u32>>, id: Id) {
        let tie = tie.into();
        match (self.layer_of(priority, id), tie) {
            (Some(layer), Some(tie)) if self.undealt_pops == 0 && layer == self.current => {
                self.push_current(tie, id)
            }
            (Some(layer), _) if layer >= self.current => {
                self.pooled += 1;
                self.pool.push(&mut self.layers[layer], id);
            }
            _ => self
                .heap
                .push(Entry::new(priority.key(), tie.unwrap_or(UNTIED), id)),
        }
    }

    /// Pushes an entry that leaves before all of its priority that have no tie.
    #[cold]
    pub fn push_ahead_of_untied(&mut self, priority: C, id: Id) {
        self.heap.push(Entry::new(priority.key(), UNTIED - 1, id));
    }

    #[inline(always)]
    fn layer_of(&mut self, priority: C, id: Id) -> Option<usize> {
        let priority = priority.narrow()?;
        let layer =
            (u64::from(priority).wrapping_sub(self.base.into())).min(u32::MAX.into()) as usize;
        if layer < self.layers.len() {
            Some(layer)
        } else {
            self.add_layer(priority, id)
        }
    }

    #[inline(never)]
    fn add_layer(&mut self, priority: u32, id: Id) -> Option<usize> {
        if self.layers.is_empty() {
            self.base = priority;
            self.pool.reserve(FIRST_CHUNKS);
        }
        let layer = priority.checked_sub(self.base)? as usize;
        // Layers are few beside the states, so that passing over empty ones stays cheap.
        if layer > 2 * id as usize + FIRST_LAYERS {
            return None;
        }
        self.layers
            .resize((layer + layer / 2).max(FIRST_LAYERS), Stack::EMPTY);
        Some(layer)
    }

    #[inline(always)]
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
            self.ties.resize((tie | 15) + 1, Stack::EMPTY);
            self.occupied.resize(tie / 64 + 1, 0);
        }
        self.occupied[tie / 64] |= 1 << (tie % 64);
        self.summary |= 1 << (tie / 64);
        self.pooled += 1;
        self.pool.push(&mut self.ties[tie], id);
    }

    /// `tie_of(id, priority)` tells again the tie that an entry was pushed with.
    #[inline(always)]
    pub fn pop(&mut self, tie_of: Option<impl Fn(Id, C) -> u32>) -> Option<Entry<C::Key>> {
        let Some(tie) = self.least_pooled(self.heap.peek().map(|top| top.key), tie_of.as_ref())
        else {
            return self.heap.pop();
        };
        let key = self.current_priority().key();
        if self
            .heap
            .peek()
            .is_some_and(|top| (top.key, top.tie()) < (key, tie))
        {
            return self.heap.pop();
        }
        self.pooled -= 1;
        if tie_of.is_some() {
            self.pops += usize::from(self.defers_ties);
            self.undealt_pops = self.undealt_pops.saturating_sub(1);
        }
        if self.summary == 0 {
            return Some(Entry::new(
                key,
                tie,
                self.pool.pop(&mut self.layers[self.current]),
            ));
        }
        let (bucket, word) = (&mut self.ties[tie as usize], tie as usize / 64);
        let id = self.pool.pop(bucket);
        let occupied = &mut self.occupied[word];
        *occupied &= !(u64::from(bucket.is_empty()) << (tie % 64));
        self.summary &= !(u64::from(*occupied == 0) << word);
        Some(Entry::new(key, tie, id))
    }

    /// [`Self::pop`], as the key of the priority and the id.
    #[inline(always)]
    pub fn pop_with_priority(
        &mut self,
        tie_of: Option<impl Fn(Id, C) -> u32>,
    ) -> Option<(C::Key, Id)> {
        self.pop(tie_of).map(|entry| (entry.key, entry.id()))
    }

    /// Whether something would now leave before `popped`, which left earlier.
    #[inline(always)]
    pub fn has_better_than(
        &mut self,
        popped: &Entry<C::Key>,
        tie_of: Option<impl Fn(Id, C) -> u32>,
    ) -> bool {
        let is_better =
            |key, tie| (key < popped.key) | ((key == popped.key) & (tie < popped.tie()));
        let least = self.least_pooled(Some(popped.key), tie_of);
        least.is_some_and(|tie| is_better(self.current_priority().key(), tie))
            || self
                .heap
                .peek()
                .is_some_and(|top| is_better(top.key, top.tie()))
    }

    /// Moves up to the first layer that holds something, but not past `limit`, and gives its least tie.
    #[inline(always)]
    fn least_pooled(
        &mut self,
        limit: Option<C::Key>,
        tie_of: Option<impl Fn(Id, C) -> u32>,
    ) -> Option<u32> {
        if C::IS_FLOAT || self.pooled == 0 {
            return None;
        }
        if self.summary == 0 {
            self.climb(limit, tie_of.is_some())?;
            let Some(tie_of) = tie_of.filter(|_| self.undealt_pops == 0) else {
                return Some(UNTIED);
            };
            self.deal(tie_of, usize::MAX);
            if self.summary == 0 {
                return None;
            }
        }
        let word = self.summary.trailing_zeros();
        Some(word * 64 + self.occupied[word as usize].trailing_zeros())
    }

    /// Moves up to the first layer that holds something, unless that lies past `limit`.
    #[inline(always)]
    fn climb(&mut self, limit: Option<C::Key>, has_ties: bool) -> Option<()> {
        while self.layers[self.current].is_empty() {
            if limit.is_some_and(|limit| limit <= self.current_priority().key()) {
                return None;
            }
            self.current += 1;
            if has_ties {
                self.undealt_pops = self.pops / UNDEALT_SHARE;
            }
        }
        Some(())
    }

    /// Deals up to `most` entries that the next pop would have to, and counts them.
    /// Calling this until there are none keeps a large layer from holding up a time slice.
    #[inline]
    pub fn deal_ahead(&mut self, tie_of: impl Fn(Id, C) -> u32, most: usize) -> usize {
        let limit = self.heap.peek().map(|top| top.key);
        if self.pooled == 0 || self.summary == 0 && self.climb(limit, true).is_none() {
            return 0;
        }
        self.deal(tie_of, most)
    }

    fn deal(&mut self, tie_of: impl Fn(Id, C) -> u32, most: usize) -> usize {
        let (priority, mut dealt) = (self.current_priority(), 0);
        while dealt < most && !self.layers[self.current].is_empty() {
            let id = self.pool.pop(&mut self.layers[self.current]);
            dealt += 1;
            self.pooled -= 1;
            self.push_current(tie_of(id, priority), id);
        }
        dealt
    }

    /// `entries` and every entry of the queue, by priority and then by tie.
    pub fn sorted(
        &self,
        mut entries: Vec<Entry<C::Key>>,
        tie_of: impl Fn(Id, C) -> u32,
    ) -> Vec<Id> {
        let current = self.ties.iter().map(|&stack| (self.current, stack));
        entries.extend(&self.heap);
        for (layer, stack) in current.chain(self.layers.iter().copied().enumerate()) {
            let priority = C::widen(self.base.saturating_add(layer as u32));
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
pub struct Entry<K> {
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
    pub fn id(self) -> Id {
        !(self.tie_then_age as u32)
    }
}

impl<K: Ord + Copy + Into<u128>> Ord for Entry<K> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (&other.key, other.tie_then_age).cmp(&(&self.key, self.tie_then_age))
    }
}

impl<K: Ord + Copy + Into<u128>> PartialOrd for Entry<K> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    // The heap sifts with `<=`, whose result cannot be predicted; one wide comparison has no branch.
    #[inline]
    fn le(&self, other: &Self) -> bool {
        let wide = |entry: &Self| entry.key.into() << 64 | u128::from(entry.tie_then_age);
        if size_of::<K>() <= size_of::<u64>() {
            wide(other) <= wide(self)
        } else {
            self.cmp(other).is_le()
        }
    }
}
