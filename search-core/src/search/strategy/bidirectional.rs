//! Uniform-cost search from both ends.

use super::estimate::Uninformed;
use super::{AStar, Context, Drive, Status};
use crate::search::engine::Id;
use crate::search::graph::{ByCost, GraphRun};
use crate::search::route::{Route, cheapest_move};
use crate::search::rules::Ruling;
use crate::search::{Cost, Invalid, Observer, PlanFor, Problem, Reversible, Search, Stats};
use std::ops::ControlFlow;

/// The strategy of [`Search::bidirectional`].
#[derive(Clone, Copy, Debug)]
pub struct Bidirectional;

impl Search<Bidirectional> {
    /// Uniform-cost search forwards from the starts and backwards from the goals of a [`Reversible`]
    /// problem, until the two meet. Gives one cheapest plan, and each half goes only about half as deep.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// let forwards = |&n: &u32| [("add", n + 1, 1), ("double", n * 2, 1)];
    /// let backwards = |&n: &u32| {
    ///     let halved = (n % 2 == 0).then(|| ("double", n / 2, 1));
    ///     halved.into_iter().chain(n.checked_sub(1).map(|less| ("add", less, 1)))
    /// };
    /// let problem = FnProblem::new(1, forwards, |&n| n == 1000).reversible([1000], backwards);
    /// assert_eq!(Search::bidirectional().run(&problem)?.len(), 14);
    /// # Ok::<(), NoPlan>(())
    /// ```
    pub fn bidirectional() -> Self {
        Self::using(Bidirectional)
    }
}

const FORWARD: usize = 0;
const BACKWARD: usize = 1;

/// The problem as one half sees it, with no goal of its own.
struct Half<'a, P> {
    problem: &'a P,
    direction: usize,
}

impl<P: Reversible> Problem for Half<'_, P> {
    type State = P::State;
    type Action = P::Action;
    type Cost = P::Cost;

    fn start(&self) -> P::State {
        self.problem.start()
    }

    fn starts(&self, emit: impl FnMut(P::State)) {
        if self.direction == FORWARD {
            self.problem.starts(emit)
        } else {
            self.problem.goals(emit)
        }
    }

    fn is_goal(&self, _: &P::State) -> bool {
        false
    }

    fn successors(&self, state: &P::State, emit: impl FnMut(P::Action, P::State, P::Cost)) {
        match self.direction {
            FORWARD => self.problem.successors(state, emit),
            _ => self.problem.predecessors(state, emit),
        }
    }

    fn successors_while(
        &self,
        state: &P::State,
        emit: impl FnMut(P::Action, P::State, P::Cost) -> ControlFlow<()>,
    ) -> Result<(), Invalid> {
        if self.direction == FORWARD {
            return self.problem.successors_while(state, emit);
        }
        self.problem.predecessors_while(state, emit);
        Ok(())
    }

    fn heap_bytes(&self, state: &P::State) -> usize {
        self.problem.heap_bytes(state)
    }
}

pub struct Halves<State, Action, C: Cost> {
    runs: [GraphRun<State, Action, C, ByCost<C>>; 2],
    /// The cheapest path through a state that both halves know, and its id in each.
    meeting: Option<(C, [Id; 2])>,
    /// Whether a half has no more states to expand.
    has_run_dry: bool,
    /// Whether a path that may be a plan was set aside because its cost overflowed.
    has_overflowed: bool,
    is_reported: bool,
}

impl<State: Clone + Eq, Action: Clone, C: Cost> Halves<State, Action, C> {
    fn met_at(&self) -> [Id; 2] {
        let (_, ids) = self.meeting.expect("a plan is found only after a meeting");
        ids
    }

    /// The path through the meeting.
    fn route(&self) -> Route<State> {
        let ([ahead, behind], ids) = (&self.runs, self.met_at());
        let mut route = ahead.route_to(ids[FORWARD]);
        for id in behind.graph.nodes.ancestry(ids[BACKWARD]).skip(1) {
            route.states.push(behind.graph.nodes.state(id).clone());
        }
        route
    }

    /// The state that a half will expand next, and its cost. None if it has yet to choose one.
    fn next_in(&self, direction: usize) -> Option<(Id, C)> {
        let run = &self.runs[direction];
        run.pending()
            .map(|id| (id, run.graph.nodes.list[id as usize].label))
    }

    /// Tries the path through the state that a half will expand next.
    fn try_meeting(&mut self, direction: usize, rules: &impl Ruling<State>) {
        let (run, other) = (&self.runs[direction], &self.runs[1 - direction]);
        if let Some((id, cost)) = self.next_in(direction)
            && let Some(twin) = other.graph.nodes.id_of(run.graph.nodes.state(id), rules)
        {
            let rest = &other.graph.nodes.list[twin as usize];
            let (Ok(total), false) = (cost.plus(rest.label), rest.is_overflowed()) else {
                return self.has_overflowed = true;
            };
            if self.meeting.is_none_or(|(best, _)| total < best) {
                let mut ids = [twin; 2];
                ids[direction] = id;
                self.meeting = Some((total, ids));
            }
        }
    }

