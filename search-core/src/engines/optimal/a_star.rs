//! A* (Hart, Nilsson and Raphael, 1968), whose heuristics may improve while it runs.
//!
//! Pattern databases are read as soon as a state is made. The registered heuristics take more work,
//! so they are deferred until it is the state's turn; until then it has the bound that they gave its
//! parent. A state is reopened on a strictly cheaper path, so estimates need only be admissible. It
//! is optimal for every feature.

use std::sync::Arc;

use super::alternatives::StepGraph;
use super::space::PrunedSpace;
use crate::heuristics::pdb::{PdbLookup, Pdbs};
use crate::heuristics::{Boxed, Estimate, Heuristic, Query};
use crate::job::drive::Searcher;
use crate::job::{Job, Route};
use crate::pace::QUANTUM;
use crate::pruning::dominance::Dominance;
use crate::search::Invalid;
use crate::search::engine::{
    CostColumn, Frontier, FrontierLoop, Id, Next, Progress, Queue, Space, Tree,
};
use crate::support::Dice;

/// A state's mark holds the edition of the tables that it was last looked up in, and this flag for
/// a deferred estimate that was abandoned.
const GLANCED_AT: u8 = 1 << 7;
const DEAD_END: u8 = u8::MAX;
/// Taking a state gives up its turn after dealing or discarding this many entries of the queue.
const MOST_ENTRIES: usize = 256;

pub(super) struct AStarSearch<'a> {
    space: PrunedSpace<'a>,
    frontier_loop: FrontierLoop,
    open: OpenList<'a>,
}

#[derive(Default)]
struct OpenList<'a> {
    costs: CostColumn<u64>,
    marks: Vec<u8>,
    queue: Queue<u64>,
    /// The greatest priority so far taken. No plan is cheaper.
    bound: u64,
    lookup: Option<PdbLookup>,
    edition: u8,
    deferred: Option<Boxed<'a>>,
    dominance: Option<Dominance>,
    /// If the steps are recorded, goals are noted there and not reported.
    graph: Option<StepGraph>,
    /// The state that `deferred` has yet to finish.
    unfinished: Option<Id>,
    /// The state that was taken last.
    taken: Id,
    /// The last state to set a `record`.
    closest: Id,
    /// The fewest unmet goals of an expanded state, and then the least estimate.
    record: Option<(usize, u64)>,
    /// A path was left out because its cost cannot be stated, so running dry proves nothing.
    has_overflowed: bool,
}

impl<'a> AStarSearch<'a> {
    pub fn new(
        mut space: PrunedSpace<'a>,
        deferred: Option<Boxed<'a>>,
        dominance: Option<Dominance>,
        graph: Option<StepGraph>,
    ) -> Result<Self, Invalid> {
        let (mut frontier_loop, mut open) = (
            FrontierLoop::default(),
            OpenList {
                deferred,
                dominance,
                graph,
                ..OpenList::default()
            },
        );
        frontier_loop.start(&mut space, &mut open, 0)?;
        Ok(Self {
            space,
            frontier_loop,
            open,
        })
    }

    /// No plan costs less than this.
    pub fn bound(&self) -> u64 {
        self.open.bound
    }

    /// The steps that it was asked to record, and the cost of each state.
    pub fn graph(&mut self) -> (&mut StepGraph, &CostColumn<u64>) {
        let graph = self.open.graph.as_mut().expect("it was given a graph");
        (graph, &self.open.costs)
    }

    /// Whether it has left out a path whose cost cannot be stated.
    pub fn has_overflowed(&self) -> bool {
        self.open.has_overflowed
    }

    /// Waiting states are looked up anew when their turn comes.
    pub fn adopt(&mut self, tables: Arc<Pdbs>) {
        self.open.lookup = Some(PdbLookup::new(tables));
        self.open.edition = (self.open.edition + 1) % (GLANCED_AT - 1);
    }

    /// From now on it offers a partial plan only if that is better than the other search's too.
    pub fn compete_with(&mut self, other: &Self) {
        self.open.record = self.open.record.into_iter().chain(other.open.record).min();
    }

    /// A random one of the states that were expanded, more likely a late one.
    pub fn sample(&self, dice: &mut Dice) -> &[u64] {
        let tree = &self.frontier_loop.tree;
        let id = dice
            .below(tree.len() as u64)
            .max(dice.below(tree.len() as u64)) as Id;
        self.space.state(tree.parent(id).unwrap_or(id))
    }
}

