//! The strategies, as types. [`Search`](super::Search) makes them; name them only to store a search.

mod a_star;
mod best_first;
mod bidirectional;
mod breadth_first;
mod cheapest_paths;
mod custom;
mod deepening;
mod depth_first;
mod estimate;
mod graph_search;
mod path;
mod policy;
mod ranks;
mod stack_loop;

pub use a_star::AStar;
pub use best_first::BestFirst;
pub use bidirectional::Bidirectional;
pub use breadth_first::BreadthFirst;
pub use cheapest_paths::CheapestPaths;
pub use custom::{Custom, Frontier, Node};
pub use deepening::{Deepening, IdaStar, IterativeDeepening};
pub use depth_first::DepthFirst;
pub(super) use estimate::Estimate;
pub use estimate::Uninformed;
pub use graph_search::GraphSearch;

use super::cost::Arithmetic;
use super::engine::Id;
use super::guard::{Guard, UNWANTED};
use super::route::Route;
use super::rules::Ruling;
use super::{Cost, Invalid, Observer, PlanFor, Problem, Stats};
pub(super) use sealed::{Context, Drive, Revisiting, Status};
use std::ops::ControlFlow;

/// A strategy that suits the problem `P`: its heuristic takes `P`'s states and gives `P`'s costs.
/// The trait is sealed; for an order of your own, see [`Frontier`].
#[diagnostic::on_unimplemented(
    message = "this search does not suit the problem `{P}`",
    note = "a heuristic must take a reference to the problem's `State` and return its `Cost`",
    note = "a bidirectional search needs a `Reversible` problem"
)]
pub trait Strategy<P: Problem>: Drive<P> {}

impl<P: Problem, S: Drive<P>> Strategy<P> for S {}

/// Public for the type checker, and out of reach of other crates.
mod sealed {
    use super::{Guard, Invalid, Observer, PlanFor, Problem, Route, Ruling, Stats};

    /// What a strategy works with, besides its own settings and engine.
    pub struct Context<'a, P, R, O> {
        pub problem: &'a P,
        pub rules: &'a R,
        pub observer: &'a mut O,
        pub guard: &'a mut Guard,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Status {
        Found,
        Paused,
        Exhausted,
        GaveUp,
    }

    /// A strategy's settings are `Self`; all that changes during a run is its `Engine`.
    pub trait Drive<P: Problem> {
        type Engine;
        /// Whether a second plan for one goal state is wanted even in a graph search.
        const LISTS_PATHS: bool = false;

        fn engine(&self) -> Self::Engine;

        fn begin<R: Ruling<P::State>, O: Observer<P::State, P::Action, P::Cost>>(
            &self,
            engine: &mut Self::Engine,
            context: &mut Context<'_, P, R, O>,
        ) -> Result<(), Invalid>;

        /// Makes at most `steps` expansions. It may pause before that.
        fn advance<R: Ruling<P::State>, O: Observer<P::State, P::Action, P::Cost>>(
            &self,
            engine: &mut Self::Engine,
            context: &mut Context<'_, P, R, O>,
            steps: u64,
        ) -> Result<Status, Invalid>;

        /// The path to the goal, just after [`Status::Found`].
        fn found(engine: &Self::Engine) -> Route<P::State>;

        /// The same as a plan. If it is the last, it may take states out of the engine.
        #[inline]
        fn plan(
            engine: &mut Self::Engine,
            problem: &P,
            _is_last: bool,
        ) -> Result<PlanFor<P>, Invalid> {
            Self::found(engine).into_plan(problem, Self::stats(engine))
        }

        fn partial(&self, engine: &Self::Engine) -> Option<Route<P::State>>;

        fn stats(engine: &Self::Engine) -> Stats;

        fn bytes(engine: &Self::Engine) -> usize;
    }

    /// A strategy that lets the user say what becomes of repeated states.
    #[diagnostic::on_unimplemented(note = "this strategy is always a graph search on whole states")]
    pub trait Revisiting {}
}

/// Of the `stored` states, the one that seems nearest to a goal; or else the last.
fn nearest<C: Cost>(stored: usize, mut distance: impl FnMut(Id) -> Option<C>) -> Option<Id> {
    let ranked = (0..stored as Id).filter_map(|id| Some((distance(id)?.key(), id)));
    (ranked.min().map(|(_, id)| id)).or((stored as Id).checked_sub(1))
}

impl<P: Problem, R, O> Context<'_, P, R, O>
where
    R: Ruling<P::State>,
    O: Observer<P::State, P::Action, P::Cost>,
{
    /// Calls `emit` for each start that is not hopeless, up to its first error.
    #[inline]
    pub fn starts(
        &mut self,
        mut emit: impl FnMut(&mut Self, P::State) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        let (problem, mut place, mut outcome) = (self.problem, 0, Ok(()));
        problem.starts(|state| {
            if self.guard.cuts(place, problem, &state) {
                place = UNWANTED;
                return;
            }
            place += 1;
            if outcome.is_ok() && !self.rules.is_hopeless(&state) {
                outcome = emit(self, state);
            }
        });
        outcome
    }

    /// Calls `emit(place, action, state, cost)` for each move that is not hopeless, having checked its cost.
    #[inline(always)]
    pub fn successors(
        &mut self,
        from: &P::State,
        mut emit: impl FnMut(u32, P::Action, P::State, P::Cost),
    ) -> Result<(), Invalid> {
        let (mut place, mut bad_cost) = (0, None);
        self.guard.sample(self.problem, from);
        let listed = self.problem.successors_while(
            from,
            #[inline(always)]
            |action, to, cost| {
                if self.guard.cuts(place, self.problem, from) {
                    place = UNWANTED;
                    return ControlFlow::Break(());
                }
                self.observer.generated(from, &action, &to, cost);
                if let Err(fault) = cost.validated() {
                    bad_cost = Some(fault);
                } else if !self.rules.is_hopeless(&to) {
                    emit(place, action, to, cost);
                }
                place += 1;
                ControlFlow::Continue(())
            },
        );
        listed.or_else(|error| self.guard.set_aside(error))?;
        bad_cost.map_or(Ok(()), |fault| Err(fault.into()))
    }

    #[inline(always)]
    pub fn is_goal(&mut self, state: &P::State) -> Result<bool, Invalid> {
        (self.problem.try_is_goal(state))
            .or_else(|error| self.guard.set_aside(error).map(|()| false))
    }

    /// The same rules and observer, for a problem derived from this one.
    pub fn about<'a, Q>(&'a mut self, problem: &'a Q) -> Context<'a, Q, R, O> {
        Context {
            problem,
            rules: self.rules,
            observer: self.observer,
            guard: self.guard,
        }
    }
}
