//! Lists the plans of a problem from the cheapest on, or counts the cheapest ones.
//!
//! The searches of `optimal` run without anything that would lose a plan, go on past the first goal,
//! and record their steps in a [`graph`]. Between their turns, [`count`] or [`list`] reads it.

mod count;
mod graph;
mod list;
mod natural;

use std::sync::{Mutex, OnceLock};

pub(super) use graph::StepGraph;
pub(crate) use natural::Natural;

use super::a_star::AStarSearch;
use super::race::race;
use super::space::Reductions;
use super::{Techniques, blind_work, first_allowance, informed};
use crate::engines::{Request, Strategy, Worker, satisficing, wishes};
use crate::job::drive::Searcher;
use crate::job::lanes::Lanes;
use crate::job::{Control, Job, Route};
use crate::model::Costs;
use crate::pace::{Pace, apart};
use crate::search::{Invalid, NoPlan};
use crate::support::lock;
use crate::task::{OpId, Test};
use list::Listed;

/// The work of collecting plans for each unit that goes into proving that there are none.
const COLLECTING_SHARE: u64 = 16;

/// Takes plans, or their number, from the searches of one run.
pub(crate) struct Collector {
    wanted: Wanted,
    /// The work of the blind search that comes first, unless it is the usual.
    blind_work: Option<u64>,
}

enum Wanted {
    /// Each is handed out through [`Job::improve`], and then the run ends as unsolvable.
    List(Mutex<Listed>),
    /// The run ends with one of the cheapest, and leaves their number here.
    Count(OnceLock<Natural>),
}

impl Collector {
    pub fn list(strategy: Strategy) -> Self {
        Self::new(Wanted::List(Mutex::default()), strategy)
    }

    pub fn count(strategy: Strategy) -> Self {
        Self::new(Wanted::Count(OnceLock::new()), strategy)
    }

    /// Every strategy but the blind one uses the heuristics of `optimal`.
    fn new(wanted: Wanted, strategy: Strategy) -> Self {
        let blind_work = (strategy == Strategy::Blind).then_some(u64::MAX);
        Self { wanted, blind_work }
    }

    /// Leaves out the blind search, which would settle every small problem.
    #[cfg(test)]
    pub fn informed_at_once(self) -> Self {
        let blind_work = Some(0);
        Self { blind_work, ..self }
    }

    /// The number of cheapest plans, once they have been counted.
    pub fn total(&self) -> Option<&Natural> {
        match &self.wanted {
            Wanted::List(_) => None,
            Wanted::Count(total) => total.get(),
        }
    }

    pub async fn pursue(&self, request: Request<'_>, control: &Control) -> Result<Route, NoPlan> {
        request.check(Strategy::Optimal)?;
        let job = request.job(control);
        if job.goal.rest == Test::FALSE {
            return Err(NoPlan::Unsolvable);
        }
        if let Some(compiled) = apart(wishes::compile(job, request.wishes)).await {
            // A wish that fails to evaluate must not be blamed for there being no plan.
            find_any_plan(job).await?;
            return self.collect(compiled.job(job)).await;
        }
        let [collecting, refuting] = <[Pace; 2]>::default();
        let on = |pace| Job { pace, ..job };
        let (head_start, mut lanes) = (blind_work(job), Lanes::new(job.pace));
        lanes.add(&collecting, 1, async {
            let outcome = self.collect(on(&collecting)).await;
            Some(outcome.map_err(|verdict| match self.has_listed() {
                true => verdict,
                false => job.qualified(verdict),
            }))
        });
        // With its pruning and its arguments about numbers, `fast` is far sooner to know of no plan.
        let clock = move |spent| head_start + COLLECTING_SHARE * spent;
        lanes.add_by(&refuting, clock, async {
            find_any_plan(on(&refuting)).await.err().map(Err)
        });
        while let Some(outcome) = lanes.next().await {
            if let Some(result) = outcome {
                return result;
            }
        }
        Err(NoPlan::GaveUp)
    }

    async fn collect(&self, job: Job<'_>) -> Result<Route, NoPlan> {
        let job = Job {
            keeps_faults: true,
            keeps_plans: true,
            ..job
        };
        let work = self.blind_work.unwrap_or_else(|| blind_work(job));
        let (none, own) = (&Reductions::default(), Some(self));
        match apart(race(
            job,
            &|_, _| false,
            none,
            Techniques::NONE,
            own,
            0..work,
        ))
        .await?
        {
            Some(route) => Ok(route),
            None => {
                apart(informed(
                    job,
                    Techniques::LOSSLESS,
                    own,
                    first_allowance(job),
                ))
                .await
            }
        }
    }

    fn has_listed(&self) -> bool {
        matches!(&self.wanted, Wanted::List(listed) if !lock(listed).is_empty())
    }

    /// What a search on this job is to record its steps in.
    pub(super) fn graph_for(&self, job: Job<'_>) -> StepGraph {
        let has_fractions = job.grounding.instance().domain.costs == Costs::Real;
        let own_steps = job.task.ops.ids().filter(|&op| is_own(job, job.origin(op)));
        let own_steps = own_steps.count();
        let is_counting = matches!(&self.wanted, Wanted::Count(_));
        StepGraph::new(&job.task.ops.costs, own_steps, is_counting, has_fractions)
    }

    /// Takes what it can from a search between two turns. Gives a route if the run is to end with it.
    pub(super) async fn inspect(
        &self,
        job: Job<'_>,
        search: &mut AStarSearch<'_>,
        is_exhausted: bool,
    ) -> Result<Option<Route>, Invalid> {
        let has_overflowed = is_exhausted && search.has_overflowed();
        let (graph, costs) = search.graph();
        match &self.wanted {
            Wanted::List(listed) => {
                list::hand_out(job, (graph, costs), listed, is_exhausted).await?
            }
            Wanted::Count(total) if is_exhausted && let Some(goal) = graph.best_goal() => {
                _ = total.set(count::cheapest_plans(graph, costs, job.pace).await);
                let mut route = search.route_to(goal).await?;
                route.retain(|op| is_own(job, *op));
                return Ok(Some(route));
            }
            Wanted::Count(_) => {}
        }
        match has_overflowed {
            true => Err(Invalid::CostOverflow),
            false => Ok(None),
        }
    }
}

async fn find_any_plan(job: Job<'_>) -> Result<(), NoPlan> {
    let outcome = apart(satisficing::fast(job, Worker::ALONE)).await;
    job.keep_in_reserve(outcome.map_err(|verdict| job.qualified(verdict))?);
    Ok(())
}

/// The steps that settle wishes come after the problem's own, and are no part of a plan.
fn is_own(job: Job<'_>, origin: OpId) -> bool {
    (origin as usize) < job.grounding.task.ops.len()
}
