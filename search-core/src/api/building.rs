//! A problem that is ground in slices.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::{Duration, Instant};

use crate::ground::{Meter, ProblemError};
use crate::model::Instance;
use crate::situation::{Situation, Sketch, WORK_PER_EXPANSION};
use crate::support::lock;

type Grounding = Pin<Box<dyn Future<Output = Result<Situation, ProblemError>> + Send>>;

/// A problem that has read the world, and is ground only while it is advanced.
///
/// `building`, which every `problem!` struct has, makes it from the arguments of `new`. It borrows
/// nothing, so it can live in a struct or move to another thread. The problem that it ends with is
/// the one that `new` gives, with all its grounding done. Dropping it ends it.
///
/// ```
/// # use search_core::prelude::*;
/// # ops! { mod mine { state { gold: i64; } op dig() { set: gold += 10; } } }
/// # problem! { struct Rush(wanted: i64) for mine { init: gold = 0; goal: gold >= wanted; } }
/// use std::{task::Poll, time::Duration};
///
/// let mut building = Rush::building(500)?;
/// let rush = loop {
///     if let Poll::Ready(result) = building.advance_for(Duration::from_millis(1)) {
///         break result?;
///     }
/// };
/// assert_eq!(rush.solve()?.len(), 50);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "nothing is ground until it is advanced"]
pub struct Building<P> {
    core: Core,
    typed: fn(Situation) -> P,
}

struct Core {
    meter: Arc<Meter>,
    /// Gives way to its result. A mutex that is never contended makes it `Sync`.
    grounding: Mutex<Result<Grounding, Result<Situation, ProblemError>>>,
}

impl Core {
    fn new(instance: Instance, sketch: Option<Sketch>) -> Self {
        let meter = Arc::new(Meter::default());
        let grounding = {
            let meter = Arc::clone(&meter);
            async move { Situation::in_slices(instance, sketch, &meter).await }
        };
        let grounding = Mutex::new(Ok(Box::pin(grounding) as Grounding));
        Self { meter, grounding }
    }

    /// Works until it is done, or until `is_enough` at a pause.
    fn work(
        &self,
        is_enough: &mut dyn FnMut(u64) -> bool,
    ) -> Poll<Result<Situation, ProblemError>> {
        let (state, pace) = (&mut *lock(&self.grounding), &self.meter.pace);
        loop {
            let grounding = match state {
                Ok(grounding) => grounding,
                Err(result) => return Poll::Ready(result.clone()),
            };
            match (pace.resume(grounding.as_mut()), self.meter.check()) {
                (Poll::Ready(result), _) => *state = Err(result),
                (_, Err(limit)) => *state = Err(Err(ProblemError::Stopped(limit))),
                _ if is_enough(pace.spent()) => return Poll::Pending,
                _ => {}
            }
        }
    }
}

impl<P> Building<P> {
    pub(crate) fn new(
        instance: Instance,
        sketch: Option<Sketch>,
        typed: fn(Situation) -> P,
    ) -> Self {
        let core = Core::new(instance, sketch);
        Self { core, typed }
    }

    /// Works for about this long. Once it has ended, every call gives its result.
    pub fn advance_for(&mut self, slice: Duration) -> Poll<Result<P, ProblemError>> {
        let (began, mut last_pause) = (Instant::now(), Duration::ZERO);
        // It stops early if another stretch like the last would overrun.
        let mut is_enough = |_| {
            let now = began.elapsed();
            2 * now - std::mem::replace(&mut last_pause, now) >= slice
        };
        self.core.work(&mut is_enough).map_ok(self.typed)
    }

    /// Works for about as long as a search takes for this many expansions, without a clock. Once it
    /// has ended, every call gives its result.
    pub fn advance(&mut self, expansions: u64) -> Poll<Result<P, ProblemError>> {
        let work = expansions.saturating_mul(WORK_PER_EXPANSION);
        let until = self.core.meter.pace.spent().saturating_add(work);
        (self.core.work(&mut |spent| spent >= until)).map_ok(self.typed)
    }

    /// Works to the end.
    ///
    /// # Errors
    /// Those of the problem's `new`.
    pub fn finish(self) -> Result<P, ProblemError> {
        match self.core.work(&mut |_| false) {
            Poll::Ready(result) => result.map(self.typed),
            Poll::Pending => unreachable!("a slice with no end lasts until the grounding's"),
        }
    }
}

impl<P> fmt::Debug for Building<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Building")
            .field("ended", &lock(&self.core.grounding).is_err())
            .finish_non_exhaustive()
    }
}
