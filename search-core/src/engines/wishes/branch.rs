//! Best-first branch and bound: every state in which the goal holds is a plan, and the search ends
//! when none that waits could beat the record. It is optimal for every feature.

use super::WishJob;
use super::bound::{Bound, Profits};
use crate::job::drive::{Driver, Outcome, Searcher};
use crate::job::log::decided;
use crate::job::space::{States, TaskSpace};
use crate::job::{Job, Route};
use crate::pace::QUANTUM;
use crate::pruning::dominance::Dominance;
use crate::search::engine::{
    CostColumn, Frontier, FrontierLoop, Id, Next, Progress, Queue, Space, Tree,
};
use crate::search::{Invalid, NoPlan};

/// The record is read anew after this much work, since other methods may have lowered it.
const TURN: u64 = 64 * QUANTUM;
/// Taking a state gives up its turn after discarding this many.
const MOST_DISCARDED: usize = 64;

/// Says whether about `work` units prove that the record cannot be beaten. Without a bound, the
/// search is blind.
pub(super) async fn exhaust(
    it: WishJob<'_>,
    bound: Option<&Bound<'_>>,
    work: u64,
) -> Result<bool, NoPlan> {
    let (job, until) = (it.job, it.job.pace.spent().saturating_add(work));
    let has_met_fault = || job.qualified(NoPlan::GaveUp) != NoPlan::GaveUp;
    let manner = bound.map_or("blind", |_| "bounded by the wishes' landmarks");
    decided!(job, "branch and bound, {manner}, on {}", job.task);
    loop {
        let mut dominance = None;
        // Having more may be what makes a step or a wish fail.
        let may_fail = it.wishes.guards.iter().any(|guard| guard.rest.can_fail());
        if bound.is_some() && work == u64::MAX && !may_fail && !has_met_fault() {
            let goal = &it.wishes.everything(job.goal);
            dominance = Dominance::new(Job { goal, ..job }).await;
        }
        let prunes = dominance.is_some();
        let mut states = States::default();
        let mut search = Search::new(it, bound, dominance, &mut states)?;
        let mut driver = Driver::new(job);
        loop {
            let Some(left @ 1..) = until.checked_sub(job.pace.spent()) else {
                return Ok(false);
            };
            search.open.to_beat = (search.open.to_beat.into_iter())
                .chain(it.record.cost())
                .min();
            match driver.drive(&mut search, left.min(TURN)).await? {
                Outcome::Found(route) => _ = it.submit(&route).await,
                Outcome::Unfinished => {}
                Outcome::Exhausted if prunes && has_met_fault() => break,
                Outcome::Exhausted if search.open.has_overflowed && it.record.cost().is_none() => {
                    return Err(Invalid::CostOverflow.into());
                }
                Outcome::Exhausted => return Ok(true),
            }
        }
    }
}

struct Search<'a> {
    space: TaskSpace<'a>,
    frontier_loop: FrontierLoop,
    open: OpenList<'a>,
}

struct OpenList<'a> {
    it: WishJob<'a>,
    bound: Option<&'a Bound<'a>>,
    profits: Profits,
    dominance: Option<Dominance>,
    costs: CostColumn<u64>,
    queue: Queue<u64>,
    /// The priority of the state that was taken last. No plan through its successors is cheaper.
    floor: u64,
    to_beat: Option<u64>,
    /// The states that have been reached more cheaply than before, and have yet to be weighed.
    reached: Vec<Id>,
    /// A state that beats the record, and has yet to be reported.
    better: Option<Id>,
    has_overflowed: bool,
}

impl<'a> Search<'a> {
    fn new(
        it: WishJob<'a>,
        bound: Option<&'a Bound<'a>>,
        dominance: Option<Dominance>,
        states: &'a mut States,
    ) -> Result<Self, Invalid> {
        let (mut space, mut frontier_loop) =
            (TaskSpace::new(it.job, states), FrontierLoop::default());
        let mut open = OpenList {
            it,
            bound,
            profits: Profits::new(),
            dominance,
            costs: CostColumn::default(),
            queue: Queue::default(),
            floor: 0,
            to_beat: it.record.cost(),
            reached: Vec::new(),
            better: None,
            has_overflowed: false,
        };
        frontier_loop.start(&mut space, &mut open, 0)?;
        Ok(Self {
            space,
            frontier_loop,
            open,
        })
    }
}

