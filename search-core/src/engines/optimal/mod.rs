//! Finds the cheapest plan, with as little machinery as the task turns out to need.
//!
//! A short blind search comes first. Then the task is preprocessed, its symmetries are found, and two A*
//! searches [`race`]. Every budget counts work, so the same problem always gives the same plan,
//! unless the race is [`threaded`].

mod a_star;
pub(super) mod alternatives;
mod race;
mod space;
#[cfg(test)]
mod tests;
mod threaded;

use super::blind::blind;
use super::safeguard::{Aim, safeguarded};
use crate::analysis::preprocess::preprocess;
use crate::job::lanes::Lanes;
use crate::job::log::decided;
use crate::job::{Job, Route};
use crate::pace::{Pace, apart};
use crate::pruning::symmetry::Symmetries;
use crate::search::{Invalid, NoPlan};
use alternatives::Collector;
use space::Reductions;

/// Blind search gets this much work, and more on a large task, before anything is analysed.
const BLIND_WORK: u64 = 32_000;
/// The work that h² and the search for symmetries each get at first, and at most.
const FIRST_ANALYSIS: u64 = 2_000_000;
const MOST_ANALYSIS: u64 = 400_000_000;

/// What is used. Tests and measurements switch these off to see what each does.
#[derive(Clone, Copy, Debug)]
struct Techniques {
    /// Pruning by pairs of facts that exclude each other (h²).
    h2: bool,
    lm_cut: bool,
    pdbs: bool,
    /// They are kept with the pattern databases.
    potentials: bool,
    symmetry: bool,
    stubborn: bool,
    dominance: bool,
    trips: bool,
    /// More than one needs all the others, and serves no [`Collector`].
    threads: usize,
}

impl Techniques {
    const ALL: Self = Self {
        h2: true,
        lm_cut: true,
        pdbs: true,
        potentials: true,
        symmetry: true,
        stubborn: true,
        dominance: true,
        trips: true,
        threads: 1,
    };
    /// Those that lose no plan.
    const LOSSLESS: Self = Self {
        symmetry: false,
        stubborn: false,
        dominance: false,
        trips: false,
        ..Self::ALL
    };
    const NONE: Self = Self {
        h2: false,
        lm_cut: false,
        pdbs: false,
        potentials: false,
        ..Self::LOSSLESS
    };
}

pub(crate) async fn optimal(job: Job<'_>) -> Result<Route, NoPlan> {
    match at_once(job).await? {
        Some(route) => Ok(route),
        None => apart(after_blind(job, 1)).await,
    }
}

/// The cheapest plan, if a short blind search finds it.
pub(crate) async fn at_once(job: Job<'_>) -> Result<Option<Route>, NoPlan> {
    blind(job, blind_work(job)).await
}

fn blind_work(job: Job<'_>) -> u64 {
    // Wide states fill memory, and are what preprocessing does most for.
    BLIND_WORK + 32 * job.task.size() / (1 + job.task.words as u64 / 16)
}

fn first_allowance(job: Job<'_>) -> u64 {
    FIRST_ANALYSIS + 64 * job.task.size()
}

pub(crate) async fn after_blind(job: Job<'_>, threads: usize) -> Result<Route, NoPlan> {
    let allowance = first_allowance(job);
    let techniques = Techniques {
        threads,
        ..Techniques::ALL
    };
    safeguarded(job, Aim::Cheapest, &move |job| {
        apart(informed(job, techniques, None, allowance))
    })
    .await
}

/// The cheapest plan, if about `work` units find it. Nothing runs beside it for the numbers.
pub(super) async fn within(job: Job<'_>, work: u64) -> Result<Option<Route>, NoPlan> {
    let own = Pace::default();
    let allowance = first_allowance(job);
    let (waiting, mut lanes) = (Pace::default(), Lanes::new(job.pace));
    lanes.add(&own, 1, async {
        informed(Job { pace: &own, ..job }, Techniques::ALL, None, allowance)
            .await
            .map(Some)
    });
    lanes.add_by(&waiting, move |_| work, async { Ok(None) });
    lanes.next().await.unwrap_or(Ok(None))
}

/// Analyses the task, with `allowance` units of work for each analysis, and searches it. If one was
/// cut short, it gets more and the search starts over, once that search has cost enough.
async fn informed(
    base: Job<'_>,
    mut techniques: Techniques,
    collector: Option<&Collector>,
    mut allowance: u64,
) -> Result<Route, NoPlan> {
    let pace = base.pace;
    let mut preprocessed = apart(preprocess(base, allowance * u64::from(techniques.h2))).await?;
    let mut first_round = (allowance / 10)
        .max(64 * preprocessed.job(base).task.size())
        .min(allowance);
    loop {
        let job = preprocessed.job(base);
        let mut held = pace.hold(preprocessed.bytes());
        let mutex = |a, b| preprocessed.mutex(a, b);
        let symmetries = if techniques.symmetry {
            Symmetries::find((job.task, job.goal), &mutex, allowance, pace).await
        } else {
            Symmetries::default()
        };
        let reductions = Reductions::new(job, symmetries, techniques).await;
        held.set(preprocessed.bytes() + reductions.bytes());
        let symmetries = &reductions.symmetries;
        decided!(
            job,
            "A* begins; the search for symmetries was cut short: {}",
            symmetries.cut_short
        );
        let lacks_h2 = techniques.h2 && !preprocessed.is_thorough();
        let is_last = !(lacks_h2 || symmetries.cut_short) || allowance >= MOST_ANALYSIS;
        allowance = (16 * allowance).min(MOST_ANALYSIS);
        let work = if is_last { u64::MAX } else { allowance / 4 };
        loop {
            let work = first_round..work;
            let outcome = if techniques.threads > 1 {
                apart(threaded::race(job, &mutex, &reductions, techniques, work)).await
            } else {
                race::race(job, &mutex, &reductions, techniques, collector, work).await
            };
            match outcome {
                Ok(Some(route)) => return Ok(route),
                Ok(None) => break,
                // Steps that fail in one order may not in another, or with less of a resource.
                Err(NoPlan::Invalid(Invalid::Message(_)))
                    if techniques.stubborn || techniques.dominance =>
                {
                    decided!(
                        job,
                        "a step cannot be evaluated, so A* restarts without stubborn sets or dominance"
                    );
                    (techniques.stubborn, techniques.dominance) = (false, false)
                }
                Err(verdict) => return Err(verdict),
            }
        }
        first_round = work / 8;
        if lacks_h2 {
            preprocessed = apart(preprocess(job, allowance)).await?;
        }
    }
}
