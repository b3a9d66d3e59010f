//! A calendar queue (Brown, 1988) for a frontier of modest size, with keys of any kind.
//!
//! A day is a range of keys, and a ring of days holds the entries of the near future. Most days
//! have one entry or one key, so most entries are never compared. A binary heap takes the rest.

use crate::search::engine::{Entry, Key};
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;

const DAYS_PER_PAGE: usize = u64::BITS as usize;
/// So many days for each entry leave few days with two.
const DAYS_PER_ENTRY: usize = 16;
const MOST_DAYS: usize = 1 << 15;
/// The ring spans at least this many times the keys of most entries, so that most new ones fit.
const SLACK: u64 = 2;
/// A heap of fewer entries is as quick as a ring.
const FEW: usize = 16;
/// A search that takes fewer entries than this would not repay making a ring.
const FIRST_PATIENCE: usize = 64;
/// Deferring ties adds at most one part in this many to the work.
const UNSORTED_SHARE: usize = 8;
const END: u32 = u32::MAX;

#[derive(Clone)]
struct Page {
    /// A bit for each day that has an entry.
    occupied: u64,
    firsts: [u32; DAYS_PER_PAGE],
}

impl Page {
    const EMPTY: Self = Self {
        occupied: 0,
        firsts: [END; DAYS_PER_PAGE],
    };
}

/// Gives entries by lowest key. Ties matter only at the last key, and sorting is dear. So entries of
/// one key may leave newest first until they have had their share of the work, and then by lowest tie.
pub(super) struct Calendar<K> {
    heap: BinaryHeap<Entry<K>>,
    /// The day of its top, or the last of all days.
    heap_day: u64,
    /// A power of two of them, or none.
    pages: Vec<Page>,
    days: u64,
    /// Each day's entries are a list through these.
    links: Vec<(Entry<K>, u32)>,
    free: u32,
    /// How many entries are in the ring. Their days are `today` and those that follow.
    filed: usize,
    today: u64,
    /// A day spans two to this power of keys.
    shift: u32,
    /// The pops from the heap, which a better ring might have spared, and how many call for one.
    waste: usize,
    patience: usize,
    pops: usize,
    /// The count of pops when today began.
    began_today: usize,
}

