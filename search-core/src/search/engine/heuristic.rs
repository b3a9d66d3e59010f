//! What guides A*.

use super::Id;
use crate::search::{Cost, Invalid};

/// An estimate of the cost from a state to a goal.
pub trait Heuristic<State: ?Sized, C> {
    /// False if every estimate is zero, so that none need be asked for.
    const INFORMED: bool = true;
    /// Whether estimates are dear enough to spend two bytes a state on remembering them.
    /// [`super::AStar::forget_estimates`] needs this.
    const REMEMBERED: bool = true;

    /// `None` for a dead end.
    fn estimate(&mut self, id: Id, state: &State) -> Result<Option<C>, Invalid>;
}

impl<State: ?Sized, C, H: Heuristic<State, C>> Heuristic<State, C> for &mut H {
    const INFORMED: bool = H::INFORMED;
    const REMEMBERED: bool = H::REMEMBERED;

    #[inline]
    fn estimate(&mut self, id: Id, state: &State) -> Result<Option<C>, Invalid> {
        H::estimate(self, id, state)
    }
}

/// Makes A* a uniform-cost search.
#[derive(Clone, Copy, Debug)]
pub struct Blind;

impl<State: ?Sized, C: Cost> Heuristic<State, C> for Blind {
    const INFORMED: bool = false;
    const REMEMBERED: bool = false;

    #[inline]
    fn estimate(&mut self, _: Id, _: &State) -> Result<Option<C>, Invalid> {
        Ok(Some(C::ZERO))
    }
}
