//! A priority queue for any keys: a small binary heap for the least, and a radix heap (Ahuja,
//! Mehlhorn, Orlin and Tarjan, 1990) for the rest, which are put in order only as their turn nears.

use super::Id;
use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// The binary heap serves alone until it holds this many entries.
const CROWD: usize = 128;
/// A bucket of up to this many entries goes into the binary heap whole.
const HANDFUL: u32 = 4;
const DIGIT_BITS: u32 = 6;
const DIGITS: usize = 1 << DIGIT_BITS;
const LEVELS: usize = u64::BITS.div_ceil(DIGIT_BITS) as usize;
const END: u32 = u32::MAX;
/// The most entries that one call moves, so that none holds up a time limit.
pub(super) const MOST_MOVES: usize = 256;

/// The queue has put some entries in order, and must be asked again.
#[derive(Debug)]
pub struct Busy;

/// An integer that sorts as a cost does.
pub trait Key: Ord + Copy + Into<u128> {}

impl<K: Ord + Copy + Into<u128>> Key for K {}

/// Keys may come in any order, but it is quickest when few are below the last one taken.
#[derive(Debug)]
pub(super) struct Heap<K> {
    /// The entries of rank `limit` or less.
    near: BinaryHeap<Entry<K>>,
    limit: u64,
    far: Option<Box<Buckets<K>>>,
    far_len: usize,
}

/// An entry's level is the highest digit in which its rank differs from the heap's limit, and that
/// digit picks its bucket. A bucket is a list through `links`.
#[derive(Debug)]
struct Buckets<K> {
    links: Vec<(Entry<K>, u32)>,
    free: u32,
    /// What is left of the bucket that is being emptied.
    spilling: u32,
    /// A bit for each level that holds something, and for each bucket of a level.
    levels: u32,
    occupied: [u64; LEVELS],
    buckets: [[Bucket; DIGITS]; LEVELS],
}

#[derive(Clone, Copy, Debug)]
struct Bucket {
    first: u32,
    len: u32,
    least: u64,
}

impl Bucket {
    const EMPTY: Self = Self {
        first: END,
        len: 0,
        least: u64::MAX,
    };
}

impl<K: Key> Default for Heap<K> {
    #[inline]
    fn default() -> Self {
        Self {
            near: BinaryHeap::new(),
            limit: u64::MAX,
            far: None,
            far_len: 0,
        }
    }
}

impl<K: Key> Heap<K> {
    pub fn clear(&mut self) {
        self.near.clear();
        (self.limit, self.far, self.far_len) = (u64::MAX, None, 0);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.near.len() + self.far_len
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry<K>) {
        match &mut self.far {
            Some(far) if entry.rank() > self.limit => {
                self.far_len += 1;
                far.push(entry, self.limit);
            }
            None if self.near.len() == CROWD => self.add_buckets(entry),
            _ => self.near.push(entry),
        }
    }

    #[cold]
    fn add_buckets(&mut self, entry: Entry<K>) {
        self.limit = self.near.peek().map_or(0, Entry::rank);
        self.far = Some(Box::new(Buckets {
            links: Vec::with_capacity(2 * CROWD),
            free: END,
            spilling: END,
            levels: 0,
            occupied: [0; LEVELS],
            buckets: [[Bucket::EMPTY; DIGITS]; LEVELS],
        }));
        for entry in std::mem::take(&mut self.near).into_iter().chain([entry]) {
            self.push(entry);
        }
    }

    /// The entry that leaves next.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Option<&Entry<K>>, Busy> {
        self.settle()?;
        Ok(self.near.peek())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Result<Option<Entry<K>>, Busy> {
        self.settle()?;
        Ok(self.near.pop())
    }

