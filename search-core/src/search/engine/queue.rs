//! A priority queue of ids: buckets for small integers, and a heap for everything else.

use super::Id;
use super::heap::{Busy, Entry, Heap, MOST_MOVES};
use super::stacks::{Pool, Stack};
use crate::search::Cost;
use smallvec::SmallVec;

/// Ties from here up go to the heap. Two levels of 64-bit masks cover the rest.
const TIES: u32 = 64 * 64;
/// Where an entry without a tie ranks among those of its priority.
pub const UNTIED: u32 = 1;
/// Deferring ties adds at most one part in this many to the work.
const UNDEALT_SHARE: usize = 8;
const FIRST_TIES: usize = 256;
const FIRST_LAYERS: usize = 32;
/// The most layers that are added at once.
const MOST_NEW_LAYERS: usize = 1 << 16;
const FIRST_CHUNKS: usize = 8;

/// Gives ids by lowest priority and then lowest tie.
///
/// Each priority above the current one is a plain stack, with no ties stored, so an entry takes
/// four bytes. When its turn comes, the stack is dealt into a bucket per tie.
#[derive(Debug, Default)]
pub struct Queue<C: Cost> {
    heap: Heap<C::Key>,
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
    /// Whether only a part of the current layer has been dealt.
    is_dealing: bool,
    /// Ties matter only in the last layer, and dealing is dear. So if this is set, a layer is used
    /// as a plain stack until it has had its share of the work; `undealt_pops` counts that down.
    pub defers_ties: bool,
    undealt_pops: usize,
    pops: usize,
}

impl<C: Cost> Queue<C> {
    pub fn clear(&mut self) {
        self.heap.clear();
        self.pool.clear();
        self.layers.clear();
        self.ties.clear();
        self.occupied.clear();
        (self.pooled, self.current, self.summary) = (0, 0, 0);
        (self.undealt_pops, self.pops, self.is_dealing) = (0, 0, false);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.pooled + self.heap.len()
    }

