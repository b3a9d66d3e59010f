//! A hash table of ids, whose states are kept elsewhere.

use super::Id;
use super::hints::{lanes_equal, prefetch};

const FIRST_SLOTS: usize = 64;
/// Up to this many slots a table grows fourfold, since its memory hardly counts.
const SMALL_SLOTS: usize = 1 << 12;
/// Up to this many slots a table grows at once, in about 0.1 ms.
const QUICK_SLOTS: usize = 1 << 16;
/// Past this many slots a table is large: it has left the near caches, and is kept fuller.
const SPARSE_SLOTS: usize = 1 << 20;
/// The same for a dense table, which gives up its spare slots early.
const DENSE_SPARSE_SLOTS: usize = 1 << 12;
const GROUP: usize = 4;
const OCCUPIED: u32 = 1 << 31;

/// Open addressing over 32-bit slots. A table of 2^k slots holds fewer than 2^k ids, so a slot has
/// k bits for the id. The top k bits of a hash pick the first slot; the others go in the slot as a
/// tag, which settles most mismatches without a look at the state.
///
/// A small table is kept sparse, so that most look-ups end at their first slot. In a large one,
/// look-ups compare a group of four slots at once.
///
/// It grows by filing every id anew, so the old slots are freed before the new ones are made.
#[derive(Debug, Default)]
pub struct IdTable {
    slots: Vec<u32>,
    id_bits: u32,
    /// How many ids fit before the table must grow. None do while it is growing.
    room: usize,
    /// While the table grows, how many ids have been filed anew.
    refiled: Option<usize>,
    is_large: bool,
    /// Lets a large table fill to three quarters, not a half, which saves memory and costs time.
    /// The hashes must then be well mixed.
    pub is_dense: bool,
}

/// The slot where a state that was not found belongs, and its tag.
pub struct Vacancy {
    index: usize,
    tag: u32,
}

impl IdTable {
    /// One step of growth clears this many slots, or files this many ids. Either takes 0.1 ms or less.
    pub const SLOTS_PER_STEP: usize = 1 << 16;
    pub const IDS_PER_STEP: usize = 1 << 12;
    /// About the turns of a tight loop that one step of growth takes.
    pub const STEP_WORK: usize = 2 * Self::IDS_PER_STEP;

    #[inline]
    pub fn clear(&mut self) {
        self.slots.clear();
        (self.id_bits, self.room, self.refiled, self.is_large) = (0, 0, None, false);
    }

    /// Makes room at once for `more` ids beyond the `stored` ones, which are `0..stored`.
    #[inline]
    pub fn reserve(&mut self, stored: usize, more: usize, hash_of: impl Fn(Id) -> u32) {
        if stored + more > self.room {
            self.grow(stored, more, hash_of);
        }
    }

    /// Takes one short step of growth if a big table is nearly full, and says so. After a step,
    /// nothing may be looked up until this returns false or room has been reserved.
    ///
    /// The first step writes no memory, but [`Self::bytes`] then counts all that the others will.
    #[inline]
    pub fn grow_in_steps(&mut self, stored: usize, hash_of: impl Fn(Id) -> u32) -> bool {
        let is_due = self.size() > QUICK_SLOTS && stored + self.size() / 16 > self.room;
        if is_due {
            self.take_step(stored, &hash_of);
        }
        is_due
    }

    /// Begins to grow, in steps, to a size that suits more than `stored` ids.
    pub fn begin_for(&mut self, stored: usize) {
        self.begin_growth((4 * stored).next_power_of_two());
    }

    /// The number of slots, once any growth is over.
    #[inline]
    fn size(&self) -> usize {
        1 << self.id_bits
    }

    fn is_large_at(&self, size: usize) -> bool {
        size > if self.is_dense {
            DENSE_SPARSE_SLOTS
        } else {
            SPARSE_SLOTS
        }
    }

    /// A table that grows in steps has a sixteenth to spare, for what comes between two offers of one.
    fn room_in(&self, size: usize) -> usize {
        let sixteenths = match self.is_large_at(size) {
            true if self.is_dense && size > QUICK_SLOTS => 12,
            false if size > 4 * FIRST_SLOTS => 4,
            _ => 8,
        };
        size / 16 * (sixteenths + usize::from(size > QUICK_SLOTS))
    }

    #[inline(never)]
    fn grow(&mut self, stored: usize, more: usize, hash_of: impl Fn(Id) -> u32) {
        let mut size = self.size().max(FIRST_SLOTS);
        while self.room_in(size) < stored + more {
            size *= if size < SMALL_SLOTS { 4 } else { 2 };
        }
        self.begin_growth(size);
        if self.is_large {
            while self.refiled.is_some() {
                self.take_step(stored, &hash_of);
            }
        } else {
            self.slots.resize(size, 0);
            (self.room, self.refiled) = (self.room_in(size), None);
            for id in 0..stored as Id {
                if let Err(vacancy) = self.find_by_slot(hash_of(id), 0, |_| false) {
                    self.fill(vacancy, id);
                }
            }
        }
    }

    #[inline]
    fn begin_growth(&mut self, size: usize) {
        (self.id_bits, self.is_large) = (size.ilog2(), self.is_large_at(size));
        (self.room, self.refiled) = (0, Some(0));
        if size > self.slots.capacity() {
            // The old slots are not needed, so they go before the new ones come.
            self.slots = Vec::new();
            self.slots = Vec::with_capacity(size);
        }
        self.slots.clear();
    }

