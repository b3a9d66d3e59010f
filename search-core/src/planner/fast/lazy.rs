//! Lazy best-first search: a successor waits under its parent's estimates, and is made and
//! evaluated only when its turn comes (Richter and Helmert, 2009).
//!
//! It supports every feature. It drops only repeated states, proved dead ends and paths that reach
//! its bound, so running dry proves that there is no plan below the bound.

use std::task::Poll;

use super::changes::Changes;
use super::ff::Ff;
use super::graph::Graph;
use super::landmarks::{Landmarks, Tally};
use super::lookahead::Lookahead;
use super::novelty::Novelty;
use super::open::{Key, Open};
use super::prices::Prices;
use super::search::Policy;
use crate::planner::job::Job;
use crate::planner::space::{States, TaskSpace};
use crate::search::Invalid;
use crate::search::engine::{Frontier, Id, Next, Space, Tree};
use crate::task::OpId;

/// What a queue is sorted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Ff,
    /// With FF to break ties.
    FfThenLandmarks,
    Landmarks,
    LandmarksThenFf,
    /// Among the states with as many landmarks due, and then by that number.
    Novelty,
    NoveltyFf,
    /// The price of the path, plus this many tenths of FF.
    Weighted(u64),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Style<'a> {
    /// Each queue's order, and whether it takes only preferred operators. One must take all.
    pub queues: &'a [(Order, bool)],
    pub prices: Prices,
    pub looks_ahead: bool,
    /// Shuffles successors, unless it is 0.
    pub seed: u64,
    /// Only plans that cost less than this count. A cheaper path then reopens a state.
    pub bound: Option<u64>,
}

/// What the search is in the middle of.
#[derive(Clone, Copy)]
enum Phase {
    Choosing,
    /// The state is to be tested and evaluated.
    Arriving(Id),
    Evaluating(Id),
    LookingAhead(Id),
}

pub(super) struct Lazy<'a> {
    job: Job<'a>,
    style: Style<'a>,
    phase: Phase,
    open: Open,
    ff: Ff<'a>,
    estimate: u64,
    preferred: Vec<OpId>,
    changes: Changes<'a>,
    tally: Option<Tally<'a>>,
    novelty: Option<Novelty<'a>>,
    lookahead: Lookahead<'a>,
    /// The state is the end of a lookahead.
    has_jumped: bool,
    /// The cost and the price of the path to each state, if there is a bound.
    paths: Vec<(u64, u64)>,
    /// The lowest FF estimate, and its state.
    closest: (u64, Id),
    fewest_due: u32,
}

impl<'a> Lazy<'a> {
    pub async fn new(
        job: Job<'a>,
        graph: &'a Graph<'a>,
        landmarks: Option<&'a Landmarks<'a>>,
        style: Style<'a>,
    ) -> Self {
        let is_novel = style
            .queues
            .iter()
            .any(|queue| matches!(queue.0, Order::Novelty | Order::NoveltyFf));
        Self {
            job,
            style,
            phase: Phase::Choosing,
            open: Open::new(style.queues.iter().map(|queue| queue.1), style.seed),
            ff: Ff::new(job, graph, style.prices).await,
            estimate: 0,
            preferred: Vec::new(),
            changes: Changes::new(&job.task.vars, job.task.words),
            tally: landmarks.map(|landmarks| Tally::new(job, landmarks)),
            novelty: is_novel.then(|| Novelty::new(job, graph)),
            lookahead: Lookahead::new(job, graph),
            has_jumped: false,
            paths: vec![(0, 0)],
            closest: (u64::MAX, 0),
            fewest_due: u32::MAX,
        }
    }

    /// Takes a step and stores its result, unless it is forbidden or reaches the bound.
    fn step(
        &mut self,
        states: &mut States,
        tree: &mut Tree,
        parent: Id,
        op: OpId,
    ) -> Result<Option<Id>, Invalid> {
        let (job, store, next) = (self.job, &mut states.store, &mut states.next);
        job.pace.charge(24 + job.task.step_work());
        let outcome = (job.task).try_step(op, store.get(parent), next, &mut states.scratch);
        let Some(cost) = outcome.map_err(|failure| job.invalid(op, failure))? else {
            return Ok(None);
        };
        tree.stats.generated += 1;
        let path = self.style.bound.map(|_| {
            let (so_far, price) = self.paths[parent as usize];
            let price = price.saturating_add(self.style.prices.of_cost(cost));
            (so_far.saturating_add(cost), price)
        });
        if path.is_some_and(|path| Some(path.0) >= self.style.bound) {
            return Ok(None);
        }
        let id = store.insert(next);
        if tree.add(id, parent) {
            self.paths.extend(path);
            if let Some(tally) = &mut self.tally {
                self.changes.compare(store.get(parent), next);
                tally.push(parent, next, &self.changes.facts);
            }
        } else if let Some(path) = path.filter(|path| path.0 < self.paths[id as usize].0) {
            self.paths[id as usize] = path;
            tree.stats.reopened += u64::from(tree.reparent(id, parent));
        }
        Ok(Some(id))
    }

