//! The moves by which the first states were found.

use crate::search::Cost;
use crate::search::engine::{Id, Tree};

/// A search of more states than this hardly notices asking again for the moves along its plan.
const MOST_STATES: usize = 1 << 12;
const FIRST_STATES: usize = 16;

struct Arrival<Action, C> {
    parent: Id,
    action: Action,
    cost: C,
}

/// Where states are dear to make, this spares a short search from making many of them twice.
pub(super) struct Arrivals<Action, C>(Vec<Option<Arrival<Action, C>>>);

impl<Action, C> Default for Arrivals<Action, C> {
    #[inline]
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Action: Clone, C: Cost> Arrivals<Action, C> {
    /// Keeps the first of the cheapest moves to `id` from the parent that found it.
    #[inline(always)]
    pub fn note(&mut self, parent: Id, id: Id, action: Action, cost: C) {
        let arrival = Arrival {
            parent,
            action,
            cost,
        };
        match self.0.get_mut(id as usize) {
            Some(Some(old)) if old.parent == parent && cost < old.cost => *old = arrival,
            None if (id as usize) < MOST_STATES => {
                if self.0.len() < id as usize {
                    // No move leads to a start.
                    self.0.reserve(FIRST_STATES);
                    self.0.resize_with(id as usize, || None);
                }
                self.0.push(Some(arrival));
            }
            _ => {}
        }
    }

    /// The actions of the `steps` steps that lead to `id` and their total, if all are known and it fits.
    #[inline]
    pub fn along(&self, id: Id, steps: usize, tree: &Tree) -> Option<(Vec<Action>, C)> {
        let arrival = |id: Id| self.0.get(id as usize)?.as_ref();
        let mut path = smallvec::SmallVec::<[_; 32]>::new();
        for id in tree.ancestry(id).take(steps) {
            path.push(arrival(id).filter(|arrival| Some(arrival.parent) == tree.parent(id))?);
        }
        // Floats must be added in the order of the plan.
        path.reverse();
        let cost = path
            .iter()
            .try_fold(C::ZERO, |sum, arrival| sum.plus(arrival.cost).ok())?;
        Some((
            path.iter().map(|arrival| arrival.action.clone()).collect(),
            cost,
        ))
    }
}
