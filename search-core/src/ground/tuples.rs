//! Numbers short tuples of integers in the order that they are first seen.

use std::hash::Hasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use crate::model::GroundAtom;
use crate::task::Lists;

/// A symbol, operator or block, followed by its arguments.
pub(crate) type Key = SmallVec<[u32; 8]>;

#[inline]
pub(crate) fn key(head: u32, args: &[u32]) -> Key {
    let mut key = Key::new();
    key.push(head);
    args.iter().for_each(|&arg| key.push(arg));
    key
}

pub(crate) fn atom_of(key: &[u32]) -> GroundAtom {
    GroundAtom {
        symbol: key[0],
        args: key[1..].into(),
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tuples {
    pub lists: Lists<u32>,
    table: HashTable<u32>,
}

#[inline]
fn hash(tuple: &[u32]) -> u64 {
    let mut hasher = FxHasher::with_seed(tuple.len());
    tuple.iter().for_each(|&item| hasher.write_u32(item));
    hasher.finish()
}

/// Quicker on a few items than the call to `memcmp` that `==` makes.
#[inline]
fn same(left: &[u32], right: &[u32]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(a, b)| a == b)
}

impl Tuples {
    pub fn with_capacity(tuples: usize) -> Self {
        Self {
            lists: Lists::with_capacity(tuples, 3 * tuples),
            table: HashTable::with_capacity(tuples),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.lists.len()
    }

    #[inline]
    pub fn find(&self, tuple: &[u32]) -> Option<u32> {
        self.table
            .find(hash(tuple), |&id| same(&self.lists[id], tuple))
            .copied()
    }

    /// The tuple's number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, tuple: &[u32]) -> (u32, bool) {
        let lists = &self.lists;
        match self.table.entry(
            hash(tuple),
            |&id| same(&lists[id], tuple),
            |&id| hash(&lists[id]),
        ) {
            Entry::Occupied(entry) => (*entry.get(), false),
            Entry::Vacant(entry) => (
                *entry.insert(self.lists.push(tuple.iter().copied())).get(),
                true,
            ),
        }
    }

    pub fn bytes(&self) -> usize {
        self.lists.bytes() + self.table.allocation_size()
    }
}
