//! The best schedule so far, which all the searches of a run share.

use std::sync::{Arc, Mutex};

use super::cases::Refusal;
use super::ground::Timed;
use super::timetable::{Slot, Timetable};
use crate::job::{Control, Route};
use crate::pace::{Pace, apart};
use crate::search::{Limit, NoPlan, Stats};
use crate::support::lock;

/// Costs that differ by less than this share are equal, but for rounding.
const ROUNDING: f64 = 1e-13;

/// Where a run leaves its best schedule.
pub(crate) type Best = Mutex<Option<Arc<Timetable>>>;

pub(super) struct Record<'a> {
    pub control: &'a Control,
    pub best: &'a Best,
}

impl Record<'_> {
    /// A schedule is better only if it costs less than this.
    pub fn bound(&self) -> f64 {
        lock(self.best)
            .as_ref()
            .map_or(f64::INFINITY, |best| best.objective * (1.0 - ROUNDING))
    }

    pub fn is_empty(&self) -> bool {
        lock(self.best).is_none()
    }

    /// Checks a schedule, hands it out if it is the best so far, and gives its cost.
    pub async fn offer(
        &self,
        timed: &Timed,
        slots: Vec<Slot>,
        pace: &Pace,
    ) -> Result<f64, Refusal> {
        let timetable = apart(Timetable::trimmed(timed, slots, pace)).await?;
        let cost = timetable.objective;
        if cost < self.bound() {
            *lock(self.best) = Some(Arc::new(timetable));
            lock(&self.control.report).improvement = Some(Route::new());
            pace.pause().await;
        }
        Ok(cost)
    }

    /// Counts one expansion, unless the limit on them forbids it.
    pub fn count(&self, generated: u64, evaluated: u64) -> Result<(), NoPlan> {
        let stats = &mut lock(&self.control.report).stats;
        (stats.expanded < self.control.expansion_limit)
            .then_some(())
            .ok_or(Limit::Expansions)?;
        *stats += Stats {
            expanded: 1,
            generated,
            evaluated,
            ..Stats::default()
        };
        Ok(())
    }
}
