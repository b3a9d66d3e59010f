//! What Rust blocks have given. They are pure and may be costly, so each runs once for its arguments.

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
    pub fn candidates(&self) -> &Arc<CandidateRecord> {
        self.candidates.get_or_init(Arc::default)
    }

    pub(crate) fn open(&self) -> Calls {
        Calls {
            earlier: lock(&self.results).clone(),
            own: Results::default(),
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
