//! Gives `anytime` a first plan for a large, light problem.
//!
//! There the search on demand for the cheapest plan, and the grounding after it, may each take seconds.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;

use crate::engines::Strategy;
use crate::job::{Control, Route};
use crate::on_demand::{Effort, Itinerary};
use crate::pace::QUANTUM;
use crate::search::{Limits, NoPlan};
use crate::situation::Situation;
use crate::support::lock;

impl Situation {
    /// The greedy search that a strategy begins with, if any.
    #[inline]
    pub(crate) fn head_start(&self, strategy: Strategy, limits: &Limits) -> Option<Effort> {
        (strategy == Strategy::Anytime).then_some(())?;
        (self.effort(Strategy::Fast, limits)).filter(|effort| !effort.needs_guide)
    }

    /// Like [`pursue`](Self::pursue) for `anytime`. The greedy plan stays in the report until it is beaten.
    pub(super) async fn pursue_after(
        &self,
        greedy: Effort,
        effort: Option<Effort>,
        control: &Control,
    ) -> Result<Route, NoPlan> {
        let mut first = self.first_itinerary(greedy, control).await;
        if first.is_some() {
            let report = &mut *lock(&control.report);
            (report.itinerary, report.improvement) = (first.clone(), Some(Route::new()));
        }
        control.pace.pause().await;
        let mut rest = pin!(self.pursue(Strategy::Anytime, effort, control));
        std::future::poll_fn(|context| {
            lock(&control.report).itinerary = None;
            let progress = rest.as_mut().poll(context);
            let report = &mut *lock(&control.report);
            if let Some(route) = report.improvement.as_ref().filter(|it| !it.is_empty()) {
                let cost = || self.trail(&self.packed_start(), route, true).map(|it| it.1);
                first.take_if(|first| cost().is_ok_and(|cost| cost < first.cost));
            }
            if !matches!(progress, Poll::Ready(Ok(_))) {
                report.itinerary.clone_from(&first);
            }
            progress
        })
        .await
    }

    /// Its work is kept off the run's pace, so that it changes no later budget.
    async fn first_itinerary(&self, greedy: Effort, control: &Control) -> Option<Arc<Itinerary>> {
        let own = Control::new(control.expansion_limit);
        let mut search = pin!(self.pursue(Strategy::Fast, Some(greedy), &own));
        let has_declined =
            || own.grounding_work.load(Relaxed) > 0 || own.grounding_bytes.load(Relaxed) > 0;
        while own.pace.resume(search.as_mut()).is_pending() && !has_declined() {
            control.grounding_work.fetch_add(QUANTUM, Relaxed);
            control.pace.set_bytes(own.pace.bytes());
            control.pace.pause().await;
        }
        control.pace.set_bytes(0);
        lock(&own.report).itinerary.take()
    }
}
