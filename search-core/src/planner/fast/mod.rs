//! Finds some plan soon, and then cheaper ones.

mod agenda;
mod bits;
mod changes;
mod ff;
mod graph;
mod landmarks;
mod lazy;
mod lookahead;
mod novelty;
mod open;
mod prices;
mod search;

use super::blind::blind;
use super::drive::Outcome;
use super::job::{Job, Route};
use super::optimal::optimal;
use crate::search::NoPlan;
use graph::Graph;
use landmarks::Landmarks;
use lazy::{Lazy, Order, Style};
use prices::Prices;
use search::search;

/// The work of the blind search that answers tiny problems before any analysis.
const BLIND_WORK: u64 = 1 << 14;

pub(super) async fn fast(job: Job<'_>) -> Result<Route, NoPlan> {
    if let Some(route) = blind(job, BLIND_WORK).await? {
        return Ok(route);
    }
    let graph = Graph::new(job).await;
    let vars = &job.task.vars;
    let exclusive = |a, b| vars.var_id(a) == vars.var_id(b);
    let landmarks = Landmarks::new(job, &graph, &exclusive).await;
    let style = Style {
        queues: &[
            (Order::Ff, false),
            (Order::Ff, true),
            (Order::Landmarks, false),
            (Order::Landmarks, true),
            (Order::Novelty, false),
        ],
        prices: Prices::Unit,
        looks_ahead: true,
        seed: 0,
        bound: None,
    };
    let lazy = Lazy::new(job, &graph, Some(&landmarks), style).await;
    match search(job, lazy, u64::MAX).await? {
        Outcome::Found(route) => Ok(route),
        Outcome::Exhausted => Err(NoPlan::Unsolvable),
        Outcome::Unfinished => Err(NoPlan::GaveUp),
    }
}

/// Hands out each better plan through [`Job::improve`], and ends with one that is proved optimal.
pub(super) async fn anytime(job: Job<'_>) -> Result<Route, NoPlan> {
    job.improve(fast(job).await?).await;
    optimal(job).await
}
