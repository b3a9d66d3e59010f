//! What Rust blocks have given. They are pure and may be costly, so each runs once for its arguments.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::tuples::TupleMap;
use crate::model::Host;
use crate::support::lock;

/// Beyond this, results are forgotten.
const MOST_REMEMBERED: usize = 1 << 20;
/// As many as a table of 64 buckets holds, so that a tiny problem never grows it.
const FIRST_ROOM: usize = 56;

type Results = TupleMap<i64>;

fn remember<V>(results: &mut TupleMap<V>, call: &[u32], value: V) {
    if matches!(results.values.len(), 0 | MOST_REMEMBERED) {
        *results = TupleMap::with_capacity(FIRST_ROOM);
    }
    results.entry(call, value);
}

/// The results that all groundings of one problem share.
#[derive(Debug, Default)]
pub(crate) struct CallRecord {
    results: Mutex<Option<Arc<Results>>>,
    candidates: OnceLock<Arc<CandidateRecord>>,
    /// What has yet to be entered in those.
    journal: Mutex<Journal>,
    is_used: AtomicBool,
}

/// Calls in the order in which they were made, which is quick to write and cannot be searched.
#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    /// For each call: the length of its key, that key, and the two halves of its result.
    results: Vec<u32>,
    /// Likewise, with the number of candidates and then those.
    lists: Vec<u32>,
}

impl Journal {
    pub fn clear(&mut self) {
        self.results.clear();
        self.lists.clear();
    }

    /// Runs a block, and notes its result.
    #[inline]
    pub fn result(
        &mut self,
        block: u32,
        args: impl ExactSizeIterator<Item = u32>,
        host: &dyn Host,
    ) -> i64 {
        self.results.extend([1 + args.len() as u32, block]);
        let first = self.results.len();
        self.results.extend(args);
        // If the block panics, the journal must still be whole.
        let key = std::mem::take(&mut self.results);
        let value = host.call(block, &key[first..]);
        self.results = key;
        self.results.extend([value as u32, (value >> 32) as u32]);
        value
    }

    /// Replaces `found` by the candidates for a block followed by its arguments, and notes them.
    pub fn list(&mut self, call: &[u32], host: &dyn Host, found: &mut Vec<u32>) {
        found.clear();
        host.candidates(call[0], &call[1..], found);
        for items in [call, found] {
            self.lists.push(items.len() as u32);
            self.lists.extend_from_slice(items);
        }
    }

    fn is_empty(&self) -> bool {
        self.results.is_empty() && self.lists.is_empty()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.results) + size_of_val(&*self.lists)
    }
}

/// Takes a list that follows its length.
fn counted<'a>(words: &mut &'a [u32]) -> Option<&'a [u32]> {
    let count = *words.split_off_first()?;
    words.split_off(..count as usize)
}

/// The candidates that blocks have listed.
#[derive(Debug, Default)]
pub(crate) struct CandidateRecord(Mutex<TupleMap<Arc<[u32]>>>);

impl CandidateRecord {
    /// The candidates, in rising order, for a block followed by the arguments that it reads.
    pub fn of(&self, call: &[u32], host: &dyn Host) -> Arc<[u32]> {
        if let Some(known) = lock(&self.0).get(call) {
            return Arc::clone(known);
        }
        let mut found = Vec::new();
        host.candidates(call[0], &call[1..], &mut found);
        let found: Arc<[u32]> = found.into();
        remember(&mut lock(&self.0), call, Arc::clone(&found));
        found
    }
}

/// The results that one grounding knows.
#[derive(Default)]
pub(crate) struct Calls {
    earlier: Option<Arc<Results>>,
    own: Results,
}

impl CallRecord {
    /// Whether no block has been run yet.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.is_used.load(Relaxed)
    }

    /// Keeps a journal, until something looks a call up.
    #[inline]
    pub fn file(&self, journal: &Journal) {
        if !journal.is_empty() {
            let own = &mut *lock(&self.journal);
            own.results.extend_from_slice(&journal.results);
            own.lists.extend_from_slice(&journal.lists);
            self.is_used.store(true, Relaxed);
        }
    }

    pub fn candidates(&self) -> &Arc<CandidateRecord> {
        let record = self.candidates.get_or_init(Arc::default);
        self.is_used.store(true, Relaxed);
        let lists = std::mem::take(&mut lock(&self.journal).lists);
        let lists = &mut &lists[..];
        while let Some((call, found)) = counted(lists).zip(counted(lists)) {
            remember(&mut lock(&record.0), call, found.into());
        }
        record
    }

    pub(crate) fn open(&self) -> Calls {
        self.is_used.store(true, Relaxed);
        let (mut own, results) = (
            Results::default(),
            std::mem::take(&mut lock(&self.journal).results),
        );
        let results = &mut &results[..];
        while let Some((call, &[low, high])) = counted(results).zip(results.split_off(..2)) {
            remember(
                &mut own,
                call,
                i64::from(high as i32) << 32 | i64::from(low),
            );
        }
        Calls {
            earlier: lock(&self.results).clone(),
            own,
        }
    }

    /// Adds what a grounding has learnt.
    pub(crate) fn close(&self, Calls { earlier, own }: Calls) {
        drop(earlier);
        if own.values.is_empty() {
            return;
        }
        match &mut *lock(&self.results) {
            Some(shared) => {
                let shared = Arc::make_mut(shared);
                own.iter()
                    .for_each(|(call, &value)| remember(shared, call, value));
            }
            none => *none = Some(Arc::new(own)),
        }
    }
}

impl Calls {
    /// The result for a block followed by its arguments, from `run` if it is not known.
    #[inline]
    pub fn result(&mut self, call: &[u32], run: impl FnOnce() -> i64) -> i64 {
        let known = (self.own.get(call)).or_else(|| self.earlier.as_ref()?.get(call));
        known.copied().unwrap_or_else(|| {
            let value = run();
            remember(&mut self.own, call, value);
            value
        })
    }

    pub fn bytes(&self) -> usize {
        self.own.bytes()
    }
}
