//! A*, and with it uniform-cost search and weighted A*.

use super::{CostColumn, Frontier, Id, Next, Queue, Space, Tree};
use crate::search::cost::Arithmetic;
use crate::search::{Cost, Invalid};

/// An estimate of the cost from a state to a goal.
pub trait Heuristic<State: ?Sized, C> {
    /// False if every estimate is zero, so that none need be asked for.
    const INFORMED: bool = true;
    /// Whether estimates are dear enough to spend two bytes a state on remembering them.
    /// [`AStar::forget_estimates`] needs this.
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

// What is remembered of an estimate, if not its value.
const UNKNOWN: u16 = u16::MAX;
const DEAD_END: u16 = u16::MAX - 1;
const TOO_LARGE: u16 = u16::MAX - 2;

/// The buffers and settings of A*. [`Self::guided_by`] makes a frontier of them.
///
/// A state is reopened whenever a strictly cheaper path to it is found, so an admissible heuristic
/// need not be consistent.
#[derive(Debug)]
pub struct AStar<C: Cost> {
    pub costs: CostColumn<C>,
    /// Multiplies every estimate.
    pub weight: f64,
    /// Drops states whose cost plus unweighted estimate is not below this. May fall in mid-run.
    pub bound: Option<C>,
    estimates: Vec<u16>,
    queue: Queue<C>,
}

impl<C: Cost> Default for AStar<C> {
    fn default() -> Self {
        Self {
            costs: CostColumn::default(),
            weight: 1.0,
            bound: None,
            estimates: Vec::new(),
            queue: Queue::default(),
        }
    }
}

impl<C: Cost> AStar<C> {
    /// Also resets the weight and the bound.
    pub fn clear(&mut self) {
        self.costs.clear();
        self.estimates.clear();
        self.queue.clear();
        (self.weight, self.bound) = (1.0, None);
    }

    #[inline]
    pub fn guided_by<H>(&mut self, heuristic: H) -> Guided<'_, C, H> {
        Guided {
            open: self,
            heuristic,
        }
    }

    pub fn reserve(&mut self, states: usize) {
        self.costs.reserve(states);
        self.queue.reserve();
    }

    /// Call this on changing to another heuristic. Each waiting state is then estimated anew when
    /// its turn comes, and goes back in the queue if it has become worse.
    pub fn forget_estimates(&mut self, tree: &Tree) {
        for estimate in self
            .estimates
            .iter_mut()
            .filter(|estimate| **estimate != DEAD_END)
        {
            *estimate = UNKNOWN;
        }
        self.estimates.resize(tree.len(), UNKNOWN);
    }

    /// The open states, best first.
    pub fn waiting(&self, tree: &Tree) -> Vec<Id> {
        tree.still_open(self.queue.sorted(|id, priority| self.tie(id, priority)))
    }

    pub fn bytes(&self) -> usize {
        self.costs.bytes() + size_of_val(&self.estimates[..]) + self.queue.bytes()
    }

    #[inline]
    fn tie(&self, id: Id, priority: C) -> u32 {
        priority.excess_over(self.costs.get(id)).coarse()
    }

    #[inline]
    fn is_out_of_bounds(&self, cost: C, estimate: C) -> bool {
        self.bound
            .is_some_and(|bound| cost.plus_saturating(estimate) >= bound)
    }

    #[inline]
    fn weighted(&self, estimate: C) -> C {
        if self.weight == 1.0 {
            estimate
        } else {
            estimate.scaled(self.weight)
        }
    }
}

/// A* with its heuristic.
pub struct Guided<'a, C: Cost, H> {
    open: &'a mut AStar<C>,
    heuristic: H,
}

impl<C: Cost, H> Guided<'_, C, H> {
    #[inline(always)]
    fn estimate<State: ?Sized>(
        &mut self,
        tree: &mut Tree,
        id: Id,
        state: &State,
    ) -> Result<Option<C>, Invalid>
    where
        H: Heuristic<State, C>,
    {
        if H::REMEMBERED {
            if id as usize == self.open.estimates.len() {
                self.open.estimates.push(UNKNOWN);
            }
            match self.open.estimates[id as usize] {
                UNKNOWN | TOO_LARGE => {}
                DEAD_END => return Ok(None),
                known => return Ok(Some(C::widen(known.into()))),
            }
        }
        tree.stats.evaluated += u64::from(H::INFORMED);
        let estimate = self.heuristic.estimate(id, state)?;
        if H::REMEMBERED {
            let remembered = |estimate: C| estimate.coarse().min(TOO_LARGE.into()) as u16;
            self.open.estimates[id as usize] = estimate.map_or(DEAD_END, remembered);
        }
        Ok(estimate)
    }

    #[inline(always)]
    fn enqueue<State: ?Sized>(
        &mut self,
        tree: &mut Tree,
        id: Id,
        state: &State,
        cost: C,
    ) -> Result<(), Invalid>
    where
        H: Heuristic<State, C>,
    {
        match self.estimate(tree, id, state)? {
            Some(estimate) if !self.open.is_out_of_bounds(cost, estimate) => {
                let estimate = if H::INFORMED {
                    self.open.weighted(estimate)
                } else {
                    estimate
                };
                self.open
                    .queue
                    .push(cost.plus_saturating(estimate), estimate.coarse(), id);
            }
            // Closing it voids any older entry in the queue.
            _ => _ = tree.close(id),
        }
        Ok(())
    }
}

impl<S: Space, H: Heuristic<S::State, S::Cost>> Frontier<S> for Guided<'_, S::Cost, H> {
    fn start(&mut self, space: &mut S, tree: &mut Tree, id: Id) -> Result<(), Invalid> {
        let zero = S::Cost::ZERO;
        self.open.costs.push(zero);
        self.enqueue(tree, id, space.state(id), zero)
    }

    #[inline]
    fn take(&mut self, space: &mut S, tree: &mut Tree) -> Result<Next, Invalid> {
        loop {
            let AStar { queue, costs, .. } = &mut *self.open;
            let tie = |id, priority: S::Cost| priority.excess_over(costs.get(id)).coarse();
            let Some(id) = queue.pop(H::INFORMED.then_some(tie)) else {
                return Ok(Next::Empty);
            };
            if tree.is_closed(id) {
                continue;
            }
            if H::REMEMBERED && self.open.estimates[id as usize] == UNKNOWN {
                self.enqueue(tree, id, space.state(id), self.open.costs.get(id))?;
                return Ok(Next::Skip);
            }
            tree.close(id);
            if self.open.bound.is_some() {
                let estimate = self.estimate(tree, id, space.state(id))?;
                let cost = self.open.costs.get(id);
                if estimate.is_none_or(|estimate| self.open.is_out_of_bounds(cost, estimate)) {
                    return Ok(Next::Skip);
                }
            }
            return Ok(Next::State(id));
        }
    }

    #[inline]
    fn expand(&mut self, space: &mut S, tree: &mut Tree, parent: Id) -> Result<(), Invalid> {
        let so_far = self.open.costs.get(parent);
        space.expand(parent, |id, state, step| {
            tree.stats.generated += 1;
            let cost = so_far.plus(step)?;
            if tree.add(id, parent) {
                self.open.costs.push(cost);
            } else if cost < self.open.costs.get(id) {
                self.open.costs.set(id, cost);
                tree.stats.reopened += u64::from(tree.reparent(id, parent));
            } else {
                return Ok(());
            }
            self.enqueue(tree, id, state, cost)
        })
    }
}
