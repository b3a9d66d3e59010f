//! A frontier of the user's own.

use super::policy::{KeepsFrontier, Policy};
use crate::search::cost::Arithmetic;
use crate::search::engine::{self, CostColumn, Id, Next, Space, Tree};
use crate::search::store::Preference;
use crate::search::{Cost, Invalid, Search};

/// The handle of a state on a [`Frontier`]. Handles sort in the order in which states were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(Id);

/// Decides which state a search takes next. See [`Search::with_frontier`].
///
/// A node is pushed when its state is found, and again if a cheaper path turns up before it is
/// taken. It is expanded only the first time that it is popped. A frontier may drop nodes; a search
/// that then finds no plan reports [`GaveUp`](crate::NoPlan::GaveUp).
pub trait Frontier<State, Cost> {
    /// Takes in a node, whose path from the start costs `cost`. A total that overflows is given as
    /// the greatest cost that there is.
    fn push(&mut self, node: Node, state: &State, cost: Cost);

    /// The next node, which must be one that was pushed in this run.
    fn pop(&mut self) -> Option<Node>;
}

/// The strategy of [`Search::with_frontier`].
#[derive(Clone, Copy, Debug)]
pub struct Custom<New>(New);

impl<New> Search<Custom<New>> {
    /// Takes states in the order of your own [`Frontier`], which `new` makes for each run. An
    /// observer sees the waiting states in the order in which they were found.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// use search_core::search::{Frontier, Node};
    /// use std::collections::BinaryHeap;
    ///
    /// #[derive(Default)]
    /// struct LargestFirst(BinaryHeap<(u32, Node)>);
    ///
    /// impl<C> Frontier<u32, C> for LargestFirst {
    ///     fn push(&mut self, node: Node, state: &u32, _: C) { self.0.push((*state, node)) }
    ///     fn pop(&mut self) -> Option<Node> { Some(self.0.pop()?.1) }
    /// }
    ///
    /// let problem = FnProblem::new(0, |&n: &u32| [((), n + 1, 1), ((), n + 5, 1)], |&n| n == 15);
    /// let plan = Search::with_frontier(LargestFirst::default).run(&problem)?;
    /// assert_eq!(plan.states(), [0, 5, 10, 15]);
    /// # Ok::<(), NoPlan>(())
    /// ```
    pub fn with_frontier<F>(new: New) -> Self
    where
        New: Fn() -> F,
    {
        Self::using(Custom(new))
    }
}

pub struct Plugged<F, C> {
    frontier: F,
    costs: CostColumn<C>,
    held: usize,
}

impl<New> KeepsFrontier for Custom<New> {}

impl<State, C: Cost, F: Frontier<State, C>, New: Fn() -> F> Policy<State, C> for Custom<New> {
    type Open = Plugged<F, C>;

    fn open(&self) -> Self::Open {
        Plugged {
            frontier: self.0(),
            costs: CostColumn::default(),
            held: 0,
        }
    }

    fn preference(&self) -> Preference {
        Preference::Cheapest
    }

    fn frontier<'a, S>(&'a self, open: &'a mut Self::Open) -> impl engine::Frontier<S>
    where
        S: Space<State = State, Cost = C>,
    {
        open
    }

    fn waiting(_: &Self::Open, tree: &Tree) -> Vec<Id> {
        tree.still_open(0..tree.len() as Id)
    }

    fn bytes(open: &Self::Open) -> usize {
        open.costs.bytes() + open.held * size_of::<(Node, C)>()
    }

    fn was_complete(&self, _: &Self::Open, tree: &Tree) -> bool {
        tree.is_all_closed()
    }
}

impl<S, F> engine::Frontier<S> for Plugged<F, S::Cost>
where
    S: Space<State: Sized>,
    F: Frontier<S::State, S::Cost>,
{
    fn start(&mut self, space: &mut S, _: &mut Tree, id: Id) -> Result<(), Invalid> {
        self.costs.push(S::Cost::ZERO);
        self.held += 1;
        self.frontier.push(Node(id), space.state(id), S::Cost::ZERO);
        Ok(())
    }

    fn take(&mut self, _: &mut S, tree: &mut Tree) -> Result<Next, Invalid> {
        let Some(Node(id)) = self.frontier.pop() else {
            return Ok(Next::Empty);
        };
        if self.held == 0 || id as usize >= tree.len() {
            return Err(Invalid::message(
                "the frontier gave a node that it did not hold",
            ));
        }
        self.held -= 1;
        Ok(if tree.close(id) {
            Next::State(id)
        } else {
            Next::Skip
        })
    }

    fn expand(&mut self, space: &mut S, tree: &mut Tree, parent: Id) -> Result<(), Invalid> {
        let so_far = self.costs.get(parent);
        space.expand(parent, |id, state, step| {
            tree.stats.generated += 1;
            let cost = so_far.plus_saturating(step);
            if tree.add(id, parent) {
                self.costs.push(cost);
            } else if !tree.is_closed(id) && cost < self.costs.get(id) {
                self.costs.set(id, cost);
                tree.reparent(id, parent);
            } else {
                return Ok(());
            }
            self.held += 1;
            self.frontier.push(Node(id), state, cost);
            Ok(())
        })
    }
}
