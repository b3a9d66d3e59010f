//! Plans with time.
//!
//! Three searches take turns. The classical planner takes steps whole, and a [`timeline`] then lets
//! them overlap. The [`greedy`] search chooses steps with the clock in mind, and improves whatever
//! has been found. The [`exact`] search is complete, and proves a schedule the best.

mod activity;
mod cases;
mod change;
mod compile;
mod exact;
mod flight;
mod gauges;
mod greedy;
mod ground;
mod reach;
mod record;
#[cfg(test)]
mod tests;
mod timeline;
mod timetable;
mod windows;

use std::sync::Arc;

pub(crate) use compile::{closings, is_serializable, without_time};
pub(crate) use record::Best;
pub use timetable::After;
pub(crate) use timetable::Timetable;

use crate::analysis::relaxation::Graph;
use crate::engines::{Cache, Request, Strategy, Worker};
use crate::ground::{CallRecord, Meter, ProblemError, Wishes};
use crate::job::lanes::Lanes;
use crate::job::log::decided;
use crate::job::{Control, Job};
use crate::model::Instance;
use crate::model::eval::Violation;
use crate::pace::{Pace, apart};
use crate::search::{Invalid, Limits, NoPlan};
use crate::support::lock;
use crate::task::OpId;
use compile::Cut;
use greedy::{Greedy, Improver};
use ground::Timed;
use record::Record;

/// `fast` improves its first schedule for this much work, some 15 ms, and for this share of what
/// finding it took. A small one gets only so many moves for each step.
const POLISH: (u64, f64, u64) = (6 << 20, 0.5, 12);
/// The greedy search is given up for a finer cut after this many attempts, if the classical planner
/// has found no plan at all.
const LAST_ATTEMPTS: u64 = 2;
/// PDDL lets an action overlap itself. Where one at a time proves nothing, so many are allowed.
const MOST_COPIES: usize = 3;

/// A timed problem to be scheduled.
#[derive(Clone)]
pub(crate) struct Order {
    pub problem: Arc<Instance>,
    /// The violations that its start has.
    pub lasting: Vec<Violation>,
    pub strategy: Strategy,
    pub limits: Limits,
}

struct Scheduler<'a> {
    order: &'a Order,
    record: Record<'a>,
    calls: Arc<CallRecord>,
    is_serializable: bool,
}

/// Leaves each better schedule in `best`. It ends well once that is what the strategy promises.
pub(crate) async fn schedule(order: &Order, control: &Control, best: &Best) -> Result<(), NoPlan> {
    let (problem, strategy) = (&order.problem, order.strategy);
    if let Some(why) = problem
        .domain
        .unpriced_metric
        .as_ref()
        .filter(|_| strategy.is_optimal())
    {
        return Err(Invalid::message(why).into());
    }
    if strategy == Strategy::MeansEnds {
        return Err(
            Invalid::message("means-ends analysis knows nothing of time; use `fast`").into(),
        );
    }
    let scheduler = Scheduler {
        order,
        record: Record { control, best },
        calls: Arc::default(),
        is_serializable: compile::is_serializable(problem),
    };
    let [quick, exact] = [Pace::default(), Pace::default()];
    let mut lanes = Lanes::new(&control.pace);
    if strategy != Strategy::Blind {
        lanes.add(&quick, 1, async {
            scheduler.quickly(&quick).await.transpose()
        });
    }
    // The work that the others do before it begins, and for each eight units of its own.
    let (head_start, rate) = match strategy {
        Strategy::Fast => (1 << 21, 128),
        Strategy::Anytime => (1 << 20, 48),
        _ => (1 << 18, 2),
    };
    lanes.add_by(&exact, move |spent| head_start + spent * rate / 8, async {
        Some(apart(scheduler.exactly(&exact)).await)
            .filter(|it| *it != Err(NoPlan::GaveUp) || strategy != Strategy::Fast)
    });
    while let Some(outcome) = lanes.next().await {
        if let Some(outcome) = outcome {
            return outcome;
        }
    }
    Err(NoPlan::GaveUp)
}

