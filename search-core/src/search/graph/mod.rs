//! Breadth-first search and A* where each state is one node, which is how they nearly always run.
//!
//! The loop in `engine` serves any space and any frontier, through ids. This one holds a user's own
//! states, and looks each successor up, judges it and files it in one pass. That is about a fifth
//! quicker, and lets a state's index take the place of its hash.

mod a_star;
mod block;
mod breadth_first;
mod calendar;
mod expand;
mod nodes;
mod open_list;
mod slots;
#[cfg(test)]
mod tests;

pub use a_star::ByCost;
pub use breadth_first::ByDepth;

use super::arrivals::Arrivals;
use super::cost::BadCost;
use super::engine::{Id, Next};
use super::footprint::is_heavy;
use super::route::Route;
use super::rules::Ruling;
use super::strategy::{Context, Estimate, Status};
use super::{Cost, Invalid, Observer, Plan, PlanFor, Problem, Stats, Visit};
use block::{Block, Successor};
use expand::Fault;
use nodes::{Node, Nodes};
use smallvec::SmallVec;

/// Whether asking again for the moves along the plan may be much of a search: if states are dear
/// to make, or if a heuristic leaves few states beside the plan.
const fn keeps_arrivals<State>(is_informed: bool) -> bool {
    is_informed || is_heavy::<State>()
}

/// What an [`Order`] needs to know of a state.
#[derive(Clone, Copy)]
pub struct Rank<C> {
    estimate: C,
    /// Whether it may be a goal. Only the orders without a heuristic ask so early.
    is_suspect: bool,
}

/// Decides which state comes next. `H` is a heuristic, which it may ignore.
pub trait Order<C: Cost>: Default {
    /// What it keeps of the path to a state.
    type Label: Copy + Default;

    /// Whether only the first path to a state counts.
    const KEEPS_FIRST: bool;

    /// The label after one more step, which stops at the ceiling of costs.
    fn extend(label: Self::Label, step: C) -> Self::Label;

    fn is_ceiling(label: Self::Label) -> bool;

    /// Whether the true total lies beyond that ceiling.
    fn overflows(label: Self::Label, step: C) -> bool;

    fn is_better(new: Self::Label, old: Self::Label) -> bool;

    /// Judges a state that has a new path. `None` for a dead end.
    fn rank<State, H: Estimate<State, C>>(
        &self,
        heuristic: &H,
        state: &State,
        is_suspect: impl FnOnce(&State) -> bool,
    ) -> Result<Option<Rank<C>>, BadCost>;

    fn enqueue<State, H: Estimate<State, C>>(&mut self, id: Id, label: Self::Label, rank: Rank<C>);

    /// Here [`Next::Goal`] is a state that is to be tested, and not expanded.
    fn take<State, H: Estimate<State, C>>(&mut self, list: &mut [Node<State, Self::Label>])
    -> Next;

    /// [`Self::take`] for a large search, with the state's place in the block if its successors are there.
    fn take_ahead<P: Problem<Cost = C>, H: Estimate<P::State, C>, R: Ruling<P::State>, O>(
        &mut self,
        graph: &mut Graph<P::State, P::Action, C, Self::Label>,
        context: &mut Context<'_, P, R, O>,
    ) -> (Next, Option<usize>)
    where
        O: Observer<P::State, P::Action, C>;

    /// The states on the frontier, best first.
    fn waiting<State>(&self, nodes: &Nodes<State, Self::Label>) -> Vec<Id>;

    fn bytes(&self) -> usize;
}

/// What a search has found, whatever its order.
pub struct Graph<State, Action, C, Label> {
    pub nodes: Nodes<State, Label>,
    pub stats: Stats,
    arrivals: Arrivals<State, Action, C>,
    /// Stands in the place of a state that is being expanded, if that is dear to copy.
    stand_in: Option<State>,
    batch: Vec<Successor<State, Action, C>>,
    block: Option<Box<Block<State, C>>>,
    heap_bytes: usize,
    has_overflowed: bool,
    /// It ends the search, once the expansion that met it is over.
    fault: Option<Fault>,
}

pub struct GraphRun<State, Action, C: Cost, F: Order<C>> {
    pub graph: Graph<State, Action, C, F::Label>,
    pub order: F,
    /// Taken and tested, but not yet expanded; with its place in the block.
    pending: Option<(Id, Option<usize>)>,
    pub goal: Id,
}

impl<State, Action, C: Cost, F: Order<C>> Default for GraphRun<State, Action, C, F> {
    #[inline]
    fn default() -> Self {
        let graph = Graph {
            nodes: Nodes::default(),
            stats: Stats::default(),
            arrivals: Arrivals::default(),
            stand_in: None,
            batch: Vec::new(),
            block: None,
            heap_bytes: 0,
            has_overflowed: false,
            fault: None,
        };
        Self {
            graph,
            order: F::default(),
            pending: None,
            goal: 0,
        }
    }
}

