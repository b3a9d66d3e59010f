//! Finds the first of the cheapest plans, in the dictionary order of their operators.
//!
//! A* does so under any admissible heuristic if every step costs something, and it breaks all ties
//! by that order: some beginning of the first plan is always waiting, and is ahead of any other
//! plan. It is sound for every feature.

use super::places::{Place, Places};
use crate::heuristics::lm_cut::LmCut;
use crate::heuristics::{Heuristic as _, Query};
use crate::job::drive::{Driver, Outcome, Searcher};
use crate::job::space::{States, TaskSpace};
use crate::job::{Job, Route};
use crate::search::engine::{Frontier, FrontierLoop, Heuristic, Id, Next, Progress, Tree};
use crate::search::{Invalid, NoPlan, Stats};
use crate::task::{OpId, copy_state};

/// A dive gives up after this many steps, since it cannot pause.
const MOST_DIVED: usize = 64;

#[derive(Default)]
pub(super) struct Buffers {
    states: States,
    frontier_loop: FrontierLoop,
    nodes: Vec<Node>,
    queue: Places,
    here: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    cost: u64,
    place: Place,
    op: OpId,
    /// `u64::MAX` for a dead end.
    estimate: u64,
    /// LM-cut has had its say, if it is used.
    is_cut: bool,
}

/// Takes the first step that keeps to the start's estimate, again and again. If that ends at the
/// goal, the estimate was exact and the plan is the one that [`search`] would find.
pub(super) fn dive(
    job: Job<'_>,
    heuristic: &mut impl Heuristic<[u64], u64>,
    buffers: &mut Buffers,
) -> Option<Route> {
    let States {
        scratch, ops, next, ..
    } = &mut buffers.states;
    let here = &mut buffers.here;
    for state in [&mut *here, &mut *next] {
        state.clear();
        state.extend_from_slice(job.start);
    }
    let (mut route, mut stats) = (Route::new(), Stats::default());
    let mut left = heuristic.estimate(here).ok()??;
    while left > 0 && route.len() < MOST_DIVED {
        job.task.candidates(here, scratch, ops);
        ops.sort_unstable();
        stats.expanded += 1;
        let mut is_on_track = |op: OpId| {
            copy_state(here, next);
            let rest = left.checked_sub(job.task.step(op, here, next, scratch).ok()??)?;
            stats.generated += 1;
            let is_move = next.iter().zip(&*here).any(|(new, old)| new != old);
            (is_move && heuristic.estimate(next).ok()?? <= rest).then_some((op, rest))
        };
        let (op, rest) = ops.iter().find_map(|&op| is_on_track(op))?;
        route.push(job.origin(op));
        left = rest;
        std::mem::swap(here, next);
    }
    stats.evaluated = 1 + stats.generated;
    (job.is_goal(here) && job.count_if_allowed(stats)).then_some(route)
}

/// The cheapest plan, or `None` if about `work` units do not settle the question. Any `cuts` are
/// new, and estimate a state when its turn comes.
pub(super) async fn search(
    job: Job<'_>,
    heuristic: &mut impl Heuristic<[u64], u64>,
    cuts: Option<&mut LmCut>,
    buffers: &mut Buffers,
    work: u64,
) -> Result<Option<Route>, NoPlan> {
    buffers.frontier_loop.clear();
    buffers.nodes.clear();
    buffers.queue.clear();
    let mut open = Paths {
        heuristic,
        cuts,
        nodes: &mut buffers.nodes,
        queue: &mut buffers.queue,
        here: &mut buffers.here,
        closest: (u64::MAX, 0),
        has_overflowed: false,
    };
    let mut space = TaskSpace::new(job, &mut buffers.states);
    buffers.frontier_loop.start(&mut space, &mut open, 0)?;
    let mut search = FirstPlanSearch {
        space,
        frontier_loop: &mut buffers.frontier_loop,
        open,
    };
    match Driver::new(job).drive(&mut search, work).await? {
        Outcome::Found(route) => Ok(Some(route)),
        Outcome::Exhausted if search.open.has_overflowed => Err(Invalid::CostOverflow.into()),
        Outcome::Exhausted => Err(NoPlan::Unsolvable),
        Outcome::Unfinished => Ok(None),
    }
}

struct FirstPlanSearch<'a, H> {
    space: TaskSpace<'a>,
    frontier_loop: &'a mut FrontierLoop,
    open: Paths<'a, H>,
}

struct Paths<'a, H> {
    heuristic: &'a mut H,
    cuts: Option<&'a mut LmCut>,
    nodes: &'a mut Vec<Node>,
    queue: &'a mut Places,
    here: &'a mut Vec<u64>,
    closest: (u64, Id),
    has_overflowed: bool,
}

