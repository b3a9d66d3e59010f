//! Iterative deepening and IDA*.

use super::stack_loop::{Measure, StackLoop};
use super::{Context, Drive, Revisiting, Status};
use crate::search::route::Route;
use crate::search::rules::Ruling;
use crate::search::{Cost, Invalid, Observer, Problem, Search, Stats};

/// A depth-first search that is run again and again under a rising bound.
#[derive(Clone, Copy, Debug)]
pub struct Deepening<M>(M);

/// The strategy of [`Search::iterative_deepening`].
pub type IterativeDeepening = Deepening<Steps>;

/// The strategy of [`Search::ida_star`].
pub type IdaStar<H> = Deepening<Estimated<H>>;

#[derive(Clone, Copy, Debug)]
pub struct Steps {
    limit: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Estimated<H>(H);

impl Search<IterativeDeepening> {
    /// Searches depth-first to depth 0, then 1, then 2. Gives a plan with the fewest steps, in memory
    /// that grows only with the depth.
    ///
    /// It remembers no state but those on its path, so it takes exponential time where many paths
    /// lead to one state, as on a grid.
    pub fn iterative_deepening() -> Self {
        Self::using(Deepening(Steps { limit: usize::MAX }))
    }
}

impl<K, F> Search<IterativeDeepening, K, F> {
    /// Gives up rather than look for plans of more than `steps` steps.
    pub fn depth_limit(mut self, steps: usize) -> Self {
        self.strategy.0.limit = steps;
        self
    }
}

impl<H> Search<IdaStar<H>> {
    /// Iterative deepening on cost plus estimate (Korf, 1985). Gives a cheapest plan if `heuristic`
    /// never overestimates, in memory that grows only with the depth.
    ///
    /// It makes a pass for each distinct total, so it suits small integer costs; and like
    /// [`iterative_deepening`](Self::iterative_deepening) it suits spaces with few paths to a state.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// let line = FnProblem::new(0, |&n: &i32| [((), n - 2, 1), ((), n + 5, 1)], |&n| n == 16);
    /// assert_eq!(Search::ida_star(|n: &i32| (n - 16).abs() / 5).run(&line)?.cost(), 6);
    /// # Ok::<(), NoPlan>(())
    /// ```
    pub fn ida_star<State, C>(heuristic: H) -> Self
    where
        H: Fn(&State) -> C,
    {
        Self::using(Deepening(Estimated(heuristic)))
    }
}

impl<State, C> Measure<State, C> for Steps {
    type Length = u32;
    const INFORMED: bool = false;
    const LEAST_STEP: u32 = 1;

    #[inline]
    fn step(_: C) -> u32 {
        1
    }

    #[inline]
    fn estimate(&self, _: &State) -> u32 {
        0
    }

    fn allows(&self, bound: u32) -> bool {
        bound as usize <= self.limit
    }
}

impl<State, C: Cost, H: Fn(&State) -> C> Measure<State, C> for Estimated<H> {
    type Length = C;
    const INFORMED: bool = true;
    const LEAST_STEP: C = C::ZERO;

    #[inline]
    fn step(cost: C) -> C {
        cost
    }

    #[inline]
    fn estimate(&self, state: &State) -> C {
        self.0(state)
    }

    fn allows(&self, _: C) -> bool {
        true
    }
}

impl<M> Revisiting for Deepening<M> {}

impl<P: Problem, M: Measure<P::State, P::Cost>> Drive<P> for Deepening<M> {
    type Engine = StackLoop<P::State, M::Length>;

    fn engine(&self) -> Self::Engine {
        StackLoop::new()
    }

    fn begin<R: Ruling<P::State>, O: Observer<P::State, P::Action, P::Cost>>(
        &self,
        stack: &mut Self::Engine,
        context: &mut Context<'_, P, R, O>,
    ) -> Result<(), Invalid> {
        stack.begin(&self.0, context)
    }

    fn advance<R: Ruling<P::State>, O: Observer<P::State, P::Action, P::Cost>>(
        &self,
        stack: &mut Self::Engine,
        context: &mut Context<'_, P, R, O>,
        steps: u64,
    ) -> Result<Status, Invalid> {
        stack.advance(&self.0, context, steps)
    }

    fn found(stack: &Self::Engine) -> Route<P::State> {
        stack.path.current_route()
    }

    fn partial(&self, stack: &Self::Engine) -> Option<Route<P::State>> {
        stack.path.nearest_route()
    }

    fn stats(stack: &Self::Engine) -> Stats {
        stack.stats
    }

    fn bytes(stack: &Self::Engine) -> usize {
        stack.bytes()
    }
}