impl Searcher for AStarSearch<'_> {
    fn frontier_loop(&mut self) -> &mut FrontierLoop {
        &mut self.frontier_loop
    }

    /// It may pause before the steps are used up, since some take far more work than others.
    fn advance(&mut self, mut steps: u64) -> Result<Progress, Invalid> {
        let Self {
            space,
            frontier_loop,
            open,
        } = self;
        let (pace, stride) = (space.job.pace, if open.deferred.is_some() { 1 } else { 8 });
        let until = pace.spent() + QUANTUM;
        loop {
            let now = steps.min(stride);
            steps -= now;
            let progress = frontier_loop.advance(space, open, now);
            space.report_first_fault(&frontier_loop.tree)?;
            match progress {
                Ok(Progress::Paused) if steps > 0 && pace.spent() < until => {}
                Ok(progress) => return Ok(progress),
                Err(Invalid::CostOverflow) => return Err(Invalid::CostOverflow),
                Err(error) => {
                    space.report_faults(&frontier_loop.tree, open.taken)?;
                    return Err(error);
                }
            }
        }
    }

    async fn route_to(&mut self, id: Id) -> Result<Route, Invalid> {
        Ok(self.space.unfold(&self.frontier_loop.tree, id).await?.0)
    }

    fn closest(&self) -> Id {
        self.open.closest
    }

    fn bytes(&self) -> usize {
        let OpenList {
            costs,
            marks,
            queue,
            deferred,
            dominance,
            graph,
            ..
        } = &self.open;
        let bytes = self.space.bytes()
            + costs.bytes()
            + marks.len()
            + queue.bytes()
            + dominance.as_ref().map_or(0, Dominance::bytes)
            + deferred.as_ref().map_or(0, |it| it.bytes());
        bytes.saturating_add(graph.as_ref().map_or(0, StepGraph::bytes))
    }
}

impl OpenList<'_> {
    /// Looks a state up and marks it. `None` is a dead end.
    #[inline]
    fn look_up(&mut self, job: &Job<'_>, tree: &mut Tree, id: Id, state: &[u64]) -> Option<u64> {
        let Some(lookup) = &mut self.lookup else {
            return Some(0);
        };
        tree.stats.evaluated += 1;
        let estimate = lookup.begin(job, Query::new(id, state)).value();
        let mark = &mut self.marks[id as usize];
        *mark = estimate.map_or(DEAD_END, |_| *mark & GLANCED_AT | self.edition);
        estimate
    }

    #[inline]
    fn push(&mut self, id: Id, cost: u64, estimate: u64) {
        let tie = tie(&self.graph, id, estimate);
        self.queue.push(cost.saturating_add(estimate), tie, id);
    }

    /// Puts back a state whose estimate has risen above what its turn allows, and says so.
    fn defer(&mut self, id: Id, estimate: u64) -> bool {
        let cost = self.costs.get(id);
        let later = cost.saturating_add(estimate) > self.bound;
        if later {
            self.push(id, cost, estimate);
        }
        later
    }

    fn begin_deferred(&mut self, space: &mut PrunedSpace<'_>, tree: &mut Tree, id: Id) -> Estimate {
        let Some(deferred) = &mut self.deferred else {
            return Estimate::Finished(0);
        };
        let is_new = !deferred.remembers(id);
        tree.stats.evaluated += u64::from(is_new);
        let parent = tree
            .parent(id)
            .filter(|&parent| is_new && deferred.remembers(parent));
        let parent = parent.filter(|&parent| space.find_steps_between(parent, id));
        let step = parent.map(|parent| (parent, space.found_steps()));
        // Most states never come up a second time, so the first time a glance will do.
        let enough = match self.marks[id as usize] & GLANCED_AT {
            0 => self.bound.saturating_sub(self.costs.get(id)),
            _ => u64::MAX,
        };
        let query = Query::new(id, space.state(id));
        deferred.begin(
            &space.job,
            Query {
                step,
                enough,
                ..query
            },
        )
    }

    /// Acts on what the deferred heuristics say of the state whose turn it is.
    fn settle(
        &mut self,
        space: &mut PrunedSpace<'_>,
        tree: &mut Tree,
        id: Id,
        estimate: Estimate,
    ) -> Result<Next, Invalid> {
        match estimate {
            Estimate::Unfinished => self.unfinished = Some(id),
            Estimate::DeadEnd => self.marks[id as usize] = DEAD_END,
            Estimate::Above(estimate) => {
                self.marks[id as usize] |= GLANCED_AT;
                self.push(id, self.costs.get(id), estimate);
            }
            Estimate::Finished(estimate) if self.defer(id, estimate) => {}
            Estimate::Finished(_) => {
                let estimate = self.bound.saturating_sub(self.costs.get(id));
                let (Job { task, goal, .. }, state) = (space.job, space.state(id));
                let unmet = goal
                    .facts
                    .iter()
                    .filter(|&&fact| !task.vars.holds(fact, state))
                    .count();
                if self.record.is_none_or(|record| (unmet, estimate) < record) {
                    (self.record, self.closest) = (Some((unmet, estimate)), id);
                }
                if let Some(dominance) = &mut self.dominance {
                    dominance.record(id, self.costs.get(id), state);
                    self.dominance.take_if(|dominance| !dominance.pays());
                }
                tree.close(id);
                self.taken = id;
                let Some(graph) = &mut self.graph else {
                    return Ok(Next::State(id));
                };
                if graph.take(id, self.costs.get(id), space.is_goal(id)?) {
                    return Ok(Next::Expand(id));
                }
            }
        }
        Ok(Next::Skip)
    }
}