    /// Either every push and pop has a tie, or none has.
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
        // A priority below the base wraps to one past the last layer, or further.
        let layer = priority.wrapping_sub(self.base) as usize;
        if layer < self.layers.len() {
            return Some(layer);
        }
        // Layers are few beside the states, so that passing over empty ones stays cheap.
        let most = (2 * id as usize + FIRST_LAYERS).min(self.layers.len() + MOST_NEW_LAYERS);
        (priority >= self.base && layer <= most || self.layers.is_empty())
            .then(|| self.add_layer(priority))
    }

    #[inline(never)]
    fn add_layer(&mut self, priority: u32) -> usize {
        if self.layers.is_empty() {
            self.base = priority;
            self.pool.reserve(FIRST_CHUNKS);
        }
        let layer = (priority - self.base) as usize;
        let layers = layer + (layer / 2).min(MOST_NEW_LAYERS);
        let possible = ((u32::MAX - self.base) as usize).saturating_add(1);
        self.layers
            .resize(layers.max(FIRST_LAYERS).min(possible), Stack::EMPTY);
        layer
    }

    #[inline(always)]
    fn current_priority(&self) -> C {
        C::widen(self.base + self.current as u32)
    }

    #[inline(always)]
    fn push_current(&mut self, tie: u32, id: Id) {
        // Like layers, buckets are few beside the states.
        let is_too_many = tie >= TIES || tie as usize > 2 * id as usize + FIRST_TIES;
        if tie as usize >= self.ties.len() && is_too_many {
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
    pub fn pop(
        &mut self,
        tie_of: Option<impl Fn(Id, C) -> u32>,
    ) -> Result<Option<Entry<C::Key>>, Busy> {
        if C::IS_FLOAT || self.pooled == 0 {
            return self.heap.pop();
        }
        let rival = self.heap.peek()?.map(|top| (top.key, top.tie()));
        let Some(tie) = self.least_pooled(rival.map(|rival| rival.0), tie_of.as_ref())? else {
            return self.heap.pop();
        };
        let key = self.current_priority().key();
        if rival.is_some_and(|rival| rival < (key, tie)) {
            return self.heap.pop();
        }
        self.pooled -= 1;
        if tie_of.is_some() {
            self.pops += usize::from(self.defers_ties);
            self.undealt_pops = self.undealt_pops.saturating_sub(1);
        }
        if tie_of.is_none() || self.summary == 0 {
            let id = self.pool.pop(&mut self.layers[self.current]);
            return Ok(Some(Entry::new(key, tie, id)));
        }
        let (bucket, word) = (&mut self.ties[tie as usize], tie as usize / 64);
        let id = self.pool.pop(bucket);
        let occupied = &mut self.occupied[word];
        *occupied &= !(u64::from(bucket.is_empty()) << (tie % 64));
        self.summary &= !(u64::from(*occupied == 0) << word);
        Ok(Some(Entry::new(key, tie, id)))
    }

    /// [`Self::pop`], however long it takes, as the key of the priority and the id.
    #[inline(always)]
    pub fn pop_with_priority(
        &mut self,
        tie_of: Option<impl Fn(Id, C) -> u32>,
    ) -> Option<(C::Key, Id)> {
        loop {
            if let Ok(entry) = self.pop(tie_of.as_ref()) {
                return entry.map(|entry| (entry.key, entry.id()));
            }
        }
    }

    /// Whether something would now leave before `popped`, which left earlier.
    #[inline(always)]
    pub fn has_better_than(
        &mut self,
        popped: &Entry<C::Key>,
        tie_of: Option<impl Fn(Id, C) -> u32>,
    ) -> Result<bool, Busy> {
        let least = self.least_pooled(Some(popped.key), tie_of)?;
        if least
            .is_some_and(|tie| Entry::new(self.current_priority().key(), tie, 0).outranks(popped))
        {
            return Ok(true);
        }
        let top = self.heap.peek()?;
        Ok(top.is_some_and(|top| top.outranks(popped)))
    }

    /// Moves up to the first layer that holds something, but not past `limit`, and gives its least tie.
    #[inline(always)]
    fn least_pooled(
        &mut self,
        limit: Option<C::Key>,
        tie_of: Option<impl Fn(Id, C) -> u32>,
    ) -> Result<Option<u32>, Busy> {
        if C::IS_FLOAT || self.pooled == 0 {
            return Ok(None);
        }
        if tie_of.is_none() || self.summary == 0 || self.is_dealing {
            if self.climb(limit, tie_of.is_some()).is_none() {
                return Ok(None);
            }
            let Some(tie_of) = tie_of.filter(|_| self.undealt_pops == 0) else {
                return Ok(Some(UNTIED));
            };
            self.deal(tie_of, MOST_MOVES);
            // Dealing may also have sent entries to the heap.
            if self.is_dealing || self.summary == 0 {
                return Err(Busy);
            }
        }
        let word = self.summary.trailing_zeros();
        Ok(Some(
            word * 64 + self.occupied[word as usize].trailing_zeros(),
        ))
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
        let Ok(limit) = self.heap.peek().map(|top| top.map(|top| top.key)) else {
            return MOST_MOVES;
        };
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
        self.is_dealing = !self.layers[self.current].is_empty();
        dealt
    }

    /// `entries` and every entry of the queue, by priority and then by tie.
    pub fn sorted(
        &self,
        mut entries: Vec<Entry<C::Key>>,
        tie_of: impl Fn(Id, C) -> u32,
    ) -> Vec<Id> {
        let current = self.ties.iter().map(|&stack| (self.current, stack));
        entries.extend(self.heap.iter());
        for (layer, stack) in current.chain(self.layers.iter().copied().enumerate()) {
            let priority = C::widen(self.base.saturating_add(layer as u32));
            let entry = |id| Entry::new(priority.key(), tie_of(id, priority), id);
            entries.extend(self.pool.iter(stack).map(entry));
        }
        entries.sort_unstable();
        entries.into_iter().rev().map(Entry::id).collect()
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.heap.bytes() + self.pool.bytes() + size_of_val(&self.layers[..])
    }
}
