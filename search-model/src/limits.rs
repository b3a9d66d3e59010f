//! Limits on a search, and the watch that enforces them.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Freeing less than this takes no time to speak of.
pub const LITTLE_MEMORY: usize = 16 << 20;
/// The time that a system takes to reclaim a byte of a large buffer.
pub const SECONDS_PER_BYTE: f64 = 0.11e-9;
/// The same for the planner, whose states own nothing.
const SECONDS_PER_PACKED_BYTE: f64 = 0.085e-9;
/// The same for a search whose every node is a few small allocations.
const SECONDS_PER_SCATTERED_BYTE: f64 = 0.45e-9;
/// Freeing may run this far past the time limit, so that only a very large search ends early.
const LATENESS: Duration = Duration::from_millis(15);

/// What stopped a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The time limit.
    Time,
    /// The limit on the number of states expanded.
    Expansions,
    /// The memory limit.
    Memory,
    /// A [`Cancel`] token.
    Cancelled,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time => write!(f, "the time limit was reached"),
            Self::Expansions => write!(f, "the expansion limit was reached"),
            Self::Memory => write!(f, "the memory limit was reached"),
            Self::Cancelled => write!(f, "it was cancelled"),
        }
    }
}

impl std::error::Error for Limit {}

/// Stops searches from another thread. Clones share one flag.
///
/// ```
/// # use search_core::prelude::*;
/// let cancel = Cancel::new();
/// let remote = cancel.clone();
/// std::thread::spawn(move || remote.cancel()).join().unwrap();
/// assert!(cancel.is_cancelled());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A token that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Ends every search that holds this token with [`Limit::Cancelled`].
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether this token or a clone of it has been cancelled.
    #[inline]
    #[must_use]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// The flag itself, for a signal handler to set.
    #[doc(hidden)]
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.0)
    }
}

/// A set of limits, to share between searches. By default only memory is limited.
///
/// ```
/// # use search_core::prelude::*;
/// # use std::time::Duration;
/// let frugal = Limits::new().time_limit(Duration::from_secs(5)).expansion_limit(100);
/// let endless = FnProblem::new(0, |&n: &u64| [((), n + 1, 1)], |_| false);
/// let outcome = Search::breadth_first().limits(&frugal).run(&endless);
/// assert_eq!(outcome, Err(NoPlan::Stopped(Limit::Expansions)));
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[non_exhaustive]
pub struct Limits {
    #[doc(hidden)]
    pub time: Option<Duration>,
    #[doc(hidden)]
    pub expansions: u64,
    #[doc(hidden)]
    pub memory: usize,
    #[doc(hidden)]
    pub cancel: Option<Cancel>,
}

/// Writes the builder methods for limits, inside an `impl` whose type holds a [`Limits`].
/// The argument is the path to that field: `limit_methods!(.limits);`.
#[doc(hidden)]
#[macro_export]
macro_rules! limit_methods {
    ($(.$field:ident)*) => {
        /// Stops once this much time has passed since the run began.
        pub fn time_limit(mut self, time: std::time::Duration) -> Self {
            self$(.$field)*.time = Some(time);
            self
        }

        /// Stops rather than expand more than this many states.
        pub fn expansion_limit(mut self, expansions: u64) -> Self {
            self$(.$field)*.expansions = expansions;
            self
        }

        /// Stops once the search holds this many bytes. The default is
        /// [`Limits::DEFAULT_MEMORY`](crate::Limits::DEFAULT_MEMORY).
        pub fn memory_limit(mut self, bytes: usize) -> Self {
            self$(.$field)*.memory = bytes;
            self
        }

        /// Stops soon after `token` is cancelled.
        pub fn cancel_on(mut self, token: &$crate::Cancel) -> Self {
            self$(.$field)*.cancel = Some(token.clone());
            self
        }

        /// Replaces all of the limits.
        pub fn limits(mut self, limits: &$crate::Limits) -> Self {
            self$(.$field)*.clone_from(limits);
            self
        }
    };
}

impl Limits {
    /// 4 GiB, or 1 GiB where addresses have 32 bits.
    pub const DEFAULT_MEMORY: usize = 1 << if usize::BITS > 32 { 32 } else { 30 };

    /// No limit but the default one on memory.
    pub const fn new() -> Self {
        Self {
            time: None,
            expansions: u64::MAX,
            memory: Self::DEFAULT_MEMORY,
            cancel: None,
        }
    }

    limit_methods!();

    /// Whether nothing but the default memory could stop a problem from being built.
    #[inline]
    #[doc(hidden)]
    pub fn are_default(&self) -> bool {
        self.time.is_none() && self.cancel.is_none() && self.memory >= Self::DEFAULT_MEMORY
    }

    /// Starts the clock, if there is a time limit.
    #[inline]
    #[doc(hidden)]
    pub fn watch(&self) -> Watch {
        Watch {
            deadline: self.time.and_then(|time| Instant::now().checked_add(time)),
            limits: self.clone(),
            seconds_per_byte: SECONDS_PER_PACKED_BYTE,
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

/// The limits of one run.
#[derive(Clone, Debug)]
pub struct Watch {
    deadline: Option<Instant>,
    limits: Limits,
    seconds_per_byte: f64,
}

impl Watch {
    /// Leaves time to free memory that lies in many small allocations.
    pub fn expect_scattered_memory(&mut self) {
        self.seconds_per_byte = SECONDS_PER_SCATTERED_BYTE;
    }

    /// Its limits, with the time that is left.
    pub fn rest(&self) -> Limits {
        let time =
            (self.deadline).map(|deadline| deadline.saturating_duration_since(Instant::now()));
        Limits {
            time,
            ..self.limits.clone()
        }
    }

    /// Whether work that holds `bytes` and has made `expansions` may go on.
    ///
    /// Having made exactly the permitted number of expansions is no reason to stop: the next
    /// state may be a goal. [`Self::expansions_left`] keeps a loop from making more.
    #[inline]
    pub fn check(&self, bytes: usize, expansions: u64) -> Result<(), Limit> {
        let (limits, has_passed) = (&self.limits, |deadline| Instant::now() >= deadline);
        if limits.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            Err(Limit::Cancelled)
        } else if expansions > limits.expansions {
            Err(Limit::Expansions)
        } else if bytes >= limits.memory {
            Err(Limit::Memory)
        } else if self.deadline.is_some_and(has_passed) {
            Err(Limit::Time)
        } else {
            Ok(())
        }
    }

    /// Whether work may go on that will have to free `own` bytes before it returns, beside `shared`
    /// ones that it will not.
    #[inline]
    pub fn check_holding(&self, own: usize, shared: usize) -> Result<(), Limit> {
        // An allocator keeps the holes that growing tables leave.
        self.check(own.saturating_add(own / 8).saturating_add(shared), 0)?;
        self.check_freeing(own, self.seconds_per_byte)
    }

    /// Whether there is still time to free these bytes.
    #[inline]
    pub fn check_freeing(&self, bytes: usize, seconds_per_byte: f64) -> Result<(), Limit> {
        if let Some(deadline) = self.deadline
            && bytes >= LITTLE_MEMORY
        {
            let left = deadline.saturating_duration_since(Instant::now());
            if bytes as f64 * seconds_per_byte > left.saturating_add(LATENESS).as_secs_f64() {
                return Err(Limit::Time);
            }
        }
        Ok(())
    }

    #[inline]
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    #[inline]
    pub fn expansions_left(&self, expansions: u64) -> u64 {
        self.limits.expansions.saturating_sub(expansions)
    }
}
