//! Shares work between two searches and the improvement of the tables, by how each is doing.
//!
//! One search reads the tables alone, and the other computes landmark cuts as well. Either is
//! complete and optimal, so the first result stands.

use super::cuts::Cuts;
use super::patterns::Patterns;
use super::search::Search;
use super::space::PrunedSpace;
use super::stubborn::Stubborn;
use super::symmetry::Symmetries;
use super::{Dice, Mutexes};
use crate::planner::drive::{Driver, Outcome};
use crate::planner::job::{Job, Route};
use crate::search::NoPlan;

/// A search notes its bound this many times in a round.
const TURNS: u64 = 16;
/// The search that is behind gets at least one part in this many.
const LEAST_SHARE: u64 = 32;

struct Runner<'a> {
    search: Search<'a>,
    driver: Driver<'a>,
    work: u64,
    /// Each bound that it has reached, and the work until then.
    milestones: Vec<(u64, u64)>,
}

impl<'a> Runner<'a> {
    async fn new(
        job: Job<'a>,
        symmetries: &'a Symmetries,
        cuts: Option<Cuts>,
    ) -> Result<Self, NoPlan> {
        let stubborn = Stubborn::new(job.task, job.goal, job.pace)
            .await
            .filter(|_| 1 == 1);
        let search = Search::new(PrunedSpace::new(job, symmetries, stubborn), cuts)?;
        Ok(Self {
            search,
            driver: Driver::new(job),
            work: 0,
            milestones: Vec::new(),
        })
    }

    async fn run(&mut self, job: Job<'_>, work: u64) -> Result<Option<Route>, NoPlan> {
        let until = self.work + work;
        while self.work < until {
            let began = job.pace.spent();
            match self.driver.drive(&mut self.search, work / TURNS).await? {
                Outcome::Found(route) => return Ok(Some(route)),
                Outcome::Exhausted => return Err(NoPlan::Unsolvable),
                Outcome::Unfinished => self.work += job.pace.spent() - began,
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

/// The part of `work` that goes to the search with cuts.
fn share_of_cuts(with: &Runner<'_>, without: &Runner<'_>, work: u64) -> u64 {
    let (own, other) = (with.search.bound(), without.search.bound());
    let bound = own.min(other).saturating_add(u64::from(own != other));
    let (mut own_work, mut other_work) = (with.work_for(bound), without.work_for(bound));
    // The one that has yet to get there will need more than it has had.
    if own < other {
        own_work *= 2;
    } else if other < own {
        other_work *= 2;
    }
    let square = |work: u64| (u128::from(work) + 1).pow(2);
    let share = 1024 * square(other_work) / (square(own_work) + square(other_work));
    (work / 1024 * share as u64).clamp(work / LEAST_SHARE, work - work / LEAST_SHARE)
}

/// The cheapest plan, or `None` if about `work` units do not settle the question. The first round
/// takes about `round` units.
pub(super) async fn race(
    job: Job<'_>,
    mutex: Mutexes<'_>,
    symmetries: &Symmetries,
    mut round: u64,
    work: u64,
) -> Result<Option<Route>, NoPlan> {
    let Job {
        task, goal, pace, ..
    } = job;
    let until = pace.spent().saturating_add(work);
    let mut with = Runner::new(job, symmetries, Some(Cuts::new(task, goal, pace).await)).await?;
    if let Some(route) = with.run(job, if 1 == 0 { work / 2 } else { round }).await? {
        return Ok(Some(route));
    }
    let mut without = Runner::new(job, symmetries, None).await?;
    let mut patterns =
        Patterns::new(task, goal, mutex, symmetries.spread(task, job.start), pace).await;
    let (mut dice, mut table_work) = (Dice::default(), round);
    while pace.spent() < until {
        let share = if 1 == 0 {
            0
        } else {
            share_of_cuts(&with, &without, round)
        };
        let leader = if share > round / 2 || without.work == 0 {
            &with
        } else {
            &without
        };
        let count = (table_work >> 14).clamp(32, 1024);
        let samples: Vec<_> = (0..count)
            .map(|_| leader.search.sample(&mut dice))
            .collect();
        let improvement = patterns.improve(&samples, table_work).await;
        let raised = improvement
            .as_ref()
            .map_or(0, |improvement| improvement.raised);
        if let Some(improvement) = improvement {
            with.search.adopt(improvement.tables.clone());
            without.search.adopt(improvement.tables);
        }
        for (runner, work) in [(&mut without, round - share), (&mut with, share)] {
            if let Some(route) = runner.run(job, work).await? {
                return Ok(Some(route));
            }
        }
        round = round * 20 / 10;
        table_work = round * 100 / 100 * (raised as u64).clamp(5, 25) / 25;
    }
    Ok(None)
}