    /// The half to advance and by how many expansions; or none if the best meeting is known.
    fn next_turn(&mut self, rules: &impl Ruling<State>) -> Option<(usize, u64)> {
        let (forward, backward) = match [FORWARD, BACKWARD].map(|half| self.next_in(half)) {
            _ if self.has_run_dry => return None,
            [None, _] => return Some((FORWARD, 0)),
            [_, None] => return Some((BACKWARD, 0)),
            [Some((_, forward)), Some((_, backward))] => (forward, backward),
        };
        // A half that pauses to enlarge its table stays the smaller, so nothing is sought in it.
        let [ahead, behind] = self.runs.each_ref().map(|run| run.graph.nodes.len());
        let direction = if ahead <= behind { FORWARD } else { BACKWARD };
        self.try_meeting(direction, rules);
        // Any path not yet tried has a state that neither half has expanded.
        let untried = forward.plus_saturating(backward);
        self.meeting
            .is_none_or(|(best, _)| untried < best)
            .then_some((direction, 1))
    }
}

impl<P: Reversible> Drive<P> for Bidirectional {
    type Engine = Halves<P::State, P::Action, P::Cost>;

    fn engine(&self) -> Self::Engine {
        Halves {
            runs: Default::default(),
            meeting: None,
            has_run_dry: false,
            has_overflowed: false,
            is_reported: false,
        }
    }

    fn begin<R: Ruling<P::State>, O: Observer<P::State, P::Action, P::Cost>>(
        &self,
        halves: &mut Self::Engine,
        context: &mut Context<'_, P, R, O>,
    ) -> Result<(), Invalid> {
        for (direction, run) in halves.runs.iter_mut().enumerate() {
            let half = Half {
                problem: context.problem,
                direction,
            };
            run.begin(&Uninformed, &mut context.about(&half))?;
        }
        Ok(())
    }

    fn advance<R: Ruling<P::State>, O: Observer<P::State, P::Action, P::Cost>>(
        &self,
        halves: &mut Self::Engine,
        context: &mut Context<'_, P, R, O>,
        mut steps: u64,
    ) -> Result<Status, Invalid> {
        while let Some((direction, expansions)) = halves.next_turn(context.rules) {
            if expansions > steps {
                return Ok(Status::Paused);
            }
            steps -= expansions;
            let half = Half {
                problem: context.problem,
                direction,
            };
            let run = &mut halves.runs[direction];
            match run.advance(&Uninformed, &mut context.about(&half), expansions)? {
                Status::Paused if run.pending().is_none() => return Ok(Status::Paused),
                Status::Paused => {}
                _ => {
                    halves.has_run_dry = true;
                    halves.has_overflowed |= run.has_overflowed();
                }
            }
        }
        Ok(match halves.meeting {
            None if halves.has_overflowed => return Err(Invalid::CostOverflow),
            None => Status::Exhausted,
            Some(_) if std::mem::replace(&mut halves.is_reported, true) => Status::GaveUp,
            Some(_) => Status::Found,
        })
    }

    fn found(halves: &Self::Engine) -> Route<P::State> {
        halves.route()
    }

    /// No half has read the forward moves of the backward half's states, and they may be endless.
    /// So each such list is read only up to a move that is as cheap as `predecessors` promises.
    fn plan(halves: &mut Self::Engine, problem: &P, _: bool) -> Result<PlanFor<P>, Invalid> {
        let forward = &halves.runs[FORWARD].graph.nodes;
        let forward_steps = forward.ancestry(halves.met_at()[FORWARD]).count() - 1;
        let (route, stats) = (halves.route(), <Self as Drive<P>>::stats(halves));
        let backwards = Half {
            problem,
            direction: BACKWARD,
        };
        route.into_plan_until(problem, stats, |step, [from, to]| {
            let reverse = || {
                Some(
                    cheapest_move(&backwards, to, from, |_| true, None)
                        .ok()?
                        .cost,
                )
            };
            let promised = (step >= forward_steps).then(reverse).flatten();
            move |_, cost| promised.is_some_and(|promised| cost <= promised)
        })
    }

    fn partial(&self, halves: &Self::Engine) -> Option<Route<P::State>> {
        match halves.meeting {
            Some(_) => Some(halves.route()),
            None => AStar::new(Uninformed).partial_of(&halves.runs[FORWARD]),
        }
    }

    fn stats(halves: &Self::Engine) -> Stats {
        let mut stats = halves.runs[FORWARD].graph.stats;
        stats += halves.runs[BACKWARD].graph.stats;
        stats
    }

    fn bytes(halves: &Self::Engine) -> usize {
        (halves.runs[FORWARD].bytes()).saturating_add(halves.runs[BACKWARD].bytes())
    }
}
