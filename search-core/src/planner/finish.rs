//! Turns a route into the user's plan.

use crate::planning::Planning;
use crate::search::{Invalid, NoPlan, Plan, PlanFor, Stats};
use crate::situation::Packed;
use crate::task::{OpId, Scratch};

/// The error for something that only a bug in this crate can cause.
#[cold]
pub(crate) fn fault(what: &str) -> Invalid {
    Invalid::message(format_args!("internal error in search-core: {what}"))
}

/// Replays a route on the problem's own task. So no refinement or pruning can make a wrong plan.
pub(super) fn plan<P: Planning>(
    problem: &P,
    start: &[u64],
    route: &[OpId],
    whole: bool,
    stats: Stats,
) -> Result<PlanFor<P>, NoPlan> {
    let situation = problem.situation();
    let (states, cost) = replay(situation, start, route, whole)?;
    let actions = route
        .iter()
        .map(|&op| problem.action(situation.goal.grounding.step(op)));
    Ok(Plan::new(states, actions.collect(), cost, stats))
}

fn replay(
    situation: &crate::Situation,
    start: &[u64],
    route: &[OpId],
    whole: bool,
) -> Result<(Vec<crate::State>, u64), Invalid> {
    let (goal, first) = (&situation.goal, situation.start_state());
    let (grounding, task) = (&*goal.grounding, &goal.grounding.task);
    let mut states = Vec::with_capacity(route.len() + 1);
    states.push(first.clone());
    let (mut one, mut other) = (Packed::from_slice(start), Packed::from_slice(start));
    let (mut before, mut after) = (&mut one[..], &mut other[..]);
    let (mut scratch, mut total) = (Scratch::default(), 0_u64);
    for &op in route {
        let outcome = task.try_step(op, before, after, &mut scratch);
        let cost = outcome.map_err(|failure| grounding.invalid(Some(op), failure))?;
        let cost = cost.ok_or_else(|| fault("a step of the plan does not apply"))?;
        total = total.checked_add(cost).ok_or(Invalid::CostOverflow)?;
        states.push(first.unpack(grounding, after));
        std::mem::swap(&mut before, &mut after);
    }
    if whole
        && !goal
            .guard
            .holds(&task.vars, before)
            .map_err(|failure| grounding.invalid(None, failure))?
    {
        return Err(fault("the plan does not reach the goal"));
    }
    Ok((states, total))
}
