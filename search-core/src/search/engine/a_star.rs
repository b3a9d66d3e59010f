//! A*, and with it uniform-cost search and weighted A*.

use super::heap::{Busy, Entry};
use super::{CostColumn, Frontier, Heuristic, Id, Next, Queue, Space, Tree};
use crate::search::cost::Arithmetic;
use crate::search::{Cost, Invalid};
use std::collections::BTreeSet;

/// Taking a state gives up its turn after this many entries that are out of date.
pub const MOST_STALE_ENTRIES: usize = 64;

/// The buffers and settings of A*. [`Self::guided_by`] makes a frontier of them.
///
/// A state is reopened whenever a strictly cheaper path to it is found, so an admissible heuristic
/// need not be consistent. A path whose cost overflows is set aside, since any other is cheaper; it
/// is an error only if the search runs dry without another way to its last state.
#[derive(Debug)]
pub struct AStar<C: Cost> {
    pub costs: CostColumn<C>,
    /// Multiplies every estimate.
    pub weight: f64,
    queue: Queue<C>,
    /// A blind search tests states as it finds them; this many so far.
    tested: Id,
    may_hold_goal: bool,
    /// The states that were first reached by a path that overflowed. Each is closed, at the
    /// ceiling of costs, until another path reaches it.
    overflowed: BTreeSet<Id>,
}

impl<C: Cost> Default for AStar<C> {
    fn default() -> Self {
        let mut queue = Queue::default();
        queue.defers_ties = true;
        Self {
            costs: CostColumn::default(),
            weight: 1.0,
            queue,
            tested: 0,
            may_hold_goal: false,
            overflowed: BTreeSet::new(),
        }
    }
}

impl<C: Cost> AStar<C> {
    /// Also resets the weight.
    pub fn clear(&mut self) {
        self.costs.clear();
        self.queue.clear();
        (self.tested, self.may_hold_goal) = (0, false);
        self.overflowed.clear();
        self.weight = 1.0;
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
    }

    /// The open states, best first.
    pub fn waiting(&self, tree: &Tree) -> Vec<Id> {
        tree.still_open(self.queue.sorted(Vec::new(), tie_of(&self.costs)))
    }

    /// The cost of the best path to a stored state, unless that overflows.
    #[inline]
    fn cost_of(&self, id: Id) -> Option<C> {
        Some(self.costs.get(id)).filter(|&cost| cost < C::CEILING || !self.overflowed.contains(&id))
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.costs.bytes() + self.queue.bytes() + 3 * size_of::<Id>() * self.overflowed.len()
    }

    /// Records a step whose total is the ceiling or more. Returns whether to queue its state.
    #[cold]
    fn reach_ceiling(&mut self, tree: &mut Tree, parent: Id, id: Id, fits: bool) -> bool {
        if tree.add(id, parent) {
            self.costs.push(C::CEILING);
            if !fits {
                tree.close(id);
                self.overflowed.insert(id);
            }
            return fits;
        }
        let is_better = fits && self.cost_of(id).is_none();
        if is_better {
            self.overflowed.remove(&id);
            tree.reparent(id, parent);
        }
        is_better
    }

    #[cold]
    fn run_dry(&self) -> Result<Next, Invalid> {
        if self.overflowed.iter().any(|&id| self.cost_of(id).is_none()) {
            return Err(Invalid::CostOverflow);
        }
        Ok(Next::Empty)
    }

    /// Puts each new goal at the front of the states of its cost. Where each cost has more states than
    /// all lower costs together, that saves most of the search.
    #[inline(always)]
    fn spot_goals<S: Space<Cost = C>>(&mut self, space: &mut S, tree: &Tree) {
        for id in std::mem::replace(&mut self.tested, tree.len() as Id)..tree.len() as Id {
            // A fault is left to show itself when its state's turn comes, if that ever does.
            if space.is_goal(id).unwrap_or(true) {
                self.may_hold_goal = true;
                self.queue.push_ahead_of_untied(self.costs.get(id), id);
            }
        }
    }

