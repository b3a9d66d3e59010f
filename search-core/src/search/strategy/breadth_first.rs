//! Breadth-first search.

use super::Uninformed;
use super::graph_search::{GraphSearch, Ordered};
use super::policy::{KeepsFrontier, Policy};
use crate::search::engine::{self, Frontier, Id, Space, Tree};
use crate::search::graph::ByDepth;
use crate::search::store::Preference;
use crate::search::{Cost, Invalid, Search};

/// The strategy of [`Search::breadth_first`].
pub type BreadthFirst = GraphSearch<Oldest>;

#[derive(Clone, Copy, Debug)]
pub struct Oldest;

impl Search<BreadthFirst> {
    /// Takes states in the order in which they were found. Gives a plan with the fewest steps,
    /// whatever they cost.
    ///
    /// Each state is tested as soon as it is found, which saves most of the last level. Under an
    /// observer it is tested when taken, as in the textbooks; the plan is the same.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// let problem = FnProblem::new(0, |&n: &u32| [((), n + 1, 1), ((), n + 3, 9)], |&n| n == 6);
    /// assert_eq!(Search::breadth_first().run(&problem)?.states(), [0, 3, 6]);
    /// # Ok::<(), NoPlan>(())
    /// ```
    pub fn breadth_first() -> Self {
        Self::using(GraphSearch(Oldest))
    }
}

impl<State, C: Cost> Ordered<State, C> for Oldest {
    type Order = ByDepth;
    type Heuristic = Uninformed;

    #[inline]
    fn heuristic(&self) -> &Uninformed {
        &Uninformed
    }

    #[inline]
    fn ready(&self, order: &mut ByDepth, is_observed: bool) -> Result<(), Invalid> {
        order.tests_late = is_observed;
        Ok(())
    }
}

impl KeepsFrontier for Oldest {}

impl<State, C: Cost> Policy<State, C> for Oldest {
    type Open = engine::BreadthFirst;
    const IS_BLIND: bool = true;

    fn open(&self) -> Self::Open {
        engine::BreadthFirst::default()
    }

    fn preference(&self) -> Preference {
        Preference::First
    }

    fn prepare(&self, open: &mut Self::Open, is_observed: bool) -> Result<(), Invalid> {
        open.tests_late = is_observed;
        Ok(())
    }

    #[inline]
    fn frontier<'a, S: Space>(&'a self, open: &'a mut Self::Open) -> impl Frontier<S> {
        open
    }

    fn waiting(open: &Self::Open, tree: &Tree) -> Vec<Id> {
        open.waiting(tree).collect()
    }

    fn bytes(_: &Self::Open) -> usize {
        0
    }
}
