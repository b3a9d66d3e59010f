//! The moves by which the first states were found.

use super::Cost;
use super::engine::Id;
use super::footprint::is_heavy;
use std::marker::PhantomData;

struct Arrival<Action, C> {
    parent: Id,
    action: Action,
    cost: C,
}

/// Spares a short search from asking again for the moves along its plan.
pub(super) struct Arrivals<State, Action, C> {
    /// One for each state after the starts, to which no move leads.
    list: Vec<Arrival<Action, C>>,
    starts: Id,
    states: PhantomData<fn(State)>,
}

impl<State, Action, C> Default for Arrivals<State, Action, C> {
    #[inline]
    fn default() -> Self {
        Self {
            list: Vec::new(),
            starts: 0,
            states: PhantomData,
        }
    }
}

impl<State, Action: Clone, C: Cost> Arrivals<State, Action, C> {
    /// A search of more states than this hardly notices asking again.
    const MOST: Id = if is_heavy::<State>() { 4096 } else { 128 };
    const FIRST: usize = if is_heavy::<State>() { 32 } else { 128 };

    /// Comes before any move.
    #[inline]
    pub fn add_start(&mut self) {
        self.starts += 1;
        self.list.reserve_exact(Self::FIRST);
    }

    /// Records the move to the state `id`, which is new.
    #[inline(always)]
    pub fn push(&mut self, id: Id, parent: Id, action: Action, cost: C) {
        if id < Self::MOST {
            self.list.push(Arrival {
                parent,
                action,
                cost,
            });
        }
    }

    #[inline(always)]
    fn of(&mut self, id: Id) -> Option<&mut Arrival<Action, C>> {
        self.list.get_mut(id.wrapping_sub(self.starts) as usize)
    }

    /// Records a better way to `id`.
    #[inline(always)]
    pub fn replace(&mut self, id: Id, parent: Id, action: Action, cost: C) {
        if let Some(old) = self.of(id) {
            *old = Arrival {
                parent,
                action,
                cost,
            };
        }
    }

    /// Records that there is a better way to `id`, but not which.
    #[inline(always)]
    pub fn forget(&mut self, id: Id) {
        if let Some(old) = self.of(id) {
            old.parent = id;
        }
    }

    /// Keeps the first of the cheapest moves to `id` from the parent that found it.
    #[inline(always)]
    pub fn offer(&mut self, id: Id, parent: Id, action: Action, cost: C) {
        if let Some(old) = self.of(id)
            && old.parent == parent
            && cost < old.cost
        {
            (old.action, old.cost) = (action, cost);
        }
    }

    /// The actions along a path of ids and their total, if all are known and it fits.
    #[inline]
    pub fn along(&self, path: &[Id]) -> Option<(Vec<Action>, C)> {
        let arrival = |id: Id| self.list.get(id.wrapping_sub(self.starts) as usize);
        let mut total = C::ZERO;
        for step in path.windows(2) {
            let arrival = arrival(step[1]).filter(|arrival| arrival.parent == step[0])?;
            total = total.plus(arrival.cost).ok()?;
        }
        let action = |&id: &Id| self.list[(id - self.starts) as usize].action.clone();
        Some((path[1..].iter().map(action).collect(), total))
    }
}
