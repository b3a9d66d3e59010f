//! The adapter that makes any [`Problem`] an id-based [`Space`].

use super::{Packed, Preference, StateSet, Store, Successor};
use crate::search::cost::Arithmetic;
use crate::search::engine::{Id, Space};
use crate::search::rules::{Repeats, Ruling};
use crate::search::strategy::Context;
use crate::search::{Invalid, Observer, Problem};

const FIRST_SUCCESSORS: usize = 8;

/// A problem together with its store.
pub struct Stored<'a, 'c, P: Problem, R, O> {
    pub store: &'a mut Store<P::State, P::Action, P::Cost>,
    pub context: &'a mut Context<'c, P, R, O>,
    pub preference: Preference,
    /// Whether the frontier reads no successor, so that any state may stand for one.
    pub is_blind: bool,
}

impl<'c, P: Problem, R: Ruling<P::State>, O> Stored<'_, 'c, P, R, O> {
    #[inline]
    fn is_plain(&self) -> bool {
        !R::BY_KEY && self.context.rules.repeats() == Repeats::Merged
    }

    /// Runs `work` in a function of its own, on a copy of these references. That keeps the loop for
    /// small searches short, and lets the compiler hold the originals in registers.
    #[inline(always)]
    fn aside<T>(&mut self, work: impl FnOnce(&mut Stored<'_, 'c, P, R, O>) -> T) -> T {
        #[inline(never)]
        fn call<S, T>(mut space: S, work: impl FnOnce(&mut S) -> T) -> T {
            work(&mut space)
        }
        let space = Stored {
            store: &mut *self.store,
            context: &mut *self.context,
            preference: self.preference,
            is_blind: self.is_blind,
        };
        call(space, work)
    }

    #[inline]
    pub fn is_superseded(&self, id: Id) -> bool {
        R::BY_KEY && !self.store.has_node_per_path && self.store.paths.is_superseded(id)
    }

    /// Stores a start state, unless an earlier one stands for it.
    pub fn add_start(&mut self, state: P::State) -> Option<Id> {
        let rules = self.context.rules;
        self.store.has_node_per_path = rules.repeats() != Repeats::Merged;
        if P::PACKS
            && self.is_plain()
            && let Some(space) = self.context.problem.packed()
        {
            self.store.packed = Some(Packed::new(space));
            self.store.set.states = vec![state];
            return Some(0);
        }
        let start = Successor {
            hash: rules.hash(&state),
            state,
            cost: P::Cost::ZERO,
            place: 0,
        };
        let stored = self.store.set.states.len();
        let id = self.admit(None, start);
        if StateSet::<P::State>::IS_HEAVY && id == Some(stored as Id) {
            self.store.arrivals.add_start();
        }
        id
    }

    #[inline(always)]
    fn admit(&mut self, parent: Option<Id>, new: Successor<P::State, P::Cost>) -> Option<Id> {
        let is_plain = self.is_plain();
        let Context { problem, rules, .. } = *self.context;
        let (set, paths) = (&mut self.store.set, &mut self.store.paths);
        let mut count = |state: &P::State| self.store.heap_bytes += problem.heap_bytes(state);
        if is_plain {
            return Some(set.intern(new.state, new.hash, rules, count));
        }
        let stored = set.states.len();
        let id = paths.admit(&mut set.states, parent, new, rules, self.preference);
        set.states.get(stored).map(&mut count);
        id
    }
}

impl<P: Problem, R, O> Space for Stored<'_, '_, P, R, O>
where
    R: Ruling<P::State>,
    O: Observer<P::State, P::Action, P::Cost>,
{
    type State = P::State;
    type Cost = P::Cost;

    #[inline]
    fn state(&self, id: Id) -> &P::State {
        self.store.state(id)
    }

    #[inline]
    fn is_goal(&mut self, id: Id) -> Result<bool, Invalid> {
        if P::PACKS
            && let Some(packed) = &self.store.packed
        {
            let set_aside = |error| self.context.guard.set_aside(error).map(|()| false);
            return packed.space.is_goal(id).or_else(set_aside);
        }
        self.context.is_goal(self.store.state(id))
    }

    #[inline(always)]
    fn expand(
        &mut self,
        parent: Id,
        mut visit: impl FnMut(Id, &P::State, P::Cost) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        if P::PACKS && self.store.packed.is_some() {
            return self.expand_packed(parent, visit);
        }
        if const { StateSet::<P::State>::IS_HEAVY }
            || !self.is_plain()
            || self.store.set.table.is_large()
        {
            return self.aside(move |space| space.expand_in_batch(parent, visit));
        }
        // With a copy of the parent, each successor can go straight into the store.
        let (set, rules) = (&mut self.store.set, self.context.rules);
        let mut fault = None;
        self.context.successors(
            &set.states[parent as usize].clone(),
            #[inline(always)]
            |_, _, state, cost| {
                let id = set.intern_copy(&state, rules);
                if let Err(error) = visit(id, &state, cost) {
                    fault = Some(error);
                }
            },
        )?;
        fault.map_or(Ok(()), Err)
    }

    #[inline]
    fn grow_in_steps(&mut self) -> bool {
        if P::PACKS
            && let Some(packed) = &mut self.store.packed
        {
            return packed.space.grow_in_steps();
        }
        let (Store { set, paths, .. }, rules) = (&mut *self.store, self.context.rules);
        set.grow_in_steps(rules) || paths.grow_in_steps(&set.states, rules)
    }
}

impl<P: Problem, R, O> Stored<'_, '_, P, R, O>
where
    R: Ruling<P::State>,
    O: Observer<P::State, P::Action, P::Cost>,
{
    #[inline(always)]
    fn expand_in_batch(
        &mut self,
        parent: Id,
        mut visit: impl FnMut(Id, &P::State, P::Cost) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        let rules = self.context.rules;
        let Store { set, batch, .. } = &mut *self.store;
        batch.reserve(FIRST_SUCCESSORS);
        self.context.successors(
            &set.states[parent as usize],
            #[inline(always)]
            |place, action, state, cost| {
                let hash = if rules.repeats() == Repeats::Kept {
                    0
                } else {
                    rules.hash(&state)
                };
                set.table.prefetch(hash);
                let new = Successor {
                    state,
                    cost,
                    hash,
                    place,
                };
                batch.push((action, new));
            },
        )?;
        let mut emptied = std::mem::take(batch);
        for (action, new) in emptied.drain(..) {
            let Context { guard, problem, .. } = self.context;
            let states = &self.store.set.states;
            if guard.cuts(new.place, *problem, &states[parent as usize]) {
                break;
            }
            let (cost, stored) = (new.cost, states.len() as Id);
            if let Some(id) = self.admit(Some(parent), new) {
                if StateSet::<P::State>::IS_HEAVY && self.is_plain() {
                    match id == stored {
                        true => self.store.arrivals.push(id, parent, action, cost),
                        false => self.store.arrivals.offer(id, parent, action, cost),
                    }
                }
                visit(id, self.store.state(id), cost)?;
            }
        }
        self.store.batch = emptied;
        Ok(())
    }
}