#[inline]
fn tie(graph: &Option<StepGraph>, id: Id, estimate: u64) -> u32 {
    let required = graph.as_ref().and_then(|graph| graph.tie(id));
    required.unwrap_or(estimate.try_into().unwrap_or(u32::MAX))
}

impl Frontier<PrunedSpace<'_>> for OpenList<'_> {
    fn start(&mut self, _: &mut PrunedSpace<'_>, _: &mut Tree, id: Id) -> Result<(), Invalid> {
        self.costs.push(0);
        self.marks.push(self.edition | GLANCED_AT);
        self.push(id, 0, 0);
        Ok(())
    }

    #[inline]
    fn take(&mut self, space: &mut PrunedSpace<'_>, tree: &mut Tree) -> Result<Next, Invalid> {
        if let (Some(id), Some(deferred)) = (self.unfinished.take(), &mut self.deferred) {
            let estimate = deferred.resume(&space.job);
            return self.settle(space, tree, id, estimate);
        }
        for _ in 0..MOST_ENTRIES {
            let tie_of = |id, priority: u64| {
                tie(&self.graph, id, priority.saturating_sub(self.costs.get(id)))
            };
            if let dealt @ 1.. = self.queue.deal_ahead(tie_of, MOST_ENTRIES) {
                space.job.pace.charge(3 * dealt);
                break;
            }
            let Some((priority, id)) = self.queue.pop_with_priority(Some(tie_of)) else {
                return if self.has_overflowed && self.graph.is_none() {
                    Err(Invalid::CostOverflow)
                } else {
                    Ok(Next::Empty)
                };
            };
            space.job.pace.charge(16);
            let mark = self.marks[id as usize];
            if mark == DEAD_END || tree.is_closed(id) {
                continue;
            }
            self.bound = self.bound.max(priority);
            if (self.graph.as_mut()).is_some_and(|graph| !graph.reach(id, priority)) {
                return Ok(Next::Empty);
            }
            if let Some(dominance) = &mut self.dominance
                && !space.has_met_fault()
                && dominance.covers(id, self.costs.get(id), |id| space.state(id), space.job.pace)
            {
                space.has_pruned = true;
                continue;
            }
            if mark & !GLANCED_AT != self.edition {
                let estimate = self.look_up(&space.job, tree, id, space.state(id));
                if estimate.is_none_or(|estimate| self.defer(id, estimate)) {
                    break;
                }
            }
            let estimate = self.begin_deferred(space, tree, id);
            return self.settle(space, tree, id, estimate);
        }
        Ok(Next::Skip)
    }

    #[inline]
    fn expand(
        &mut self,
        space: &mut PrunedSpace<'_>,
        tree: &mut Tree,
        parent: Id,
    ) -> Result<(), Invalid> {
        let (job, so_far) = (space.job, self.costs.get(parent));
        space.successors(parent, |id, state, ops, step| {
            tree.stats.generated += 1;
            let (cost, overflows) = (so_far.saturating_add(step), so_far > u64::MAX - step);
            self.has_overflowed |= overflows;
            let known = (!tree.add(id, parent)).then(|| self.costs.get(id));
            let is_better = match &mut self.graph {
                Some(graph) => graph.add((parent, ops[0], id), step, cost, known),
                None => Some(cost) < known,
            };
            if known.is_none() {
                self.costs.push(cost);
                self.marks.push(self.edition);
            } else if is_better && self.marks[id as usize] != DEAD_END {
                self.costs.set(id, cost);
                tree.stats.reopened += u64::from(tree.reparent(id, parent));
            } else {
                return Ok(());
            }
            if !overflows && let Some(estimate) = self.look_up(&job, tree, id, state) {
                let inherited = self.deferred.as_ref().map_or(0, |it| it.after(ops));
                self.push(id, cost, estimate.max(inherited));
            }
            Ok(())
        })
    }
}
