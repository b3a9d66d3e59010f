//! Makes a plan cheaper by leaving out a step and mending what that breaks.
//!
//! Each later step that no longer applies is dropped, as in action elimination, or replaced by
//! one that leads nearer to the old plan's state. It supports every feature, since it keeps only
//! what it has replayed.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::analysis::relaxation::{Graph, NONE};
use crate::job::{Job, Route, fault};
use crate::pace::Held;
use crate::search::Invalid;
use crate::support::hash;
use crate::task::changes::Changes;
use crate::task::{FactId, OpId, Scratch};

/// A failing plan is noted at one step in this many, in at most this many notes for each step.
const DOOMED_EVERY: usize = 8;
const DOOMED_PER_STEP: usize = 2;
/// Cutting short a detour breaks no more later steps than this.
const DETOUR_MENDS: usize = 1;

/// A valid plan with its states, in the operators of the job's task.
pub(crate) struct Course<'a> {
    job: Job<'a>,
    pub ops: Vec<OpId>,
    /// The cost of the first so many steps.
    costs: Vec<u128>,
    /// Where the state after so many steps begins in `states`, so that a change moves no other state.
    places: Vec<usize>,
    states: Vec<u64>,
    _held: Held<'a>,
}

impl<'a> Course<'a> {
    /// Replays those of a route's operators that the job's task has. Gives `None` if that is not
    /// a plan.
    pub async fn new(job: Job<'a>, route: &[OpId]) -> Option<Self> {
        let ops: Vec<_> = route.iter().filter_map(|&op| job.own(op)).collect();
        let (count, words) = (ops.len() + 1, job.task.words);
        let held = job.pace.hold(count.saturating_mul(8 * words + 40));
        let mut course = Self {
            job,
            ops: ops.clone(),
            costs: vec![0; count],
            places: (0..count).map(|steps| steps * words).collect(),
            states: vec![0; count * words],
            _held: held,
        };
        course.states[..words].copy_from_slice(job.start);
        course.replay(0, &ops).await?;
        job.is_goal(course.state(ops.len())).then_some(course)
    }

    /// Overwrites the steps that follow the first `kept`, unless one of `ops` cannot be taken.
    async fn replay(&mut self, kept: usize, ops: &[OpId]) -> Option<()> {
        let (task, mut scratch) = (self.job.task, Scratch::default());
        let mut next = self.job.start.to_vec();
        for (step, &op) in (kept..).zip(ops) {
            let cost = (task.try_step(op, self.state(step), &mut next, &mut scratch)).ok()??;
            (self.ops[step], self.costs[step + 1]) = (op, self.costs[step] + u128::from(cost));
            self.states[self.places[step + 1]..][..task.words].copy_from_slice(&next);
            self.job.pace.work(task.step_work()).await;
        }
        Some(())
    }

    /// Puts fewer `ops` in the place of some `steps`. The later steps must find their state as it was.
    async fn splice(&mut self, steps: Range<usize>, ops: &[OpId]) {
        let (end, old_cost) = (steps.start + ops.len(), self.costs[steps.end]);
        let replayed = self.replay(steps.start, ops).await;
        debug_assert!(replayed.is_some(), "the mended steps have been tried");
        self.ops.drain(end..steps.end);
        self.costs.drain(end + 1..=steps.end);
        self.places.drain(end + 1..=steps.end);
        let saved = old_cost - self.costs[end];
        (self.costs[end + 1..].iter_mut()).for_each(|cost| *cost -= saved);
        self.job.pace.work(self.ops.len() - end).await;
    }

    /// The state after so many steps.
    pub fn state(&self, steps: usize) -> &[u64] {
        &self.states[self.places[steps]..][..self.job.task.words]
    }

    pub fn cost(&self) -> u128 {
        self.costs[self.ops.len()]
    }

    pub fn is_free(&self, step: usize) -> bool {
        self.costs[step] == self.costs[step + 1]
    }

    pub fn route(&self) -> Route {
        self.ops.iter().map(|&op| self.job.origin(op)).collect()
    }

    /// A plan for this job, shortened until nothing more can be left out, or for about `work` units.
    /// Without a graph, no step is replaced by another.
    pub async fn shortened(
        job: Job<'a>,
        graph: Option<&Graph<'_>>,
        route: &[OpId],
        work: u64,
    ) -> Result<Self, Invalid> {
        let course = Self::new(job, route).await;
        let mut course = course.ok_or_else(|| fault("a search gave a wrong plan"))?;
        course.shorten(graph, work).await;
        Ok(course)
    }

    async fn shorten(&mut self, graph: Option<&Graph<'_>>, work: u64) {
        let pace = self.job.pace;
        let until = pace.spent().saturating_add(work);
        let mut mender = Mender::new(self, graph);
        // Detours are many and quick to find, so they must not wait for the dearer attempts.
        for mends in [DETOUR_MENDS, usize::MAX] {
            let (mut at, mut failures) = (0, 0);
            while failures < self.ops.len() && pace.spent() < until {
                at %= self.ops.len();
                let steps = at..at + 1;
                if mender.leave_out(self, Omission { steps, mends }).await {
                    failures = 0;
                } else {
                    // Leaving out another of a run of equal steps would give the same sequence.
                    let run = self.ops[at..]
                        .iter()
                        .take_while(|&&op| op == self.ops[at])
                        .count();
                    (at, failures) = (at + run, failures + run);
                }
            }
            mender.doomed.clear();
        }
    }

