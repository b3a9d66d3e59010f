//! Chooses wishes to add to the goal, and plans for them all at once with an ordinary planner.
//!
//! This suits wishes that share steps or get in each other's way. It supports every feature, since
//! it keeps only what it has replayed.

use std::cmp::Reverse;

use super::WishJob;
use super::relaxed::Relaxed;
use super::valuation::WishId;
use crate::engines::safeguard::Method;
use crate::engines::shorten::Course;
use crate::engines::{Worker, satisficing};
use crate::job::log::decided;
use crate::job::{Job, Route};
use crate::model::Condition;
use crate::pace::apart;
use crate::search::NoPlan;
use crate::support::Dice;
use crate::task::Test;

pub(super) const FAST: Method<'static> = &|job| apart(satisficing::fast(job, Worker::ALONE));

/// Growing the goal goes on for at least the work of this many searches that fail.
const LEAST_FAILURES: u64 = 2;
/// A variation gives up at most this many wishes, and takes on at most this many.
const MOST_EXCHANGED: u64 = 3;

pub(super) struct Subsets<'a> {
    it: WishJob<'a>,
    search: Method<'a>,
    /// Lets shortening replace one step by another.
    relaxed: &'a Relaxed<'a>,
}

/// A plan with its cost and the wishes that it meets.
struct Choice {
    route: Route,
    cost: u64,
    held: Vec<WishId>,
}

impl<'a> Subsets<'a> {
    pub fn new(it: WishJob<'a>, search: Method<'a>, relaxed: &'a Relaxed<'a>) -> Self {
        Self {
            it,
            search,
            relaxed,
        }
    }

    /// Plans for as many wishes as it can, the worthiest first, and gives up those that do not pay.
    /// Each search gets `search_work`, and all of them about `work` more than a few would.
    pub async fn grow(&mut self, search_work: u64, work: u64) -> Result<(), NoPlan> {
        let WishJob { job, wishes, .. } = self.it;
        decided!(job, "adding wishes to the goal");
        let work = work.saturating_add(LEAST_FAILURES * search_work);
        let until = job.pace.spent().saturating_add(work);
        let mut order: Vec<_> = wishes.ids().collect();
        let (mut chosen, mut best) = (Vec::new(), self.plan_for(&order, search_work).await?);
        if best.is_some() {
            order.clear();
        } else if let Some(record) = self.choice(self.it.record.route()).await {
            // Planned together, the record's wishes may leave room for more.
            best = self.plan_for(&record.held, search_work).await?;
            chosen = best.as_ref().map(|_| record.held).unwrap_or_default();
            order.retain(|wish| chosen.binary_search(wish).is_err());
        }
        order.sort_by_key(|&wish| Reverse(wishes.worth(wish)));
        let mut waiting = Vec::from_iter(order.chunks(order.len() / 2 + 1).rev());
        while let Some(more) = waiting.pop().filter(|_| job.pace.spent() < until) {
            let wanted = [&chosen, more].concat();
            match self.plan_for(&wanted, search_work).await? {
                Some(choice) => (chosen, best) = (wanted, Some(choice)),
                None if more.len() > 1 => {
                    let (first, second) = more.split_at(more.len() / 2);
                    waiting.extend([second, first]);
                }
                None => {}
            }
        }
        let until = job.pace.spent().saturating_add(work);
        if let Some(choice) = best {
            self.thin(choice, until).await;
        }
        self.polish(self.it.record.route(), search_work).await;
        Ok(())
    }

    /// Submits a plan, and what about `work` units make of it by leaving out steps and wishes.
    async fn polish(&self, route: Route, work: u64) {
        let until = self.it.job.pace.spent().saturating_add(work);
        if let Some(plan) = self.choice(route).await
            && let Some(shorter) = self.shortened(&plan.route, &plan.held, work).await
        {
            self.thin(shorter, until).await;
        }
    }

    /// Exchanges a few of the record's wishes for others, again and again.
    pub async fn vary(&mut self, mut search_work: u64) -> Result<(), NoPlan> {
        let (WishJob { job, wishes, .. }, mut dice) = (self.it, Dice::default());
        loop {
            let record = self.choice(self.it.record.route()).await;
            let mut wanted = record.map(|record| record.held).unwrap_or_default();
            for _ in 0..dice.below(MOST_EXCHANGED + 1).min(wanted.len() as u64) {
                wanted.swap_remove(dice.below(wanted.len() as u64) as usize);
            }
            let more = (0..dice.below(MOST_EXCHANGED + 1)).map(|_| dice.below(wishes.len() as u64));
            wanted.extend(more.map(|wish| wish as WishId));
            match self.plan_for(&wanted, search_work).await? {
                Some(choice) => {
                    self.thin(choice, job.pace.spent().saturating_add(search_work))
                        .await
                }
                None => search_work = search_work.saturating_add(search_work / 16),
            }
            job.pace.work(wishes.work).await;
        }
    }

    async fn plan_for(&self, wanted: &[WishId], work: u64) -> Result<Option<Choice>, NoPlan> {
        let WishJob { job, wishes, .. } = self.it;
        let goal = &wishes.joined(job.goal, wanted);
        job.pace.work(16 * wishes.work).await;
        if goal.rest == Test::FALSE {
            return Ok(None);
        }
        let written = wanted
            .iter()
            .map(|&wish| &wishes.written[wish as usize].condition);
        let condition = &Condition::And(written.chain([job.condition]).cloned().collect());
        let part = Job {
            goal,
            condition,
            ..job
        };
        match self.it.attempt(part, self.search, work).await? {
            Some(route) => Ok(self.choice(route).await),
            None => Ok(None),
        }
    }

    /// Submits a plan.
    async fn choice(&self, route: Route) -> Option<Choice> {
        let (cost, end) = self.it.outcome(&route).await?;
        if self.it.record.is_beaten_by(cost) {
            self.it.submit(&route).await;
        }
        let held = self.it.wishes.held(&end);
        Some(Choice { route, cost, held })
    }

    /// A plan without the steps that only other wishes than the `kept` ones need.
    async fn shortened(&self, route: &Route, kept: &[WishId], work: u64) -> Option<Choice> {
        let WishJob { job, wishes, .. } = self.it;
        let goal = &wishes.joined(job.goal, kept);
        job.pace.charge(16 * wishes.work);
        let course = Course::shortened(Job { goal, ..job }, Some(&self.relaxed.graph), route, work);
        let route = course.await.ok()?.route();
        self.choice(route).await
    }

    /// Gives up each wish, the least worthy first, whose steps cost more than it is worth.
    async fn thin(&self, mut choice: Choice, until: u64) {
        let WishJob { job, wishes, .. } = self.it;
        let mut waiting = choice.held.clone();
        waiting.sort_by_key(|&wish| Reverse(wishes.worth(wish)));
        while let Some(wish) = waiting.pop()
            && let Some(work @ 1..) = until.checked_sub(job.pace.spent())
        {
            let held: u64 = choice.held.iter().map(|&wish| wishes.worth(wish)).sum();
            let steps = choice
                .cost
                .saturating_sub(wishes.total.saturating_sub(held));
            if wishes.worth(wish) >= steps {
                return;
            }
            let mut kept = choice.held.clone();
            kept.retain(|&other| other != wish);
            let fewer = self.shortened(&choice.route, &kept, work).await;
            choice = fewer.filter(|it| it.cost < choice.cost).unwrap_or(choice);
        }
    }
}
