//! Plans for a problem with wishes, which the field calls net-benefit or oversubscription planning.
//!
//! Every method hands its plans to one [`Record`]. [`tour`], [`weave`] and [`subsets`] find good ones.
//! [`branch`] and the ordinary planners, on a [`compiled`] task, prove that none is better.

mod agenda;
mod annealing;
mod bound;
mod branch;
mod budgets;
mod compiled;
mod contest;
mod legs;
mod projection;
mod recipes;
mod record;
mod relaxed;
mod roads;
mod subsets;
mod survey;
mod tariff;
#[cfg(test)]
mod tests;
mod tour;
mod valuation;
mod walk;
mod weave;

use super::patient::Patience;
use super::safeguard::{Aim, safeguarded};
use super::{Strategy, Worker, blind, means_ends, satisficing};
use crate::ground::Wishes;
use crate::job::lanes::Lanes;
use crate::job::log::decided;
use crate::job::{Job, Route};
use crate::pace::{Pace, apart};
use crate::search::NoPlan;
use bound::Bound;
use budgets::Budgets;
use compiled::Compiled;
use contest::{Contest, Shape};
use record::Record;
use relaxed::Relaxed;
use subsets::Subsets;
use tariff::Tariff;
use tour::Tours;
use valuation::Valuation;
use weave::Weaver;

/// The work of the blind search that answers tiny problems before any analysis.
const BLIND_WORK: u64 = 1 << 15;
/// Likewise with the bound, some 0.3 ms.
const BOUNDED_WORK: u64 = 1 << 17;
/// What each method may spend on bettering its first result in `fast`: some 5 ms, and so many
/// passes over the task.
const IMPROVING_WORK: (u64, u64) = (1 << 21, 32);
/// What each method may spend on that first result: some 50 ms, and so many passes over the task.
const FIRST_PASS_WORK: (u64, u64) = (1 << 24, 1024);
/// What one search for a part of the problem gets: some 2 ms, and so many passes over the task.
const SEARCH_WORK: (u64, u64) = (1 << 20, 1024);
/// Weaving gets this many times as much, since it begins far from its best.
const WEAVING_SHARE: u64 = 4;
/// A blind search gets this many times the work of the arguments about numbers beside it.
const BLIND_SHARE: u64 = 6;

/// A job with its wishes, and the best plan so far.
#[derive(Clone, Copy)]
struct WishJob<'a> {
    job: Job<'a>,
    wishes: &'a Valuation<'a>,
    record: &'a Record,
}

impl<'a> WishJob<'a> {
    fn on(self, pace: &'a Pace) -> Self {
        let job = Job { pace, ..self.job };
        Self { job, ..self }
    }

    fn allowance(self, (work, passes): (u64, u64)) -> u64 {
        work + passes * self.job.task.size()
    }
}

/// Gives `None` if the wishes are worth nothing, and so make no difference.
pub(super) async fn pursue(
    strategy: Strategy,
    job: Job<'_>,
    wishes: &Wishes,
) -> Result<Option<Route>, NoPlan> {
    let (worths, repriced) = job.grounding.in_common_units(&wishes.worths);
    if worths.iter().all(|&worth| worth == 0) {
        return Ok(None);
    }
    let _held = job.pace.hold(repriced.as_ref().map_or(0, |it| it.bytes()));
    let task = repriced.as_ref().unwrap_or(job.task);
    let hands_out = matches!(
        strategy,
        Strategy::Fast | Strategy::Anytime | Strategy::Patient(_)
    );
    let it = WishJob {
        job: Job { task, ..job },
        wishes: &Valuation::new(task, wishes, worths),
        record: &Record::new(hands_out),
    };
    match strategy {
        Strategy::Blind => apart(blindly(it)).await?,
        Strategy::MeansEnds => apart(by_means_ends(it)).await?,
        _ if branch::exhaust(it, None, BLIND_WORK).await? => {}
        Strategy::Patient(patience) => apart(patiently(it, patience)).await?,
        _ => apart(informed(it, strategy)).await?,
    }
    it.trimmed_record().await.map(Some)
}

/// The job's task with the wishes compiled away, unless they are worth nothing.
pub(super) async fn compile<'a>(job: Job<'a>, wishes: &Wishes) -> Option<Compiled<'a>> {
    wishes.worths.first()?;
    let (worths, repriced) = job.grounding.in_common_units(&wishes.worths);
    worths.iter().find(|&&worth| worth > 0)?;
    let task = repriced.as_ref().unwrap_or(job.task);
    Some(Compiled::of(job, task, &Valuation::new(task, wishes, worths)).await)
}

