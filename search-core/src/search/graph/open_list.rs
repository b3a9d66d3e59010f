//! The open list of A*, which changes its form as it grows.

use super::calendar::Calendar;
use crate::search::Cost;
use crate::search::engine::{Busy, Entry, Id, Queue, UNTIED};

/// Beyond this many entries, keeping them in order costs more than a heap does.
const MOST_SORTED: usize = 32;
/// Beyond this many entries, tuning a calendar would overrun a time slice, and a [`Queue`] is smaller.
const MOST_IN_CALENDAR: usize = 1 << 12;

/// Either every push and pop has a tie, or none has.
// A plain tag is quicker to read than one that is folded into a field.
#[repr(u8)]
pub(super) enum OpenList<C: Cost> {
    /// The best entry is the last.
    Sorted(Vec<Entry<C::Key>>),
    Calendar(Calendar<C::Key>),
    Queue(Box<Queue<C>>),
}

impl<C: Cost> Default for OpenList<C> {
    #[inline]
    fn default() -> Self {
        Self::Sorted(Vec::new())
    }
}

impl<C: Cost> OpenList<C> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        match self {
            Self::Sorted(entries) => entries.len(),
            Self::Calendar(calendar) => calendar.len(),
            Self::Queue(queue) => queue.len(),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, priority: C, tie: Option<u32>, id: Id) {
        let entry = Entry::new(priority.key(), tie.unwrap_or(UNTIED), id);
        let is_pushed = match self {
            Self::Sorted(entries) if entries.len() == entries.capacity() => false,
            Self::Sorted(entries) => return insert(entries, entry),
            Self::Calendar(calendar) => calendar.push(entry),
            Self::Queue(queue) => return queue.push(priority, tie, id),
        };
        if !is_pushed {
            self.grow_and_push(entry, tie.is_some());
        }
    }

    /// Pushes an entry that leaves before all of its priority that have no tie.
    #[cold]
    pub fn push_ahead_of_untied(&mut self, priority: C, id: Id) {
        let entry = Entry::new(priority.key(), UNTIED - 1, id);
        match self {
            Self::Sorted(entries) if entries.len() < MOST_SORTED => insert(entries, entry),
            Self::Calendar(calendar) if calendar.len() < MOST_IN_CALENDAR => {
                calendar.push_to_heap(entry)
            }
            Self::Queue(queue) => queue.push_ahead_of_untied(priority, id),
            _ => self.grow_and_push(entry, false),
        }
    }

    /// Gives the part of the next entry that is `wanted`, so that the rest need not be read.
    /// `tie_of(id, priority)` tells again the tie that an entry was pushed with.
    #[inline(always)]
    pub fn pop<T>(
        &mut self,
        tie_of: Option<impl Fn(Id, C) -> u32>,
        wanted: impl Fn(Entry<C::Key>) -> T,
    ) -> Result<Option<T>, Busy> {
        Ok(match self {
            Self::Sorted(entries) => entries.pop().map(wanted),
            Self::Calendar(calendar) => calendar.pop(tie_of.is_some(), wanted),
            Self::Queue(queue) => queue.pop(tie_of)?.map(wanted),
        })
    }

    /// Whether something would now leave before `popped`, which left earlier.
    #[inline(always)]
    pub fn has_better_than(
        &mut self,
        popped: &Entry<C::Key>,
        tie_of: Option<impl Fn(Id, C) -> u32>,
    ) -> Result<bool, Busy> {
        let next = match self {
            Self::Sorted(entries) => entries.last().copied(),
            Self::Calendar(calendar) => calendar.peek(tie_of.is_some()),
            Self::Queue(queue) => return queue.has_better_than(popped, tie_of),
        };
        Ok(next.is_some_and(|next| next.outranks(popped)))
    }

    #[cold]
    #[inline(never)]
    fn grow_and_push(&mut self, entry: Entry<C::Key>, has_ties: bool) {
        match self {
            Self::Sorted(entries) if entries.len() < MOST_SORTED => {
                entries.reserve_exact(MOST_SORTED - entries.len());
                insert(entries, entry);
            }
            Self::Sorted(entries) => {
                let mut calendar = Calendar::of(std::mem::take(entries));
                calendar.push_to_heap(entry);
                *self = Self::Calendar(calendar);
            }
            Self::Calendar(calendar) if calendar.len() < MOST_IN_CALENDAR => {
                calendar.grow_and_push(entry)
            }
            _ => {
                let mut entries = self.entries();
                entries.push(entry);
                *self = Self::Queue(Box::new(queue_of(entries, has_ties)));
            }
        }
    }

    /// Those that are not in a queue, in no order.
    fn entries(&self) -> Vec<Entry<C::Key>> {
        match self {
            Self::Sorted(entries) => entries.clone(),
            Self::Calendar(calendar) => calendar.entries(),
            Self::Queue(_) => Vec::new(),
        }
    }

    /// `entries` and its own, by priority and then by tie.
    pub fn sorted(
        &self,
        mut entries: Vec<Entry<C::Key>>,
        tie_of: impl Fn(Id, C) -> u32,
    ) -> Vec<Id> {
        entries.extend(self.entries());
        match self {
            Self::Queue(queue) => queue.sorted(entries, tie_of),
            _ => Queue::default().sorted(entries, tie_of),
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        match self {
            Self::Sorted(entries) => size_of_val(&entries[..]),
            Self::Calendar(calendar) => calendar.bytes(),
            Self::Queue(queue) => queue.bytes(),
        }
    }
}

#[inline(always)]
fn insert<E: Copy + Ord>(sorted: &mut Vec<E>, entry: E) {
    sorted.push(entry);
    let Some((mut hole, others)) = sorted.split_last_mut() else {
        return;
    };
    for other in others.iter_mut().rev() {
        if entry <= *other {
            *hole = *other;
            hole = other;
        } else {
            break;
        }
    }
    *hole = entry;
}

fn queue_of<C: Cost>(mut entries: Vec<Entry<C::Key>>, has_ties: bool) -> Queue<C> {
    // A queue has no buckets below its first priority.
    let least = (0..entries.len()).min_by_key(|&at| entries[at].key());
    entries.swap(0, least.unwrap_or(0));
    let mut queue = Queue::default();
    queue.defers_ties = true;
    for entry in entries {
        let priority = C::from_key(entry.key().into());
        match entry.tie() {
            tie if tie < UNTIED && !has_ties => queue.push_ahead_of_untied(priority, entry.id()),
            tie => queue.push(priority, has_ties.then_some(tie), entry.id()),
        }
    }
    queue
}
