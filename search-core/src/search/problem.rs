//! The description of a state space.

use super::{Cost, Invalid, PackedSpace};
use std::hash::Hash;
use std::ops::ControlFlow;

/// A start, a goal test, and the moves from each state.
///
/// The methods must give the same answers each time they are asked: to save storing actions, a
/// search may find those of its plan by asking again.
///
/// ```
/// use search_core::prelude::*;
///
/// /// Reach a number from 1 by doubling and by adding one.
/// struct Reach(u32);
///
/// impl Problem for Reach {
///     type State = u32;
///     type Action = &'static str;
///     type Cost = u32;
///
///     fn start(&self) -> u32 { 1 }
///     fn is_goal(&self, n: &u32) -> bool { *n == self.0 }
///     fn successors(&self, n: &u32, mut emit: impl FnMut(&'static str, u32, u32)) {
///         emit("double", n * 2, 1);
///         emit("add one", n + 1, 1);
///     }
/// }
/// ```
pub trait Problem {
    /// A situation. It should not hold the path that led to it.
    type State: Clone + Eq + Hash;
    /// The label of a move.
    type Action: Clone;
    /// A primitive integer or float.
    type Cost: Cost;

    /// Whether [`packed`](Self::packed) may give a space. Generated code overrides it.
    #[doc(hidden)]
    const PACKS: bool = false;

    /// Where the search begins.
    fn start(&self) -> Self::State;

    /// Whether a plan may end in `state`.
    fn is_goal(&self, state: &Self::State) -> bool;

    /// Calls `emit(action, next state, cost)` for each move from `state`.
    ///
    /// Limits hold even within a very long list. For one that may be endless, also implement
    /// [`successors_while`](Self::successors_while), which can be told to stop.
    fn successors(
        &self,
        state: &Self::State,
        emit: impl FnMut(Self::Action, Self::State, Self::Cost),
    );

    /// Calls `emit` for each state where a plan may begin. By default that is only
    /// [`start`](Self::start).
    fn starts(&self, mut emit: impl FnMut(Self::State)) {
        emit(self.start());
    }

    /// Why no search can solve it, if that is so. Generated code overrides it.
    #[doc(hidden)]
    #[inline]
    fn unsearchable(&self) -> Option<Invalid> {
        None
    }

    /// Its states in a form that is quicker to search, if it has one. Generated code overrides it.
    #[doc(hidden)]
    fn packed(&self) -> Option<Box<dyn PackedSpace<Self::State>>> {
        None
    }

    /// The action of a step in that form.
    #[doc(hidden)]
    fn packed_action(&self, _step: u32) -> Option<Self::Action> {
        None
    }

    /// The goal test that searches call. Override it if the test can fail.
    ///
    /// # Errors
    /// Any error but [`Invalid::SetAside`] ends the search with [`NoPlan::Invalid`](super::NoPlan::Invalid).
    #[inline]
    fn try_is_goal(&self, state: &Self::State) -> Result<bool, Invalid> {
        Ok(self.is_goal(state))
    }

    /// [`successors`](Self::successors), for moves that can fail. Searches use this form.
    ///
    /// # Errors
    /// Any error but [`Invalid::SetAside`] ends the search with [`NoPlan::Invalid`](super::NoPlan::Invalid).
    #[inline(always)]
    fn try_successors(
        &self,
        state: &Self::State,
        emit: impl FnMut(Self::Action, Self::State, Self::Cost),
    ) -> Result<(), Invalid> {
        self.successors(state, emit);
        Ok(())
    }

    /// [`try_successors`](Self::try_successors), for a list that ends as soon as `emit` gives
    /// `Break`. Override it if a list may be endless, as [`FnProblem`](super::FnProblem) does.
    ///
    /// The default cannot end its list. If that still goes on 10 ms after a limit was reached, the
    /// search unwinds out of it and reports the limit; under `panic = "abort"` it waits for the end.
    ///
    /// ```
    /// use search_core::{Invalid, prelude::*};
    /// use std::ops::ControlFlow;
    ///
    /// struct AnyNumber;
    ///
    /// impl Problem for AnyNumber {
    ///     type State = u64;
    ///     type Action = ();
    ///     type Cost = u64;
    ///
    ///     fn start(&self) -> u64 { 0 }
    ///     fn is_goal(&self, _: &u64) -> bool { false }
    ///     fn successors(&self, _: &u64, mut emit: impl FnMut((), u64, u64)) {
    ///         (1..).for_each(|n| emit((), n, n));
    ///     }
    ///     fn successors_while(
    ///         &self,
    ///         _: &u64,
    ///         mut emit: impl FnMut((), u64, u64) -> ControlFlow<()>,
    ///     ) -> Result<(), Invalid> {
    ///         let _ = (1..).try_for_each(|n| emit((), n, n));
    ///         Ok(())
    ///     }
    /// }
    ///
    /// let outcome = Search::uniform_cost().memory_limit(100_000).run(&AnyNumber);
    /// assert_eq!(outcome, Err(NoPlan::Stopped(Limit::Memory)));
    /// ```
    ///
    /// # Errors
    /// An error ends the search with [`NoPlan::Invalid`](super::NoPlan::Invalid).
    #[inline(always)]
    fn successors_while(
        &self,
        state: &Self::State,
        mut emit: impl FnMut(Self::Action, Self::State, Self::Cost) -> ControlFlow<()>,
    ) -> Result<(), Invalid> {
        self.try_successors(
            state,
            #[inline(always)]
            |action, state, cost| _ = emit(action, state, cost),
        )
    }

    /// The heap memory that `state` owns, which counts towards the memory limit.
    ///
    /// The default takes it from what the state hashes, which is close for strings and vectors,
    /// nested ones too. Override it for states that share their data, or own more than they hash.
    #[inline]
    fn heap_bytes(&self, state: &Self::State) -> usize {
        super::footprint::heap_bytes(state)
    }
}

/// A problem that can also be searched backwards, by
/// [`Search::bidirectional`](super::Search::bidirectional), which has an example.
pub trait Reversible: Problem {
    /// Calls `emit` for every state that [`Problem::is_goal`] accepts.
    fn goals(&self, emit: impl FnMut(Self::State));

    /// Calls `emit(action, previous state, cost)` for each move that leads to `state`.
    fn predecessors(
        &self,
        state: &Self::State,
        emit: impl FnMut(Self::Action, Self::State, Self::Cost),
    );

    /// [`predecessors`](Self::predecessors), for a list that ends as soon as `emit` gives `Break`.
    /// [`Problem::successors_while`] says when to override it, and has an example.
    #[inline(always)]
    fn predecessors_while(
        &self,
        state: &Self::State,
        mut emit: impl FnMut(Self::Action, Self::State, Self::Cost) -> ControlFlow<()>,
    ) {
        self.predecessors(
            state,
            #[inline(always)]
            |action, state, cost| _ = emit(action, state, cost),
        );
    }
}

/// Fits a callback that wants every move to a list that can stop.
#[inline(always)]
pub(super) fn wanting_all<A, S, C>(
    mut emit: impl FnMut(A, S, C),
) -> impl FnMut(A, S, C) -> ControlFlow<()> {
    move |action, state, cost| {
        emit(action, state, cost);
        ControlFlow::Continue(())
    }
}