    /// Removes the best entry, which may be out of date.
    #[inline(always)]
    fn pop(&mut self, has_ties: bool) -> Result<Option<Id>, Busy> {
        let entry = self.queue.pop(has_ties.then(|| tie_of(&self.costs)))?;
        Ok(entry.map(Entry::id))
    }

    #[inline(always)]
    fn enqueue<State: ?Sized, H: Heuristic<State, C>>(
        &mut self,
        heuristic: &mut H,
        tree: &mut Tree,
        id: Id,
        state: &State,
        cost: C,
    ) -> Result<(), Invalid> {
        tree.stats.evaluated += u64::from(H::INFORMED);
        let Some(mut estimate) = heuristic.estimate(state)? else {
            // Closing it voids any older entry in the queue.
            tree.close(id);
            return Ok(());
        };
        if H::INFORMED && self.weight != 1.0 {
            // Or else the compiler scales every estimate, in case it is needed.
            std::hint::cold_path();
            estimate = estimate.scaled(self.weight);
        }
        let tie = H::INFORMED.then(|| estimate.coarse());
        self.queue.push(cost.plus_saturating(estimate), tie, id);
        Ok(())
    }
}

/// The estimate that went into a priority, as the queue's tie.
#[inline(always)]
fn tie_of<C: Cost>(costs: &CostColumn<C>) -> impl Fn(Id, C) -> u32 + Copy {
    |id, priority| priority.excess_over(costs.get(id)).coarse()
}

/// A* with its heuristic.
pub struct Guided<'a, C: Cost, H> {
    open: &'a mut AStar<C>,
    heuristic: H,
}

impl<S: Space, H: Heuristic<S::State, S::Cost>> Frontier<S> for Guided<'_, S::Cost, H> {
    fn start(&mut self, space: &mut S, tree: &mut Tree, id: Id) -> Result<(), Invalid> {
        let zero = S::Cost::ZERO;
        self.open.costs.push(zero);
        self.open
            .enqueue(&mut self.heuristic, tree, id, space.state(id), zero)
    }

    #[inline(always)]
    fn take(&mut self, space: &mut S, tree: &mut Tree) -> Result<Next, Invalid> {
        if !H::INFORMED {
            self.open.spot_goals(space, tree);
        }
        for _ in 0..MOST_STALE_ENTRIES {
            let id = match self.open.pop(H::INFORMED) {
                Ok(Some(id)) => id,
                Ok(None) => return self.open.run_dry(),
                Err(Busy) => break,
            };
            if !tree.close(id) {
                continue;
            }
            let is_tested = !(H::INFORMED || self.open.may_hold_goal);
            return Ok(if is_tested {
                Next::Expand(id)
            } else {
                Next::State(id)
            });
        }
        Ok(Next::Skip)
    }

    #[inline(always)]
    fn expand(&mut self, space: &mut S, tree: &mut Tree, parent: Id) -> Result<(), Invalid> {
        let so_far = self.open.costs.get(parent);
        let (open, heuristic) = (&mut *self.open, &mut self.heuristic);
        space.expand(
            parent,
            #[inline(always)]
            move |id, state, step| {
                tree.stats.generated += 1;
                let below_ceiling = so_far.plus_below_ceiling(step);
                let cost = below_ceiling.unwrap_or(S::Cost::CEILING);
                if below_ceiling.is_none() {
                    let fits = so_far.plus(step).is_ok();
                    if !open.reach_ceiling(tree, parent, id, fits) {
                        return Ok(());
                    }
                } else if tree.add(id, parent) {
                    open.costs.push(cost);
                } else if cost < open.costs.get(id) {
                    open.costs.set(id, cost);
                    tree.stats.reopened += u64::from(tree.reparent(id, parent));
                } else {
                    return Ok(());
                }
                open.enqueue(heuristic, tree, id, state, cost)
            },
        )
    }
}
