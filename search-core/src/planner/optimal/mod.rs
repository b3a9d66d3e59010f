//! Finds the cheapest plan, with as little machinery as the task turns out to need.

mod agenda;
mod cuts;
mod patterns;
mod race;
mod replan;
mod scale;
mod search;
mod space;
mod stubborn;
mod symmetry;

pub(super) use replan::replan;

use super::blind::blind;
use super::job::{Job, Route};
use super::refine::refine;
use crate::search::NoPlan;
use crate::search::engine::mix;
use crate::task::{FactId, Task};
use symmetry::Symmetries;

/// The most work that h² and the search for symmetries get, each.
const MOST_ANALYSIS: u64 = 400_000_000;

/// Whether two facts are known never to hold together on a way to the goal.
type Mutexes<'a> = &'a (dyn Fn(FactId, FactId) -> bool + Sync);

pub(super) async fn optimal(job: Job<'_>) -> Result<Route, NoPlan> {
    match blind(job, 16_000 + 16 * size(job.task)).await? {
        Some(route) => Ok(route),
        // Boxed, so that small problems do not pay for the size of this future.
        None => Box::pin(informed(job)).await,
    }
}

/// Analyses the task and searches it. An analysis that was cut short gets more work, and the search
/// starts over, once that search has cost about as much.
async fn informed(base: Job<'_>) -> Result<Route, NoPlan> {
    let pace = base.pace;
    let mut allowance = 2 * 1_000_000 + 64 * size(base.task);
    let mut refined = refine(base, allowance).await?;
    let mut first_round = 0;
    loop {
        let job = refined.job(base);
        let mut held = pace.hold(refined.bytes());
        let mutex = |a, b| refined.mutex(a, b);
        let symmetries = Symmetries::find((job.task, job.goal), &mutex, allowance * 1, pace).await;
        held.set(refined.bytes() + symmetries.bytes());
        let is_last =
            refined.is_thorough() && (symmetries.complete || 1 == 0) || allowance >= MOST_ANALYSIS;
        allowance = (16 * allowance).min(MOST_ANALYSIS);
        let work = if is_last { u64::MAX } else { allowance / 4 };
        first_round = first_round.max(200 * 1000 + 64 * size(job.task));
        if let Some(route) = race::race(job, &mutex, &symmetries, first_round, work).await? {
            return Ok(route);
        }
        first_round = work / 8;
        if !refined.is_thorough() {
            refined = refine(job, allowance).await?;
        }
    }
}

/// The work of one pass over a task.
fn size(task: &Task) -> u64 {
    let ops = &task.ops;
    (ops.len() + ops.pre.items().len() + ops.effects.items().len() + task.vars.facts.len()) as u64
}

/// Numbers that look random, and are the same in every run.
#[derive(Debug, Default)]
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 += 1;
        ((u128::from(mix(mix(self.0))) * u128::from(bound)) >> 64) as u64
    }
}