impl<K: Key> Calendar<K> {
    /// It begins with no ring.
    pub fn of(mut sorted: Vec<Entry<K>>) -> Self {
        sorted.reverse();
        sorted.reserve(sorted.len());
        Self {
            heap_day: sorted.first().map_or(u64::MAX, Entry::rank),
            heap: sorted.into(),
            days: 0,
            pages: Vec::new(),
            links: Vec::new(),
            free: END,
            filed: 0,
            today: 0,
            shift: 0,
            waste: 0,
            patience: FIRST_PATIENCE,
            pops: 0,
            began_today: 0,
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.filed + self.heap.len()
    }

    /// The page of a day, and its place there. There must be a ring.
    #[inline(always)]
    fn place_of(&self, day: u64) -> (usize, usize) {
        let place = (day & self.days.wrapping_sub(1)) as usize;
        (place / DAYS_PER_PAGE, place % DAYS_PER_PAGE)
    }

    /// Returns false, and does nothing, if that would take more memory.
    #[inline(always)]
    pub fn push(&mut self, entry: Entry<K>) -> bool {
        let day = entry.rank() >> self.shift;
        if day < self.today || day - self.today >= self.days {
            let has_room = self.heap.len() != self.heap.capacity();
            if has_room {
                self.push_to_heap(entry);
            }
            return has_room;
        }
        let ((page, slot), link) = (self.place_of(day), self.free);
        let Some(record) = self.links.get_mut(link as usize) else {
            return false;
        };
        let page = &mut self.pages[page];
        page.occupied |= 1 << slot;
        let next = std::mem::replace(&mut page.firsts[slot], link);
        self.free = std::mem::replace(record, (entry, next)).1;
        self.filed += 1;
        true
    }

    pub fn grow_and_push(&mut self, entry: Entry<K>) {
        if self.heap.len() == self.heap.capacity() {
            self.heap.reserve(1);
        }
        if self.days > 0 && self.free == END {
            self.add_links(self.links.len(), entry);
        }
        self.push(entry);
    }

    /// No link may be free. The new ones hold copies of `filler`.
    fn add_links(&mut self, count: usize, filler: Entry<K>) {
        let (first, end) = (self.links.len() as u32, (self.links.len() + count) as u32);
        self.links
            .extend((first..end).map(|link| (filler, link + 1)));
        self.links[end as usize - 1].1 = END;
        self.free = first;
    }

    /// Such an entry leaves before the unsorted ones of its key.
    #[inline(always)]
    pub fn push_to_heap(&mut self, entry: Entry<K>) {
        self.heap_day = self.heap_day.min(entry.rank() >> self.shift);
        self.heap.push(entry);
    }

    #[inline(always)]
    pub fn pop<T>(&mut self, has_ties: bool, wanted: impl Fn(Entry<K>) -> T) -> Option<T> {
        self.pops += usize::from(has_ties);
        if let Some((page, slot)) = self.settle(has_ties) {
            return Some(wanted(self.unfile(page, slot)));
        }
        // Without a ring, no day matters.
        if self.days == 0 && self.waste < self.patience {
            self.waste += 1;
            return self.heap.pop().map(wanted);
        }
        self.pop_from_heap().map(wanted)
    }

    #[inline(never)]
    fn pop_from_heap(&mut self) -> Option<Entry<K>> {
        let entry = self.heap.pop()?;
        self.move_to(self.today.max(entry.rank() >> self.shift));
        self.heap_day = (self.heap.peek()).map_or(u64::MAX, |top| top.rank() >> self.shift);
        self.waste += 1;
        if self.waste > self.patience {
            self.tune();
        }
        Some(entry)
    }

    /// The entry that leaves next.
    #[inline(always)]
    pub fn peek(&mut self, has_ties: bool) -> Option<Entry<K>> {
        match self.settle(has_ties) {
            Some((page, slot)) => Some(self.links[self.pages[page].firsts[slot] as usize].0),
            None => self.heap.peek().copied(),
        }
    }

    #[inline(always)]
    fn move_to(&mut self, day: u64) {
        self.began_today = select_unpredictable(day > self.today, self.pops, self.began_today);
        self.today = day;
    }

    /// The place of the day whose first entry leaves next; or none, if the top of the heap does.
    #[inline(always)]
    fn settle(&mut self, has_ties: bool) -> Option<(usize, usize)> {
        if self.filed == 0 {
            return None;
        }
        let (mut day, (mut page, mut slot)) = (self.today, self.place_of(self.today));
        let mut later = self.pages[page].occupied >> slot;
        while later == 0 {
            day += (DAYS_PER_PAGE - slot) as u64;
            (page, slot) = ((page + 1) & (self.pages.len() - 1), 0);
            later = self.pages[page].occupied;
        }
        day += u64::from(later.trailing_zeros());
        let slot = day as usize % DAYS_PER_PAGE;
        if self.heap_day < day {
            return None;
        }
        match has_ties {
            true => self.move_to(day),
            false => self.today = day,
        }
        // Keys of more than 64 bits may share a rank.
        let has_one_key = self.shift == 0 && size_of::<K>() <= size_of::<u64>();
        let is_early = self.pops - self.began_today < self.began_today / UNSORTED_SHARE;
        let is_alone = || self.links[self.pages[page].firsts[slot] as usize].1 == END;
        if has_one_key && (!has_ties || is_early) {
            // The last of all days can have entries too.
            return (self.heap_day != day || self.heap.is_empty()).then_some((page, slot));
        } else if is_alone() && self.heap_day != day {
            return Some((page, slot));
        }
        self.sort_day(page, slot);
        None
    }

    /// Takes out the first of a day's entries.
    #[inline(always)]
    fn unfile(&mut self, page: usize, slot: usize) -> Entry<K> {
        let page = &mut self.pages[page];
        let link = page.firsts[slot];
        let (entry, next) = &mut self.links[link as usize];
        page.firsts[slot] = *next;
        page.occupied ^= u64::from(*next == END) << slot;
        *next = std::mem::replace(&mut self.free, link);
        self.filed -= 1;
        *entry
    }

    #[inline(never)]
    fn sort_day(&mut self, page: usize, slot: usize) {
        while self.pages[page].firsts[slot] != END {
            let entry = self.unfile(page, slot);
            self.push_to_heap(entry);
        }
    }

    /// Fits the number of days and their length to the entries.
    #[cold]
    #[inline(never)]
    fn tune(&mut self) {
        if self.waste < self.len() {
            return self.patience = self.len();
        }
        self.waste = 0;
        if self.len() < FEW {
            return;
        }
        let mut entries = self.entries();
        let least = entries.iter().map(Entry::rank).min().unwrap_or(0);
        // A few entries far in the future must not crowd the others.
        let most = entries.len() - 1 - entries.len() / 8;
        let late = entries.select_nth_unstable_by_key(most, Entry::rank).1;
        let span = (late.rank() - least).saturating_mul(SLACK).max(1);
        let days = (entries.len() * DAYS_PER_ENTRY).next_power_of_two();
        let days = days.min(MOST_DAYS);
        let span_bits = span.ilog2() + 1;
        let shift = span_bits.saturating_sub(days.ilog2());
        let days = (1 << (span_bits - shift)).max(DAYS_PER_PAGE);
        if shift == self.shift && days as u64 <= self.days {
            return self.patience = self.patience.saturating_mul(2);
        }
        // Each change makes the next one wait longer, in case the keys never settle.
        self.patience = self.patience + self.patience / 4;
        (self.shift, self.today) = (shift, least >> shift);
        (self.days, self.heap_day, self.filed) = (days as u64, u64::MAX, 0);
        self.pages.clear();
        self.pages.resize(days / DAYS_PER_PAGE, Page::EMPTY);
        self.links.clear();
        self.add_links(2 * entries.len(), entries[0]);
        self.heap.clear();
        entries
            .into_iter()
            .for_each(|entry| self.grow_and_push(entry));
    }

    /// Every entry, in no order.
    pub fn entries(&self) -> Vec<Entry<K>> {
        let mut entries = Vec::with_capacity(self.len());
        entries.extend_from_slice(self.heap.as_slice());
        for page in &self.pages {
            let mut occupied = page.occupied;
            while occupied != 0 {
                let mut link = page.firsts[occupied.trailing_zeros() as usize];
                while let Some(&(entry, next)) = self.links.get(link as usize) {
                    entries.push(entry);
                    link = next;
                }
                occupied &= occupied - 1;
            }
        }
        entries
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(self.heap.as_slice()) + size_of_val(&*self.pages) + size_of_val(&*self.links)
    }
}
