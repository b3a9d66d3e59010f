//! The planners. Each is an `async fn` from a [`Job`] to a [`Route`], and a [`Strategy`] names one.

pub(crate) mod blind;
mod means_ends;
mod numeric;
mod optimal;
mod parallel;
mod patient;
mod replanning;
mod safeguard;
mod satisficing;
pub(crate) mod shorten;
mod trim;
mod wishes;

pub(crate) use optimal::alternatives::{Collector, Natural};
pub(crate) use patient::Patience;
pub(crate) use replanning::suits_tables;
pub(crate) use satisficing::Worker;

use crate::ground::{Grounding, ProblemError, Wishes};
use crate::job::log::decided;
use crate::job::space::Buffers;
use crate::job::{Control, Job, Route};
use crate::model::Condition;
use crate::pace::apart;
use crate::search::{Invalid, Limits, NoPlan, Stats};
use crate::support::Spares;
use crate::task::{Guard, Test};
use safeguard::{Aim, safeguarded};

/// A goal to reach from a start, on a problem's own task.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub grounding: &'a Grounding,
    pub start: &'a [u64],
    pub condition: &'a Condition,
    /// The ground form of the condition.
    pub goal: &'a Guard,
    pub wishes: &'a Wishes,
    /// The grounding is for a problem that differs from the one that was built.
    pub is_edited: bool,
    /// A blind search has had its turn already.
    pub is_searched: bool,
    /// Why the problem could not be ground, if `grounding` only stands in.
    pub refusal: Option<&'a ProblemError>,
    pub cache: &'a Cache,
}

/// What the runs towards one goal keep for each other. It never changes a plan.
#[derive(Default)]
pub(crate) struct Cache {
    blind: Spares<Buffers>,
    replanning: replanning::PdbCache,
}

impl std::fmt::Debug for Cache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cache").finish_non_exhaustive()
    }
}

impl<'a> Request<'a> {
    /// Fails if the strategy cannot even begin.
    #[inline]
    fn check(&self, strategy: Strategy) -> Result<(), NoPlan> {
        match (
            self.refusal,
            &self.grounding.instance().domain.unpriced_metric,
        ) {
            (Some(&ProblemError::Stopped(limit)), _) => Err(limit.into()),
            (Some(error), _) => Err(Invalid::message(error).into()),
            (None, Some(why)) if strategy.is_optimal() => Err(Invalid::message(why).into()),
            (None, _) => Ok(()),
        }
    }

    pub fn job(self, control: &'a Control) -> Job<'a> {
        Job {
            task: &self.grounding.task,
            start: self.start,
            goal: self.goal,
            origins: None,
            pace: &control.pace,
            spares: &self.cache.blind,
            grounding: self.grounding,
            keeps_faults: false,
            keeps_plans: false,
            preparing: None,
            condition: self.condition,
            control,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strategy {
    Optimal,
    Blind,
    Fast,
    Anytime,
    MeansEnds,
    /// The first decomposition, for a problem with tasks. Without any, it is the cheapest plan.
    InOrder,
    /// What a [`Follower`](crate::Follower) uses by default.
    Patient(Patience),
}

impl Strategy {
    /// Not generic, so that the planner is compiled once, in this crate.
    pub fn route(
        self,
        request: Request<'_>,
        limits: &Limits,
        threads: usize,
    ) -> Result<(Route, Stats), NoPlan> {
        if self == Strategy::Fast && threads > 1 && request.wishes.is_empty() {
            return parallel::route(request, limits, threads);
        }
        let (watch, control) = (limits.watch(), self.control(limits, threads));
        let check = || watch.check_holding(control.pace.bytes(), request.grounding.bytes());
        watch.check(0, 0)?;
        // It is large, so it is not passed by value.
        let pursuit = std::pin::pin!(self.pursue(request, &control, Worker::ALONE));
        control.conclude(control.pace.finish(pursuit, check))
    }

    /// The control for a run that is not sliced.
    #[inline]
    pub fn control(self, limits: &Limits, threads: usize) -> Control {
        // Searches that run side by side could overstep a limit on their expansions.
        let may_share = self == Self::Optimal && limits.expansions == u64::MAX;
        Control {
            threads: if may_share { threads } else { 1 },
            ..Control::new(limits.expansions)
        }
    }

    pub async fn pursue(
        self,
        request: Request<'_>,
        control: &Control,
        worker: Worker,
    ) -> Result<Route, NoPlan> {
        request.check(self)?;
        let job = request.job(control);
        decided!(job, "planning by {self:?}");
        if !request.wishes.is_empty() && job.goal.rest != Test::FALSE {
            match apart(wishes::pursue(self, job, request.wishes)).await {
                Ok(Some(route)) => return Ok(route),
                Ok(None) => {}
                Err(NoPlan::GaveUp) if self != Self::MeansEnds => return Err(NoPlan::GaveUp),
                Err(verdict) => return Err(job.qualified(verdict)),
            }
        }
        match self.search(job, request, worker).await {
            Ok(route)
                if trim::may_be_padded(job, &route)
                    && !matches!(self, Self::Fast | Self::MeansEnds) =>
            {
                Ok(apart(trim::trimmed(job, route)).await)
            }
            Ok(route) => Ok(route),
            // Running out of patience or of methods, in a spare worker, says nothing of the faults.
            Err(NoPlan::GaveUp) if self != Self::MeansEnds => Err(NoPlan::GaveUp),
            Err(verdict) => Err(job.qualified(verdict)),
        }
    }

    async fn search(
        self,
        job: Job<'_>,
        request: Request<'_>,
        worker: Worker,
    ) -> Result<Route, NoPlan> {
        if job.goal.rest == Test::FALSE {
            return Err(NoPlan::Unsolvable);
        }
        match self {
            Self::Optimal | Self::InOrder | Self::Patient(_) => {
                if self == Self::Optimal
                    && let Some(route) = replanning::recall(job, request)
                {
                    return Ok(route);
                }
                if let Some(route) = replanning::replan(job, request).await? {
                    return Ok(route);
                }
                let before = job.control.stats();
                let at_once = match request.is_searched {
                    true => None,
                    false => optimal::at_once(job).await?,
                };
                let route = match (at_once, self) {
                    (Some(route), _) => route,
                    (None, Self::Patient(patience)) => {
                        return apart(patient::within(job, patience)).await;
                    }
                    (None, _) => apart(optimal::after_blind(job, job.control.threads)).await?,
                };
                // What threads find must not become the plan of a later run without them.
                if self == Self::Optimal && job.control.threads <= 1 {
                    replanning::remember(job, request, &route, before);
                }
                Ok(route)
            }
            Self::Blind if job.task.numbers.is_empty() => blind::to_the_end(job).await,
            Self::Blind => {
                apart(safeguarded(job, Aim::Baseline, &|job| {
                    apart(blind::to_the_end(job))
                }))
                .await
            }
            Self::MeansEnds => apart(means_ends::means_ends(job)).await,
            Self::Fast => satisficing::fast(job, worker).await,
            Self::Anytime => satisficing::anytime(job).await,
        }
    }

    /// Whether the plan that it ends with is the cheapest.
    pub fn is_optimal(self) -> bool {
        matches!(self, Self::Optimal | Self::Blind | Self::Anytime)
    }
}