impl Searcher for Search<'_> {
    fn frontier_loop(&mut self) -> &mut FrontierLoop {
        &mut self.frontier_loop
    }

    fn advance(&mut self, steps: u64) -> Result<Progress, Invalid> {
        (self.frontier_loop).advance(&mut self.space, &mut self.open, steps)
    }

    async fn route_to(&mut self, id: Id) -> Result<Route, Invalid> {
        self.space.route_to(&self.frontier_loop.tree, id).await
    }

    /// The record is the partial plan.
    fn closest(&self) -> Id {
        0
    }

    fn bytes(&self) -> usize {
        let open = &self.open;
        let dominance = open.dominance.as_ref().map_or(0, Dominance::bytes);
        self.space.states.store.bytes() + open.costs.bytes() + open.queue.bytes() + dominance
    }
}

impl OpenList<'_> {
    #[inline]
    fn would_beat(&self, cost: u64) -> bool {
        self.to_beat.is_none_or(|best| cost < best)
    }

    /// Weighs stopping in a state that has just been reached, and going on from it.
    #[inline]
    fn weigh(&mut self, id: Id, state: &[u64]) -> Result<(), Invalid> {
        let WishJob { job, wishes, .. } = self.it;
        let cost = self.costs.get(id);
        if !self.would_beat(cost) {
            return Ok(());
        }
        job.pace
            .charge(self.bound.map_or(wishes.work, |bound| bound.work));
        let (missed, estimate) = match self.bound {
            Some(bound) => bound.estimate(state, &mut self.profits),
            None => (wishes.missed(state), Some(0)),
        };
        match cost.checked_add(missed) {
            Some(total) if self.would_beat(total) && job.test_goal(state)? => {
                (self.to_beat, self.better) = (Some(total), Some(id));
            }
            total => self.has_overflowed |= total.is_none(),
        }
        if let Some(estimate) = estimate
            && let priority = cost.saturating_add(estimate).max(self.floor)
            && self.would_beat(priority)
        {
            self.queue.push(priority, None, id);
        }
        Ok(())
    }
}

impl Frontier<TaskSpace<'_>> for OpenList<'_> {
    fn start(&mut self, _: &mut TaskSpace<'_>, _: &mut Tree, id: Id) -> Result<(), Invalid> {
        self.costs.push(0);
        self.reached.push(id);
        Ok(())
    }

    fn take(&mut self, space: &mut TaskSpace<'_>, tree: &mut Tree) -> Result<Next, Invalid> {
        let pace = space.job.pace;
        let until = pace.spent() + QUANTUM / 2;
        while let Some(id) = self.reached.pop() {
            tree.stats.evaluated += u64::from(self.bound.is_some());
            self.weigh(id, space.state(id))?;
            if pace.spent() > until && !self.reached.is_empty() {
                return Ok(Next::Skip);
            }
        }
        if let Some(id) = self.better.take() {
            return Ok(Next::Goal(id));
        }
        for _ in 0..MOST_DISCARDED {
            pace.charge(16);
            let next = self.queue.pop_with_priority(None::<fn(Id, u64) -> u32>);
            let Some((priority, id)) = next.filter(|next| self.would_beat(next.0)) else {
                return Ok(Next::Empty);
            };
            if !tree.close(id) {
                continue;
            }
            let cost = self.costs.get(id);
            if let Some(dominance) = &mut self.dominance {
                if dominance.covers(id, cost, |id| space.state(id), pace) {
                    continue;
                }
                dominance.record(id, cost, space.state(id));
                self.dominance.take_if(|dominance| !dominance.pays());
            }
            self.floor = priority;
            return Ok(Next::Expand(id));
        }
        Ok(Next::Skip)
    }

    fn expand(
        &mut self,
        space: &mut TaskSpace<'_>,
        tree: &mut Tree,
        parent: Id,
    ) -> Result<(), Invalid> {
        let so_far = self.costs.get(parent);
        space.expand(parent, |id, _, step| {
            tree.stats.generated += 1;
            let cost = so_far.saturating_add(step);
            if tree.add(id, parent) {
                self.costs.push(cost);
            } else if cost < self.costs.get(id) {
                self.costs.set(id, cost);
                tree.stats.reopened += u64::from(tree.reparent(id, parent));
            } else {
                return Ok(());
            }
            match so_far.checked_add(step) {
                Some(_) => self.reached.push(id),
                None => self.has_overflowed = true,
            }
            Ok(())
        })
    }
}