async fn blindly(it: WishJob<'_>) -> Result<(), NoPlan> {
    let [own, other] = <[Pace; 2]>::default();
    let mut lanes = Lanes::new(it.job.pace);
    lanes.add(&own, BLIND_SHARE, async {
        branch::exhaust(it.on(&own), None, u64::MAX).await.map(drop)
    });
    if !it.job.task.numbers.is_empty() {
        // Numbers may never run out, and only the ordinary planner has arguments about them.
        lanes.add_by(&other, |spent| BLIND_WORK + spent, async {
            let compiled = Compiled::new(it.on(&other)).await;
            let search = compiled.search(it.on(&other), &|job| {
                apart(safeguarded(job, Aim::Baseline, &|job| {
                    apart(blind::to_the_end(job))
                }))
            });
            search.await
        });
    }
    lanes.next().await.unwrap_or(Err(NoPlan::GaveUp))
}

async fn by_means_ends(it: WishJob<'_>) -> Result<(), NoPlan> {
    it.submit_first(&means_ends::means_ends(it.job).await?)
        .await?;
    let relaxed = Relaxed::new(it).await;
    let mut subsets = Subsets::new(it, &|job| apart(means_ends::means_ends(job)), &relaxed);
    subsets.grow(it.allowance(SEARCH_WORK), u64::MAX).await
}

/// The best plan that about the work of [`Patience`] gives, once `fast` has had its turn.
async fn patiently(it: WishJob<'_>, patience: Patience) -> Result<(), NoPlan> {
    let [working, waiting] = <[Pace; 2]>::default();
    let mut lanes = Lanes::new(it.job.pace);
    let strategy = Strategy::Patient(patience);
    lanes.add(&working, 1, informed(it.on(&working), strategy));
    let limit = patience.work(it.job);
    lanes.add_by(&waiting, move |_| limit, async {
        it.record.cost().map(drop).ok_or(NoPlan::GaveUp)
    });
    lanes.next().await.unwrap_or(Err(NoPlan::GaveUp))
}

/// Finds a good plan, and then does what else the strategy asks.
async fn informed(it: WishJob<'_>, strategy: Strategy) -> Result<(), NoPlan> {
    let (job, began) = (it.job, it.job.pace.spent());
    if it.record.cost().is_none() {
        it.submit_first(&satisficing::fast(job, Worker::ALONE).await?)
            .await?;
    }
    let search_work = it.allowance(SEARCH_WORK) + 4 * (job.pace.spent() - began);
    let budgets = Budgets::new(job).await;
    let bound = Bound::new(it, &budgets, false).await;
    let _held = job.pace.hold(budgets.bytes() + bound.bytes());
    if branch::exhaust(it, Some(&bound), BOUNDED_WORK).await? {
        return Ok(());
    }

    let (tariff, improving) = (&Tariff::new(it, &budgets), it.allowance(IMPROVING_WORK));
    decided!(job, "touring the wishes, with {} budgets", budgets.len());
    let mut tours = Tours::new(job, it.wishes, tariff, search_work);
    let first_pass = it.allowance(FIRST_PASS_WORK);
    let is_whole = tours.begin(it, [first_pass, improving]).await?;
    if is_whole && !tours.has_errands() {
        tours.improve(it, improving).await?;
    }
    let shape = Shape {
        is_oversubscribed: tours.is_short_of_budget(),
        has_errands: tours.has_errands(),
    };
    // Choosing and ordering stops under a budget is what tours are best at.
    if shape.has_errands || !shape.is_oversubscribed {
        decided!(job, "weaving wishes into the plan");
        let relaxed = Relaxed::new(it).await;
        let (before, work) = (it.record.cost(), [first_pass, WEAVING_SHARE * improving]);
        let mut weaver = apart(Weaver::new(it, tariff, &relaxed)).await;
        apart(weaver.improve(work)).await;
        if it.record.cost() == before && shape.has_errands && !is_whole {
            tours.begin(it, [first_pass; 2]).await?;
        }
        let mut subsets = Subsets::new(it, subsets::FAST, &relaxed);
        apart(subsets.grow(search_work, improving)).await?;
    }
    let (tours, work) = match strategy {
        Strategy::Fast => return Ok(()),
        Strategy::Anytime => (Some(tours), u64::MAX),
        Strategy::Patient(_) => (None, Patience::alone(job)),
        _ => (None, u64::MAX),
    };
    let contest = Contest {
        it,
        tariff,
        shape,
        search_work,
    };
    apart(contest.run(tours, work)).await
}
