//! Runs any frontier policy on any problem, through the engine's frontier loop.

use super::{Context, Drive, Revisiting, Status, nearest};
use crate::search::engine::{Frontier, FrontierLoop, Id, Next, Progress, Space, Tree};
use crate::search::route::Route;
use crate::search::rules::Ruling;
use crate::search::store::{Preference, Store, Stored};
use crate::search::{Cost, Invalid, Observer, PlanFor, Problem, Stats, Visit};

/// Room for this many states is made at once, which saves a small search most of its allocations.
pub(super) const FIRST_STATES: usize = 32;

/// Marks the strategies that are a [`Policy`].
pub trait KeepsFrontier {}

impl<T: KeepsFrontier> Revisiting for T {}

/// The settings of a frontier. Its contents are an `Open`.
pub trait Policy<State, C: Cost>: KeepsFrontier {
    type Open;
    /// Whether its frontier never reads a state but the starts.
    const IS_BLIND: bool = false;

    fn open(&self) -> Self::Open;

    fn preference(&self) -> Preference;

    /// Checks the settings, and readies `open` for its first state.
    fn prepare(&self, _open: &mut Self::Open, _is_observed: bool) -> Result<(), Invalid> {
        Ok(())
    }

    fn frontier<'a, S: Space<State = State, Cost = C>>(
        &'a self,
        open: &'a mut Self::Open,
    ) -> impl Frontier<S>;

    /// The states on the frontier, best first.
    fn waiting(open: &Self::Open, tree: &Tree) -> Vec<Id>;

    fn bytes(open: &Self::Open) -> usize;

    /// Whether a frontier that has run dry left nothing out.
    fn was_complete(&self, _open: &Self::Open, _tree: &Tree) -> bool {
        true
    }

    /// Readies `open` for another round from the start, if there is to be one.
    fn retry(&self, _open: &mut Self::Open) -> bool {
        false
    }

    /// How far `state` seems from a goal, if there is a heuristic and it is no dead end.
    fn distance(&self, _state: &State) -> Option<C> {
        None
    }
}

pub struct PolicyRun<State, Action, C, Open> {
    store: Store<State, Action, C>,
    search: FrontierLoop,
    open: Open,
    goal: Id,
    round: usize,
}

impl<State: Clone, Action: Clone, C: Cost, Open> PolicyRun<State, Action, C, Open> {
    fn route_to(&self, id: Id) -> Route<State> {
        self.store.route_to(id, &self.search.tree)
    }
}

impl<P: Problem, T: KeepsFrontier + Policy<P::State, P::Cost>> Drive<P> for T {
    type Engine = PolicyRun<P::State, P::Action, P::Cost, T::Open>;

    #[inline]
    fn engine(&self) -> Self::Engine {
        let (store, search) = Default::default();
        PolicyRun {
            store,
            search,
            open: self.open(),
            goal: 0,
            round: 0,
        }
    }

    fn begin<R: Ruling<P::State>, O: Observer<P::State, P::Action, P::Cost>>(
        &self,
        run: &mut Self::Engine,
        context: &mut Context<'_, P, R, O>,
    ) -> Result<(), Invalid> {
        self.prepare(&mut run.open, O::PRESENT)?;
        run.search.tree.reserve(FIRST_STATES);
        context.starts(|context, state| {
            let mut space = Stored {
                store: &mut run.store,
                context,
                preference: self.preference(),
                is_blind: T::IS_BLIND,
            };
            let mut frontier = self.frontier(&mut run.open);
            match space.add_start(state) {
                Some(id) => run.search.start(&mut space, &mut frontier, id),
                None => Ok(()),
            }
        })
    }

    #[inline(never)]
    fn advance<R: Ruling<P::State>, O: Observer<P::State, P::Action, P::Cost>>(
        &self,
        run: &mut Self::Engine,
        context: &mut Context<'_, P, R, O>,
        steps: u64,
    ) -> Result<Status, Invalid> {
        let mut space = Stored {
            store: &mut run.store,
            context,
            preference: self.preference(),
            is_blind: T::IS_BLIND,
        };
        let mut frontier = Watched {
            policy: self,
            open: &mut run.open,
            round: run.round,
        };
        match run.search.advance(&mut space, &mut frontier, steps)? {
            Progress::Goal(goal) => {
                run.goal = goal;
                Ok(Status::Found)
            }
            Progress::Paused => Ok(Status::Paused),
            Progress::Exhausted if self.was_complete(&run.open, &run.search.tree) => {
                Ok(Status::Exhausted)
            }
            Progress::Exhausted if self.retry(&mut run.open) => {
                let stats = run.search.tree.stats;
                run.search.clear();
                (run.store, run.search.tree.stats) = (Store::default(), stats);
                run.round += 1;
                self.begin(run, context).map(|()| Status::Paused)
            }
            Progress::Exhausted => Ok(Status::GaveUp),
        }
    }

    fn found(run: &Self::Engine) -> Route<P::State> {
        run.route_to(run.goal)
    }

    #[inline]
    fn plan(run: &mut Self::Engine, problem: &P, _: bool) -> Result<PlanFor<P>, Invalid> {
        run.store.plan_to(run.goal, &run.search.tree, problem)
    }

    fn partial(&self, run: &Self::Engine) -> Option<Route<P::State>> {
        let distance = |id| self.distance(&run.store.fetch(id));
        Some(run.route_to(nearest(run.search.tree.len(), distance)?))
    }

    #[inline]
    fn stats(run: &Self::Engine) -> Stats {
        run.search.tree.stats
    }

    #[inline]
    fn bytes(run: &Self::Engine) -> usize {
        let held = run.store.bytes() + <T as Policy<_, _>>::bytes(&run.open);
        run.search.tree.bytes().saturating_add(held)
    }
}

/// A policy's frontier, reporting to the observer.
struct Watched<'a, T, Open> {
    policy: &'a T,
    open: &'a mut Open,
    round: usize,
}

impl<'s, 'c, P: Problem, R, O, T> Frontier<Stored<'s, 'c, P, R, O>> for Watched<'_, T, T::Open>
where
    R: Ruling<P::State>,
    O: Observer<P::State, P::Action, P::Cost>,
    T: Policy<P::State, P::Cost>,
{
    fn start(
        &mut self,
        space: &mut Stored<'s, 'c, P, R, O>,
        tree: &mut Tree,
        id: Id,
    ) -> Result<(), Invalid> {
        self.policy.frontier(self.open).start(space, tree, id)
    }

    #[inline(always)]
    fn take(
        &mut self,
        space: &mut Stored<'s, 'c, P, R, O>,
        tree: &mut Tree,
    ) -> Result<Next, Invalid> {
        let next = self.policy.frontier(self.open).take(space, tree)?;
        if let Next::State(id) | Next::Expand(id) = next {
            if space.is_superseded(id) {
                return Ok(Next::Skip);
            }
            if O::PRESENT {
                space.store.unpack_all(tree.len());
                let store = &*space.store;
                let waiting = || {
                    let ids = T::waiting(self.open, tree);
                    ids.iter().map(|&id| store.state(id)).collect()
                };
                let visit = Visit {
                    state: store.state(id),
                    round: self.round,
                    waiting: &waiting,
                };
                space.context.observer.taken(&visit);
            }
        }
        Ok(next)
    }

    #[inline(always)]
    fn expand(
        &mut self,
        space: &mut Stored<'s, 'c, P, R, O>,
        tree: &mut Tree,
        id: Id,
    ) -> Result<(), Invalid> {
        self.policy.frontier(self.open).expand(space, tree, id)
    }
}
