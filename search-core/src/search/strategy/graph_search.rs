//! Runs breadth-first search and A* in the loop that suits the problem and the options.

use super::policy::{KeepsFrontier, Policy};
use super::{Context, Drive, Estimate, Revisiting, Status, nearest};
use crate::search::graph::{GraphRun, Order};
use crate::search::route::Route;
use crate::search::rules::{Repeats, Ruling};
use crate::search::{Cost, Invalid, Observer, PlanFor, Problem, Stats};

/// A strategy that has a loop of its own for graph search: [`BreadthFirst`](super::BreadthFirst) or
/// [`AStar`](super::AStar).
#[derive(Clone, Copy, Debug)]
pub struct GraphSearch<T>(pub(super) T);

impl<T> Revisiting for GraphSearch<T> {}

/// A [`Policy`] that is also an [`Order`].
pub trait Ordered<State, C: Cost>: Policy<State, C> {
    type Order: Order<C>;
    type Heuristic: Estimate<State, C>;

    fn heuristic(&self) -> &Self::Heuristic;

    /// Checks the settings, and readies `order` for its first state.
    fn ready(&self, order: &mut Self::Order, is_observed: bool) -> Result<(), Invalid>;
}

pub struct Loops<Own, General> {
    own: Own,
    /// Serves instead, where a state may have several nodes or the problem stores its own states.
    general: Option<Box<General>>,
}

type RunOf<P, T> = GraphRun<
    <P as Problem>::State,
    <P as Problem>::Action,
    <P as Problem>::Cost,
    <T as Ordered<<P as Problem>::State, <P as Problem>::Cost>>::Order,
>;

impl<P: Problem, T: KeepsFrontier + Ordered<P::State, P::Cost>> Drive<P> for GraphSearch<T> {
    type Engine = Loops<RunOf<P, T>, <T as Drive<P>>::Engine>;

    #[inline]
    fn engine(&self) -> Self::Engine {
        Loops {
            own: GraphRun::default(),
            general: None,
        }
    }

    #[inline]
    fn begin<R: Ruling<P::State>, O: Observer<P::State, P::Action, P::Cost>>(
        &self,
        loops: &mut Self::Engine,
        context: &mut Context<'_, P, R, O>,
    ) -> Result<(), Invalid> {
        if const { !P::PACKS && !R::BY_KEY } && context.rules.repeats() == Repeats::Merged {
            self.0.ready(&mut loops.own.order, O::PRESENT)?;
            return loops.own.begin(self.0.heuristic(), context);
        }
        let general = Box::new(Drive::<P>::engine(&self.0));
        self.0.begin(loops.general.insert(general), context)
    }

    #[inline]
    fn advance<R: Ruling<P::State>, O: Observer<P::State, P::Action, P::Cost>>(
        &self,
        loops: &mut Self::Engine,
        context: &mut Context<'_, P, R, O>,
        steps: u64,
    ) -> Result<Status, Invalid> {
        match &mut loops.general {
            Some(general) => self.0.advance(general, context, steps),
            // This spares compiling a loop that cannot run.
            None if const { P::PACKS || R::BY_KEY } => Ok(Status::Paused),
            None => match loops.own.advance(self.0.heuristic(), context, steps)? {
                Status::Exhausted if loops.own.has_overflowed() => Err(Invalid::CostOverflow),
                status => Ok(status),
            },
        }
    }

    fn found(loops: &Self::Engine) -> Route<P::State> {
        match &loops.general {
            Some(general) => <T as Drive<P>>::found(general),
            None => loops.own.route_to(loops.own.goal),
        }
    }

    #[inline]
    fn plan(loops: &mut Self::Engine, problem: &P, is_last: bool) -> Result<PlanFor<P>, Invalid> {
        match &mut loops.general {
            Some(general) => T::plan(general, problem, is_last),
            None => loops.own.plan(problem, is_last),
        }
    }

    fn partial(&self, loops: &Self::Engine) -> Option<Route<P::State>> {
        match &loops.general {
            Some(general) => Drive::<P>::partial(&self.0, general),
            None => self.partial_of(&loops.own),
        }
    }

    #[inline]
    fn stats(loops: &Self::Engine) -> Stats {
        (loops.general.as_deref()).map_or(loops.own.graph.stats, <T as Drive<P>>::stats)
    }

    #[inline]
    fn bytes(loops: &Self::Engine) -> usize {
        (loops.general.as_deref()).map_or_else(|| loops.own.bytes(), <T as Drive<P>>::bytes)
    }
}

impl<T> GraphSearch<T> {
    /// The path to the most promising state of a run in its own loop.
    pub(super) fn partial_of<State: Clone + Eq, Action: Clone, C: Cost>(
        &self,
        run: &GraphRun<State, Action, C, T::Order>,
    ) -> Option<Route<State>>
    where
        T: Ordered<State, C>,
    {
        let nodes = &run.graph.nodes;
        Some(run.route_to(nearest(nodes.len(), |id| self.0.distance(nodes.state(id)))?))
    }
}
