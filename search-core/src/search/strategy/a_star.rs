//! Uniform-cost search, A* and weighted A*.

use super::estimate::{Asked, Estimate, Uninformed};
use super::graph_search::{GraphSearch, Ordered};
use super::policy::{FIRST_STATES, KeepsFrontier, Policy};
use crate::search::engine::{self, Frontier, Id, Space, Tree};
use crate::search::graph::ByCost;
use crate::search::store::Preference;
use crate::search::{Cost, Invalid, Search};

/// The strategy of [`Search::a_star`], [`Search::weighted_a_star`] and [`Search::uniform_cost`].
pub type AStar<H> = GraphSearch<LeastTotal<H>>;

#[derive(Clone, Copy, Debug)]
pub struct LeastTotal<H> {
    heuristic: H,
    weight: f64,
}

impl<H> AStar<H> {
    pub(super) const fn new(heuristic: H) -> Self {
        Self(LeastTotal {
            heuristic,
            weight: 1.0,
        })
    }
}

impl<H> LeastTotal<H> {
    #[inline]
    fn checked_weight(&self) -> Result<f64, Invalid> {
        let weight = self.weight;
        if !(0.0..f64::INFINITY).contains(&weight) {
            return Err(Invalid::message(format_args!(
                "the weight of A* cannot be {weight}"
            )));
        }
        Ok(weight)
    }
}

impl Search<AStar<Uninformed>> {
    /// Takes the state with the cheapest path first (Dijkstra, 1959). Gives a cheapest plan.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// let problem = FnProblem::new(0, |&n: &u32| [((), n + 1, 1.0), ((), n + 2, 2.5)], |&n| n == 2);
    /// assert_eq!(Search::uniform_cost().run(&problem)?.cost(), 2.0);
    /// # Ok::<(), NoPlan>(())
    /// ```
    pub fn uniform_cost() -> Self {
        Self::using(AStar::new(Uninformed))
    }
}

impl<H> Search<AStar<H>> {
    /// Takes the state with the least cost so far plus estimated cost to go (Hart, Nilsson and
    /// Raphael, 1968). Where many states tie, it prefers the least estimate.
    ///
    /// Gives a cheapest plan if `heuristic` never overestimates; it need not be consistent. A float
    /// estimate of infinity marks a dead end.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// let line = FnProblem::new(0, |&n: &i32| [((), n - 1, 1), ((), n + 1, 1)], |&n| n == 50);
    /// let plan = Search::a_star(|n: &i32| (n - 50).abs()).run(&line)?;
    /// assert_eq!((plan.cost(), plan.stats().expanded), (50, 50));
    /// # Ok::<(), NoPlan>(())
    /// ```
    pub fn a_star<State, C>(heuristic: H) -> Self
    where
        H: Fn(&State) -> C,
    {
        Self::using(AStar::new(heuristic))
    }

    /// A* with every estimate multiplied by `weight` (Pohl, 1970). A weight above 1 usually saves
    /// work, and the plan costs at most `weight` times the least if `heuristic` never overestimates.
    ///
    /// A weight that is negative or not finite gives [`NoPlan::Invalid`](crate::NoPlan::Invalid).
    pub fn weighted_a_star<State, C>(weight: f64, heuristic: H) -> Self
    where
        H: Fn(&State) -> C,
    {
        Self::using(GraphSearch(LeastTotal { heuristic, weight }))
    }
}

impl<State, C: Cost, H: Estimate<State, C>> Ordered<State, C> for LeastTotal<H> {
    type Order = ByCost<C>;
    type Heuristic = H;

    #[inline]
    fn heuristic(&self) -> &H {
        &self.heuristic
    }

    #[inline]
    fn ready(&self, order: &mut ByCost<C>, _: bool) -> Result<(), Invalid> {
        order.weight = self.checked_weight()?;
        Ok(())
    }
}

impl<H> KeepsFrontier for LeastTotal<H> {}

impl<State, C: Cost, H: Estimate<State, C>> Policy<State, C> for LeastTotal<H> {
    type Open = engine::AStar<C>;
    const IS_BLIND: bool = !H::INFORMED;

    #[inline]
    fn open(&self) -> Self::Open {
        engine::AStar::default()
    }

    fn preference(&self) -> Preference {
        Preference::Cheapest
    }

    fn prepare(&self, open: &mut Self::Open, _: bool) -> Result<(), Invalid> {
        open.weight = self.checked_weight()?;
        open.reserve(FIRST_STATES);
        Ok(())
    }

    #[inline(always)]
    fn frontier<'a, S: Space<State = State, Cost = C>>(
        &'a self,
        open: &'a mut Self::Open,
    ) -> impl Frontier<S> {
        open.guided_by(Asked(&self.heuristic))
    }

    fn waiting(open: &Self::Open, tree: &Tree) -> Vec<Id> {
        open.waiting(tree)
    }

    #[inline]
    fn bytes(open: &Self::Open) -> usize {
        open.bytes()
    }

    fn distance(&self, state: &State) -> Option<C> {
        self.heuristic.of(state).ok()?.filter(|_| H::INFORMED)
    }
}
