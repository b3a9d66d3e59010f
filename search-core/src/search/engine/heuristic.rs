//! What guides A*.

use crate::search::{Cost, Invalid};

/// An estimate of the cost from a state to a goal.
pub trait Heuristic<State: ?Sized, C> {
    /// False if every estimate is zero, so that none need be asked for.
    const INFORMED: bool = true;

    /// `None` for a dead end.
    fn estimate(&mut self, state: &State) -> Result<Option<C>, Invalid>;
}

impl<State: ?Sized, C, H: Heuristic<State, C>> Heuristic<State, C> for &mut H {
    const INFORMED: bool = H::INFORMED;

    #[inline]
    fn estimate(&mut self, state: &State) -> Result<Option<C>, Invalid> {
        H::estimate(self, state)
    }
}

/// Makes A* a uniform-cost search.
#[derive(Clone, Copy, Debug)]
pub struct Blind;

impl<State: ?Sized, C: Cost> Heuristic<State, C> for Blind {
    const INFORMED: bool = false;

    #[inline]
    fn estimate(&mut self, _: &State) -> Result<Option<C>, Invalid> {
        Ok(Some(C::ZERO))
    }
}
