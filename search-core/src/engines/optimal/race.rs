//! Shares work between two A* searches and the pattern databases, by how each is doing.
//!
//! One search reads the pattern databases alone, and the other computes LM-cut as well. Either is
//! complete and optimal for every feature, so the first result stands.

use std::cmp::Ordering;
use std::ops::Range;

use super::Techniques;
use super::a_star::AStarSearch;
use super::alternatives::Collector;
use super::space::{PrunedSpace, Reductions};
use crate::analysis::preprocess::Exclusion;
use crate::heuristics;
use crate::heuristics::pdb::{Improvement, PdbBuilder};
use crate::job::drive::{Driver, Outcome};
use crate::job::log::decided;
use crate::job::{Job, Route};
use crate::pace::{QUANTUM, apart};
use crate::pruning::dominance::Dominance;
use crate::pruning::stubborn::Stubborn;
use crate::search::NoPlan;
use crate::support::Dice;

/// A search notes its bound this many times in a round.
const TURNS: u64 = 16;
/// It does so at least every 40 ms or so.
const LONGEST_TURN: u64 = 1 << 24;
/// Shares are parts of this. The search that is behind gets at least one.
pub(super) const WHOLE: u64 = 32;
/// The tables get their full share while a round raises this percentage of the estimates.
const PROMISING: u64 = 25;

pub(super) struct Runner<'a> {
    search: AStarSearch<'a>,
    driver: Driver<'a>,
    collector: Option<&'a Collector>,
    work: u64,
    /// Each bound that it has reached, and the work until then.
    milestones: Vec<(u64, u64)>,
}

impl<'a> Runner<'a> {
    pub async fn new(
        job: Job<'a>,
        reductions: &'a Reductions,
        techniques: Techniques,
        collector: Option<&'a Collector>,
    ) -> Result<Self, NoPlan> {
        let (mut stubborn, mut dominance, mut cuts) = (None, None, None);
        if techniques.dominance {
            dominance = Dominance::new(job).await;
        }
        if techniques.stubborn {
            let stepping = (reductions.trips.as_ref()).map_or(job, |trips| trips.job(job));
            stubborn = Some(Stubborn::new(stepping.task, job.pace).await);
        }
        if techniques.lm_cut {
            cuts = heuristics::admissible(job).await;
        }
        let mut search = AStarSearch::new(
            PrunedSpace::new(job, reductions, stubborn, !techniques.lm_cut),
            cuts,
            dominance,
            collector.map(|collector| collector.graph_for(job)),
        )?;
        let mut driver = Driver::new(job);
        driver.hold(&mut search);
        Ok(Self {
            search,
            driver,
            collector,
            work: 0,
            milestones: Vec::new(),
        })
    }

    pub async fn run(&mut self, job: Job<'_>, work: u64) -> Result<Option<Route>, NoPlan> {
        let until = self.work.saturating_add(work);
        while self.work < until {
            let began = job.pace.spent();
            let mut turn = (work / TURNS).min(LONGEST_TURN);
            if self.collector.is_some() {
                // Plans wait for the end of a turn.
                turn = turn.min(QUANTUM / 8 + self.work / TURNS);
            }
            let outcome = self.driver.drive(&mut self.search, turn).await?;
            let (spent, is_over) = (
                job.pace.spent() - began,
                matches!(outcome, Outcome::Exhausted),
            );
            if let Some(collector) = self.collector
                && let Some(route) =
                    apart(collector.inspect(job, &mut self.search, is_over)).await?
            {
                return Ok(Some(route));
            }
            match outcome {
                Outcome::Found(route) => return Ok(Some(route)),
                Outcome::Exhausted => return Err(NoPlan::Unsolvable),
                Outcome::Unfinished => self.work += spent,
            }
            if self
                .milestones
                .last()
                .is_none_or(|last| last.0 < self.search.bound())
            {
                self.milestones.push((self.search.bound(), self.work));
            }
        }
        Ok(None)
    }

    /// From now on it offers a partial plan only if that is better than the other's too.
    pub fn compete_with(&mut self, other: &Self) {
        self.search.compete_with(&other.search);
    }

    /// The work that it took to reach a bound, or has done so far without reaching it.
    fn work_for(&self, bound: u64) -> u64 {
        let reached = self
            .milestones
            .iter()
            .find(|milestone| milestone.0 >= bound);
        reached.map_or(self.work, |milestone| milestone.1)
    }
}

pub(super) async fn table_builder<'a>(
    job: Job<'a>,
    mutex: Exclusion<'a>,
    reductions: &Reductions,
    techniques: Techniques,
) -> PdbBuilder<'a> {
    job.log_heuristic("pattern databases", heuristics::pdb::UNSEEN);
    let starts = reductions.symmetries.spread(job.task, job.start);
    let builder = PdbBuilder::new(job.task, job.goal, mutex, starts, job.pace).await;
    match techniques.potentials {
        true => builder.with_potentials(job),
        false => builder,
    }
}

