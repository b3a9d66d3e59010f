//! `Search`: a strategy with its options.

use super::driver::{Budget, Driver};
use super::rules::{Repeats, Rules};
use super::strategy::{GraphSearch, Revisiting};
use super::{
    Indexed, KeepAll, Limits, NoPlan, PlanFor, Plans, Problem, Prune, Run, Sameness, Strategy,
    WholeState, limit_methods,
};
use std::hash::Hash;

/// A way to search any [`Problem`]: pick a strategy, set options, and run.
///
/// ```
/// use search_core::prelude::*;
///
/// let problem = FnProblem::new(1, |&n: &u32| [("double", n * 2, 1), ("add", n + 1, 1)], |&n| n == 10);
/// let plan = Search::breadth_first().expansion_limit(1000).run(&problem)?;
/// assert_eq!(plan.states(), [1, 2, 4, 5, 10]);
/// # Ok::<(), NoPlan>(())
/// ```
///
/// | Wanted | Strategies |
/// | --- | --- |
/// | The cheapest plan | [`uniform_cost`](Self::uniform_cost), [`a_star`](Self::a_star), [`ida_star`](Self::ida_star), [`bidirectional`](Self::bidirectional) |
/// | The fewest steps | [`breadth_first`](Self::breadth_first), [`iterative_deepening`](Self::iterative_deepening) |
/// | Some plan, if there is one | [`depth_first`](Self::depth_first), [`best_first`](Self::best_first), [`weighted_a_star`](Self::weighted_a_star) |
/// | Some plan, with luck | [`beam`](Self::beam), [`level_beam`](Self::level_beam), [`iterative_widening`](Self::iterative_widening) |
/// | An order of your own | [`with_frontier`](Self::with_frontier) |
#[derive(Clone, Debug)]
#[must_use = "a search does nothing until it is run"]
pub struct Search<S, K = WholeState, F = KeepAll> {
    pub(super) strategy: S,
    pub(super) rules: Rules<K, F>,
    pub(super) limits: Limits,
}

impl<S> Search<S> {
    #[inline]
    pub(super) fn using(strategy: S) -> Self {
        let rules = Rules {
            sameness: WholeState,
            prune: KeepAll,
            repeats: Repeats::Merged,
        };
        Self {
            strategy,
            rules,
            limits: Limits::new(),
        }
    }
}

impl<S, K, F> Search<S, K, F> {
    /// Searches until there is a plan or a reason why there is none.
    ///
    /// A time limit covers the freeing of the search's memory too, so a search that holds hundreds
    /// of megabytes may stop somewhat before it.
    ///
    /// # Errors
    /// See [`NoPlan`].
    pub fn run<P: Problem>(&self, problem: &P) -> Result<PlanFor<P>, NoPlan>
    where
        S: Strategy<P>,
        K: Sameness<P::State>,
        F: Prune<P::State>,
    {
        let mut driver = Driver::new(self);
        driver.guard.leave_time_to_free();
        driver.seek(self, problem, &mut (), Budget::UNLIMITED)?;
        Ok(driver.plan(problem, true)?)
    }

    /// Sets up a search that can be watched, and advanced a little at a time.
    pub fn start<P: Problem>(self, problem: &P) -> Run<'_, P, S, K, F>
    where
        S: Strategy<P>,
    {
        Run::new(self, problem)
    }

    /// Lazily gives one plan for each distinct goal state; or, after [`all_paths`](Self::all_paths)
    /// or [`tree_search`](Self::tree_search), one for each path. Limits apply to the whole iteration.
    pub fn plans<P: Problem>(self, problem: &P) -> Plans<'_, P, S, K, F>
    where
        S: Strategy<P>,
    {
        Plans::new(self.start(problem))
    }

    limit_methods!(.limits);
}

