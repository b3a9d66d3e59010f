//! A priority queue in which ties go to the earliest. Small whole priorities take no comparisons.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Beyond this, looking for the next bucket could take longer than the heap does.
const MOST_BUCKETS: u32 = 2048;
const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Queue {
    /// The first link and the last for each priority.
    buckets: Vec<[u32; 2]>,
    /// An item, and the next link of its bucket.
    links: Vec<[u32; 2]>,
    /// No bucket before this one has any.
    lowest: usize,
    /// The bits of any other priority, a serial number and the item.
    heap: BinaryHeap<Reverse<u128>>,
    serial: u32,
}

impl Queue {
    #[inline]
    pub fn clear(&mut self) {
        self.buckets.clear();
        self.links.clear();
        self.heap.clear();
        (self.lowest, self.serial) = (0, 0);
    }

    /// The priority is not negative.
    #[inline(always)]
    pub fn push(&mut self, priority: f64, item: u32) {
        let whole = priority as u32;
        if f64::from(whole) != priority || whole >= MOST_BUCKETS {
            return self.push_on_heap(priority, item);
        }
        let (at, link) = (whole as usize, self.links.len() as u32);
        if at >= self.buckets.len() {
            self.buckets.resize(at + 16, [NONE; 2]);
        }
        self.links.push([item, NONE]);
        match &mut self.buckets[at] {
            bucket @ [NONE, _] => *bucket = [link; 2],
            [_, last] => self.links[std::mem::replace(last, link) as usize][1] = link,
        }
        self.lowest = self.lowest.min(at);
    }

    #[inline(never)]
    fn push_on_heap(&mut self, priority: f64, item: u32) {
        self.serial += 1;
        let rest = u64::from(self.serial) << 32 | u64::from(item);
        (self.heap).push(Reverse(
            u128::from(priority.to_bits()) << 64 | u128::from(rest),
        ));
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(f64, u32)> {
        while let Some(bucket) = self.buckets.get_mut(self.lowest) {
            if let Some(&[item, next]) = self.links.get(bucket[0] as usize) {
                let priority = f64::from(self.lowest as u32);
                if (self.heap.peek()).is_some_and(|top| ((top.0 >> 64) as u64) < priority.to_bits())
                {
                    break;
                }
                bucket[0] = next;
                return Some((priority, item));
            }
            self.lowest += 1;
        }
        self.pop_from_heap()
    }

    #[inline(never)]
    fn pop_from_heap(&mut self) -> Option<(f64, u32)> {
        let Reverse(key) = self.heap.pop()?;
        Some((f64::from_bits((key >> 64) as u64), key as u32))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.buckets) + size_of_val(&*self.links) + size_of_val(self.heap.as_slice())
    }
}
