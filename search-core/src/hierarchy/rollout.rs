//! Improves a plan one choice at a time, by rollouts.
//!
//! At each choice along the plan, every other option is tried, and a depth-first search does the
//! rest of the tasks from there. Whole plans are compared, so this sees what a wish is worth, which
//! the chart's bound does not.

use super::chart::{Chart, Found};
use super::frontier::Order;
use super::walk::Walk;
use super::{Account, Errand};
use crate::job::{Control, Route};
use crate::lifted::Op;
use crate::pace::apart;
use crate::search::NoPlan;
use crate::situation::State;
use crate::support::lock;

/// A rollout that takes more work than this, about 10 ms, is lost in a dead end.
const ROLLOUT_WORK: u64 = 1 << 22;
/// What it takes to set a rollout up, apart from its state.
const SETTING_UP: usize = 2_000;
/// What that adds for each wish, whose condition is compiled and tested.
const FOR_EACH_WISH: usize = 64;

/// A plan that is no dearer, after two passes or about so much work in each. It tells the run of each
/// better one. The first pass is only over the methods of tasks that change what a wish reads.
pub(super) async fn improve(
    errand: Errand<'_>,
    best: Found,
    work: u64,
    control: &Control,
) -> Result<Found, NoPlan> {
    let mut is_wished = vec![false; errand.library.instance.domain.symbols.len()];
    for wish in errand.situation.wishes() {
        (wish.condition).for_each_read(&mut |symbol, _| is_wished[symbol as usize] = true);
    }
    let outcomes = &errand.library.analysis().of_tasks;
    let serves_a_wish = |op: &Op| match *op {
        Op::Methods(Some(task), _) => (outcomes.get(task as usize).into_iter().flatten())
            .any(|outcome| is_wished[outcome.symbol as usize]),
        _ => false,
    };
    let best = pass(errand, best, &serves_a_wish, work, control).await?;
    // The steps of an `achieve` are a planner's best already.
    let is_open = |op: &Op| !matches!(op, Op::Achieve(_));
    pass(errand, best, &is_open, work, control).await
}

async fn pass(
    errand: Errand<'_>,
    mut best: Found,
    is_tried: &(dyn Fn(&Op) -> bool + Sync),
    work: u64,
    control: &Control,
) -> Result<Found, NoPlan> {
    let (pace, program) = (&control.pace, errand.program);
    let setting_up = SETTING_UP + FOR_EACH_WISH * errand.situation.wishes().len();
    let until = pace.spent().saturating_add(work);
    // A walk that runs out of choices waits at the next one.
    let (mut walk, mut made) = (Walk::new(errand, false), 0);
    walk.follow(&[], false);
    while let Some((pc, _)) = choice_at(&best, made).filter(|_| pace.spent() < until) {
        if pc == walk.position.frame.pc && is_tried(&program.at(pc).op) {
            let (mut rows, mut state) = (Vec::new(), None);
            let mut frame = walk.position.frame.clone();
            let mut options = walk.machine.options(program, &frame, &mut rows, None);
            walk.machine.narrow(program, &mut frame, &mut options);
            while let Some(option) = options.pop(&rows).filter(|_| pace.spent() < until) {
                if choice_at(&best, made) == Some((pc, &option)) {
                    continue;
                }
                let state = state.get_or_insert_with(|| errand.start.after(&walk.machine));
                pace.work(setting_up + 8 * made).await;
                let Some(rest) = roll_out(&walk, state, &option, control).await? else {
                    continue;
                };
                if rest.cost < best.cost {
                    let mut choices = Route::from_slice(&best.choices[..made]);
                    choices.extend_from_slice(&rest.choices);
                    let mut judge = Walk::new(errand, false);
                    if judge.follow(&choices, false) && judge.position.frame.cost < best.cost {
                        lock(&control.report).improvement = Some(choices.clone());
                        let cost = judge.position.frame.cost;
                        best = Found { choices, cost };
                    }
                    pace.work(judge.machine.work).await;
                }
            }
        }
        let length = 2 + best.choices[made + 1] as usize;
        walk.follow(&best.choices[made..][..length], false);
        made += length;
        pace.work(std::mem::take(&mut walk.machine.work)).await;
    }
    Ok(best)
}

/// The instruction and the option of the choice that begins at a place among a plan's.
fn choice_at(plan: &Found, at: usize) -> Option<(u32, &[u32])> {
    let (&[pc, length], rest) = plan.choices[at..].split_first_chunk()?;
    Some((pc, &rest[..length as usize]))
}

/// The choices that do the rest of a walk's tasks, beginning with `option`, and the whole plan's cost.
async fn roll_out(
    walk: &Walk<'_>,
    state: &State,
    option: &[u32],
    control: &Control,
) -> Result<Option<Found>, NoPlan> {
    let mut position = walk.position.clone();
    position.pending.clone_from(&walk.machine.pending);
    let mut branch = Walk::new(walk.errand.from(state, Some(&position)), false);
    branch.choices = Some(Route::new());
    if !branch.take(option) {
        return Ok(None);
    }
    let (paid, mut choices) = (
        branch.position.frame.cost,
        branch.choices.take().unwrap_or_default(),
    );
    let position = branch.into_position();
    let (errand, account) = (
        walk.errand.from(state, Some(&position)),
        Account::new(control, &control.pace),
    );
    let mut chart = Chart::new(errand, Order::DepthFirst, account);
    match apart(chart.search(ROLLOUT_WORK)).await {
        Ok(rest) => {
            choices.extend_from_slice(&rest.choices);
            let cost = errand.library.tariff.add(paid, rest.cost);
            Ok(cost.map(|cost| Found { choices, cost }))
        }
        Err(stop @ NoPlan::Stopped(_)) => Err(stop),
        Err(_) => Ok(None),
    }
}
