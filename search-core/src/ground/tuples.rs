//! Numbers short tuples of integers in the order that they are first seen.

use std::hash::Hasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::halt::TURN;
use crate::model::{GroundAtom, Term};
use crate::pace::{Pace, QUANTUM};
use crate::task::Lists;

/// A symbol, operator or block, followed by its arguments.
pub(crate) type Key = SmallVec<[u32; INLINE_ITEMS]>;

/// Few atoms or steps have more than seven arguments.
const INLINE_ITEMS: usize = 8;
/// A table of up to this many tuples grows in well under a millisecond.
const MOST_MOVED_AT_ONCE: usize = 1 << 14;

#[inline]
pub(crate) fn key(head: u32, args: &[u32]) -> Key {
    key_by(head, args, |arg| arg)
}

/// A key whose arguments are worked out from `items`.
#[inline]
pub(crate) fn key_by<T: Copy>(head: u32, items: &[T], arg: impl Fn(T) -> u32) -> Key {
    let args = items.iter().copied().map(arg);
    if items.len() >= INLINE_ITEMS {
        return std::iter::once(head).chain(args).collect();
    }
    // Pushing would check for room at each item.
    let mut inline = [head; INLINE_ITEMS];
    (inline[1..].iter_mut().zip(args)).for_each(|(to, arg)| *to = arg);
    Key::from_buf_and_len(inline, 1 + items.len())
}

/// The object that a term stands for under a binding.
#[inline]
pub(super) fn object(term: Term, binding: &[u32]) -> u32 {
    match term {
        Term::Variable(slot) => binding[slot as usize],
        Term::Object(object) => object,
    }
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
        let is_it = |&id: &u32| same(&lists[id], tuple);
        match self.table.entry(hash(tuple), is_it, |&id| hash(&lists[id])) {
            Entry::Occupied(entry) => (*entry.get(), false),
            Entry::Vacant(entry) => {
                let id = self.lists.push(tuple.iter().copied());
                (*entry.insert(id).get(), true)
            }
        }
    }

    /// Grows a large table, with pauses, if it could fill up before the next pause.
    pub(super) async fn make_room(&mut self, pace: &Pace) {
        let room = self.table.capacity();
        if room > MOST_MOVED_AT_ONCE && self.len() + 2 * QUANTUM as usize / TURN > room {
            self.table = HashTable::with_capacity(2 * room);
            for (tuple, id) in self.lists.iter().zip(0..) {
                (self.table).insert_unique(hash(tuple), id, |&id| hash(&self.lists[id]));
                pace.work(TURN / 2).await;
            }
        }
    }

    /// The numbers of the chosen tuples, in the dictionary order of those.
    pub(super) async fn sorted(&self, is_chosen: impl Fn(u32) -> bool, pace: &Pace) -> Vec<u32> {
        let lists = &self.lists;
        // Sorting by as many leading items as fit in a word spares most comparisons of tuples.
        let width = lists.items().iter().fold(1, |all, item| all | item).ilog2() + 1;
        let prefix = |tuple: &[u32]| {
            let items = tuple.iter().take((u64::BITS / width) as usize).zip(1..);
            items.fold(0, |prefix, (&item, place)| {
                prefix | u64::from(item) << (u64::BITS - place * width)
            })
        };
        let mut order = Vec::with_capacity(lists.len());
        for id in (0..lists.len() as u32).filter(|&id| is_chosen(id)) {
            order.push((prefix(&lists[id]), id));
            pace.work(lists[id].len()).await;
        }
        let by_tuple = |a: &(u64, u32), b: &(u64, u32)| {
            a.0.cmp(&b.0).then_with(|| lists[a.1].cmp(&lists[b.1]))
        };
        pace.sort_by(&mut order, by_tuple).await;
        order.into_iter().map(|(_, id)| id).collect()
    }

    pub fn bytes(&self) -> usize {
        self.lists.bytes() + self.table.allocation_size()
    }
}

/// Tuples with a value each.
#[derive(Clone, Debug, Default)]
pub(super) struct TupleMap<V> {
    pub keys: Tuples,
    pub values: Vec<V>,
}

impl<V> TupleMap<V> {
    pub fn with_capacity(tuples: usize) -> Self {
        let (keys, values) = (Tuples::with_capacity(tuples), Vec::with_capacity(tuples));
        Self { keys, values }
    }

    #[inline]
    pub fn get(&self, tuple: &[u32]) -> Option<&V> {
        self.keys.find(tuple).map(|id| &self.values[id as usize])
    }

    /// The tuple's number and its value, which is `first` if the tuple is new.
    #[inline]
    pub fn entry(&mut self, tuple: &[u32], first: V) -> (u32, &mut V) {
        let (id, is_new) = self.keys.insert(tuple);
        if is_new {
            self.values.push(first);
        }
        (id, &mut self.values[id as usize])
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u32], &V)> {
        self.keys.lists.iter().zip(&self.values)
    }

    pub fn bytes(&self) -> usize {
        self.keys.bytes() + size_of_val(&*self.values)
    }
}
