//! Which states count as the same, which are hopeless, and what becomes of repeats.

use super::engine::hash_state;
use std::hash::Hash;

/// Tells when two states are the same: [`WholeState`], or a function from a state to its key.
pub trait Sameness<State> {
    #[doc(hidden)]
    const BY_KEY: bool;
    #[doc(hidden)]
    fn hash(&self, state: &State) -> u32;
    #[doc(hidden)]
    fn same(&self, a: &State, b: &State) -> bool;
}

/// The default [`Sameness`]: states are the same when they are equal.
#[derive(Clone, Copy, Debug)]
pub struct WholeState;

impl<State: Eq + Hash> Sameness<State> for WholeState {
    const BY_KEY: bool = false;

    #[inline(always)]
    fn hash(&self, state: &State) -> u32 {
        hash_state(state)
    }

    #[inline(always)]
    fn same(&self, a: &State, b: &State) -> bool {
        a == b
    }
}

impl<State, Key: Eq + Hash, F: Fn(&State) -> Key> Sameness<State> for F {
    const BY_KEY: bool = true;

    #[inline(always)]
    fn hash(&self, state: &State) -> u32 {
        Sameness::hash(&WholeState, &self(state))
    }

    #[inline(always)]
    fn same(&self, a: &State, b: &State) -> bool {
        self(a) == self(b)
    }
}

/// Tells which states are hopeless: [`KeepAll`], or a predicate on states.
pub trait Prune<State> {
    #[doc(hidden)]
    fn is_hopeless(&self, state: &State) -> bool;
}

/// The default [`Prune`]: no state is hopeless.
#[derive(Clone, Copy, Debug)]
pub struct KeepAll;

impl<State> Prune<State> for KeepAll {
    #[inline(always)]
    fn is_hopeless(&self, _: &State) -> bool {
        false
    }
}

impl<State, F: Fn(&State) -> bool> Prune<State> for F {
    #[inline(always)]
    fn is_hopeless(&self, state: &State) -> bool {
        self(state)
    }
}

/// What becomes of a state that is reached again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    /// Graph search.
    Merged,
    /// It is a new node, unless it is on its own path.
    LoopFree,
    /// Tree search.
    Kept,
}

#[derive(Clone, Debug)]
pub struct Rules<K, F> {
    pub sameness: K,
    pub prune: F,
    pub repeats: Repeats,
}

/// [`Rules`] as one type parameter.
pub trait Ruling<State> {
    const BY_KEY: bool;
    fn hash(&self, state: &State) -> u32;
    fn same(&self, a: &State, b: &State) -> bool;
    fn is_hopeless(&self, state: &State) -> bool;
    fn repeats(&self) -> Repeats;
}

impl<State, K: Sameness<State>, F: Prune<State>> Ruling<State> for Rules<K, F> {
    const BY_KEY: bool = K::BY_KEY;

    #[inline(always)]
    fn hash(&self, state: &State) -> u32 {
        self.sameness.hash(state)
    }

    #[inline(always)]
    fn same(&self, a: &State, b: &State) -> bool {
        self.sameness.same(a, b)
    }

    #[inline(always)]
    fn is_hopeless(&self, state: &State) -> bool {
        self.prune.is_hopeless(state)
    }

    #[inline(always)]
    fn repeats(&self) -> Repeats {
        self.repeats
    }
}