    fn look_ahead(
        &mut self,
        space: &mut TaskSpace<'_>,
        tree: &mut Tree,
        id: Id,
    ) -> Result<Phase, Invalid> {
        let Some(op) = self.lookahead.next(space.state(id)) else {
            self.has_jumped = !tree.is_closed(id);
            return Ok(Phase::Arriving(id));
        };
        Ok(match self.step(space.states, tree, id, op)? {
            Some(next) if space.is_goal(next)? => Phase::Arriving(next),
            next => Phase::LookingAhead(next.unwrap_or(id)),
        })
    }
}

impl Policy for Lazy<'_> {
    fn closest(&self) -> Id {
        self.closest.1
    }

    fn bytes(&self) -> usize {
        self.open.bytes()
            + self.ff.bytes()
            + self.tally.as_ref().map_or(0, Tally::bytes)
            + self.novelty.as_ref().map_or(0, Novelty::bytes)
            + size_of_val(&*self.paths)
    }
}

impl<'s> Frontier<TaskSpace<'s>> for Lazy<'_> {
    fn start(&mut self, _: &mut TaskSpace<'s>, _: &mut Tree, id: Id) -> Result<(), Invalid> {
        if self.style.bound != Some(0) {
            self.phase = Phase::Arriving(id);
        }
        Ok(())
    }

    fn take(&mut self, space: &mut TaskSpace<'s>, tree: &mut Tree) -> Result<Next, Invalid> {
        if let Phase::Choosing = self.phase {
            let Some((parent, op)) = self.open.pop(self.job, space.states) else {
                return Ok(Next::Empty);
            };
            self.has_jumped = false;
            let next = self.step(space.states, tree, parent, op)?;
            self.phase = next.map_or(Phase::Choosing, Phase::Arriving);
        }
        if let Phase::LookingAhead(id) = self.phase {
            self.phase = self.look_ahead(space, tree, id)?;
        }
        if let Phase::Arriving(id) = self.phase {
            self.phase = Phase::Choosing;
            if tree.close(id) {
                if space.is_goal(id)? {
                    return Ok(Next::Goal(id));
                }
                tree.stats.evaluated += 1;
                self.ff.begin(space.state(id));
                self.phase = Phase::Evaluating(id);
            }
        }
        if let Phase::Evaluating(id) = self.phase
            && let Poll::Ready(estimate) = self.ff.resume()
        {
            self.phase = Phase::Choosing;
            if let Some(estimate) = estimate {
                self.estimate = estimate;
                return Ok(Next::Expand(id));
            }
        }
        Ok(Next::Skip)
    }

    fn expand(&mut self, space: &mut TaskSpace<'s>, _: &mut Tree, id: Id) -> Result<(), Invalid> {
        let (task, state, estimate) = (self.job.task, space.state(id), self.estimate);
        let possible = self.ff.plan().iter().filter(|step| step.distance == 0);
        self.preferred.clear();
        self.preferred.extend(possible.map(|step| step.op));
        self.preferred.sort_unstable();
        self.preferred.dedup();
        (self.preferred).retain(|&op| task.vars.all_hold(&task.ops.pre[op], state));

        let due = self.tally.as_ref().map_or(0, |tally| tally.count(id));
        let by_ff = self.style.queues.iter().any(|q| q.0 == Order::NoveltyFf);
        let width = self.novelty.as_mut().map_or(0, |novelty| {
            novelty.view(state);
            novelty.record(
                if by_ff { estimate << 32 } else { 0 } | u64::from(due),
                None,
            ) as u64
        });
        let short = estimate.min(u32::MAX.into()) as u32;
        let key = |&(order, _): &(Order, bool)| -> Key {
            match order {
                Order::Ff => (estimate, 0),
                Order::FfThenLandmarks => (estimate, due),
                Order::Landmarks => (due.into(), 0),
                Order::LandmarksThenFf => (due.into(), short),
                Order::Novelty => (width, due),
                Order::NoveltyFf => (width, short),
                Order::Weighted(tenths) => {
                    let ahead = estimate.saturating_mul(tenths) / 10;
                    (self.paths[id as usize].1.saturating_add(ahead), short)
                }
            }
        };
        let keys = self.style.queues.iter().map(key);
        self.open.push(id, &self.preferred, keys);
        self.job.pace.charge(24 * self.style.queues.len());

        let is_progress = estimate < self.closest.0 || due < self.fewest_due;
        self.closest = self.closest.min((estimate, id));
        self.fewest_due = self.fewest_due.min(due);
        if is_progress {
            self.open.boost();
        }
        if self.style.looks_ahead && is_progress {
            self.lookahead.begin(self.ff.plan());
            self.phase = Phase::LookingAhead(id);
        }
        Ok(())
    }
}