impl<S, K> Search<S, K> {
    /// Drops the states that `is_hopeless` accepts, a start too. The search takes your word that no
    /// plan passes through them, and may go on to report [`NoPlan::Unsolvable`].
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// let problem = FnProblem::new(0, |&n: &u32| [((), n + 4, 1), ((), n + 6, 1)], |&n| n == 9);
    /// let search = Search::breadth_first().prune(|&n| n > 9);
    /// assert_eq!(search.run(&problem), Err(NoPlan::Unsolvable));
    /// ```
    pub fn prune<State, F: Fn(&State) -> bool>(self, is_hopeless: F) -> Search<S, K, F> {
        let rules = Rules {
            sameness: self.rules.sameness,
            prune: is_hopeless,
            repeats: self.rules.repeats,
        };
        Search {
            strategy: self.strategy,
            rules,
            limits: self.limits,
        }
    }
}

impl<S: Revisiting, F> Search<S, WholeState, F> {
    /// Treats states with equal keys as one. Every plan is still a true path; but a strategy keeps
    /// its guarantees only if states with one key have the same costs to a goal.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// // The second number counts the moves, and makes every state new.
    /// let moves = |&(at, count): &(u8, u64)| [((), ((at + 2) % 10, count + 1), 1)];
    /// let problem = FnProblem::new((0, 0), moves, |&(at, _)| at == 5);
    /// let search = Search::breadth_first().same_by(|state: &(u8, u64)| state.0);
    /// assert_eq!(search.run(&problem), Err(NoPlan::Unsolvable));
    /// ```
    pub fn same_by<State, Key: Eq + Hash, K: Fn(&State) -> Key>(self, key: K) -> Search<S, K, F> {
        self.comparing(key)
    }

    #[inline]
    fn comparing<K>(self, sameness: K) -> Search<S, K, F> {
        let Rules { prune, repeats, .. } = self.rules;
        let rules = Rules {
            sameness,
            prune,
            repeats,
        };
        Search {
            strategy: self.strategy,
            rules,
            limits: self.limits,
        }
    }
}

impl<T, F> Search<GraphSearch<T>, WholeState, F> {
    /// Says that each state has an index of its own below `count`, as the cells of a map and the
    /// nodes of a graph do. Breadth-first search, uniform-cost search and A* then need no hashing.
    /// They find the same plan.
    ///
    /// The table takes four bytes for each index. So a search hashes as usual until it has seen about
    /// one state in 128, and for good if the table would take over half of the memory that it has left.
    /// An index that is out of range, or that two states share, gives
    /// [`NoPlan::Invalid`] once the table is in use, and never a wrong plan.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// let moves = |&(x, y): &(usize, usize)| {
    ///     [("east", (x + 1, y), 1), ("north", (x, y + 1), 1)].into_iter().filter(|&(_, (x, y), _)| x < 30 && y < 20)
    /// };
    /// let walk = FnProblem::new((0, 0), moves, |&cell| cell == (29, 19));
    /// let search = Search::breadth_first().indexed_by(30 * 20, |&(x, y): &(usize, usize)| 30 * y + x);
    /// assert_eq!(search.run(&walk)?.len(), 48);
    /// # Ok::<(), NoPlan>(())
    /// ```
    pub fn indexed_by<State, I: Fn(&State) -> usize>(
        self,
        count: usize,
        index: I,
    ) -> Search<GraphSearch<T>, Indexed<I>, F> {
        self.comparing(Indexed { count, index })
    }
}

impl<S: Revisiting, K, F> Search<S, K, F> {
    /// Never checks for repeated states. It saves hashing in a space that is a tree, and may never
    /// end in one that has a cycle.
    pub fn tree_search(mut self) -> Self {
        self.rules.repeats = Repeats::Kept;
        self
    }

    /// Keeps every path that has no loop, so that [`plans`](Self::plans) gives each one that ends
    /// in a goal. Their number can be exponential; for the best few, see
    /// [`cheapest_paths`](Self::cheapest_paths).
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// let stairs = FnProblem::new(0, |&n: &u32| [(1, n + 1, 1), (2, n + 2, 1)], |&n| n == 4);
    /// let ways = Search::depth_first().prune(|&n| n > 4).all_paths().plans(&stairs);
    /// assert_eq!(ways.count(), 5);
    /// ```
    pub fn all_paths(mut self) -> Self {
        self.rules.repeats = Repeats::LoopFree;
        self
    }
}
