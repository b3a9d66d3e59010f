//! A*, and with it uniform-cost search and weighted A*.

use super::block::BLOCK;
use super::nodes::{Node, Nodes};
use super::open_list::OpenList;
use super::{Graph, Order, Rank};
use crate::search::cost::BadCost;
use crate::search::engine::{Busy, Entry, Id, MOST_STALE_ENTRIES, Next, prefetch};
use crate::search::rules::Ruling;
use crate::search::strategy::{Context, Estimate};
use crate::search::{Cost, Observer, Problem};

/// A state is reopened whenever a strictly cheaper path to it is found, so an admissible heuristic
/// need not be consistent.
pub struct ByCost<C: Cost> {
    /// Multiplies every estimate.
    pub weight: f64,
    open: OpenList<C>,
    /// Entries that left the open list early, to be prepared, with the cost that each state had
    /// then. Each still waits for its turn.
    ahead: Vec<(Entry<C::Key>, C)>,
    next_ahead: usize,
    /// How many of them were prepared.
    prepared: usize,
    /// A blind search tests states as it finds them, and again in their turn only once this is set.
    may_hold_goal: bool,
}

impl<C: Cost> Default for ByCost<C> {
    #[inline]
    fn default() -> Self {
        Self {
            weight: 1.0,
            open: OpenList::default(),
            ahead: Vec::new(),
            next_ahead: 0,
            prepared: 0,
            may_hold_goal: false,
        }
    }
}

/// The estimate that went into a priority, as its tie.
#[inline(always)]
fn tie_of<State, C: Cost>(list: &[Node<State, C>]) -> impl Fn(Id, C) -> u32 + Copy {
    |id, priority| (priority.excess_over(list[id as usize].label)).coarse()
}

impl<C: Cost> ByCost<C> {
    #[inline(always)]
    fn untested(&self, id: Id, is_informed: bool) -> Next {
        match is_informed || self.may_hold_goal {
            true => Next::State(id),
            false => Next::Expand(id),
        }
    }

    /// Removes the best entry if it is one that left early, and gives its place if it is prepared.
    #[inline(always)]
    fn pop_ahead<State>(
        &mut self,
        nodes: &Nodes<State, C>,
        has_ties: bool,
    ) -> Result<Option<(Id, Option<usize>)>, Busy> {
        let place = self.next_ahead;
        let Some(&(entry, cost)) = self.ahead.get(place) else {
            return Ok(None);
        };
        if (self.open).has_better_than(&entry, has_ties.then(|| tie_of(&nodes.list)))? {
            return Ok(None);
        }
        self.next_ahead += 1;
        // The successors were sifted for the cost that the state had then.
        let is_prepared = place < self.prepared && cost == nodes.list[entry.id() as usize].label;
        Ok(Some((entry.id(), is_prepared.then_some(place))))
    }

    #[inline(never)]
    fn look_ahead<P: Problem<Cost = C>, H: Estimate<P::State, C>, R: Ruling<P::State>, O>(
        &mut self,
        graph: &mut Graph<P::State, P::Action, C, C>,
        context: &mut Context<'_, P, R, O>,
    ) where
        O: Observer<P::State, P::Action, C>,
    {
        self.ahead.clear();
        let nodes = &graph.nodes;
        // A block that filled up early tells how many states the next one has room for.
        for _ in 0..BLOCK.min(self.prepared + self.prepared / 2 + 8) {
            let Ok(Some(entry)) = self
                .open
                .pop(H::INFORMED.then(|| tie_of(&nodes.list)), |entry| entry)
            else {
                break;
            };
            prefetch(&nodes.list, entry.id() as usize);
            self.ahead.push((entry, C::ZERO));
        }
        self.ahead.retain_mut(|(entry, cost)| {
            let node = &nodes.list[entry.id() as usize];
            *cost = node.label;
            node.is_open()
        });
        let parents = self.ahead.iter().map(|(entry, _)| entry.id());
        let (cost_at, may_hold_goal) = (
            |place: usize| self.ahead[place].1,
            H::INFORMED || self.may_hold_goal,
        );
        self.prepared = graph.prepare::<Self, P, R, O>(context, parents, cost_at, may_hold_goal);
        self.next_ahead = 0;
    }
}

