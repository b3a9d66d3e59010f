//! Plans for a problem with tasks.

use std::sync::Arc;

use search_model::costs::Price;

use super::PlanCost;
use super::plan_cost::cost_of;
use super::planning::Planning;
use crate::engines::Strategy;
use crate::hierarchy::{Errand, Solution, binding_for};
use crate::model::eval::{CheckError, Interpreter};
use crate::model::{Decomposition, Step};
use crate::search::{Limits, NoPlan, Plan, PlanFor, Stats, Trail};
use crate::situation::{Run, Situation, State};

pub(super) fn plan_by<P: Planning<C>, C: PlanCost>(
    problem: &P,
    strategy: Strategy,
    limits: &Limits,
) -> Result<PlanFor<P>, NoPlan> {
    let errand = Errand::new(problem.situation(), binding_for(strategy));
    let (solution, stats) = errand.run(strategy, &limits.watch(), limits.expansions)?;
    Ok(plan_of(problem, solution, stats))
}

/// A run whose routes are the choices of a decomposition.
pub(super) fn run(strategy: Strategy, limits: &Limits, situation: &Situation) -> Run {
    let own = situation.clone();
    Run::of(limits, situation, |control| async move {
        (Errand::new(&own, binding_for(strategy)).pursue(strategy, &control)).await
    })
}

/// The plan that a route of such a run stands for.
pub(super) fn plan_along<P: Planning<C>, C: PlanCost>(
    problem: &P,
    strategy: Strategy,
    (route, whole): (&[u32], bool),
    stats: Stats,
) -> Result<PlanFor<P>, NoPlan> {
    let errand = Errand::new(problem.situation(), binding_for(strategy));
    Ok(plan_of(problem, errand.replay(route, whole)?, stats))
}

pub(crate) fn plan_of<P: Planning<C>, C: PlanCost>(
    problem: &P,
    Solution { marks, price }: Solution,
    stats: Stats,
) -> PlanFor<P> {
    let mut actions = Vec::with_capacity(marks.steps().count());
    actions.extend(marks.steps().map(|step| problem.action(step)));
    let marks = Arc::new(marks);
    let trail = trail(problem.situation(), Arc::clone(&marks));
    Plan::along(trail, actions, cost_of(problem.situation(), price), stats).decomposed(marks)
}

fn trail(situation: &Situation, marks: Arc<Decomposition>) -> Trail<State> {
    Trail::unexplored(situation.start_state().clone(), move |start, wants_all| {
        start.along(marks.steps(), wants_all)
    })
}

/// The cheapest decomposition of the problem's tasks that takes exactly these steps from `state`.
/// The interpreter has checked it.
pub(crate) fn decompose(
    situation: &Situation,
    state: &State,
    steps: &[Step],
) -> Result<Solution, CheckError> {
    situation.validate_steps(state, steps)?;
    let errand = Errand::new(situation, binding_for(Strategy::Optimal));
    let errand = errand.from(state, None).following(steps);
    let reason = match errand.run(Strategy::Optimal, &Limits::new().watch(), u64::MAX) {
        Ok((Solution { marks, .. }, _)) => {
            let price = judge(situation, state, &marks)?;
            return Ok(Solution { marks, price });
        }
        Err(NoPlan::Unsolvable) => "no decomposition takes exactly these steps".to_owned(),
        Err(NoPlan::GaveUp) => {
            "no decomposition takes these steps without interleaving its tasks".to_owned()
        }
        Err(other) => format!("no decomposition was found, since {other}"),
    };
    Err(CheckError::Undecomposed { reason })
}

/// The cost of a decomposition of the problem's tasks, according to the interpreter.
pub(crate) fn judge(
    situation: &Situation,
    state: &State,
    tree: &Decomposition,
) -> Result<Price, CheckError> {
    let tasks = situation.tasks().ok_or_else(|| CheckError::Undecomposed {
        reason: "the problem has no tasks".to_owned(),
    })?;
    let interpreter = Interpreter::new(situation.instance()).with_wishes(situation.wishes());
    interpreter.price_tree(&state.snapshot(), tasks, tree, situation.goal())
}
