//! Breadth-first search.

use super::policy::{KeepsFrontier, Policy};
use crate::search::engine::{self, Frontier, Id, Space, Tree};
use crate::search::store::Preference;
use crate::search::{Cost, Invalid, Search};

/// The strategy of [`Search::breadth_first`].
#[derive(Clone, Copy, Debug)]
pub struct BreadthFirst;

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
        Self::using(BreadthFirst)
    }
}

impl KeepsFrontier for BreadthFirst {}

impl<State, C: Cost> Policy<State, C> for BreadthFirst {
    type Open = engine::BreadthFirst;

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
