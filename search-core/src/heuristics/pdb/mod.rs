//! Pattern databases (PDBs) under saturated cost partitioning (SCP; Seipp, Keller and Helmert, 2020), improved
//! while the search runs (Seipp, 2021).
//!
//! The estimate is admissible for every feature, in each state that is reachable from the start or
//! symmetric to such a state, and that lies on some way to the goal: see [`walker`]. It learns
//! nothing from numbers, derived facts or a `never`.

mod cegar;
mod cost_partitioning;
mod pool;
mod projection;
mod tables;
mod views;
mod walker;

pub(crate) use tables::{PdbLookup, Pdbs};

use std::sync::Arc;

use super::potentials::Appraiser;
use super::scale::Scale;
use crate::analysis::preprocess::Exclusion;
use crate::job::Job;
use crate::job::log::Feature;
use crate::pace::{Held, Pace, apart};
use crate::task::{Guard, Task};
use cost_partitioning::Partition;
use pool::{Method, Pool};
use tables::LANES;
use views::Views;

pub(crate) const UNSEEN: &[Feature] = &[
    Feature::Numbers,
    Feature::DerivedFacts,
    Feature::Constraints,
    Feature::VaryingCosts,
];

const MOST_PARTITIONS: usize = 4 * LANES;
/// A round ends early after this many partitions in a row that raise no estimate.
const MOST_FAILURES: usize = 32;

/// Makes ever better [`Pdbs`] for the states that a search meets.
pub(crate) struct PdbBuilder<'a> {
    task: &'a Task,
    pace: &'a Pace,
    held: Held<'a>,
    scale: Scale,
    pool: Pool<'a>,
    partitions: Vec<Partition>,
    table_bytes: usize,
    appraiser: Option<Appraiser<'a>>,
}

/// The result of one round of improvement.
pub(crate) struct Improvement {
    pub tables: Arc<Pdbs>,
    /// The share of the samples whose estimates rose, in percent.
    pub raised: usize,
}

impl<'a> PdbBuilder<'a> {
    /// `starts` tells the facts that hold at the start, or in a state symmetric to it.
    pub async fn new(
        task: &'a Task,
        goal: &'a Guard,
        mutex: Exclusion<'a>,
        starts: Vec<bool>,
        pace: &'a Pace,
    ) -> Self {
        let scale = Scale::new(&task.ops.costs, 0);
        let costs = task.ops.costs.iter().map(|&cost| scale.down(cost));
        let views = Views::new(task, goal, mutex, starts, pace).await;
        Self {
            task,
            pace,
            held: pace.hold(0),
            scale,
            pool: Pool::new(views, costs.collect(), pace),
            partitions: Vec::new(),
            table_bytes: 0,
            appraiser: None,
        }
    }

    /// Lets the tables have potentials too. The job must have the builder's task, goal and pace.
    pub fn with_potentials(self, job: Job<'a>) -> Self {
        Self {
            appraiser: Some(Appraiser::new(job)),
            ..self
        }
    }

    /// Spends about `work` units on raising the estimates of these states, and of others like them.
    /// The first is the start, which gets a partition of its own only once.
    pub async fn improve(&mut self, samples: &[&[u64]], work: u64) -> Option<Improvement> {
        let until = self.pace.spent().saturating_add(work);
        let mut scores = Vec::new();
        for partition in &self.partitions {
            scores.push(self.score(partition, samples).await);
        }
        let mut before = vec![0; samples.len()];
        scores.iter().for_each(|row| raise(&mut before, row));
        let mut best = before.clone();
        let (mut failures, mut spent) = (0, [0; Method::ALL.len()]);
        let has_start = !self.partitions.is_empty();
        for &state in samples.iter().skip(usize::from(has_start)) {
            let turn = |&method: &Method| spent[method as usize] / method.weight();
            let method = Method::ALL
                .into_iter()
                .min_by_key(turn)
                .unwrap_or(Method::Extend);
            let began = self.pace.spent();
            let partition = self.pool.partition_for(state, method, work).await;
            let row = self.score(&partition, samples).await;
            failures += 1;
            spent[method as usize] += self.pace.spent() - began;
            if rises(&best, &row) > 0 {
                raise(&mut best, &row);
                scores.push(row);
                self.partitions.push(partition);
                failures = 0;
            }
            self.hold();
            if self.pace.spent() >= until || failures == MOST_FAILURES {
                break;
            }
        }
        let dead = self.pool.note_dead_ends(samples).await;
        let mut raised = dead + rises(&before, &best);
        if let Some(appraiser) = &mut self.appraiser {
            let known = Vec::from_iter(best.iter().map(|&it| self.scale.up(it.into())));
            raised = raised.max(apart(appraiser.improve(samples, &known, work)).await);
        }
        self.select(scores).await;
        let projections = self.pool.keep_for(&self.partitions).await;
        if raised == 0 {
            return None;
        }
        let (task, pace) = (self.task, self.pace);
        let mut tables = Pdbs::new(task, self.scale, &projections, &self.partitions, pace).await;
        if let Some(Appraiser { potentials, .. }) = &self.appraiser {
            tables.include(task, potentials);
        }
        self.table_bytes = tables.bytes();
        self.hold();
        Some(Improvement {
            tables: Arc::new(tables),
            raised: 100 * raised / samples.len(),
        })
    }

    async fn score(&self, partition: &Partition, samples: &[&[u64]]) -> Vec<u32> {
        let mut row = Vec::with_capacity(samples.len());
        for state in samples {
            row.push(partition.estimate(&self.task.vars, state));
            self.pace.work(4 * partition.projections().len()).await;
        }
        row
    }

    /// Keeps the partitions that add most to the estimates of the samples.
    async fn select(&mut self, scores: Vec<Vec<u32>>) {
        let mut best = vec![0; scores.first().map_or(0, Vec::len)];
        let mut rest: Vec<_> = self.partitions.drain(..).zip(scores).collect();
        while self.partitions.len() < MOST_PARTITIONS {
            self.pace.work(rest.len() * best.len() / 4).await;
            let gain = |row: &[u32]| {
                let rises = row
                    .iter()
                    .zip(&best)
                    .map(|(new, &old)| new.saturating_sub(old));
                rises.map(u64::from).sum()
            };
            let gains = rest.iter().map(|(_, row)| gain(row)).zip(0_usize..);
            let Some((1_u64.., at)) = gains.max() else {
                break;
            };
            let (partition, row) = rest.remove(at);
            raise(&mut best, &row);
            self.partitions.push(partition);
        }
    }

    fn hold(&mut self) {
        let partitions: usize = self.partitions.iter().map(Partition::bytes).sum();
        self.held.set(partitions + self.table_bytes);
    }
}

/// How many of the `new` estimates are above the `old` ones.
fn rises(old: &[u32], new: &[u32]) -> usize {
    old.iter().zip(new).filter(|(old, new)| new > old).count()
}

fn raise(best: &mut [u32], estimates: &[u32]) {
    for (best, &new) in best.iter_mut().zip(estimates) {
        *best = new.max(*best);
    }
}
