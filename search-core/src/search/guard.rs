//! Holds a search to its limits where the loops cannot: within one long list of moves, and while
//! its memory is freed.

use super::{Invalid, Limit, NoPlan, Problem, Watch};
use search_model::limits::{LITTLE_MEMORY, SECONDS_PER_BYTE};
use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The limits are checked within a list that is longer than this, after every so many entries.
const LONG_LIST: u32 = 256;
const ENTRIES_PER_CHECK: u32 = 64;
/// About what the tables and queues hold for each state, besides the state.
const NODE_BYTES: usize = 32;
/// How long a list may go on after a limit was reached, before it is taken to be endless.
const PATIENCE: Duration = Duration::from_millis(10);

/// The place of each entry that a list gives after it was told to stop.
pub(super) const UNWANTED: u32 = u32::MAX;

/// The limits of one run, and what it is known to hold.
#[derive(Debug)]
pub struct Guard {
    pub(super) watch: Watch,
    /// The bytes held at the last check.
    held: usize,
    /// Set once a list was cut short. The search has then lost moves, and must end.
    cut: Option<Cut>,
    is_abandoned: bool,
    /// The first move that the problem set aside.
    fault: Option<Arc<str>>,
    /// Set if the time limit must cover the freeing of the search.
    freeing: Option<Freeing>,
}

#[derive(Clone, Copy, Debug)]
struct Cut {
    limit: Limit,
    when: Instant,
    place: u32,
}

#[derive(Debug)]
struct Freeing {
    seconds_per_byte: f64,
    /// That rate is measured again once this many bytes are held.
    remeasure_at: usize,
}

impl Guard {
    #[inline]
    pub(super) fn new(watch: Watch) -> Self {
        Self {
            watch,
            held: 0,
            cut: None,
            is_abandoned: false,
            fault: None,
            freeing: None,
        }
    }

    /// Makes the time limit end the search soon enough for its memory to be freed by then too.
    #[inline]
    pub(super) fn leave_time_to_free(&mut self) {
        self.freeing = self.watch.deadline().map(|_| Freeing {
            seconds_per_byte: SECONDS_PER_BYTE,
            remeasure_at: LITTLE_MEMORY,
        });
    }

    /// Whether a search that holds `bytes` and has made `expansions` may go on.
    #[inline]
    pub(super) fn check(&mut self, bytes: usize, expansions: u64) -> Result<(), Limit> {
        self.held = bytes;
        self.watch.check(bytes, expansions)?;
        self.check_freeing(bytes)
    }

    /// Whether these bytes would leave the search as many again to grow into.
    #[inline]
    pub(super) fn can_spare(&self, bytes: usize) -> bool {
        let total = self.held.saturating_add(bytes.saturating_mul(2));
        self.watch.check(total, 0).is_ok()
    }

    #[inline]
    fn check_freeing(&self, bytes: usize) -> Result<(), Limit> {
        self.freeing.as_ref().map_or(Ok(()), |freeing| {
            self.watch.check_freeing(bytes, freeing.seconds_per_byte)
        })
    }

    /// Learns from `state`, now and then, how long states take to free.
    #[inline(always)]
    pub(super) fn sample<P: Problem>(&mut self, problem: &P, state: &P::State) {
        if std::mem::needs_drop::<P::State>()
            && let Some(freeing) = &mut self.freeing
        {
            freeing.sample(self.held, problem, state);
        }
    }

    /// Whether the entry at this `place` in a list must be left out because a limit has been
    /// reached. The entries are taken to be as large as `state`.
    ///
    /// A list that keeps giving [`UNWANTED`] entries cannot stop, so this unwinds to the driver,
    /// without a panic's message. Where unwinding aborts, it can only wait.
    #[inline(always)]
    pub(super) fn cuts<P: Problem>(&mut self, place: u32, problem: &P, state: &P::State) -> bool {
        place >= LONG_LIST
            && (place.is_multiple_of(ENTRIES_PER_CHECK) || self.cut.is_some())
            && self.check_list(place, problem, state)
    }

    #[cold]
    fn check_list<P: Problem>(&mut self, place: u32, problem: &P, state: &P::State) -> bool {
        if let Some(cut) = self.cut {
            if cfg!(panic = "unwind") && place == UNWANTED && cut.when.elapsed() > PATIENCE {
                self.is_abandoned = true;
                std::panic::resume_unwind(Box::new(()));
            }
            return true;
        }
        // An entry may wait in a batch while it is stored.
        let waiting = size_of::<(P::State, P::Action, P::Cost)>();
        let bytes = match place {
            // Places are about to run out.
            0x8000_0000.. => usize::MAX,
            _ => (place as usize)
                .saturating_mul(node_bytes(problem, state).saturating_add(waiting))
                .saturating_add(self.held),
        };
        if let Some(freeing) = &mut self.freeing {
            freeing.sample(bytes, problem, state);
        }
        let verdict = self
            .watch
            .check(bytes, 0)
            .and_then(|()| self.check_freeing(bytes));
        self.cut = verdict.err().map(|limit| Cut {
            limit,
            when: Instant::now(),
            place,
        });
        self.cut.is_some()
    }

    /// Notes an error that only sets a move aside, and passes on any other.
    #[cold]
    pub(super) fn set_aside(&mut self, error: Invalid) -> Result<(), Invalid> {
        self.fault.get_or_insert(error.unless_set_aside()?);
        Ok(())
    }

    /// A verdict, or else the fault that it may be due to.
    pub(super) fn qualified(&self, verdict: NoPlan) -> NoPlan {
        self.fault
            .clone()
            .map_or(verdict, |text| Invalid::Message(text).into())
    }

    /// The limit that cut a list short, if one did.
    #[inline]
    pub(super) fn cut(&self) -> Option<Limit> {
        self.cut.map(|cut| cut.limit)
    }

    /// How many entries the list that was cut short had given, if one was.
    pub(super) fn cut_place(&self) -> Option<u32> {
        self.cut.map(|cut| cut.place)
    }

    /// Whether a list was left by unwinding.
    pub(super) fn is_abandoned(&self) -> bool {
        self.is_abandoned
    }
}

impl Freeing {
    #[inline]
    fn sample<P: Problem>(&mut self, held: usize, problem: &P, state: &P::State) {
        if held >= self.remeasure_at {
            self.remeasure_at = held.saturating_add(held / 4);
            let bytes = node_bytes(problem, state);
            self.seconds_per_byte = SECONDS_PER_BYTE + seconds_to_drop(state, bytes) / bytes as f64;
        }
    }
}

fn node_bytes<P: Problem>(problem: &P, state: &P::State) -> usize {
    problem
        .heap_bytes(state)
        .saturating_add(size_of::<P::State>() + NODE_BYTES)
}

/// The least of a few trials, since the system may interrupt any one.
#[cold]
fn seconds_to_drop<State: Clone>(state: &State, bytes: usize) -> f64 {
    /// Old states have left the cache, and these copies have not.
    const COLD_FACTOR: f64 = 2.5;
    let copies = ((1 << 15) / bytes).max(1);
    let trial = |_| {
        let states = black_box(vec![state.clone(); copies]);
        let began = Instant::now();
        drop(states);
        began.elapsed().as_secs_f64()
    };
    (0..3).map(trial).fold(f64::INFINITY, f64::min) * COLD_FACTOR / copies as f64
}
