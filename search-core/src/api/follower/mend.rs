//! Makes a plan out of what is left of an earlier one, without a search.

use search_model::costs::Price;

use crate::api::PlanCost;
use crate::api::plan_cost::price_of;
use crate::api::planning::{Planning, plan_along, plan_of};
use crate::engines::shorten::Course;
use crate::ground::{Wishes, key};
use crate::job::{Control, Job, Route};
use crate::search::{PlanFor, Stats};
use crate::task::{Cursor, Guard, OpId};

/// The most work spent on shortening a plan after one surprise.
const TRIMMING_WORK: u64 = 50_000;
/// Shortening keeps every state of a plan, so a larger one stays as it is.
const MOST_WORDS_KEPT: usize = 1 << 20;
/// The most spent on looking for an ending of the plan that works by itself.
const SKIPPING_WORK: u64 = 1_000_000;

/// A plan for `problem` made of some of `actions`, in their order, if there plainly is one.
/// It misses no more worth than was `forgone` before, and it beats stopping.
pub(super) fn mend<P: Planning<C>, C: PlanCost>(
    problem: &P,
    actions: &[P::Action],
    forgone: Price,
) -> Option<PlanFor<P>> {
    let situation = problem.situation();
    let steps = actions
        .iter()
        .filter_map(|action| problem.step(action).ok());
    if let Some(mended) = situation.mend_on_demand(steps.clone()) {
        return mended.map(|itinerary| plan_of(problem, itinerary));
    }
    let ops: Route = steps
        .filter_map(|step| situation.goal.grounding.op(&key(step.operator, &step.args)))
        .collect();
    let (start, control) = (situation.packed_start(), Control::new(u64::MAX));
    let (job, wishes) = (
        situation.goal.request(&start).job(&control),
        &situation.goal.wishes,
    );
    let planned = |route: Route| plan_along(problem, &start, &route, true, Stats::default()).ok();
    if wishes.is_empty() {
        return planned(mended(job, &ops)?);
    }
    // The first action may have been carried out, or not.
    let mut endings = [0, 1].into_iter().filter_map(|from| ops.get(from..));
    let goal = &endings.find_map(|ops| promised_goal(job, wishes, ops, forgone))?;
    let plan = planned(mended(Job { goal, ..job }, &ops)?)?;
    let stopping = situation.cost_of_stopping(situation.start_state());
    (stopping.is_none_or(|cost| price_of(situation, plan.cost()) < cost)).then_some(plan)
}

/// The goal with the wishes that hold after those steps that apply, unless they miss too much.
fn promised_goal(job: Job<'_>, wishes: &Wishes, ops: &[OpId], forgone: Price) -> Option<Guard> {
    let mut cursor = Cursor::new(job.task, job.start);
    for &op in ops {
        _ = cursor.step(job.case_in(op, cursor.state()));
    }
    let (end, vars) = (cursor.state(), &job.task.vars);
    let nothing = job.grounding.instance().domain.costs.nothing();
    (job.is_goal(end) && wishes.total(nothing, job.task, end)? <= forgone).then_some(())?;
    let held = (wishes.guards.iter()).filter(|guard| guard.holds(vars, end) == Ok(true));
    let mut goal = job.goal.clone();
    goal.extend(held.map(Guard::to_test), vars);
    Some(goal)
}

fn mended(job: Job<'_>, ops: &[OpId]) -> Option<Route> {
    // Trying every ending would take quadratic time.
    let mut endings = (0..ops.len())
        .rev()
        .take_while(|_| job.pace.spent() < SKIPPING_WORK);
    let route = endings
        .find_map(|from| follow(job, &ops[from..], false))
        .or_else(|| follow(job, ops, true))?;
    if route.len().saturating_mul(job.task.words) > MOST_WORDS_KEPT {
        return Some(route);
    }
    let course = job
        .pace
        .complete(Course::shortened(job, None, &route, TRIMMING_WORK));
    Some(course.ok()?.route())
}

/// Takes steps from the start until the goal holds, and gives them if it does. A step that does
/// not apply is left out if it `may_skip`.
fn follow(job: Job<'_>, ops: &[OpId], may_skip: bool) -> Option<Route> {
    let (mut cursor, mut taken) = (Cursor::new(job.task, job.start), Route::new());
    let mut ops = ops.iter();
    while !job.is_goal(cursor.state()) {
        job.pace.charge(job.task.step_work());
        let op = job.case_in(*ops.next()?, cursor.state());
        match cursor.step(op) {
            Ok(Some(_)) => taken.push(op),
            _ if may_skip => {}
            _ => return None,
        }
    }
    Some(taken)
}
