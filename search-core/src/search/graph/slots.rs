//! The simplest table of ids, for the searches that fit the caches or whose states have indices.

use crate::search::Invalid;
use crate::search::engine::{Id, IdTable};
use std::cell::Cell;

const EMPTY: Id = Id::MAX;
/// A thread keeps a table of up to this many slots, four megabytes, for its next search.
const MOST_SLOTS_KEPT: usize = 1 << 20;

thread_local! {
    /// Without it, an allocator may hand a search's pages back to the system after every run, and
    /// fetching them again takes as long as the search.
    static SPARE: Cell<Vec<Id>> = const { Cell::new(Vec::new()) };
}

/// What is wrong with an index.
#[derive(Clone, Copy, Debug)]
pub enum BadIndex {
    OutOfRange { index: usize, count: usize },
    Shared { index: usize },
}

impl From<BadIndex> for Invalid {
    #[cold]
    fn from(fault: BadIndex) -> Self {
        Self::message(match fault {
            BadIndex::OutOfRange { index, count } => {
                format!("`indexed_by` gives a state the index {index}, which is not below {count}")
            }
            BadIndex::Shared { index } => {
                format!("`indexed_by` gives two different states the index {index}")
            }
        })
    }
}

/// What picks a state's slot.
#[derive(Clone, Copy)]
pub(super) enum Address {
    /// For a table whose size is a power of two, and which is never full.
    Hash(u32),
    Index(usize),
}

/// The outcome of a look-up.
pub(super) enum Found<Place> {
    Known(Id),
    New(Place),
    Bad(BadIndex),
}

/// Looks for the id below `stored` that `is_it` accepts. A slot holds an id or [`EMPTY`].
#[inline(always)]
pub(super) fn find(
    slots: &[Id],
    address: Address,
    stored: usize,
    is_it: impl Fn(Id) -> bool,
) -> Found<usize> {
    let (mut index, count) = (first_slot(slots, address), slots.len());
    let mut address = address;
    loop {
        let Some(&id) = slots.get(index) else {
            return Found::Bad(BadIndex::OutOfRange { index, count });
        };
        if id as usize >= stored {
            return Found::New(index);
        }
        if is_it(id) {
            return Found::Known(id);
        }
        std::hint::cold_path();
        match &mut address {
            // As in Python's tables, the rest of the hash parts the states that share a first slot.
            // Once that is used up, the sequence visits every slot.
            Address::Hash(hash) => {
                index = (5 * index + 1).wrapping_add(*hash as usize) & (count - 1);
                *hash >>= 5;
            }
            Address::Index(_) => return Found::Bad(BadIndex::Shared { index }),
        }
    }
}

#[inline(always)]
pub(super) fn first_slot(slots: &[Id], address: Address) -> usize {
    match address {
        Address::Hash(hash) => ((u64::from(hash) * slots.len() as u64) >> 32) as usize,
        Address::Index(index) => index,
    }
}

/// Slots that can be made in steps.
#[derive(Default)]
pub(super) struct Slots {
    pub slots: Vec<Id>,
    /// How many there will be.
    pub count: usize,
    /// While it is being made, how many ids have been filed.
    filed: Option<usize>,
}

impl Slots {
    /// Makes the first `count` slots, at once.
    #[inline]
    pub fn make_first(&mut self, count: usize) {
        self.slots = SPARE.try_with(Cell::take).unwrap_or_default();
        self.slots.clear();
        self.slots.resize(count, EMPTY);
        self.count = count;
    }

    /// Drops what the slots hold, and begins to make `count` new ones.
    #[inline]
    pub fn begin(&mut self, count: usize) {
        if count > self.slots.capacity() || count == 0 {
            // The old slots go before the new ones come.
            self.slots = Vec::new();
        }
        self.slots.clear();
        (self.count, self.filed) = (count, (count > 0).then_some(0));
    }

    #[inline]
    pub fn is_unfinished(&self) -> bool {
        self.filed.is_some()
    }

    /// Takes one short step towards a table that holds the `stored` ids.
    #[inline]
    pub fn take_step(
        &mut self,
        stored: usize,
        address_of: impl Fn(Id) -> Address,
    ) -> Result<(), BadIndex> {
        let cleared = self.count.min(self.slots.len() + IdTable::SLOTS_PER_STEP);
        self.slots.reserve_exact(self.count - self.slots.len());
        self.slots.resize(cleared, EMPTY);
        let (Some(filed), true) = (self.filed, cleared == self.count) else {
            return Ok(());
        };
        let (end, slots) = (
            stored.min(filed + IdTable::IDS_PER_STEP),
            &mut self.slots[..],
        );
        for id in filed as Id..end as Id {
            match find(slots, address_of(id), stored, |_| false) {
                Found::New(index) => slots[index] = id,
                Found::Bad(fault) => return Err(fault),
                Found::Known(_) => {}
            }
        }
        self.filed = (end < stored).then_some(end);
        Ok(())
    }
}

impl Drop for Slots {
    #[inline]
    fn drop(&mut self) {
        if (1..=MOST_SLOTS_KEPT).contains(&self.slots.capacity()) {
            // A thread that is ending has no spare.
            _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.slots)));
        }
    }
}