impl<State: Clone + Eq, Action: Clone, C: Cost, F: Order<C>> GraphRun<State, Action, C, F> {
    #[inline]
    pub fn begin<P, R: Ruling<State>, O: Observer<State, Action, C>>(
        &mut self,
        heuristic: &impl Estimate<State, C>,
        context: &mut Context<'_, P, R, O>,
    ) -> Result<(), Invalid>
    where
        P: Problem<State = State, Action = Action, Cost = C>,
    {
        self.graph.nodes.begin(context.rules, context.guard);
        context.starts(|context, state| {
            let mut expansion = self.graph.expansion(&mut self.order, heuristic, context);
            expansion.add_start(state);
            self.graph.outcome()
        })
    }

    /// Makes at most `steps` expansions and skips, and tests the state that comes after them.
    #[inline(never)]
    pub fn advance<P, H: Estimate<State, C>, R: Ruling<State>, O: Observer<State, Action, C>>(
        &mut self,
        heuristic: &H,
        context: &mut Context<'_, P, R, O>,
        mut steps: u64,
    ) -> Result<Status, Invalid>
    where
        P: Problem<State = State, Action = Action, Cost = C>,
    {
        let Self { graph, order, .. } = self;
        if (steps > 0 || self.pending.is_none())
            && graph.nodes.grow_in_steps(context.rules, context.guard)?
        {
            return Ok(Status::Paused);
        }
        let mut pending = self.pending.take();
        loop {
            if let Some((id, place)) = pending {
                if steps == 0 {
                    self.pending = pending;
                    return Ok(Status::Paused);
                }
                steps -= 1;
                graph.stats.expanded += 1;
                graph.expand(order, heuristic, context, id, place)?;
            }
            let (next, place) = match graph.looks_ahead() {
                true => order.take_ahead::<P, H, R, O>(graph, context),
                false => (order.take::<State, H>(&mut graph.nodes.list), None),
            };
            if let (true, Next::State(id) | Next::Expand(id)) = (O::PRESENT, next) {
                let nodes = &graph.nodes;
                let waiting =
                    || (order.waiting(nodes).into_iter().map(|id| nodes.state(id))).collect();
                context.observer.taken(&Visit {
                    state: nodes.state(id),
                    round: 0,
                    waiting: &waiting,
                });
            }
            pending = match next {
                Next::State(id) if context.is_goal(graph.nodes.state(id))? => {
                    (self.goal, self.pending) = (id, Some((id, place)));
                    return Ok(Status::Found);
                }
                Next::State(id) | Next::Expand(id) => Some((id, place)),
                Next::Goal(id) if context.is_goal(graph.nodes.state(id))? => {
                    self.goal = id;
                    return Ok(Status::Found);
                }
                Next::Goal(_) => None,
                Next::Skip if steps == 0 => return Ok(Status::Paused),
                Next::Skip => {
                    steps -= 1;
                    None
                }
                Next::Empty => return Ok(Status::Exhausted),
            };
        }
    }

    /// The state that has been taken and will be expanded next.
    #[inline]
    pub fn pending(&self) -> Option<Id> {
        self.pending.map(|(id, _)| id)
    }

    /// Whether some state has been reached only by paths whose costs overflow. A search that runs
    /// dry has then proved nothing.
    pub fn has_overflowed(&self) -> bool {
        self.graph.has_overflowed && self.graph.nodes.list.iter().any(Node::is_overflowed)
    }

    /// The ids from a start to `id`.
    #[inline]
    fn path_to(&self, id: Id, path: &mut SmallVec<[Id; 32]>) {
        path.extend(self.graph.nodes.ancestry(id));
        path.reverse();
    }

    #[inline]
    fn route_along(&self, path: &[Id]) -> Route<State> {
        let state = |&id: &Id| self.graph.nodes.state(id).clone();
        Route::through(path.iter().map(state).collect())
    }

    pub fn route_to(&self, id: Id) -> Route<State> {
        let mut path = SmallVec::new();
        self.path_to(id, &mut path);
        self.route_along(&path)
    }

    /// The plan for the goal that was just found. If `is_last`, nothing may follow but dropping the run.
    #[inline]
    pub fn plan<P>(&mut self, problem: &P, is_last: bool) -> Result<PlanFor<P>, Invalid>
    where
        P: Problem<State = State, Action = Action, Cost = C>,
    {
        let mut path = SmallVec::new();
        self.path_to(self.goal, &mut path);
        let route = if std::mem::needs_drop::<State>() && is_last && path.is_sorted() {
            // From the back, no removal moves a state that is still wanted.
            let take = |&id: &Id| self.graph.nodes.list.swap_remove(id as usize).state;
            let mut states: Vec<_> = path.iter().rev().map(take).collect();
            states.reverse();
            Route::through(states)
        } else {
            self.route_along(&path)
        };
        match self.graph.arrivals.along(&path) {
            Some((actions, cost)) => Ok(Plan::new(route.states, actions, cost, self.graph.stats)),
            None => route.into_plan(problem, self.graph.stats),
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        (self.graph.nodes.bytes()).saturating_add(self.graph.heap_bytes + self.order.bytes())
    }
}
