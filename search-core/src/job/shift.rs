//! Runs several computations side by side on threads, for a short while.
//!
//! The threads end before the next pause, so limits and cancellation work as they do without them.

use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use crate::pace::Pace;

/// A pace that shares no cache line with another thread's.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct ThreadPace(pub Pace);

/// A computation with its own pace. It must end soon after the shift [is over](Shift::is_over).
pub(crate) type Stint<'a> = (&'a Pace, Pin<Box<dyn Future<Output = ()> + Send + 'a>>);

#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Shift(AtomicBool);

impl Shift {
    pub fn is_over(&self) -> bool {
        self.0.load(Relaxed)
    }

    /// Lasts until one stint ends or has done `work`. The first runs on this thread, and the shift
    /// is idle for one whose thread cannot start. It pauses on `pace`, but records nothing there.
    pub async fn run(&self, stints: Vec<Stint<'_>>, work: u64, pace: &Pace) {
        let mut stints = Vec::from_iter(stints.into_iter().map(Some));
        let carry_on = |stint: &mut Option<Stint<'_>>| {
            let until = stint.as_ref().map_or(0, |it| it.0.spent()) + work;
            while !self.is_over() && resume(stint).is_some_and(|spent| spent < until) {}
            self.0.store(true, Relaxed);
        };
        if let Some((first, others)) = stints.split_first_mut() {
            thread::scope(|scope| {
                for stint in others {
                    _ = thread::Builder::new().spawn_scoped(scope, || carry_on(stint));
                }
                carry_on(first);
            });
        }
        for stint in &mut stints {
            while resume(stint).is_some() {
                pace.pause().await;
            }
        }
    }
}

/// Runs a stint up to its next pause, and gives its work so far unless it has ended.
fn resume(stint: &mut Option<Stint<'_>>) -> Option<u64> {
    stint.take_if(|(pace, computation)| pace.resume(computation.as_mut()).is_ready());
    stint.as_ref().map(|it| it.0.spent())
}