    #[inline(never)]
    fn take_step(&mut self, stored: usize, hash_of: &impl Fn(Id) -> u32) {
        const AHEAD: usize = 64;
        let size = self.size();
        let Some(refiled) = self.refiled else {
            return self.begin_growth(2 * size);
        };
        if self.slots.len() < size {
            return self
                .slots
                .resize(size.min(self.slots.len() + Self::SLOTS_PER_STEP), 0);
        }
        let end = stored.min(refiled + Self::IDS_PER_STEP);
        for first in (refiled..end).step_by(AHEAD) {
            let ids = first as Id..end.min(first + AHEAD) as Id;
            let mut hashes = [0; AHEAD];
            for (hash, id) in hashes.iter_mut().zip(ids.clone()) {
                *hash = hash_of(id);
                self.prefetch(*hash);
            }
            for (hash, id) in hashes.into_iter().zip(ids) {
                self.insert_new(hash, id);
            }
        }
        self.refiled = (end < stored).then_some(end);
        if end == stored {
            self.room = self.room_in(size);
        }
    }

    /// Whether a look-up is likely to wait for memory, so that prefetching pays.
    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.is_large
    }

    #[inline(always)]
    pub fn room(&self) -> usize {
        self.room
    }

    /// The first slot for `hash`, and its tag.
    #[inline(always)]
    fn split(&self, hash: u32) -> (usize, u32) {
        let shifted = u64::from(hash) * self.slots.len() as u64;
        ((shifted >> 32) as usize, shifted as u32 | OCCUPIED)
    }

    /// An odd distance between probes. It differs among the hashes that share a first slot, so
    /// states that a weak hash crowds together part at once.
    #[inline(always)]
    fn stride(tag: u32) -> usize {
        (tag.wrapping_mul(0x9e37_79b9) >> 24) as usize | 1
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        prefetch(&self.slots, self.split(hash).0 / GROUP * GROUP);
    }

    /// The id with this hash that `is_it` accepts.
    #[inline(always)]
    pub fn find(&self, hash: u32, is_it: impl FnMut(Id) -> bool) -> Result<Id, Vacancy> {
        if self.is_large {
            self.find_by_group(hash, is_it)
        } else {
            self.find_by_slot(hash, self.slots.len(), is_it)
        }
    }

    /// [`Self::find`], in a table that is not large and whose ids are below `stored`.
    #[inline(always)]
    pub fn find_by_slot(
        &self,
        hash: u32,
        stored: usize,
        mut is_it: impl FnMut(Id) -> bool,
    ) -> Result<Id, Vacancy> {
        let (mut index, tag) = self.split(hash);
        let mut probe = |index: usize| {
            let slot = self.slots.get(index).copied().unwrap_or(0);
            // Another tag, or none, leaves high bits set.
            if ((slot ^ tag) as usize) < stored && is_it(slot ^ tag) {
                return Some(Ok(slot ^ tag));
            }
            (slot == 0).then_some(Err(Vacancy { index, tag }))
        };
        // The first probe stands apart, so that it does not pay for the stride.
        if let Some(outcome) = probe(index) {
            return outcome;
        }
        std::hint::cold_path();
        loop {
            index = (index + Self::stride(tag)) & (self.slots.len() - 1);
            if let Some(outcome) = probe(index) {
                return outcome;
            }
        }
    }

    /// [`Self::find`], in a large table.
    #[inline(always)]
    pub fn find_by_group(
        &self,
        hash: u32,
        mut is_it: impl FnMut(Id) -> bool,
    ) -> Result<Id, Vacancy> {
        let (mut index, tag) = self.split(hash);
        loop {
            let (group, mut matches) = self.group_at(index, tag);
            while matches != 0 {
                let id = group[matches.trailing_zeros() as usize % GROUP] ^ tag;
                if is_it(id) {
                    return Ok(id);
                }
                matches &= matches - 1;
            }
            let free = lanes_equal(group, OCCUPIED, 0);
            if free != 0 {
                return Err(Vacancy {
                    index: index / GROUP * GROUP + free.trailing_zeros() as usize,
                    tag,
                });
            }
            // Full groups are common in a dense table, and the next is likely in the cache.
            let groups = if self.is_dense { 1 } else { Self::stride(tag) };
            index = (index + groups * GROUP) & (self.slots.len() - 1);
        }
    }

    /// The group that holds the slot `index`, and a bit for each of its slots that has this tag.
    #[inline(always)]
    fn group_at(&self, index: usize, tag: u32) -> (&[u32; GROUP], u32) {
        let group = &self.slots.as_chunks().0[index / GROUP];
        (
            group,
            lanes_equal(group, (self.slots.len() as u32).wrapping_neg(), tag),
        )
    }

    /// In a large table, most likely the id with this hash, if there is one; or else any number.
    /// It has no branch to mispredict.
    #[inline(always)]
    pub fn guess(&self, hash: u32) -> Id {
        let (index, tag) = self.split(hash);
        let (group, matches) = self.group_at(index, tag);
        group[(matches | 8).trailing_zeros() as usize % GROUP] ^ tag
    }

    /// Room must have been reserved before `vacancy` was found.
    #[inline(always)]
    pub fn fill(&mut self, vacancy: Vacancy, id: Id) {
        debug_assert!((id as usize) < self.room);
        self.slots[vacancy.index] = vacancy.tag | id;
    }

    #[inline(always)]
    pub fn insert_new(&mut self, hash: u32, id: Id) {
        if let Err(Vacancy { index, tag }) = self.find(hash, |_| false) {
            self.slots[index] = tag | id;
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.size() * size_of::<u32>()
    }
}
