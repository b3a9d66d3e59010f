//! Plans again and again for one goal of a small task, with tables that serve every start.
//!
//! The tables are built when no search succeeds without them, or when many searches have together
//! cost a good part of as much. Whether they are there yet must not change the plan, so every search
//! here finds the same one, as [`first`] explains, and a run gives up only once each has failed.

mod edition;
mod first;
mod places;
#[cfg(test)]
mod tests;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use super::Request;
use crate::heuristics::lm_cut::LmCut;
use crate::job::log::decided;
use crate::job::{Job, Route};
use crate::pace::apart;
use crate::search::engine::Blind;
use crate::search::{NoPlan, Stats};
use crate::support::{Spares, lock};
use crate::task::Task;
use edition::{Edition, EditionLookup};
use first::Buffers;

/// A larger task is analysed for each start, which prunes more.
const MOST_SIZE: u64 = 20_000;
/// For no tables and then each edition of them: the work of making them, and of a search.
const EDITIONS: [(u64, u64); 3] = [(0, 24_000), (1_000_000, 100_000), (8_000_000, 400_000)];
/// The next edition is made when searches have cost one part in this many of it.
const SEARCH_SHARE: u64 = 4;
/// They must also be this many, so that a goal which is hardly used never pays for tables.
const LEAST_RUNS: u64 = 16;
/// The work of the search with LM-cut, which is what a new problem would begin with.
const LM_CUT_WORK: u64 = 1_000_000;

/// The pattern databases of one goal, and the buffers of the searches that use them.
#[derive(Default)]
pub(super) struct PdbCache {
    /// For the starts that keep the invariants of the problem's first one, and for others.
    slots: [Slot; 2],
    spares: Spares<Replanner>,
    from_first_start: OnceLock<(Route, Stats)>,
}

#[derive(Default)]
struct Slot {
    edition: Mutex<Option<Arc<Edition>>>,
    /// The work of the searches since the last edition was begun.
    debt: AtomicU64,
    runs: AtomicU64,
}

impl Slot {
    /// Whether another run has made a later edition.
    fn is_past(&self, edition: usize) -> bool {
        (lock(&self.edition).as_ref()).is_some_and(|latest| latest.number > edition)
    }
}

/// What one run after another uses.
#[derive(Default)]
struct Replanner {
    readers: [Option<EditionLookup>; 2],
    start: Vec<u64>,
    buffers: Buffers,
}

/// Whether a task gets tables for the starts other than its first.
#[inline]
pub(crate) fn suits_tables(task: &Task) -> bool {
    task.ops.cost_something() && task.size() <= MOST_SIZE
}

#[inline]
fn is_first_start(job: Job<'_>, request: Request<'_>) -> bool {
    let first_start = &job.grounding.layout.initial;
    !request.is_edited && first_start.iter().zip(job.start).all(|(a, b)| a == b)
}

/// The plan from the problem's own start, if it has been found before.
///
/// Most problems are solved only once, from there, and would waste their time on tables. The plan
/// that they get instead is not the one that the tables give, so it is kept itself.
#[inline]
pub(crate) fn recall(job: Job<'_>, request: Request<'_>) -> Option<Route> {
    let (route, stats) = request.cache.replanning.from_first_start.get()?;
    (is_first_start(job, request) && job.count_if_allowed(*stats)).then(|| route.clone())
}

/// Keeps the plan from the problem's own start, if tables would serve any other. The run's
/// statistics were those `before` when its search began.
pub(crate) fn remember(job: Job<'_>, request: Request<'_>, route: &Route, before: Stats) {
    let is_small = job.task.size() <= MOST_SIZE && job.pace.spent() <= EDITIONS[2].0;
    if is_small && job.origins.is_none() && is_first_start(job, request) {
        let mut stats = job.control.stats();
        stats.expanded -= before.expanded;
        stats.generated -= before.generated;
        stats.evaluated -= before.evaluated;
        _ = (request.cache.replanning.from_first_start).set((route.clone(), stats));
    }
}

/// The cheapest plan, or `None` if this is not a case for these tables or they are too weak.
pub(crate) async fn replan(job: Job<'_>, request: Request<'_>) -> Result<Option<Route>, NoPlan> {
    if is_first_start(job, request) || job.origins.is_some() || !suits_tables(job.task) {
        return Ok(None);
    }
    let cache = &request.cache.replanning;
    let mut desk = cache.spares.take().unwrap_or_default();
    let result = desk.plan(job, &cache.slots).await;
    cache.spares.give_back(desk);
    result
}

