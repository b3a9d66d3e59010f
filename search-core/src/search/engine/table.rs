//! A hash table of ids, whose states are kept elsewhere.

use super::Id;
use super::hints::{lanes_equal, prefer_huge_pages, prefetch};

const FIRST_SLOTS: usize = 64;
/// Up to this many slots the table sits in a near cache.
const CACHED_SLOTS: usize = 1 << 16;
/// Up to this many slots the table is kept sparse, and searched a slot at a time.
const SPARSE_SLOTS: usize = 1 << 12;
const GROUP: usize = 4;
const OCCUPIED: u32 = 1 << 31;

/// Linear probing over 32-bit slots. A table of 2^k slots holds fewer than 2^k ids, so a slot has
/// k bits for the id. The top k bits of a hash pick the first slot; the others go in the slot as a
/// tag, which settles most mismatches without a look at the state.
///
/// A small table is kept sparse, so that most look-ups end at their first slot. In a large one,
/// look-ups begin at a group of four slots, and compare all four at once.
#[derive(Debug, Default)]
pub struct IdTable {
    slots: Vec<u32>,
    id_bits: u32,
    /// How many ids fit before the table must grow.
    room: usize,
    /// Lets a large table fill to three quarters, not a half, which saves memory and costs time.
    pub is_dense: bool,
}

/// The slot where a state that was not found belongs, and its tag.
pub struct Vacancy {
    index: usize,
    tag: u32,
}

impl IdTable {
    #[inline]
    pub fn clear(&mut self) {
        self.slots.clear();
        self.room = 0;
    }

    /// Makes room for `more` ids beyond the `stored` ones, which are `0..stored`.
    #[inline]
    pub fn reserve(&mut self, stored: usize, more: usize, hash_of: impl Fn(Id) -> u32) {
        if stored + more > self.room {
            self.grow(stored, more, hash_of);
        }
    }

    fn room_in(&self, slots: usize) -> usize {
        let quarters = if slots > CACHED_SLOTS && self.is_dense {
            3
        } else if slots > 4 * FIRST_SLOTS && slots <= SPARSE_SLOTS {
            1
        } else {
            2
        };
        slots / 4 * quarters
    }

    #[inline(never)]
    fn grow(&mut self, stored: usize, more: usize, hash_of: impl Fn(Id) -> u32) {
        let mut size = self.slots.len().max(FIRST_SLOTS);
        while self.room_in(size) < stored + more {
            size *= if size < CACHED_SLOTS { 4 } else { 2 };
        }
        (self.room, self.id_bits) = (self.room_in(size), size.ilog2());
        if size > self.slots.capacity() {
            // The old slots are not needed, so they go before the new ones come.
            self.slots = Vec::new();
            self.slots = Vec::with_capacity(size);
            prefer_huge_pages(&mut self.slots);
        }
        self.slots.clear();
        self.slots.resize(size, 0);

        if !self.is_large() {
            return (0..stored as Id).for_each(|id| self.insert_new(hash_of(id), id));
        }
        const AHEAD: usize = 64;
        for first in (0..stored as Id).step_by(AHEAD) {
            let ids = first..(first + AHEAD as Id).min(stored as Id);
            let mut hashes = [0; AHEAD];
            for (hash, id) in hashes.iter_mut().zip(ids.clone()) {
                *hash = hash_of(id);
                self.prefetch(*hash);
            }
            for (hash, id) in hashes.into_iter().zip(ids) {
                self.insert_new(hash, id);
            }
        }
    }

    /// Whether a look-up is likely to wait for memory, so that prefetching pays.
    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.slots.len() > CACHED_SLOTS
    }

    #[inline(always)]
    pub fn room(&self) -> usize {
        self.room
    }

    /// The first slot for `hash`, and its tag.
    #[inline(always)]
    fn split(&self, hash: u32) -> (usize, u32) {
        let shifted = u64::from(hash) << self.id_bits;
        ((shifted >> 32) as usize, shifted as u32 | OCCUPIED)
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        prefetch(&self.slots, self.split(hash).0 / GROUP * GROUP);
    }

    /// The id with this hash that `is_it` accepts.
    #[inline(always)]
    pub fn find(&self, hash: u32, is_it: impl FnMut(Id) -> bool) -> Result<Id, Vacancy> {
        if self.slots.len() > SPARSE_SLOTS {
            self.find_by_group(hash, is_it)
        } else {
            self.find_by_slot(hash, is_it)
        }
    }

    #[inline(always)]
    fn find_by_slot(&self, hash: u32, mut is_it: impl FnMut(Id) -> bool) -> Result<Id, Vacancy> {
        let (mut index, tag) = self.split(hash);
        while let Some(&slot) = self.slots.get(index)
            && slot != 0
        {
            if ((slot ^ tag) as usize) < self.slots.len() && is_it(slot ^ tag) {
                return Ok(slot ^ tag);
            }
            index = (index + 1) & (self.slots.len() - 1);
        }
        Err(Vacancy { index, tag })
    }

    #[inline(always)]
    fn find_by_group(&self, hash: u32, mut is_it: impl FnMut(Id) -> bool) -> Result<Id, Vacancy> {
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
            index = (index + GROUP) & (self.slots.len() - 1);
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
        self.slots[vacancy.index] = vacancy.tag | id;
    }

    #[inline(always)]
    pub fn insert_new(&mut self, hash: u32, id: Id) {
        if let Err(vacancy) = self.find(hash, |_| false) {
            self.fill(vacancy, id);
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }
}

/// Spreads every bit of `word` over the whole result.
#[inline]
pub(crate) fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