    /// Brings the least entry into the binary heap.
    #[inline(always)]
    fn settle(&mut self) -> Result<(), Busy> {
        match &self.far {
            Some(far) if self.far_len > 0 && (self.near.is_empty() || far.spilling != END) => {
                self.spill()
            }
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn spill(&mut self) -> Result<(), Busy> {
        let Some(far) = &mut self.far else {
            return Ok(());
        };
        if far.spilling == END {
            self.limit = far.open_lowest();
        }
        for _ in 0..MOST_MOVES {
            let link = far.spilling;
            let (entry, next) = &mut far.links[link as usize];
            far.spilling = *next;
            if entry.rank() <= self.limit {
                *next = std::mem::replace(&mut far.free, link);
                self.far_len -= 1;
                self.near.push(*entry);
            } else {
                let rank = entry.rank();
                far.links[link as usize].1 = far.file(link, rank, self.limit);
            }
            if far.spilling == END {
                return Ok(());
            }
        }
        Err(Busy)
    }

    /// Every entry, in no order.
    pub fn iter(&self) -> impl Iterator<Item = Entry<K>> {
        let far = self.far.iter().flat_map(|far| {
            let firsts = far.buckets.iter().flatten().map(|bucket| bucket.first);
            firsts.chain([far.spilling]).flat_map(|first| {
                let at = |link: u32| far.links.get(link as usize);
                std::iter::successors(at(first), move |link| at(link.1)).map(|link| link.0)
            })
        });
        self.near.iter().copied().chain(far)
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        let far = |far: &Buckets<K>| size_of_val(far) + size_of_val(&far.links[..]);
        size_of_val(self.near.as_slice()) + self.far.as_deref().map_or(0, far)
    }
}

impl<K: Key> Buckets<K> {
    #[inline(always)]
    fn push(&mut self, entry: Entry<K>, limit: u64) {
        if self.free == END {
            self.free = self.links.len() as u32;
            self.links.push((entry, END));
        }
        let link = self.free;
        let next = self.file(link, entry.rank(), limit);
        self.free = std::mem::replace(&mut self.links[link as usize], (entry, next)).1;
    }

    /// Makes `link` the first of its bucket, and returns the one that was.
    #[inline(always)]
    fn file(&mut self, link: u32, rank: u64, limit: u64) -> u32 {
        let level = ((rank ^ limit) | 1).ilog2() / DIGIT_BITS;
        let digit = (rank >> (level * DIGIT_BITS)) as usize % DIGITS;
        self.levels |= 1 << level;
        self.occupied[level as usize] |= 1 << digit;
        let bucket = &mut self.buckets[level as usize][digit];
        (bucket.len, bucket.least) = (bucket.len + 1, bucket.least.min(rank));
        std::mem::replace(&mut bucket.first, link)
    }

    /// Begins to empty the lowest bucket, and returns the new limit.
    #[inline(always)]
    fn open_lowest(&mut self) -> u64 {
        let level = self.levels.trailing_zeros();
        let occupied = &mut self.occupied[level as usize];
        let digit = occupied.trailing_zeros() as usize % DIGITS;
        *occupied &= *occupied - 1;
        self.levels &= !(u32::from(*occupied == 0) << level);
        let bucket = std::mem::replace(&mut self.buckets[level as usize][digit], Bucket::EMPTY);
        self.spilling = bucket.first;
        let lower_digits = (1 << (level * DIGIT_BITS)) - 1;
        match bucket.len {
            ..=HANDFUL => bucket.least | lower_digits,
            _ => bucket.least,
        }
    }
}

/// Greatest when it should leave the heap first. Among equals the newest state leaves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry<K> {
    pub(super) key: K,
    tie_then_age: u64,
}

impl<K: Key> Entry<K> {
    /// The key, if 64 bits hold it. All greater ones share a rank, and so meet in the binary heap.
    #[inline(always)]
    pub fn rank(&self) -> u64 {
        u64::try_from(self.key.into()).unwrap_or(u64::MAX)
    }

    #[inline]
    pub fn new(key: K, tie: u32, id: Id) -> Self {
        Self {
            key,
            tie_then_age: u64::from(tie) << 32 | u64::from(!id),
        }
    }

    #[inline]
    pub fn key(&self) -> K {
        self.key
    }

    /// Whether its key or its tie puts it before `other`.
    #[inline(always)]
    pub fn outranks(&self, other: &Self) -> bool {
        (self.key < other.key) | ((self.key == other.key) & (self.tie() < other.tie()))
    }

    #[inline]
    pub fn tie(&self) -> u32 {
        (self.tie_then_age >> 32) as u32
    }

    #[inline]
    pub fn id(self) -> Id {
        !(self.tie_then_age as u32)
    }
}

impl<K: Key> Ord for Entry<K> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (&other.key, other.tie_then_age).cmp(&(&self.key, self.tie_then_age))
    }
}

impl<K: Key> PartialOrd for Entry<K> {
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