impl<H: Heuristic<[u64], u64>> Paths<'_, H> {
    fn estimate(&mut self, tree: &mut Tree, state: &[u64]) -> Result<u64, Invalid> {
        tree.stats.evaluated += u64::from(H::INFORMED);
        let estimate = self.heuristic.estimate(state)?;
        Ok(estimate.map_or(u64::MAX, |estimate| estimate.min(u64::MAX - 1)))
    }

    fn enqueue(&mut self, id: Id) {
        let node = self.nodes[id as usize];
        if node.estimate != u64::MAX {
            let priority = node.cost.saturating_add(node.estimate);
            self.queue.push(priority, node.place, id);
        }
    }
}

impl<H: Heuristic<[u64], u64>> Frontier<TaskSpace<'_>> for Paths<'_, H> {
    fn start(&mut self, space: &mut TaskSpace<'_>, tree: &mut Tree, id: Id) -> Result<(), Invalid> {
        let estimate = self.estimate(tree, space.job.start)?;
        self.nodes.push(Node {
            estimate,
            ..Node::default()
        });
        self.enqueue(id);
        Ok(())
    }

    fn take(&mut self, space: &mut TaskSpace<'_>, tree: &mut Tree) -> Result<Next, Invalid> {
        while let Some((priority, id)) = self.queue.pop() {
            if let Some(cuts) = &mut self.cuts
                && !tree.is_closed(id)
            {
                let node = &mut self.nodes[id as usize];
                let step = tree.parent(id).map(|parent| (parent, node.op));
                let query = Query::new(id, space.states.store.get(id));
                let step = (step.as_ref()).map(|(id, op)| (*id, std::slice::from_ref(op)));
                let estimate = cuts.estimate(&space.job, Query { step, ..query }).value();
                tree.stats.evaluated += u64::from(!std::mem::replace(&mut node.is_cut, true));
                node.estimate =
                    estimate.map_or(u64::MAX, |own| own.min(u64::MAX - 1).max(node.estimate));
                if estimate.is_none() || node.cost.saturating_add(node.estimate) > priority {
                    self.enqueue(id);
                    return Ok(Next::Skip);
                }
            }
            if tree.close(id) {
                self.closest = self.closest.min((self.nodes[id as usize].estimate, id));
                return Ok(Next::State(id));
            }
        }
        Ok(Next::Empty)
    }

    fn expand(
        &mut self,
        space: &mut TaskSpace<'_>,
        tree: &mut Tree,
        parent: Id,
    ) -> Result<(), Invalid> {
        let (job, states) = (space.job, &mut *space.states);
        let (store, scratch) = (&mut states.store, &mut states.scratch);
        let (ops, next) = (&mut states.ops, &mut states.next);
        let from = self.nodes[parent as usize];
        self.here.clear();
        self.here.extend_from_slice(store.get(parent));
        job.task.candidates(self.here, scratch, ops);
        ops.sort_unstable();
        job.pace
            .charge(32 + ops.len() * (job.task.step_work() + if H::INFORMED { 24 } else { 0 }));
        let bits = from.place.bits_after(ops.len());
        job.pace.charge(ops.len() * (bits as usize / 128));
        for (&op, rank) in ops.iter().zip(0..) {
            copy_state(self.here, next);
            let outcome = job.task.step(op, self.here, next, scratch);
            let Some(step) = job.allowed(op, outcome)? else {
                continue;
            };
            tree.stats.generated += 1;
            let Some(cost) = from.cost.checked_add(step) else {
                self.has_overflowed = true;
                continue;
            };
            let place = self.queue.after(from.place, rank, bits);
            let id = store.insert(next);
            if tree.add(id, parent) {
                let inherited = self.cuts.as_ref().map_or(0, |cuts| cuts.after(&[op]));
                let estimate = self.estimate(tree, next)?.max(inherited);
                self.nodes.push(Node {
                    cost,
                    place,
                    op,
                    estimate,
                    is_cut: false,
                });
            } else if let known = &mut self.nodes[id as usize]
                && (cost < known.cost
                    || cost == known.cost && self.queue.is_before(place, known.place))
            {
                (known.cost, known.place, known.op) = (cost, place, op);
                tree.stats.reopened += u64::from(tree.reparent(id, parent));
            } else {
                continue;
            }
            self.enqueue(id);
        }
        Ok(())
    }
}

impl<H: Heuristic<[u64], u64>> Searcher for FirstPlanSearch<'_, H> {
    fn frontier_loop(&mut self) -> &mut FrontierLoop {
        self.frontier_loop
    }

    fn advance(&mut self, steps: u64) -> Result<Progress, Invalid> {
        self.frontier_loop
            .advance(&mut self.space, &mut self.open, steps)
    }

    async fn route_to(&mut self, id: Id) -> Result<Route, Invalid> {
        let (job, tree) = (self.space.job, &self.frontier_loop.tree);
        let step_to = |id: Id| self.open.nodes[id as usize].op;
        Ok(job.route_along(tree, id, step_to).await)
    }

    fn closest(&self) -> Id {
        self.open.closest.1
    }

    fn bytes(&self) -> usize {
        self.space.states.store.bytes()
            + size_of_val(&self.open.nodes[..])
            + self.open.queue.bytes()
    }
}
