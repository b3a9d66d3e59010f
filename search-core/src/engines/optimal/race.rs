//! Shares work between two A* searches and the pattern databases, by how each is doing.
//!
//! One search reads the pattern databases alone, and the other computes LM-cut as well. Either is
//! complete and optimal for every feature, so the first result stands.

use std::cmp::Ordering;
use std::ops::Range;

use super::Techniques;
use super::a_star::AStarSearch;
use super::alternatives::Collector;
use super::space::PrunedSpace;
use crate::analysis::preprocess::Exclusion;
use crate::heuristics;
use crate::heuristics::pdb::PdbBuilder;
use crate::job::drive::{Driver, Outcome};
use crate::job::log::decided;
use crate::job::{Job, Route};
use crate::pace::{QUANTUM, apart};
use crate::pruning::dominance::Dominance;
use crate::pruning::stubborn::Stubborn;
use crate::pruning::symmetry::Symmetries;
use crate::search::NoPlan;
use crate::support::Dice;

/// A search notes its bound this many times in a round.
const TURNS: u64 = 16;
/// It does so at least every 40 ms or so.
const LONGEST_TURN: u64 = 1 << 24;
/// Shares are parts of this. The search that is behind gets at least one.
const WHOLE: u64 = 32;
/// The tables get their full share while a round raises this percentage of the estimates.
const PROMISING: u64 = 25;

struct Runner<'a> {
    search: AStarSearch<'a>,
    driver: Driver<'a>,
    collector: Option<&'a Collector>,
    work: u64,
    /// Each bound that it has reached, and the work until then.
    milestones: Vec<(u64, u64)>,
}

impl<'a> Runner<'a> {
    async fn new(
        job: Job<'a>,
        symmetries: &'a Symmetries,
        techniques: Techniques,
        collector: Option<&'a Collector>,
    ) -> Result<Self, NoPlan> {
        let (mut stubborn, mut dominance, mut cuts) = (None, None, None);
        if techniques.dominance {
            dominance = Dominance::new(job).await;
        }
        if techniques.stubborn {
            stubborn = Some(Stubborn::new(job.task, job.pace).await);
        }
        if techniques.lm_cut {
            cuts = heuristics::admissible(job).await;
        }
        let mut search = AStarSearch::new(
            PrunedSpace::new(job, symmetries, stubborn, !techniques.lm_cut),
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

    async fn run(&mut self, job: Job<'_>, work: u64) -> Result<Option<Route>, NoPlan> {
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

    /// The work that it took to reach a bound, or has done so far without reaching it.
    fn work_for(&self, bound: u64) -> u64 {
        let reached = self
            .milestones
            .iter()
            .find(|milestone| milestone.0 >= bound);
        reached.map_or(self.work, |milestone| milestone.1)
    }
}

/// The share that goes to the search with cuts.
fn share_of_lm_cut(with: &Runner<'_>, without: &Runner<'_>) -> u64 {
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

/// The cheapest plan, or `None` if it is not found in rounds whose work doubles, from the start of
/// `work` until they add up to its end. A `collector` takes the searches on past the first plan.
pub(super) async fn race(
    job: Job<'_>,
    mutex: Exclusion<'_>,
    symmetries: &Symmetries,
    techniques: Techniques,
    collector: Option<&Collector>,
    work: Range<u64>,
) -> Result<Option<Route>, NoPlan> {
    let Job {
        task, goal, pace, ..
    } = job;
    let (mut round, until) = (work.start.max(1), pace.spent().saturating_add(work.end));
    let mut with = apart(Runner::new(job, symmetries, techniques, collector)).await?;
    if !techniques.pdbs {
        return with.run(job, work.end).await;
    }
    if let route @ Some(_) = with.run(job, round).await? {
        return Ok(route);
    }
    let mut without = apart(Runner::new(
        job,
        symmetries,
        Techniques {
            lm_cut: false,
            ..techniques
        },
        collector,
    ))
    .await?;
    let mut patterns =
        PdbBuilder::new(task, goal, mutex, symmetries.spread(task, job.start), pace).await;
    job.log_heuristic("pattern databases", heuristics::pdb::UNSEEN);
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
        // The tables serve the start, and then each search by its share.
        let mut samples = vec![job.start];
        for _ in 0..(table_work >> 14).clamp(32, 1024) {
            let from_lm_cut = without.work == 0 || dice.below(WHOLE) < share.min(WHOLE / 2);
            samples.push(
                if from_lm_cut { &with } else { &without }
                    .search
                    .sample(&mut dice),
            );
        }
        let mut raised = 0;
        if let Some(improvement) = apart(patterns.improve(&samples, table_work)).await {
            with.search.adopt(improvement.tables.clone());
            without.search.adopt(improvement.tables);
            raised = improvement.raised as u64;
        }
        decided!(
            job,
            "no plan costs under {}; new pattern databases raise {raised}% of estimates, and A* with LM-cut gets {share}/{WHOLE} of the search",
            with.search.bound().max(without.search.bound())
        );
        // The searches make up for tables that took longer than they should.
        round = round.max((pace.spent() - began) / 2);
        without.search.compete_with(&with.search);
        if let route @ Some(_) = without
            .run(job, (round * (WHOLE - share)).div_ceil(WHOLE))
            .await?
        {
            return Ok(route);
        }
        with.search.compete_with(&without.search);
        if let route @ Some(_) = with.run(job, (round * share).div_ceil(WHOLE)).await? {
            return Ok(route);
        }
        round *= 2;
        // Pdbs get less while they hardly improve, or while the cuts are far ahead of them.
        let promise = (raised * WHOLE / PROMISING)
            .min(2 * (WHOLE - share))
            .clamp(WHOLE / 4, WHOLE);
        table_work = round * promise / WHOLE;
    }
    Ok(None)
}
