//! A hash table of ids, whose states are kept elsewhere.

use super::Id;

const FIRST_SLOTS: usize = 128;
/// Up to this many slots the table sits in a near cache, and is kept sparse and grown fast.
const CACHED_SLOTS: usize = 1 << 15;

/// Open addressing over 32-bit slots. A table of 2^k slots holds fewer than 2^k ids, so a slot has
/// k bits for `id + 1`; the rest hold the top of the hash, which settles most mismatches without
/// a look at the state.
#[derive(Debug, Default)]
pub struct IdTable {
    slots: Vec<u32>,
    /// How many ids fit before the table must grow.
    room: usize,
}

/// The slot where a state that was not found belongs.
pub struct Vacancy(usize);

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

    #[inline(never)]
    fn grow(&mut self, stored: usize, more: usize, hash_of: impl Fn(Id) -> u32) {
        let room = |size: usize| {
            if size <= CACHED_SLOTS {
                size / 2
            } else {
                size / 4 * 3
            }
        };
        let mut size = self.slots.len().max(FIRST_SLOTS);
        while room(size) < stored + more {
            size *= if size < CACHED_SLOTS { 4 } else { 2 };
        }
        self.room = room(size);
        if size > self.slots.capacity() {
            // The old slots are not needed, so they go before the new ones come.
            self.slots = Vec::new();
        }
        self.slots.clear();
        self.slots.resize(size, 0);

        const GROUP: usize = 32;
        for first in (0..stored as Id).step_by(GROUP) {
            let ids = first..(first + GROUP as Id).min(stored as Id);
            let mut hashes = [0; GROUP];
            for (hash, id) in hashes.iter_mut().zip(ids.clone()) {
                *hash = hash_of(id);
                self.prefetch(*hash);
            }
            for (hash, id) in hashes.into_iter().zip(ids) {
                if let Err(vacancy) = self.find(hash, |_| false) {
                    self.fill(vacancy, hash, id);
                }
            }
        }
    }

    #[inline]
    fn mask(&self) -> u32 {
        self.slots.len().wrapping_sub(1) as u32
    }

    #[inline]
    pub fn prefetch(&self, hash: u32) {
        prefetch(&self.slots, (hash & self.mask()) as usize);
    }

    /// The id with this hash that `is_it` accepts.
    #[inline(always)]
    pub fn find(&self, hash: u32, mut is_it: impl FnMut(Id) -> bool) -> Result<Id, Vacancy> {
        let mask = self.mask();
        let mut index = hash & mask;
        loop {
            let slot = self.slots.get(index as usize).copied().unwrap_or(0);
            if slot == 0 {
                return Err(Vacancy(index as usize));
            }
            if slot ^ hash <= mask && is_it((slot & mask) - 1) {
                return Ok((slot & mask) - 1);
            }
            index = (index + 1) & mask;
        }
    }

    /// Room must have been reserved before `vacancy` was found.
    #[inline]
    pub fn fill(&mut self, vacancy: Vacancy, hash: u32, id: Id) {
        self.slots[vacancy.0] = hash & !self.mask() | (id + 1);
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

/// Starts loading `items[index]` into the cache. The index may be out of range.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    #[allow(unsafe_code)]
    // SAFETY: SSE is enabled, and a prefetch neither faults nor changes memory at any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    let _ = address;
}
