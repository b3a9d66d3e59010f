//! How much of a budget it takes to get to a landmark and on to the goal, from where a state is.
//!
//! The task is projected onto the variable whose changes take the most of the budget, which is
//! mostly where the actor is. Those distances are lower bounds for every feature.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::budgets::Budgets;
use crate::job::Job;
use crate::task::{FactId, Lists, OpId, Var};

/// The projection onto one variable, with one more value that stands for any.
pub(super) struct Projection<'a> {
    job: Job<'a>,
    budgets: &'a Budgets,
    pub budget: usize,
    pub var: Var,
    /// For each value, the values that lead to it, each with what that takes.
    incoming: Lists<(u32, f64)>,
    /// What it takes to get from each value to the goal's.
    pub to_goal: Vec<f64>,
}

impl<'a> Projection<'a> {
    /// `None` if no variable with several values draws on the budget.
    pub async fn new(job: Job<'a>, budgets: &'a Budgets, budget: usize) -> Option<Self> {
        let Job { task, pace, .. } = job;
        let mut drawn = vec![0.0; task.vars.vars.len()];
        for op in task.ops.ids() {
            for &fact in &task.ops.effects[op] {
                drawn[task.vars.var_id(fact) as usize] += budgets.uses(op)[budget];
            }
            pace.work(6).await;
        }
        let vars = task.vars.vars.iter().zip(drawn);
        let vars = vars.filter(|(var, drawn)| var.size > 2 && *drawn > 0.0);
        let (&var, _) = vars.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let mut projection = Self {
            job,
            budgets,
            budget,
            var,
            incoming: Lists::default(),
            to_goal: Vec::new(),
        };
        let mut edges: Vec<_> = (0..var.size)
            .map(|value| (var.size, (value, 0.0)))
            .collect();
        for op in task.ops.ids() {
            let edge = (
                projection.value_among(&task.ops.pre[op]),
                budgets.uses(op)[budget],
            );
            edges.extend(projection.written(op).map(|value| (value, edge)));
            pace.work(12).await;
        }
        projection.incoming = Lists::grouped_at(pace, var.size as usize + 1, &edges).await;
        let goal = projection.value_among(&job.goal.facts);
        projection.to_goal = projection.distances([(goal, 0.0)].into_iter()).await;
        Some(projection)
    }

    fn value_among(&self, facts: &[FactId]) -> u32 {
        let own = facts.iter().find(|fact| self.var.facts().contains(fact));
        own.map_or(self.var.size, |fact| fact - self.var.first)
    }

    /// The values that a step may give the variable.
    fn written(&self, op: OpId) -> impl Iterator<Item = u32> {
        let facts = self.job.task.ops.possible_effects(op);
        (facts.filter(|fact| self.var.facts().contains(fact))).map(|fact| fact - self.var.first)
    }

    /// What it takes from each value to take one of these steps, and then to get to the goal.
    pub async fn through(&self, steps: impl Iterator<Item = OpId>) -> Vec<f64> {
        let (ops, any) = (&self.job.task.ops, self.var.size);
        let end = |op: OpId| {
            self.job.pace.charge(12);
            let from = self.value_among(&ops.pre[op]);
            let stays = (self.value_among(&ops.effects[op]) == any).then_some(from);
            let onward = |to: u32| {
                if to == any {
                    0.0
                } else {
                    self.to_goal[to as usize]
                }
            };
            let onward = self.written(op).chain(stays).map(onward);
            (
                from,
                self.budgets.uses(op)[self.budget] + onward.fold(f64::INFINITY, f64::min),
            )
        };
        self.distances(steps.map(end)).await
    }

    /// Dijkstra's algorithm, backwards from some values. No distance is negative, so its bits sort as it does.
    async fn distances(&self, ends: impl Iterator<Item = (u32, f64)>) -> Vec<f64> {
        let mut distances = vec![f64::INFINITY; self.incoming.len()];
        let mut open = BinaryHeap::new();
        let lower =
            |distances: &mut [f64], open: &mut BinaryHeap<_>, (value, distance): (u32, f64)| {
                if distance < distances[value as usize] {
                    distances[value as usize] = distance;
                    open.push(Reverse((distance.to_bits(), value)));
                }
            };
        ends.for_each(|end| lower(&mut distances, &mut open, end));
        while let Some(Reverse((bits, value))) = open.pop() {
            let distance = distances[value as usize];
            if bits == distance.to_bits() {
                for &(from, uses) in &self.incoming[value] {
                    lower(&mut distances, &mut open, (from, distance + uses));
                }
                self.job.pace.work(24 + self.incoming[value].len()).await;
            }
        }
        distances
    }

    /// The work of one call of [`through`](Self::through).
    pub fn work(&self) -> u64 {
        (24 * self.incoming.len() + self.incoming.items().len()) as u64
    }
}
