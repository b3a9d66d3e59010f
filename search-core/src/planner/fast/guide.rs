//! A task with all that has been worked out about it, and the searches that can run on it.

use super::landmarks::{Exclusion, Landmarks};
use super::lazy::{Lazy, Style};
use super::search::{Budget, search};
use super::width::WidthSearch;
use crate::planner::drive::Outcome;
use crate::planner::job::{Job, Route};
use crate::planner::relaxed::Graph;
use crate::search::NoPlan;

#[derive(Clone, Copy, Debug)]
pub(super) enum Method {
    Lazy(Style),
    Width,
}

pub(super) struct Guide<'a> {
    pub graph: &'a Graph<'a>,
    landmarks: Landmarks<'a>,
}

impl<'a> Guide<'a> {
    /// With no landmarks but the goals, which is quicker.
    pub fn plain(job: Job<'a>, graph: &'a Graph<'a>) -> Self {
        let landmarks = Landmarks::goals(job);
        Self { graph, landmarks }
    }

    /// With the landmarks for the job's start.
    pub async fn new(job: Job<'a>, graph: &'a Graph<'a>, exclusive: Exclusion<'_>) -> Self {
        let landmarks = Landmarks::new(job, graph, exclusive).await;
        Self { graph, landmarks }
    }

    /// The job may have another pace than the guide's. A seed other than 0 shuffles the successors.
    ///
    /// # Errors
    /// [`NoPlan::Unsolvable`] proves that there is no plan below the method's bound.
    pub async fn search(
        &self,
        job: Job<'_>,
        method: Method,
        seed: u64,
        budget: Budget,
    ) -> Result<Option<Route>, NoPlan> {
        let (graph, landmarks) = (self.graph, &self.landmarks);
        let outcome = match method {
            Method::Lazy(style) => {
                let policy = Lazy::new(job, graph, landmarks, style, seed).await;
                search(job, policy, budget).await?
            }
            Method::Width => {
                let policy = WidthSearch::new(job, graph, landmarks, seed).await;
                search(job, policy, budget).await?
            }
        };
        match (outcome, method) {
            (Outcome::Found(route), _) => Ok(Some(route)),
            (Outcome::Exhausted, Method::Lazy(_)) => Err(NoPlan::Unsolvable),
            (Outcome::Exhausted | Outcome::Unfinished, _) => Ok(None),
        }
    }
}
