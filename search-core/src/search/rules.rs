//! Which states count as the same, which are hopeless, and what becomes of repeats.

use super::engine::hash_state;
use std::hash::Hash;

/// Tells when two states are the same: [`WholeState`], [`Indexed`], or the key function given to
/// [`Search::same_by`](super::Search::same_by). The trait is sealed.
pub trait Sameness<State>: sealed::Compare<State> {}

impl<State, K: sealed::Compare<State>> Sameness<State> for K {}

/// Tells which states are hopeless: [`KeepAll`], or the predicate given to
/// [`Search::prune`](super::Search::prune). The trait is sealed.
pub trait Prune<State>: sealed::Judge<State> {}

impl<State, F: sealed::Judge<State>> Prune<State> for F {}

/// Public for the type checker, and out of reach of other crates.
mod sealed {
    pub trait Compare<State> {
        const BY_KEY: bool;
        const IS_INDEXED: bool = false;
        fn hash(&self, state: &State) -> u32;
        fn same(&self, a: &State, b: &State) -> bool;

        #[inline(always)]
        fn index(&self, _: &State) -> usize {
            0
        }

        #[inline(always)]
        fn index_count(&self) -> usize {
            0
        }
    }

    pub trait Judge<State> {
        const PRUNES: bool = true;
        fn is_hopeless(&self, state: &State) -> bool;
    }
}

/// The default [`Sameness`]: states are the same when they are equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct WholeState;

impl<State: Eq + Hash> sealed::Compare<State> for WholeState {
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

impl<State, Key: Eq + Hash, F: Fn(&State) -> Key> sealed::Compare<State> for F {
    const BY_KEY: bool = true;

    #[inline(always)]
    fn hash(&self, state: &State) -> u32 {
        hash_state(&self(state))
    }

    #[inline(always)]
    fn same(&self, a: &State, b: &State) -> bool {
        self(a) == self(b)
    }
}

/// The [`Sameness`] of [`Search::indexed_by`](super::Search::indexed_by).
#[derive(Clone, Copy, Debug)]
pub struct Indexed<I> {
    pub(super) count: usize,
    pub(super) index: I,
}

impl<State: Eq + Hash, I: Fn(&State) -> usize> sealed::Compare<State> for Indexed<I> {
    const BY_KEY: bool = false;
    const IS_INDEXED: bool = true;

    #[inline(always)]
    fn hash(&self, state: &State) -> u32 {
        WholeState.hash(state)
    }

    #[inline(always)]
    fn same(&self, a: &State, b: &State) -> bool {
        WholeState.same(a, b)
    }

    #[inline(always)]
    fn index(&self, state: &State) -> usize {
        (self.index)(state)
    }

    #[inline(always)]
    fn index_count(&self) -> usize {
        self.count
    }
}

/// The default [`Prune`]: no state is hopeless.
#[derive(Clone, Copy, Debug, Default)]
pub struct KeepAll;

impl<State> sealed::Judge<State> for KeepAll {
    const PRUNES: bool = false;

    #[inline(always)]
    fn is_hopeless(&self, _: &State) -> bool {
        false
    }
}

impl<State, F: Fn(&State) -> bool> sealed::Judge<State> for F {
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
    const IS_INDEXED: bool;
    const PRUNES: bool;
    fn hash(&self, state: &State) -> u32;
    fn same(&self, a: &State, b: &State) -> bool;
    fn index(&self, state: &State) -> usize;
    fn index_count(&self) -> usize;
    fn is_hopeless(&self, state: &State) -> bool;
    fn repeats(&self) -> Repeats;
}

impl<State, K: Sameness<State>, F: Prune<State>> Ruling<State> for Rules<K, F> {
    const BY_KEY: bool = K::BY_KEY;
    const IS_INDEXED: bool = K::IS_INDEXED;
    const PRUNES: bool = F::PRUNES;

    #[inline(always)]
    fn hash(&self, state: &State) -> u32 {
        self.sameness.hash(state)
    }

    #[inline(always)]
    fn same(&self, a: &State, b: &State) -> bool {
        self.sameness.same(a, b)
    }

    #[inline(always)]
    fn index(&self, state: &State) -> usize {
        self.sameness.index(state)
    }

    #[inline(always)]
    fn index_count(&self) -> usize {
        self.sameness.index_count()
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