impl<C: Cost> Order<C> for ByCost<C> {
    type Label = C;
    const KEEPS_FIRST: bool = false;

    #[inline(always)]
    fn extend(cost: C, step: C) -> C {
        cost.plus_saturating(step)
    }

    #[inline(always)]
    fn is_ceiling(cost: C) -> bool {
        cost >= C::CEILING
    }

    #[inline(always)]
    fn overflows(cost: C, step: C) -> bool {
        cost.plus(step).is_err()
    }

    #[inline(always)]
    fn is_better(new: C, old: C) -> bool {
        new < old
    }

    #[inline(always)]
    fn rank<State, H: Estimate<State, C>>(
        &self,
        heuristic: &H,
        state: &State,
        is_suspect: impl FnOnce(&State) -> bool,
    ) -> Result<Option<Rank<C>>, BadCost> {
        let mut estimate = heuristic.unchecked(state).validated()?;
        if estimate.is_unbounded() {
            return Ok(None);
        }
        if H::INFORMED && self.weight != 1.0 {
            // Or else the compiler scales every estimate, in case it is needed.
            std::hint::cold_path();
            estimate = estimate.scaled(self.weight);
        }
        let is_suspect = !H::INFORMED && is_suspect(state);
        Ok(Some(Rank {
            estimate,
            is_suspect,
        }))
    }

    #[inline(always)]
    fn enqueue<State, H: Estimate<State, C>>(&mut self, id: Id, cost: C, rank: Rank<C>) {
        if H::INFORMED {
            let priority = cost.plus_saturating(rank.estimate);
            self.open.push(priority, Some(rank.estimate.coarse()), id);
        } else if rank.is_suspect {
            // Where each cost has more states than all lower costs together, putting a goal at the
            // front of its cost saves most of the search.
            self.may_hold_goal = true;
            self.open.push_ahead_of_untied(cost, id);
        } else {
            self.open.push(cost, None, id);
        }
    }

    #[inline(always)]
    fn take<State, H: Estimate<State, C>>(&mut self, list: &mut [Node<State, C>]) -> Next {
        for _ in 0..MOST_STALE_ENTRIES {
            let id = match self.open.pop(H::INFORMED.then(|| tie_of(list)), Entry::id) {
                Ok(Some(id)) => id,
                Ok(None) => return Next::Empty,
                Err(Busy) => break,
            };
            if list[id as usize].close() {
                return self.untested(id, H::INFORMED);
            }
        }
        Next::Skip
    }

    #[inline(always)]
    fn take_ahead<P: Problem<Cost = C>, H: Estimate<P::State, C>, R: Ruling<P::State>, O>(
        &mut self,
        graph: &mut Graph<P::State, P::Action, C, C>,
        context: &mut Context<'_, P, R, O>,
    ) -> (Next, Option<usize>)
    where
        O: Observer<P::State, P::Action, C>,
    {
        if self.next_ahead >= self.ahead.len() && self.open.len() >= 2 * BLOCK {
            self.look_ahead::<P, H, R, O>(graph, context);
        }
        let (id, place) = match self.pop_ahead(&graph.nodes, H::INFORMED) {
            Ok(Some(early)) => early,
            Ok(None) => match self
                .open
                .pop(H::INFORMED.then(|| tie_of(&graph.nodes.list)), Entry::id)
            {
                Ok(Some(id)) => (id, None),
                Ok(None) => return (Next::Empty, None),
                Err(Busy) => return (Next::Skip, None),
            },
            Err(Busy) => return (Next::Skip, None),
        };
        match place {
            _ if !graph.nodes.list[id as usize].close() => (Next::Skip, None),
            Some(_) => (Next::Expand(id), place),
            None => (self.untested(id, H::INFORMED), None),
        }
    }

    fn waiting<State>(&self, nodes: &Nodes<State, C>) -> Vec<Id> {
        let early = self.ahead.iter().skip(self.next_ahead);
        let mut ids = (self.open).sorted(
            early.map(|&(entry, _)| entry).collect(),
            tie_of(&nodes.list),
        );
        let mut listed = rustc_hash::FxHashSet::default();
        ids.retain(|&id| nodes.list[id as usize].is_open() && listed.insert(id));
        ids
    }

    #[inline]
    fn bytes(&self) -> usize {
        self.open.bytes()
    }
}
