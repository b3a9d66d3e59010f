//! A user's heuristic, or the lack of one.

use crate::search::engine::Heuristic;
use crate::search::{Cost, Invalid};

/// Stands in the place of a heuristic, for a strategy that has none.
#[derive(Clone, Copy, Debug)]
pub struct Uninformed;

pub trait Estimate<State, C: Cost> {
    const INFORMED: bool;

    fn unchecked(&self, state: &State) -> C;

    /// `None` for a dead end, which is an estimate of infinity.
    #[inline(always)]
    fn of(&self, state: &State) -> Result<Option<C>, Invalid> {
        let estimate = self.unchecked(state).validated()?;
        Ok((!estimate.is_unbounded()).then_some(estimate))
    }
}

impl<State, C: Cost> Estimate<State, C> for Uninformed {
    const INFORMED: bool = false;

    #[inline]
    fn unchecked(&self, _: &State) -> C {
        C::ZERO
    }
}

impl<State, C: Cost, H: Fn(&State) -> C> Estimate<State, C> for H {
    const INFORMED: bool = true;

    #[inline]
    fn unchecked(&self, state: &State) -> C {
        self(state)
    }
}

/// An [`Estimate`] as the engine's A* takes it.
pub(super) struct Asked<'a, H>(pub &'a H);

impl<State, C: Cost, H: Estimate<State, C>> Heuristic<State, C> for Asked<'_, H> {
    const INFORMED: bool = H::INFORMED;

    #[inline(always)]
    fn estimate(&mut self, state: &State) -> Result<Option<C>, Invalid> {
        self.0.of(state)
    }
}
