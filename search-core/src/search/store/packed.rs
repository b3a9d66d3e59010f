//! The states of a problem that stores them itself, in a form of its own.

use super::{Store, Stored};
use crate::search::cost::Arithmetic;
use crate::search::engine::{Id, Tree};
use crate::search::rules::Ruling;
use crate::search::{Cost, Invalid, Observer, Plan, PlanFor, Problem};
use std::panic::{RefUnwindSafe, UnwindSafe};

/// Room for the successors of most states.
const FIRST_SUCCESSORS: usize = 32;

/// A space that stores each state once, and counts ids up from its one start. A `problem!` is one, so
/// that a search makes a user's `State` only to show it, and an action only for its plan.
///
/// A cost is given as the bits of the problem's own type.
#[doc(hidden)]
pub trait PackedSpace<State>: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Stores some successors of `id`, and adds each with its cost to `found`. Returns whether there
    /// are more, which the next call gives.
    fn expand(
        &mut self,
        id: Id,
        is_hopeless: Option<&dyn Fn(&State) -> bool>,
        found: &mut Vec<(Id, u64)>,
    ) -> Result<bool, Invalid>;

    fn is_goal(&self, id: Id) -> Result<bool, Invalid>;

    fn state(&self, id: Id) -> State;

    /// The same, more cheaply.
    fn lend(&mut self, id: Id) -> &State;

    /// The first of the cheapest steps between two states, for [`Problem::packed_action`], and its cost.
    fn cheapest_step(&mut self, from: Id, to: Id) -> Option<(u32, u64)>;

    /// Takes one short step to enlarge the store, if that is due, and says so.
    fn grow_in_steps(&mut self) -> bool;

    fn bytes(&self) -> usize;
}

pub(super) struct Packed<State> {
    pub space: Box<dyn PackedSpace<State>>,
    found: Vec<(Id, u64)>,
}

impl<State> Packed<State> {
    #[inline]
    pub fn new(space: Box<dyn PackedSpace<State>>) -> Self {
        let found = Vec::with_capacity(FIRST_SUCCESSORS);
        Self { space, found }
    }

    #[inline]
    pub fn plan_to<P>(&mut self, id: Id, tree: &Tree, problem: &P) -> Result<PlanFor<P>, Invalid>
    where
        P: Problem<State = State>,
    {
        let mut path: smallvec::SmallVec<[Id; 32]> = tree.ancestry(id).collect();
        path.reverse();
        let (mut actions, mut total) = (Vec::with_capacity(path.len() - 1), P::Cost::ZERO);
        for pair in path.windows(2) {
            let step = self.space.cheapest_step(pair[0], pair[1]);
            let (action, cost) = step
                .and_then(|(step, cost)| Some((problem.packed_action(step)?, cost)))
                .expect("a state follows from its parent");
            total = total.plus(P::Cost::from_key(cost.into()))?;
            actions.push(action);
        }
        let states = path.iter().map(|&id| self.space.state(id)).collect();
        Ok(Plan::new(states, actions, total, tree.stats))
    }
}

impl<State, Action, C: Cost> Store<State, Action, C> {
    /// Makes [`Self::state`] right for every id below `stored`. Otherwise a packed store has only its start.
    pub fn unpack_all(&mut self, stored: usize) {
        if let Some(Packed { space, .. }) = &self.packed {
            let missing = self.set.states.len() as Id..stored as Id;
            self.set.states.extend(missing.map(|id| space.state(id)));
        }
    }
}

impl<P: Problem, R, O> Stored<'_, '_, P, R, O>
where
    R: Ruling<P::State>,
    O: Observer<P::State, P::Action, P::Cost>,
{
    #[inline(always)]
    pub(super) fn expand_packed(
        &mut self,
        parent: Id,
        mut visit: impl FnMut(Id, &P::State, P::Cost) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        let (Some(Packed { space, found }), start) =
            (&mut self.store.packed, &self.store.set.states[0])
        else {
            return Ok(());
        };
        if O::PRESENT {
            // This shows it each move.
            self.context
                .successors(space.lend(parent), |_, _, _, _| ())?;
        }
        let (rules, mut place) = (self.context.rules, 0);
        let is_hopeless: &dyn Fn(&P::State) -> bool = &|state| rules.is_hopeless(state);
        loop {
            found.clear();
            let has_more = (space.expand(parent, R::PRUNES.then_some(is_hopeless), found))
                .or_else(|error| self.context.guard.set_aside(error).map(|()| false))?;
            for &(id, cost) in &*found {
                if self.context.guard.cuts(place, self.context.problem, start) {
                    return Ok(());
                }
                place += 1;
                let state = if self.is_blind { start } else { space.lend(id) };
                visit(id, state, P::Cost::from_key(cost.into()).validated()?)?;
            }
            if !has_more {
                return Ok(());
            }
        }
    }
}
