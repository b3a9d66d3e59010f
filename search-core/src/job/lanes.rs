//! Runs several computations in turns, on one thread, sharing out work and not time.

use std::pin::Pin;
use std::task::Poll;

use crate::pace::{Held, Pace, QUANTUM};

/// Turns grow to this length, at which changing lanes hardly disturbs the caches.
const LONGEST_TURN: u64 = 128 * QUANTUM;

struct Lane<'a, T> {
    /// Its own, so that its budgets count its own work alone.
    pace: &'a Pace,
    /// When its next turn is due, given its work so far. The lane that is due first goes.
    clock: Box<dyn Fn(u64) -> u64 + Send + Sync>,
    computation: Pin<Box<dyn Future<Output = T> + Send + 'a>>,
}

pub(crate) struct Lanes<'a, T> {
    pace: &'a Pace,
    held: Held<'a>,
    lanes: Vec<Lane<'a, T>>,
}

impl<'a, T> Lanes<'a, T> {
    /// The work and memory of all lanes go on `pace`.
    pub fn new(pace: &'a Pace) -> Self {
        Self {
            pace,
            held: pace.hold(0),
            lanes: Vec::new(),
        }
    }

    /// Adds a computation that is paced by `pace`, and works in proportion to `share`.
    pub fn add(&mut self, pace: &'a Pace, share: u64, task: impl Future<Output = T> + Send + 'a) {
        self.add_by(pace, move |spent| spent / share, task);
    }

    /// Adds one whose turn comes when `clock` of its work is least. That of a share of 1 is its work.
    pub fn add_by(
        &mut self,
        pace: &'a Pace,
        clock: impl Fn(u64) -> u64 + Send + Sync + 'static,
        task: impl Future<Output = T> + Send + 'a,
    ) {
        self.lanes.push(Lane {
            pace,
            clock: Box::new(clock),
            computation: Box::pin(task),
        });
    }

    /// The result of the next lane to end, unless all have.
    pub async fn next(&mut self) -> Option<T> {
        self.next_before(u64::MAX).await
    }

    /// Drops the lanes whose paces are not wanted.
    pub fn retain(&mut self, is_wanted: impl Fn(&Pace) -> bool) {
        self.lanes.retain(|lane| is_wanted(lane.pace));
    }

    /// Like [`next`](Self::next), but begins no turn once this much work has been spent in all.
    pub async fn next_before(&mut self, spent: u64) -> Option<T> {
        while self.pace.spent() < spent {
            let lanes = self.lanes.iter().enumerate();
            let (at, lane) = lanes.min_by_key(|(_, lane)| (lane.clock)(lane.pace.spent()))?;
            let own = lane.pace;
            let until = own.spent() + (own.spent() / 4).min(LONGEST_TURN);
            while own.spent() <= until {
                let before = own.spent();
                let progress = own.resume(self.lanes[at].computation.as_mut());
                self.pace.charge((own.spent() - before) as usize);
                if progress.is_ready() {
                    self.lanes.remove(at);
                }
                let bytes = self.lanes.iter().map(|lane| lane.pace.bytes());
                self.held.set(bytes.fold(0, usize::saturating_add));
                match progress {
                    Poll::Ready(result) => return Some(result),
                    Poll::Pending => self.pace.pause().await,
                }
            }
        }
        None
    }
}
