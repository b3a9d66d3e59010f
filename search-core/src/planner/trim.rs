//! Drops the steps that a plan does not need. It is sound for every feature, since it keeps only
//! what it has replayed.

use super::job::{Job, Route};
use crate::task::{OpId, Scratch};

/// Replays operators of a job's task.
pub(crate) struct Replayer<'a> {
    job: Job<'a>,
    state: Vec<u64>,
    next: Vec<u64>,
    scratch: Scratch,
}

impl<'a> Replayer<'a> {
    pub fn new(job: Job<'a>) -> Self {
        Self {
            job,
            state: job.start.to_vec(),
            next: job.start.to_vec(),
            scratch: Scratch::default(),
        }
    }

    /// Takes a step from the current state, and gives its cost, unless it cannot be taken.
    fn step(&mut self, op: OpId) -> Option<u64> {
        self.job.pace.charge(self.job.task.step_work());
        let cost = self
            .job
            .task
            .try_step(op, &self.state, &mut self.next, &mut self.scratch)
            .ok()??;
        std::mem::swap(&mut self.state, &mut self.next);
        Some(cost)
    }

    fn is_at_goal(&self) -> bool {
        self.job.is_goal(&self.state) == Ok(true)
    }

    /// Whether all of `ops` apply in turn from the start, and end at the goal.
    pub fn works(&mut self, ops: &[OpId]) -> bool {
        self.state.copy_from_slice(self.job.start);
        ops.iter().all(|&op| self.step(op).is_some()) && self.is_at_goal()
    }

    /// Takes those of `ops` that apply, from `state` until the goal holds. Gives their cost, if it
    /// does, and lists them in `taken`.
    fn salvage_from(&mut self, state: &[u64], ops: &[OpId], taken: &mut Route) -> Option<u128> {
        self.state.copy_from_slice(state);
        taken.clear();
        let mut total = 0;
        for &op in ops {
            if self.is_at_goal() {
                break;
            }
            if let Some(cost) = self.step(op) {
                total += u128::from(cost);
                taken.push(op);
            }
        }
        self.is_at_goal().then_some(total)
    }

    /// The plan that is left of `ops` after greedy action elimination (Nakhost and Müller, 2010),
    /// on about `work` units. Steps that do not apply are dropped too. Gives `None` if the rest do
    /// not reach the goal.
    pub async fn trim(&mut self, ops: &[OpId], work: u64) -> Option<Route> {
        let (pace, mut before) = (self.job.pace, self.job.start.to_vec());
        let until = pace.spent().saturating_add(work);
        let (mut route, mut rest) = (Route::new(), Route::new());
        let mut cost_left = self.salvage_from(&before, ops, &mut route)?;
        let mut at = 0;
        while at < route.len() && pace.spent() < until {
            match self.salvage_from(&before, &route[at + 1..], &mut rest) {
                Some(cost) if cost <= cost_left => {
                    route.truncate(at);
                    route.extend_from_slice(&rest);
                    cost_left = cost;
                }
                _ => {
                    self.state.copy_from_slice(&before);
                    cost_left -= u128::from(self.step(route[at])?);
                    before.copy_from_slice(&self.state);
                    at += 1;
                }
            }
            pace.work(0).await;
        }
        Some(route)
    }
}
