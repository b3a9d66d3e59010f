//! From a path of states to a plan, by asking the problem again for the moves between them.

use super::cost::Arithmetic;
use super::{Invalid, Plan, PlanFor, Problem, Stats};
use std::ops::ControlFlow;

/// A partial plan may pass through a state whose list no search has read, and which has no end.
const FARTHEST_HORIZON: u32 = 1 << 20;

/// A path, with no actions yet.
#[derive(Clone, Debug)]
pub struct Route<State> {
    pub states: Vec<State>,
    /// For each step, its place among the moves that the problem emits. If this is empty, each
    /// step is the cheapest move between its two states.
    pub places: Vec<u32>,
}

impl<State> Route<State> {
    /// The path that takes the cheapest move between each two of `states`.
    #[inline]
    pub fn through(states: Vec<State>) -> Self {
        let places = Vec::new();
        Self { states, places }
    }

    pub fn into_plan<P>(self, problem: &P, stats: Stats) -> Result<PlanFor<P>, Invalid>
    where
        P: Problem<State = State>,
    {
        self.into_plan_until(problem, stats, |_, _| |_, _| false)
    }

    /// For a partial plan. The places past the `horizon` are read only until one move is found.
    pub fn into_plan_within<P>(
        self,
        problem: &P,
        stats: Stats,
        horizon: Option<u32>,
    ) -> Result<PlanFor<P>, Invalid>
    where
        P: Problem<State = State>,
    {
        let is_enough = past(Some(horizon.unwrap_or(FARTHEST_HORIZON)));
        self.into_plan_until(problem, stats, |_, _| is_enough)
    }

    /// Given a step's number and its two states, `ending` gives its test for [`cheapest_move_until`].
    #[inline]
    pub(super) fn into_plan_until<P, Enough: Fn(u32, P::Cost) -> bool>(
        self,
        problem: &P,
        stats: Stats,
        ending: impl Fn(usize, [&State; 2]) -> Enough,
    ) -> Result<PlanFor<P>, Invalid>
    where
        P: Problem<State = State>,
    {
        let mut actions = Vec::with_capacity(self.states.len() - 1);
        let mut cost = P::Cost::ZERO;
        for (step, pair) in self.states.windows(2).enumerate() {
            let wanted = self.places.get(step);
            let allowed = |place| wanted.is_none_or(|&wanted| wanted == place);
            let is_enough = ending(step, [&pair[0], &pair[1]]);
            let chosen = cheapest_move_until(problem, &pair[0], &pair[1], allowed, is_enough)?;
            cost = cost.plus(chosen.cost)?;
            actions.push(chosen.action);
        }
        Ok(Plan::new(self.states, actions, cost, stats))
    }
}

pub(super) struct Move<P: Problem> {
    pub place: u32,
    pub action: P::Action,
    pub cost: P::Cost,
}

/// The first of the cheapest moves from `from` to `to` whose places are allowed.
///
/// Where a list may be endless, the places past the `horizon` are read only until one move is found.
#[inline]
pub(super) fn cheapest_move<P: Problem>(
    problem: &P,
    from: &P::State,
    to: &P::State,
    allowed: impl Fn(u32) -> bool,
    horizon: Option<u32>,
) -> Result<Move<P>, Invalid> {
    cheapest_move_until(problem, from, to, allowed, past(horizon))
}

fn past<C>(horizon: Option<u32>) -> impl Fn(u32, C) -> bool + Copy {
    move |read, _| horizon.is_some_and(|horizon| read >= horizon)
}

/// Ends the list once `is_enough` accepts the number of moves read and the least cost found.
#[inline]
fn cheapest_move_until<P: Problem>(
    problem: &P,
    from: &P::State,
    to: &P::State,
    allowed: impl Fn(u32) -> bool,
    is_enough: impl Fn(u32, P::Cost) -> bool,
) -> Result<Move<P>, Invalid> {
    let mut best: Option<Move<P>> = None;
    let mut place = 0;
    let listed = problem.successors_while(from, |action, next, cost| {
        if next == *to && allowed(place) && best.as_ref().is_none_or(|best| cost < best.cost) {
            best = Some(Move {
                place,
                action,
                cost,
            });
        }
        place += 1;
        match &best {
            Some(best) if is_enough(place, best.cost) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    });
    listed.or_else(|error| error.unless_set_aside().map(drop))?;
    let best = best.ok_or_else(|| {
        Invalid::message(
            "`successors` does not give a move of the path that was found: \
             it changed its answer, or `predecessors` disagrees with it",
        )
    })?;
    best.cost.validated()?;
    Ok(best)
}
