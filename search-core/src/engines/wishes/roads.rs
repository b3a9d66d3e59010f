//! The steps that only move something from one place to another, and the easiest ways along them.
//!
//! Such a step needs one fact and puts another in its place. It may read and change numbers too, so
//! a way is only a proposal until it has been taken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::WishJob;
use super::tariff::Tariff;
use crate::job::Job;
use crate::support::disjoint_sets::DisjointSets;
use crate::task::{FactId, Lists, OpId, Task};

/// The ways to one place. Each entry is a place, the step from it and the entry that
/// this leads to. The nearest come first.
struct Ways {
    entries: Vec<(FactId, OpId, u32)>,
    efforts: FxHashMap<FactId, f32>,
}

pub(super) struct Roads<'a> {
    job: Job<'a>,
    /// For each fact, the places that lead to it, each with its step and that step's effort.
    incoming: Lists<(FactId, OpId, f32)>,
    /// For each fact that is a place, one that stands for all that roads join it to.
    networks: Vec<Option<FactId>>,
    ways: FxHashMap<FactId, Ways>,
    entries: usize,
    wished: FxHashSet<FactId>,
}

/// The places that a step moves between, if that is all that it does to facts.
fn road(task: &Task, op: OpId) -> Option<(FactId, FactId)> {
    let var = |fact| task.vars.var_id(fact);
    let &[from] = &task.ops.pre[op] else {
        return None;
    };
    match task.ops.effects[op] {
        [to] if var(to) == var(from) && task.vars.var_of(to).size > 2 => Some((from, to)),
        [gone, to] | [to, gone]
            if var(gone) == var(from)
                && [from, to].map(|it| task.vars.value_of(it)) == [1, 1]
                && task.vars.var_of(from).size == 2 =>
        {
            Some((from, to))
        }
        _ => None,
    }
}

impl<'a> Roads<'a> {
    pub async fn new(WishJob { job, wishes, .. }: WishJob<'a>, tariff: &Tariff<'_>) -> Self {
        let (Job { task, pace, .. }, facts) = (job, job.task.vars.facts.len());
        let (mut edges, mut joined) = (Vec::new(), DisjointSets::new(facts));
        for op in task.ops.ids() {
            if let Some((from, to)) = road(task, op) {
                edges.push((
                    to,
                    (
                        from,
                        op,
                        tariff.toll(op, task.ops.costs[op as usize]).effort,
                    ),
                ));
                joined.join(from, to);
            }
            pace.work(12).await;
        }
        let mut networks = vec![None; facts];
        for &(to, (from, ..)) in &edges {
            let network = Some(joined.root(to));
            (networks[from as usize], networks[to as usize]) = (network, network);
        }
        Self {
            job,
            incoming: Lists::grouped_at(pace, facts, &edges).await,
            networks,
            ways: FxHashMap::default(),
            entries: 0,
            wished: wishes
                .guards
                .iter()
                .flat_map(|guard| &guard.facts)
                .copied()
                .collect(),
        }
    }

    /// Whether a step is taken only on the way to others: it is a road, and no wish is to be at its end.
    pub fn is_passage(&self, op: OpId) -> bool {
        road(self.job.task, op).is_some_and(|(_, to)| !self.wished.contains(&to))
    }

    /// What stands for the network of a fact that is a place.
    #[inline]
    pub fn network(&self, fact: FactId) -> Option<FactId> {
        self.networks[fact as usize]
    }

    /// Finds the ways to a place, unless they are known.
    pub async fn chart(&mut self, goal: FactId) {
        if self.ways.contains_key(&goal) {
            return;
        }
        let (mut entries, mut efforts) = (Vec::new(), FxHashMap::default());
        let mut open = BinaryHeap::from([Reverse((0, goal, 0, 0))]);
        while let Some(Reverse((bits, place, op, next))) = open.pop() {
            self.job.pace.work(24).await;
            if efforts.contains_key(&place) {
                continue;
            }
            let (effort, own) = (f32::from_bits(bits), entries.len() as u32);
            efforts.insert(place, effort);
            entries.push((place, op, next));
            let unseen = self.incoming[place]
                .iter()
                .filter(|road| !efforts.contains_key(&road.0));
            open.extend(
                unseen.map(|&(from, op, more)| Reverse(((effort + more).to_bits(), from, op, own))),
            );
            self.job.pace.charge(8 * self.incoming[place].len());
        }
        self.entries += entries.len();
        self.ways.insert(goal, Ways { entries, efforts });
    }

    /// The effort from one place to another that has been [charted](Self::chart).
    #[inline]
    pub fn effort(&self, from: FactId, to: FactId) -> f32 {
        (self.ways[&to].efforts.get(&from).copied()).unwrap_or(f32::INFINITY)
    }

    /// The nearest place that holds in `state`, and the steps from it to one that has been charted.
    pub fn way(
        &self,
        state: &[u64],
        to: FactId,
    ) -> Option<(FactId, impl Iterator<Item = OpId> + use<'_>)> {
        let (entries, vars) = (&self.ways[&to].entries, &self.job.task.vars);
        let nearest = entries.iter().position(|entry| vars.holds(entry.0, state));
        self.job
            .pace
            .charge(8 + nearest.unwrap_or(entries.len()) / 2);
        let path = std::iter::successors(nearest, |&at| Some(entries[at].2 as usize));
        Some((
            entries[nearest?].0,
            path.take_while(|&at| at > 0).map(|at| entries[at].1),
        ))
    }

    pub fn bytes(&self) -> usize {
        self.incoming.bytes() + size_of_val(&*self.networks) + 32 * self.entries
    }
}