/// The share that goes to the search with cuts.
pub(super) fn share_of_lm_cut(with: &Runner<'_>, without: &Runner<'_>) -> u64 {
    let (own, other) = (with.search.bound(), without.search.bound());
    let bound = own.min(other).saturating_add(1);
    // The one that has yet to get there will need more than it has had.
    let (own_work, other_work) = match own.cmp(&other) {
        Ordering::Less => (2 * with.work, without.work_for(bound)),
        Ordering::Greater => (with.work_for(bound), 2 * without.work),
        Ordering::Equal => return WHOLE / 2,
    };
    // Shares go by the inverse square of that work, so a clear leader gets nearly all.
    let square = |work: u64| (u128::from(work) + 1).pow(2);
    let share = u128::from(WHOLE) * square(other_work) / (square(own_work) + square(other_work));
    (share as u64).clamp(1, WHOLE - 1)
}

/// The states that a round of this much work on the tables is to serve: the start, and then some of
/// each search, by the share of the one with cuts.
pub(super) fn samples<'s>(
    job: Job<'s>,
    [with, without]: [&'s Runner<'_>; 2],
    share: u64,
    work: u64,
    dice: &mut Dice,
) -> Vec<&'s [u64]> {
    let mut samples = vec![job.start];
    for _ in 0..(work >> 14).clamp(32, 1024) {
        let from_lm_cut = without.work == 0 || dice.below(WHOLE) < share.min(WHOLE / 2);
        samples.push(match from_lm_cut {
            true => with.search.sample(dice),
            false => without.search.sample(dice),
        });
    }
    samples
}

/// Gives both searches the new tables, and says what share the next ones deserve.
pub(super) fn adopt(
    job: Job<'_>,
    [with, without]: [&mut Runner<'_>; 2],
    improvement: Option<Improvement>,
    share: u64,
) -> u64 {
    let mut raised = 0;
    if let Some(improvement) = improvement {
        with.search.adopt(improvement.tables.clone());
        without.search.adopt(improvement.tables);
        raised = improvement.raised as u64;
    }
    decided!(
        job,
        "no plan costs under {}; new pattern databases raise {raised}% of estimates, and A* with LM-cut gets {share}/{WHOLE} of the search",
        with.search.bound().max(without.search.bound())
    );
    // They get less while they hardly improve, or while the cuts are far ahead of them.
    (raised * WHOLE / PROMISING)
        .min(2 * (WHOLE - share))
        .clamp(WHOLE / 4, WHOLE)
}

/// The cheapest plan, or `None` if it is not found in rounds whose work doubles, from the start of
/// `work` until they add up to its end. A `collector` takes the searches on past the first plan.
pub(super) async fn race(
    job: Job<'_>,
    mutex: Exclusion<'_>,
    reductions: &Reductions,
    techniques: Techniques,
    collector: Option<&Collector>,
    work: Range<u64>,
) -> Result<Option<Route>, NoPlan> {
    let pace = job.pace;
    let (mut round, until) = (work.start.max(1), pace.spent().saturating_add(work.end));
    let mut with = apart(Runner::new(job, reductions, techniques, collector)).await?;
    if !techniques.pdbs {
        return with.run(job, work.end).await;
    }
    if let route @ Some(_) = with.run(job, round).await? {
        return Ok(route);
    }
    let mut without = apart(Runner::new(
        job,
        reductions,
        Techniques {
            lm_cut: false,
            ..techniques
        },
        collector,
    ))
    .await?;
    let mut patterns = table_builder(job, mutex, reductions, techniques).await;
    let (mut dice, mut table_work) = (Dice::default(), round);
    while pace.spent() < until {
        let (began, share) = (
            pace.spent(),
            if techniques.lm_cut {
                share_of_lm_cut(&with, &without)
            } else {
                0
            },
        );
        let samples = samples(job, [&with, &without], share, table_work, &mut dice);
        let improvement = apart(patterns.improve(&samples, table_work)).await;
        let promise = adopt(job, [&mut with, &mut without], improvement, share);
        // The searches make up for tables that took longer than they should.
        round = round.max((pace.spent() - began) / 2);
        without.compete_with(&with);
        if let route @ Some(_) = without
            .run(job, (round * (WHOLE - share)).div_ceil(WHOLE))
            .await?
        {
            return Ok(route);
        }
        with.compete_with(&without);
        if let route @ Some(_) = with.run(job, (round * share).div_ceil(WHOLE)).await? {
            return Ok(route);
        }
        round *= 2;
        table_work = round * promise / WHOLE;
    }
    Ok(None)
}
