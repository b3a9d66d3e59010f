//! Estimates of the cost from a state to the goal.
//!
//! Each implements [`Heuristic`], and one line in [`REGISTRY`] puts it to use. FF and the pattern
//! databases are not listed there, since the searches ask more of them: relaxed plans from the one,
//! and better tables from the other. Novelty and the landmark count judge paths, and not states.

pub(crate) mod ff;
mod goal_distance;
pub(crate) mod landmarks;
pub(crate) mod lm_cut;
mod maximum;
pub(crate) mod novelty;
pub(crate) mod operator_counting;
pub(crate) mod pdb;
pub(crate) mod potentials;
pub(crate) mod prices;
mod scale;

use std::pin::Pin;

use crate::job::Job;
use crate::job::log::Feature;
use crate::search::engine::Id;
use crate::task::OpId;
use maximum::Maximum;

/// A* takes the maximum of the admissible ones. Each of the others gets a queue in greedy search.
pub(crate) const REGISTRY: &[Kind] = &[lm_cut::KIND, operator_counting::KIND, goal_distance::KIND];

/// What a heuristic declares about itself, and how to make one.
pub(crate) struct Kind {
    pub name: &'static str,
    /// It never exceeds the cost of a cheapest plan from a state.
    pub is_admissible: bool,
    /// What it draws no guidance from. It must be sound for these too.
    pub is_blind_to: &'static [Feature],
    /// Gives `None` for a task that it has nothing to say about.
    pub make: for<'a> fn(Job<'a>) -> Making<'a>,
}

pub(crate) type Making<'a> = Pin<Box<dyn Future<Output = Option<Boxed<'a>>> + Send + 'a>>;
pub(crate) type Boxed<'a> = Box<dyn Heuristic + Send + Sync + 'a>;

/// A state that a search asks about.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    pub id: Id,
    pub state: &'a [u64],
    /// A state that the heuristic [remembers](Heuristic::remembers), and the steps from it.
    pub step: Option<(Id, &'a [OpId])>,
    /// It may stop early at any value above this.
    pub enough: u64,
}

/// How far the estimate of a state has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Estimate {
    /// It is proved that no plan leads on from the state.
    DeadEnd,
    /// It was abandoned at this value, which is above the one asked for.
    Above(u64),
    /// It needs [`Heuristic::resume`].
    Unfinished,
    Finished(u64),
}

/// Estimates one state at a time, in pieces of about a quantum of work, which it charges to the job.
pub(crate) trait Heuristic {
    fn begin(&mut self, job: &Job<'_>, query: Query<'_>) -> Estimate;

    /// Does a little more for the state that was begun.
    fn resume(&mut self, _job: &Job<'_>) -> Estimate {
        unreachable!("a heuristic that leaves estimates unfinished must resume them")
    }

    /// Whether it has kept something about this state that helps with the state's successors.
    fn remembers(&self, _id: Id) -> bool {
        false
    }

    /// An estimate for the state that some steps lead to from the one just finished, at no work.
    fn after(&self, _ops: &[OpId]) -> u64 {
        0
    }

    fn bytes(&self) -> usize;

    /// [`begin`](Self::begin) and all that follows it, with no pause.
    fn estimate(&mut self, job: &Job<'_>, query: Query<'_>) -> Estimate {
        let mut estimate = self.begin(job, query);
        while estimate == Estimate::Unfinished {
            estimate = self.resume(job);
        }
        estimate
    }
}

impl<'a> Query<'a> {
    /// Asks for the whole estimate.
    #[inline]
    pub fn new(id: Id, state: &'a [u64]) -> Self {
        Self {
            id,
            state,
            step: None,
            enough: u64::MAX,
        }
    }
}

impl Estimate {
    /// The value that it has come to, unless the state is a dead end.
    #[inline]
    pub fn value(self) -> Option<u64> {
        match self {
            Self::DeadEnd => None,
            Self::Unfinished => Some(0),
            Self::Above(value) | Self::Finished(value) => Some(value),
        }
    }
}

/// The registered heuristics that suit a task, and that are admissible or else are not.
pub(crate) async fn registered(job: Job<'_>, admissible: bool) -> Vec<Boxed<'_>> {
    let mut made = Vec::new();
    for kind in REGISTRY.iter().filter(|it| it.is_admissible == admissible) {
        let heuristic = (kind.make)(job).await;
        made.extend(heuristic.inspect(|_| job.log_heuristic(kind.name, kind.is_blind_to)));
    }
    made
}

/// The maximum of the admissible heuristics that suit a task.
pub(crate) async fn admissible(job: Job<'_>) -> Option<Boxed<'_>> {
    let parts = registered(job, true).await.into_iter();
    parts.reduce(|first, second| Box::new(Maximum::new(first, second)))
}