    /// For each step, a goal that it makes true and that no later step may.
    fn settled_goals(&self) -> Vec<Option<FactId>> {
        let (task, goals) = (self.job.task, &self.job.goal.facts);
        let mut is_later = vec![false; goals.len()];
        let mut settled = vec![None; self.ops.len()];
        for (&op, settled) in self.ops.iter().zip(&mut settled).rev() {
            for fact in task.ops.possible_effects(op) {
                if let Ok(goal) = goals.binary_search(&fact)
                    && !std::mem::replace(&mut is_later[goal], true)
                {
                    *settled = Some(fact);
                }
            }
        }
        self.job.pace.charge(16 * self.ops.len());
        settled
    }
}

/// Steps to leave out of a plan.
pub(crate) struct Omission {
    pub steps: Range<usize>,
    /// So many later steps that no longer apply may be left out too, or replaced.
    pub mends: usize,
}

pub(crate) struct Mender<'a> {
    job: Job<'a>,
    graph: Option<&'a Graph<'a>>,
    changes: Changes<'a>,
    state: Vec<u64>,
    next: Vec<u64>,
    scratch: Scratch,
    /// The new steps, from the place of the first that is left out.
    ops: Vec<OpId>,
    /// The place of the old step behind each of them.
    sources: Vec<usize>,
    /// See [`Course::settled_goals`]. It only ends hopeless attempts early, so it may grow stale.
    settled: Vec<Option<FactId>>,
    /// Hashes of the places, states and savings from which the rest of the plan has failed. Leaving
    /// out any turn of a loop comes to the same, so without them a long one would take quadratic time.
    doomed: FxHashSet<u64>,
}

impl<'a> Mender<'a> {
    pub fn new(course: &Course<'a>, graph: Option<&'a Graph<'a>>) -> Self {
        let job = course.job;
        Self {
            job,
            graph,
            changes: Changes::new(&job.task.vars, job.task.words),
            state: job.start.to_vec(),
            next: job.start.to_vec(),
            scratch: Scratch::default(),
            ops: Vec::new(),
            sources: Vec::new(),
            settled: course.settled_goals(),
            doomed: FxHashSet::default(),
        }
    }

    /// Leaves steps out of a plan if the result is one that costs no more, and says whether it did.
    pub async fn leave_out(&mut self, course: &mut Course<'_>, omission: Omission) -> bool {
        let from = omission.steps.start;
        if self.doomed.len() > DOOMED_PER_STEP * course.ops.len() {
            self.doomed.clear();
        }
        let Some(end) = self.mend(course, omission).await else {
            return false;
        };
        course.splice(from..end, &self.ops).await;
        let settled = Vec::from_iter(self.sources.iter().map(|&step| self.settled[step]));
        self.settled.splice(from..end, settled);
        self.doomed = FxHashSet::default();
        true
    }

    /// Finds the new steps, and gives the end of the old ones that they replace.
    async fn mend(&mut self, old: &Course<'_>, omission: Omission) -> Option<usize> {
        let (job, Omission { steps, mut mends }) = (self.job, omission);
        self.state.copy_from_slice(old.state(steps.start));
        self.ops.clear();
        self.sources.clear();
        let mut cost = old.costs[steps.start];
        for (step, &op) in old.ops.iter().enumerate().skip(steps.start) {
            let target = old.state(step + 1);
            if step >= steps.end {
                let op = job.case_in(op, &self.state);
                let taken = match self.try_step(op) {
                    Some(cost) => Some((op, cost)),
                    None => {
                        mends = mends.checked_sub(1)?;
                        self.substitute(op, target)
                    }
                };
                if let Some((op, more)) = taken {
                    std::mem::swap(&mut self.state, &mut self.next);
                    self.ops.push(op);
                    self.sources.push(step);
                    cost += u128::from(more);
                }
            }
            if self.state == target {
                return (cost <= old.costs[step + 1]).then_some(step + 1);
            }
            job.pace.work(4).await;
            if self.settled[step].is_some_and(|goal| !job.task.vars.holds(goal, &self.state)) {
                return None;
            }
            if step >= steps.end && step % DOOMED_EVERY == 0 && !job.task.numbers.is_empty() {
                let saved = old.costs[step + 1].wrapping_sub(cost) as u64;
                let words = self.state.iter().copied().chain([step as u64, saved]);
                if !self.doomed.insert(hash(words)) {
                    return None;
                }
            }
        }
        let is_plan = job.task.satisfies(&self.state, job.goal) == Ok(true);
        (cost <= old.cost() && is_plan).then_some(old.ops.len())
    }

    /// Puts the result of a step in `next`, and gives its cost.
    fn try_step(&mut self, op: OpId) -> Option<u64> {
        let task = self.job.task;
        self.job.pace.charge(task.step_work());
        (task.try_step(op, &self.state, &mut self.next, &mut self.scratch)).ok()?
    }

    /// Takes the step that shares an effect with `op` and leads nearest to `target`, if that is
    /// nearer than staying.
    fn substitute(&mut self, op: OpId, target: &[u64]) -> Option<(OpId, u64)> {
        let (task, graph) = (self.job.task, self.graph?);
        let mut best = None;
        for &fact in &task.ops.effects[op] {
            let prop = graph.relaxed.prop_of[fact as usize];
            if prop == NONE || task.vars.holds(fact, &self.state) {
                continue;
            }
            self.job.pace.charge(2 * graph.achievers[prop].len());
            for &action in &graph.achievers[prop] {
                let other = graph.relaxed.ops[action as usize];
                if other != NONE
                    && task.vars.all_hold(&task.ops.pre[other], &self.state)
                    && let Some(cost) = self.try_step(other)
                {
                    self.changes.compare(&self.next, target);
                    let rank = (self.changes.facts.len(), cost, other);
                    best = Some(best.map_or(rank, |best| rank.min(best)));
                }
            }
        }
        let (distance, _, other) = best?;
        self.changes.compare(&self.state, target);
        if distance >= self.changes.facts.len() {
            return None;
        }
        Some((other, self.try_step(other)?))
    }
}
