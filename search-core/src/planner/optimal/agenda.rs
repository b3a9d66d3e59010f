//! The queue for the shortest-path computations inside heuristics.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const BUCKETS: usize = 64;

/// Gives items by rising distance. Short distances have a bucket each, and are first in, first out.
#[derive(Debug)]
pub(super) struct Agenda {
    /// The items, and how many of them have been taken.
    buckets: Box<[(Vec<u32>, usize); BUCKETS]>,
    occupied: u64,
    far: BinaryHeap<Reverse<u64>>,
}

impl Default for Agenda {
    fn default() -> Self {
        Self {
            buckets: Box::new(std::array::from_fn(|_| (Vec::new(), 0))),
            occupied: 0,
            far: BinaryHeap::new(),
        }
    }
}

impl Agenda {
    pub fn clear(&mut self) {
        while self.occupied != 0 {
            self.empty_nearest();
        }
        self.far.clear();
    }

    #[inline]
    fn empty_nearest(&mut self) {
        let (items, taken) = &mut self.buckets[self.occupied.trailing_zeros() as usize % BUCKETS];
        items.clear();
        *taken = 0;
        self.occupied &= self.occupied - 1;
    }

    #[inline]
    pub fn push(&mut self, distance: u32, item: u32) {
        if let Some((items, _)) = self.buckets.get_mut(distance as usize) {
            items.push(item);
            self.occupied |= 1 << distance;
        } else {
            self.far
                .push(Reverse(u64::from(distance) << 32 | u64::from(item)));
        }
    }

    /// A distance and its item.
    #[inline]
    pub fn pop(&mut self) -> Option<(u32, u32)> {
        while self.occupied != 0 {
            let distance = self.occupied.trailing_zeros();
            let (items, taken) = &mut self.buckets[distance as usize % BUCKETS];
            if let Some(&item) = items.get(*taken) {
                *taken += 1;
                return Some((distance, item));
            }
            self.empty_nearest();
        }
        let Reverse(entry) = self.far.pop()?;
        Some(((entry >> 32) as u32, entry as u32))
    }
}
