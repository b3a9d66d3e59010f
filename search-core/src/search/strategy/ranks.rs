//! The frontier of the best-first searches, in order.

use crate::search::engine::Id;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

/// A place on the frontier. The least goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank<Key> {
    pub key: Key,
    pub expansion: Reverse<u32>,
    pub sibling: u32,
    pub id: Id,
}

pub(super) enum Ranks<Key> {
    /// For a beam, which takes from both ends.
    Sorted(BTreeSet<Rank<Key>>),
    /// For a frontier of any size: a heap is quicker to use and to free, but keeps what was removed.
    Heaped(BinaryHeap<Reverse<Rank<Key>>>),
}

impl<Key: Ord + Copy> Ranks<Key> {
    pub fn new(is_beam: bool) -> Self {
        match is_beam {
            true => Self::Sorted(BTreeSet::new()),
            false => Self::Heaped(BinaryHeap::new()),
        }
    }

    #[inline]
    pub fn insert(&mut self, rank: Rank<Key>) {
        match self {
            Self::Sorted(set) => _ = set.insert(rank),
            Self::Heaped(heap) => heap.push(Reverse(rank)),
        }
    }

    pub fn remove(&mut self, rank: &Rank<Key>) {
        if let Self::Sorted(set) = self {
            set.remove(rank);
        }
    }

    #[inline]
    pub fn pop_best(&mut self) -> Option<Id> {
        match self {
            Self::Sorted(set) => Some(set.pop_first()?.id),
            Self::Heaped(heap) => Some(heap.pop()?.0.id),
        }
    }

    /// The worst, if a beam holds more than `width`.
    #[inline]
    pub fn pop_beyond(&mut self, width: usize) -> Option<Id> {
        match self {
            Self::Sorted(set) if set.len() > width => Some(set.pop_last()?.id),
            _ => None,
        }
    }

    /// Best first.
    pub fn list(&self) -> Vec<Id> {
        match self {
            Self::Sorted(set) => set.iter().map(|rank| rank.id).collect(),
            Self::Heaped(heap) => {
                let worst_first = heap.clone().into_sorted_vec();
                worst_first.iter().rev().map(|rank| rank.0.id).collect()
            }
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            // The nodes of a B-tree are at least half full.
            Self::Sorted(set) => 2 * set.len() * size_of::<Rank<Key>>(),
            Self::Heaped(heap) => size_of_val(heap.as_slice()),
        }
    }
}
