//! The cheapest plan so far, with its missed wishes counted.

use std::sync::Mutex;

use super::WishJob;
use crate::engines::safeguard::Method;
use crate::engines::trim::{may_be_padded, trimmed};
use crate::job::aside::{Aside, News};
use crate::job::log::decided;
use crate::job::{Job, Route};
use crate::pace::apart;
use crate::search::{Invalid, NoPlan};
use crate::support::lock;
use crate::task::{Cursor, OpId, Packed};

pub(super) struct Record {
    best: Mutex<Option<(u64, Route)>>,
    /// The run may end with a plan that is not proved to be the cheapest.
    hands_out: bool,
}

impl Record {
    pub fn new(hands_out: bool) -> Self {
        Self {
            best: Mutex::default(),
            hands_out,
        }
    }

    pub fn cost(&self) -> Option<u64> {
        lock(&self.best).as_ref().map(|best| best.0)
    }

    pub fn is_beaten_by(&self, cost: u64) -> bool {
        self.cost().is_none_or(|best| cost < best)
    }

    /// Empty if there is no plan yet.
    pub fn route(&self) -> Route {
        let best = lock(&self.best);
        best.as_ref().map(|best| best.1.clone()).unwrap_or_default()
    }
}

impl WishJob<'_> {
    /// The cost of a plan and its last state, if it is a plan and its cost can be stated.
    pub async fn outcome(self, route: &[OpId]) -> Option<(u64, Packed)> {
        let Job { task, pace, .. } = self.job;
        let (mut cursor, mut cost) = (Cursor::new(task, self.job.start), 0_u64);
        for &op in route {
            cost = cost.checked_add(cursor.step(op).ok()??)?;
            pace.work(task.step_work()).await;
        }
        pace.charge(self.wishes.work);
        let cost = cost.checked_add(self.wishes.missed(cursor.state()))?;
        (self.job.is_goal(cursor.state())).then(|| (cost, cursor.state().into()))
    }

    /// Keeps a plan if it is the cheapest so far, and gives its cost.
    pub async fn submit(self, route: &[OpId]) -> Option<u64> {
        let (cost, _) = self.outcome(route).await?;
        if self.record.is_beaten_by(cost) {
            decided!(self.job, "found a plan of cost {cost}, in the task's units");
            *lock(&self.record.best) = Some((cost, route.into()));
            match self.record.hands_out {
                true => self.job.improve(route.into()).await,
                false => self.job.keep_in_reserve(route.into()),
            }
        }
        Some(cost)
    }

    /// Submits a plan for the goal alone, which only an overflow can spoil.
    pub async fn submit_first(self, route: &[OpId]) -> Result<u64, Invalid> {
        self.submit(route).await.ok_or(Invalid::CostOverflow)
    }

    /// The record without its needless free steps. If there is none, no plan exists.
    pub async fn trimmed_record(self) -> Result<Route, NoPlan> {
        self.record.cost().ok_or(NoPlan::Unsolvable)?;
        let route = self.record.route();
        if may_be_padded(self.job, &route)
            && let Some((_, end)) = self.outcome(&route).await
        {
            let goal = &self.wishes.joined(self.job.goal, &self.wishes.held(&end));
            return Ok(apart(trimmed(Job { goal, ..self.job }, route)).await);
        }
        Ok(route)
    }

    /// What a search finds for another start or goal in about `work` units.
    pub async fn attempt(
        self,
        part: Job<'_>,
        search: Method<'_>,
        work: u64,
    ) -> Result<Option<Route>, NoPlan> {
        let aside = Aside::new(self.job);
        let mut search = search(aside.job(part));
        match aside.advance(self.job, &mut search, work).await {
            News::Ended(Ok(route)) | News::Improved(route) => Ok(Some(route)),
            News::Ended(Err(stop @ NoPlan::Stopped(_))) => Err(stop),
            News::Ended(Err(_)) | News::OutOfWork => Ok(None),
        }
    }
}