impl Replanner {
    /// The slot for this start. If there is a reader from it, `start` is set for that.
    fn slot_for(&mut self, job: Job<'_>) -> usize {
        let mut serves = |reader: &EditionLookup| reader.edition.adopt(job, &mut self.start);
        let mut readers = self.readers.iter().map(Option::as_ref);
        let slot = readers.position(|reader| reader.is_none_or(&mut serves));
        slot.unwrap_or(1)
    }

    fn edition(&self, slot: usize) -> Option<&Arc<Edition>> {
        self.readers[slot].as_ref().map(|reader| &reader.edition)
    }

    async fn plan(&mut self, job: Job<'_>, slots: &[Slot; 2]) -> Result<Option<Route>, NoPlan> {
        let mut has_tried_lm_cut = false;
        loop {
            let (slot, began) = (self.slot_for(job), job.pace.spent());
            let edition = self.edition(slot).map_or(0, |edition| edition.number);
            let mut route = match &mut self.readers[slot] {
                Some(reader) => reader.search(job, &self.start, &mut self.buffers).await?,
                None => self.blind(job).await?,
            };
            if route.is_none()
                && !slots[slot].is_past(edition)
                && !std::mem::replace(&mut has_tried_lm_cut, true)
            {
                route = apart(self.with_lm_cut(job)).await?;
            }
            let Some(&(price, _)) = EDITIONS.get(edition + 1) else {
                return match route {
                    None => apart(self.look_back(job, slot)).await,
                    route => Ok(route),
                };
            };
            if let Some(route) = &route {
                let (Slot { debt, runs, .. }, spent) = (&slots[slot], job.pace.spent() - began);
                let debt = debt.fetch_add(spent, Relaxed) + spent;
                let runs = runs.fetch_add(1, Relaxed) + 1;
                if (SEARCH_SHARE * debt < price || runs < LEAST_RUNS)
                    && !slots[slot].is_past(edition)
                {
                    return Ok(Some(route.clone()));
                }
                // A limit that ends the run from here on must not cost it its plan.
                job.improve(route.clone()).await;
            }
            apart(self.upgrade(job, &slots[slot], slot, edition)).await;
            if route.is_some() {
                return Ok(route);
            }
        }
    }

    /// Tries the earlier editions. One of them may succeed where the last fails, and would have if
    /// this run had been the first.
    async fn look_back(&mut self, job: Job<'_>, slot: usize) -> Result<Option<Route>, NoPlan> {
        let mut edition = self.edition(slot).and_then(|last| last.earlier.clone());
        while let Some(earlier) = edition {
            edition = earlier.earlier.clone();
            let mut reader = EditionLookup::new(earlier);
            if let route @ Some(_) = reader.search(job, &self.start, &mut self.buffers).await? {
                return Ok(route);
            }
        }
        self.blind(job).await
    }

    async fn blind(&mut self, job: Job<'_>) -> Result<Option<Route>, NoPlan> {
        first::search(job, &mut Blind, None, &mut self.buffers, EDITIONS[0].1).await
    }

    async fn with_lm_cut(&mut self, job: Job<'_>) -> Result<Option<Route>, NoPlan> {
        let cuts = &mut LmCut::new(job).await;
        first::search(job, &mut Blind, Some(cuts), &mut self.buffers, LM_CUT_WORK).await
    }

    async fn upgrade(&mut self, job: Job<'_>, slot: &Slot, at: usize, edition: usize) {
        if !slot.is_past(edition) {
            decided!(job, "building pattern databases that serve every start");
            slot.debt.store(0, Relaxed);
            slot.runs.store(0, Relaxed);
            let mut made = Edition::new(job, at == 0, edition + 1, EDITIONS[edition + 1].0).await;
            made.earlier = self.edition(at).cloned();
            let mut latest = lock(&slot.edition);
            if latest.as_ref().is_none_or(|kept| kept.number <= edition) {
                *latest = Some(Arc::new(made));
            }
        }
        self.readers[at] = lock(&slot.edition).clone().map(EditionLookup::new);
    }
}