impl Scheduler<'_> {
    async fn ground(&self, cut: Cut, pace: &Pace) -> Result<Timed, NoPlan> {
        let (meter, order) = (Meter::with_grace(&self.order.limits, None), self.order);
        let mut lanes = Lanes::new(pace);
        lanes.add(
            &meter.pace,
            1,
            apart(Timed::new(
                &order.problem,
                (cut, &order.lasting),
                &self.calls,
                &meter,
            )),
        );
        lanes
            .next()
            .await
            .expect("it has one lane")
            .map_err(|error| match error {
                ProblemError::Stopped(limit) => limit.into(),
                other => Invalid::message(other).into(),
            })
    }

    /// Ends well if the record holds the best schedule or, where any will do, one.
    async fn exactly(&self, pace: &Pace) -> Result<(), NoPlan> {
        match apart(self.search_exactly(1, 0.0, pace)).await {
            Err(NoPlan::GaveUp) if self.order.problem.domain.follows_pddl() => {
                let floor = apart(self.floor(pace)).await?;
                apart(self.search_exactly(MOST_COPIES, floor, pace)).await
            }
            outcome => outcome,
        }
    }

    /// A cost that no schedule is below, however often its actions overlap themselves.
    async fn floor(&self, pace: &Pace) -> Result<f64, NoPlan> {
        let Some(problem) = compile::loosened(&self.order.problem) else {
            return Ok(0.0);
        };
        let (own, order) = (self.record.control, self.order);
        let control = Control::new(own.expansion_limit.saturating_sub(own.stats().expanded));
        let best = Best::new(lock(self.record.best).clone());
        let relaxed = Scheduler {
            order: &Order {
                problem: Arc::new(problem),
                ..order.clone()
            },
            record: Record {
                control: &control,
                best: &best,
            },
            calls: Arc::default(),
            is_serializable: false,
        };
        let outcome = relaxed.search_exactly(1, 0.0, pace).await;
        lock(&own.report).stats += control.stats();
        match outcome {
            Ok(()) if order.strategy != Strategy::Fast => {
                Ok(lock(&best).as_ref().map_or(0.0, |best| best.objective))
            }
            Err(verdict @ (NoPlan::Unsolvable | NoPlan::Stopped(_))) => Err(verdict),
            _ => Ok(0.0),
        }
    }

    async fn search_exactly(
        &self,
        most_copies: usize,
        floor: f64,
        pace: &Pace,
    ) -> Result<(), NoPlan> {
        let (timed, cache) = (self.ground(Cut::Relaxed, pace).await?, Cache::default());
        let _held = pace.hold(timed.bytes());
        let nothing = Wishes::default();
        let job = Job {
            pace,
            ..request(&timed, &cache, &nothing).job(self.record.control)
        };
        let settings = exact::Settings {
            is_left_shiftable: self.is_serializable
                && !timed.is_pddl()
                && self.order.lasting.is_empty()
                && !compile::goal_reads_events(&self.order.problem),
            uses_bounds: self.order.strategy != Strategy::Blind,
            takes_any: self.order.strategy == Strategy::Fast,
            most_copies,
            floor,
        };
        decided!(
            job,
            "searching over the starts and ends of {}",
            timed.task()
        );
        exact::search(&timed, job, &self.record, settings).await
    }

    /// Gives nothing if it has run out of ideas.
    async fn quickly(&self, pace: &Pace) -> Result<Option<()>, NoPlan> {
        for cut in [Cut::Envelopes, Cut::Generously] {
            let timed = self.ground(cut, pace).await?;
            let _held = pace.hold(timed.bytes());
            let (cache, nothing) = (Cache::default(), Wishes::default());
            let job = Job {
                pace,
                ..request(&timed, &cache, &nothing).job(self.record.control)
            };
            decided!(job, "scheduling {}, cut at {cut:?}", timed.task());
            let wanted = greedy::all_that_is_wanted(&timed);
            let graph = apart(Graph::new(Job {
                goal: &wanted,
                ..job
            }))
            .await;
            let Some(route) = apart(self.first_route(&timed, job, &graph)).await? else {
                if self.is_serializable {
                    break;
                } else {
                    continue;
                }
            };
            let mut greedy = Greedy::new(&timed, job, &graph, &self.record);
            if greedy.adopt_route(&route).await {
                apart(greedy.grant_wishes(greedy.patience())).await?;
            }
            let steps = greedy.route().len();
            decided!(
                job,
                "improving a schedule of {steps} steps that costs {}",
                self.record.bound()
            );
            let (until, moves) = match self.order.strategy {
                Strategy::Fast => (
                    pace.spent() + POLISH.0 + (POLISH.1 * pace.spent() as f64) as u64,
                    POLISH.2 * (1 + steps + timed.wishes.guards.len()) as u64,
                ),
                _ => (u64::MAX, u64::MAX),
            };
            return apart(Improver::new(&mut greedy).run(until, moves))
                .await
                .map(Some);
        }
        Ok(None)
    }

    /// The operators of a first schedule, from the classical planner or the greedy search.
    async fn first_route(
        &self,
        timed: &Timed,
        job: Job<'_>,
        graph: &Graph<'_>,
    ) -> Result<Option<Vec<OpId>>, NoPlan> {
        let (control, own) = (
            Control::new(self.record.control.expansion_limit),
            Pace::default(),
        );
        let has_no_plan = std::sync::atomic::AtomicBool::new(false);
        let order = std::sync::atomic::Ordering::Relaxed;
        let mut lanes = Lanes::new(job.pace);
        lanes.add(&own, 1, async {
            let mut greedy = Greedy::new(timed, Job { pace: &own, ..job }, graph, &self.record);
            let mut left = LAST_ATTEMPTS;
            while left > 0 {
                if apart(greedy.attempt()).await? {
                    decided!(job, "the greedy search found a schedule");
                    return Ok(Some(greedy.route()));
                }
                left -= u64::from(has_no_plan.load(order));
                own.work(1024).await;
            }
            Ok(None)
        });
        lanes.add(&control.pace, 1, async {
            let (cache, nothing) = (Cache::default(), Wishes::default());
            let outcome = Strategy::Fast
                .pursue(request(timed, &cache, &nothing), &control, Worker::ALONE)
                .await;
            lock(&self.record.control.report).stats += control.stats();
            let route = match outcome {
                Ok(route) => route,
                Err(verdict) if self.is_serializable || matches!(verdict, NoPlan::Stopped(_)) => {
                    return Err(verdict);
                }
                Err(_) => {
                    has_no_plan.store(true, order);
                    return Ok(None);
                }
            };
            let mut greedy = Greedy::new(
                timed,
                Job {
                    pace: &control.pace,
                    ..job
                },
                graph,
                &self.record,
            );
            let fits = greedy.adopt_route(&route).await;
            decided!(
                job,
                "the classical planner found {} steps; they can be scheduled: {fits}",
                route.len()
            );
            Ok(fits.then(|| route.to_vec()))
        });
        while let Some(outcome) = lanes.next().await {
            if let route @ Some(_) = outcome? {
                return Ok(route);
            }
        }
        Ok(None)
    }
}

/// For each step of a plan that has no times, the earlier ones that must end before it begins.
pub(crate) fn waits(
    grounding: &Arc<crate::ground::Grounding>,
    start: &[u64],
    ops: &[OpId],
) -> Vec<Vec<usize>> {
    let pace = Pace::default();
    let timed = Timed::untimed(grounding, start, ops, &pace);
    let mut timeline = timeline::Timeline::new(&timed, &pace);
    let placed = ops
        .iter()
        .take_while(|&&op| {
            timeline.settle();
            timeline.push(op)
        })
        .count();
    // A step that rounding keeps off the timeline waits for all, and so does each after it.
    let mut waits = timeline.waits();
    waits.extend(
        (placed..ops.len()).map(|at| (if at == placed { 0 } else { at - 1 }..at).collect()),
    );
    waits
}

fn request<'a>(timed: &'a Timed, cache: &'a Cache, wishes: &'a Wishes) -> Request<'a> {
    Request {
        grounding: &timed.grounding,
        start: &timed.start,
        condition: &timed.grounding.instance().goal,
        goal: &timed.goal,
        wishes,
        is_edited: true,
        is_searched: false,
        refusal: None,
        cache,
    }
}
