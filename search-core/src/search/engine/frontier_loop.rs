//! The loop behind every search that keeps a frontier: take a state, test it, expand it.

use super::{Id, Tree};
use crate::search::{Cost, Invalid};

/// A state space that stores the states it makes and names them by ids.
pub trait Space {
    type State: ?Sized;
    type Cost: Cost;

    fn state(&self, id: Id) -> &Self::State;

    fn is_goal(&mut self, id: Id) -> Result<bool, Invalid>;

    /// Stores each successor of `id`, unless it is stored already, and calls
    /// `visit(its id, it, the cost of the step)`. Costs are neither negative nor NaN.
    fn expand(
        &mut self,
        id: Id,
        visit: impl FnMut(Id, &Self::State, Self::Cost) -> Result<(), Invalid>,
    ) -> Result<(), Invalid>;

    /// Takes one short step to enlarge the store, if that is due, and says so. The loop then pauses,
    /// and asks again before it does anything else.
    #[inline]
    fn grow_in_steps(&mut self) -> bool {
        false
    }

    /// Whether the last call of [`Self::expand`] gave only some of the successors. The loop then
    /// pauses, and calls it again for more.
    #[inline]
    fn is_midway(&self) -> bool {
        false
    }
}

/// What a frontier hands to the loop.
#[derive(Clone, Copy, Debug)]
pub enum Next {
    /// A state to test and then expand.
    State(Id),
    /// A goal that the frontier has tested itself. It is reported and not expanded.
    Goal(Id),
    /// A state that the frontier has tested itself. It is expanded and not reported.
    Expand(Id),
    /// Work was done, but it gave no state. It counts as a step, so that limits are checked.
    Skip,
    Empty,
}

/// A policy that decides which state comes next.
///
/// Whoever stores a state must pass it to [`Tree::add`] before storing another. The loop counts
/// `expanded`; the other counts in [`Tree::stats`] are the policy's.
pub trait Frontier<S: Space> {
    /// Takes in a start state, which is already in the tree.
    fn start(&mut self, space: &mut S, tree: &mut Tree, id: Id) -> Result<(), Invalid>;

    fn take(&mut self, space: &mut S, tree: &mut Tree) -> Result<Next, Invalid>;

    fn expand(&mut self, space: &mut S, tree: &mut Tree, id: Id) -> Result<(), Invalid>;
}

/// Why a loop returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Advancing again goes on to the next goal.
    Goal(Id),
    /// The steps are used up, and there is more to do.
    Paused,
    Exhausted,
}

/// The state of the loop between calls.
#[derive(Debug, Default)]
pub struct FrontierLoop {
    pub tree: Tree,
    /// Taken and tested, but not yet expanded.
    pending: Option<Id>,
}

impl FrontierLoop {
    #[inline]
    pub fn clear(&mut self) {
        self.tree.clear();
        self.pending = None;
    }

    /// Makes the state that was just stored as `id` a start. A repeated start is ignored.
    #[inline]
    pub fn start<S: Space>(
        &mut self,
        space: &mut S,
        frontier: &mut impl Frontier<S>,
        id: Id,
    ) -> Result<(), Invalid> {
        if self.tree.add_root(id) {
            frontier.start(space, &mut self.tree, id)
        } else {
            Ok(())
        }
    }

    /// Makes at most `steps` expansions and skips, and tests the state that comes after them.
    ///
    /// So with `steps` at 0, only a return of `Paused` that leaves [`Self::pending`] set shows
    /// that another expansion is needed.
    #[inline(always)]
    pub fn advance<S: Space>(
        &mut self,
        space: &mut S,
        frontier: &mut impl Frontier<S>,
        mut steps: u64,
    ) -> Result<Progress, Invalid> {
        if (steps > 0 || self.pending.is_none()) && space.grow_in_steps() {
            return Ok(Progress::Paused);
        }
        let mut pending = self.pending.take();
        loop {
            if steps == 0 && pending.is_some() {
                self.pending = pending;
                return Ok(Progress::Paused);
            }
            if let Some(id) = pending {
                steps -= 1;
                self.tree.stats.expanded += 1;
                frontier.expand(space, &mut self.tree, id)?;
                if space.is_midway() {
                    self.tree.stats.expanded -= 1;
                    self.pending = pending;
                    return Ok(Progress::Paused);
                }
            }
            pending = match frontier.take(space, &mut self.tree)? {
                Next::State(id) if space.is_goal(id)? => {
                    self.pending = Some(id);
                    return Ok(Progress::Goal(id));
                }
                Next::State(id) | Next::Expand(id) => Some(id),
                Next::Goal(id) => return Ok(Progress::Goal(id)),
                Next::Skip if steps == 0 => return Ok(Progress::Paused),
                Next::Skip => {
                    steps -= 1;
                    None
                }
                Next::Empty => return Ok(Progress::Exhausted),
            };
        }
    }

    /// The state that has been taken and will be expanded next.
    #[inline]
    pub fn pending(&self) -> Option<Id> {
        self.pending
    }
}

impl<S: Space, F: Frontier<S>> Frontier<S> for &mut F {
    #[inline]
    fn start(&mut self, space: &mut S, tree: &mut Tree, id: Id) -> Result<(), Invalid> {
        F::start(self, space, tree, id)
    }

    #[inline(always)]
    fn take(&mut self, space: &mut S, tree: &mut Tree) -> Result<Next, Invalid> {
        F::take(self, space, tree)
    }

    #[inline(always)]
    fn expand(&mut self, space: &mut S, tree: &mut Tree, id: Id) -> Result<(), Invalid> {
        F::expand(self, space, tree, id)
    }
}
