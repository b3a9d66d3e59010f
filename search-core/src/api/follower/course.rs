//! A plan that is being followed. It keeps one state, since all of a long plan's may not fit.

use search_model::costs::Price;

use crate::api::PlanCost;
use crate::api::planning::Planning;
use crate::search::{PlanFor, Problem};
use crate::situation::State;

/// The worth of the wishes that a plan misses. Without any, its last state is not worked out.
pub(super) fn forgone_by<P: Planning<C>, C: PlanCost>(problem: &P, plan: &PlanFor<P>) -> Price {
    let situation = problem.situation();
    situation.missed_worth(if situation.wishes().is_empty() {
        plan.start()
    } else {
        plan.end()
    })
}

pub(super) struct Course<P: Problem> {
    pub goal: usize,
    /// For each goal of higher priority, whether it held and this plan undoes it or its wishes. Turning back for
    /// such a goal would never end.
    pub sacrifices: Vec<bool>,
    /// An earlier goal was found to be out of reach, but from another state.
    pub needs_review: bool,
    /// The worth of the wishes that the plan misses.
    pub forgone: Price,
    problem: P,
    actions: Vec<P::Action>,
    /// The steps before this one are behind us.
    next: usize,
    /// The state before that step.
    here: State,
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> Course<P> {
    /// Follows a plan for `problem`, whose goal ranks just after the `earlier` ones.
    pub fn new(problem: P, plan: PlanFor<P>, earlier: &[P]) -> Self {
        let forgone = forgone_by(&problem, &plan);
        let actions = plan.into_actions();
        let undoes = |earlier: &P| {
            let mut steps = actions.iter();
            let states = std::iter::successors(Some(problem.start()), |state| {
                problem.apply(state, steps.next()?).ok()
            });
            let stopping = |state| earlier.situation().cost_of_stopping(&state);
            let mut costs = states.map(stopping).skip_while(Option::is_none);
            let first = costs.next().flatten();
            costs.any(|cost| cost.is_none() || cost > first)
        };
        Self {
            goal: earlier.len(),
            sacrifices: earlier.iter().map(undoes).collect(),
            needs_review: false,
            forgone,
            here: problem.start(),
            problem,
            actions,
            next: 0,
        }
    }

    /// The same course, by other steps from another start.
    pub fn mended(self, problem: P, plan: PlanFor<P>) -> Self {
        Self {
            sacrifices: self.sacrifices,
            goal: self.goal,
            ..Self::new(problem, plan, &[])
        }
    }

    pub fn remaining(&self) -> &[P::Action] {
        &self.actions[self.next..]
    }

    /// Whether `state` is the last one seen or the next one expected, with a step still to take.
    pub fn passes_through(&mut self, state: &State) -> bool {
        match self.remaining() {
            _ if self.needs_review => false,
            [_, ..] if self.here == *state => true,
            [action, _, ..] => match self.problem.apply(&self.here, action) {
                Ok(expected) if expected == *state => {
                    (self.here, self.next) = (expected, self.next + 1);
                    true
                }
                _ => false,
            },
            _ => false,
        }
    }
}
