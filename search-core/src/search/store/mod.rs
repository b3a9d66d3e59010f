//! Where a search keeps the states of a [`Problem`].

mod packed;
mod paths;
mod set;
mod space;

pub use packed::PackedSpace;
pub use paths::Preference;
pub use set::StateSet;
pub use space::Stored;

use super::arrivals::Arrivals;
use super::engine::{Id, Tree};
use super::route::Route;
use super::{Cost, Invalid, Plan, PlanFor, Problem};
use packed::Packed;
use paths::Paths;
use std::borrow::Cow;

/// The states that a search has made.
pub struct Store<State, Action, C> {
    pub set: StateSet<State>,
    /// Unused by a plain graph search, where each state is one node.
    paths: Paths<C>,
    /// The successors of one expansion, gathered so that their cache misses overlap.
    batch: Vec<(Action, Successor<State, C>)>,
    arrivals: Arrivals<State, Action, C>,
    /// If there is one, it holds the states, and `set` lists only the first of them.
    packed: Option<Packed<State>>,
    heap_bytes: usize,
    has_node_per_path: bool,
}

struct Successor<State, C> {
    state: State,
    cost: C,
    hash: u32,
    place: u32,
}

impl<State, Action, C: Cost> Default for Store<State, Action, C> {
    #[inline]
    fn default() -> Self {
        Self {
            set: StateSet::default(),
            paths: Paths::default(),
            batch: Vec::new(),
            arrivals: Arrivals::default(),
            packed: None,
            heap_bytes: 0,
            has_node_per_path: false,
        }
    }
}

impl<State: Clone, Action: Clone, C: Cost> Store<State, Action, C> {
    #[inline]
    pub fn state(&self, id: Id) -> &State {
        &self.set.states[id as usize]
    }

    /// Any stored state, even in a packed store.
    #[inline]
    pub fn fetch(&self, id: Id) -> Cow<'_, State> {
        match &self.packed {
            Some(packed) => Cow::Owned(packed.space.state(id)),
            None => Cow::Borrowed(self.state(id)),
        }
    }

    pub fn route_to(&self, id: Id, tree: &Tree) -> Route<State> {
        let mut states = Vec::with_capacity(tree.ancestry(id).count());
        states.extend(tree.ancestry(id).map(|id| self.fetch(id).into_owned()));
        states.reverse();
        let mut places = Vec::new();
        if self.has_node_per_path {
            let steps = tree.ancestry(id).take(states.len() - 1);
            places.extend(steps.map(|id| self.paths.place(id)));
            places.reverse();
        }
        Route { states, places }
    }

    pub fn plan_to<P>(&mut self, id: Id, tree: &Tree, problem: &P) -> Result<PlanFor<P>, Invalid>
    where
        P: Problem<State = State, Action = Action, Cost = C>,
    {
        if P::PACKS
            && let Some(packed) = &mut self.packed
        {
            return packed.plan_to(id, tree, problem);
        }
        let route = self.route_to(id, tree);
        if StateSet::<State>::IS_HEAVY {
            let mut path = Vec::with_capacity(route.states.len());
            tree.path_to(id, &mut path);
            if let Some((actions, cost)) = self.arrivals.along(&path) {
                return Ok(Plan::new(route.states, actions, cost, tree.stats));
            }
        }
        route.into_plan(problem, tree.stats)
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        let packed = self
            .packed
            .as_ref()
            .map_or(0, |packed| packed.space.bytes());
        self.set.bytes() + self.paths.bytes() + self.heap_bytes + packed
    }
}
