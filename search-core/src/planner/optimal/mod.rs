//! Finds the cheapest plan, with as little machinery as the task turns out to need.
//!
//! A short blind search comes first. Then the task is refined, its symmetries are found, and two A*
//! searches [`race`]. Every budget counts work, so the same problem always gives the same plan.

mod classes;
mod cuts;
mod patterns;
mod race;
mod replan;
mod scale;
mod search;
mod space;
mod stubborn;
mod symmetry;
#[cfg(test)]
mod tests;

pub(super) use replan::replan;

use super::blind::blind;
use super::job::{Job, Route};
use super::refine::refine;
use crate::pace::apart;
use crate::search::NoPlan;
use crate::search::engine::mix;
use crate::task::{FactId, Task};
use symmetry::Symmetries;

/// Blind search gets this much work, and more on a large task, before anything is analysed.
const BLIND_WORK: u64 = 32_000;
/// The work that h² and the search for symmetries each get at first, and at most.
const FIRST_ANALYSIS: u64 = 2_000_000;
const MOST_ANALYSIS: u64 = 400_000_000;

/// Whether two facts are known never to hold together on a way to the goal.
type Mutexes<'a> = &'a (dyn Fn(FactId, FactId) -> bool + Sync);

/// What is used. Tests and measurements switch these off to see what each does.
#[derive(Clone, Copy, Debug)]
struct Techniques {
    /// Pruning by pairs of facts that exclude each other (h²).
    pairs: bool,
    cuts: bool,
    tables: bool,
    symmetry: bool,
    stubborn: bool,
}

impl Techniques {
    const ALL: Self = Self {
        pairs: true,
        cuts: true,
        tables: true,
        symmetry: true,
        stubborn: true,
    };
}

pub(super) async fn optimal(job: Job<'_>) -> Result<Route, NoPlan> {
    let size = size(job.task);
    // Wide states fill memory, and are what refinement does most for.
    let more = 32 * size / (1 + job.task.words as u64 / 16);
    match blind(job, BLIND_WORK + more).await? {
        Some(route) => Ok(route),
        // Boxed, so that small problems do not pay for the size of this future.
        None => apart(informed(job, Techniques::ALL, FIRST_ANALYSIS + 64 * size)).await,
    }
}

/// Analyses the task, with `allowance` units of work for each analysis, and searches it. If one was
/// cut short, it gets more and the search starts over, once that search has cost enough.
async fn informed(
    base: Job<'_>,
    techniques: Techniques,
    mut allowance: u64,
) -> Result<Route, NoPlan> {
    let pace = base.pace;
    let mut refined = apart(refine(base, allowance * u64::from(techniques.pairs))).await?;
    let mut first_round = (allowance / 10)
        .max(64 * size(refined.job(base).task))
        .min(allowance);
    loop {
        let job = refined.job(base);
        let mut held = pace.hold(refined.bytes());
        let mutex = |a, b| refined.mutex(a, b);
        let symmetries = if techniques.symmetry {
            Symmetries::find((job.task, job.goal), &mutex, allowance, pace).await
        } else {
            Symmetries::default()
        };
        held.set(refined.bytes() + symmetries.bytes());
        let lacks_pairs = techniques.pairs && !refined.is_thorough();
        let is_last = !(lacks_pairs || symmetries.cut_short) || allowance >= MOST_ANALYSIS;
        allowance = (16 * allowance).min(MOST_ANALYSIS);
        let work = if is_last { u64::MAX } else { allowance / 4 };
        if let Some(route) =
            race::race(job, &mutex, &symmetries, techniques, first_round..work).await?
        {
            return Ok(route);
        }
        first_round = work / 8;
        if lacks_pairs {
            refined = apart(refine(job, allowance)).await?;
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
