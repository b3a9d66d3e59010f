//! The true distances of a ground task, by trying every operator in every state.

use rustc_hash::FxHashMap;

use crate::job::Job;
use crate::task::{OpId, Scratch};

pub struct Truth {
    /// Those that it was explored from come first.
    pub states: Vec<Vec<u64>>,
    pub ids: FxHashMap<Vec<u64>, usize>,
    /// The operator, the target and the cost of each step from each state.
    pub moves: Vec<Vec<(OpId, usize, u64)>>,
    pub distances: Vec<Option<u64>>,
}

impl Truth {
    pub fn explore(job: Job<'_>, from: impl IntoIterator<Item = Vec<u64>>) -> Self {
        let mut truth = Self {
            states: Vec::new(),
            ids: FxHashMap::default(),
            moves: Vec::new(),
            distances: Vec::new(),
        };
        from.into_iter().for_each(|state| _ = truth.id(&state));
        let (mut next, mut scratch) = (job.start.to_vec(), Scratch::default());
        while let Some(state) = truth.states.get(truth.moves.len()).cloned() {
            let step = |op| {
                let cost = job
                    .task
                    .try_step(op, &state, &mut next, &mut scratch)
                    .ok()??;
                Some((op, truth.id(&next), cost))
            };
            let moves = job.task.ops.ids().filter_map(step).collect();
            truth.moves.push(moves);
        }
        truth.distances = truth.distances_by(job, &truth.moves);
        truth
    }

    /// The distances if these were the steps.
    pub fn distances_by(
        &self,
        job: Job<'_>,
        moves: &[Vec<(OpId, usize, u64)>],
    ) -> Vec<Option<u64>> {
        let is_goal = |state: &Vec<u64>| job.is_goal(state).then_some(0);
        let mut distances: Vec<_> = self.states.iter().map(is_goal).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, moves) in moves.iter().enumerate().rev() {
                let through = moves
                    .iter()
                    .filter_map(|&(_, to, cost)| Some(distances[to]? + cost));
                let least = through.chain(distances[id]).min();
                changed |= std::mem::replace(&mut distances[id], least) != least;
            }
        }
        distances
    }

    fn id(&mut self, state: &[u64]) -> usize {
        self.ids.get(state).copied().unwrap_or_else(|| {
            self.ids.insert(state.to_vec(), self.states.len());
            self.states.push(state.to_vec());
            self.states.len() - 1
        })
    }

    /// Whether an estimate, where `None` is a dead end, is no more than the distance of a state.
    pub fn admits(&self, id: usize, estimate: Option<u64>) -> bool {
        self.distances[id]
            .is_none_or(|distance| estimate.is_some_and(|estimate| estimate <= distance))
    }

    /// The cost of a plan from the first state, if it is one.
    pub fn cost_of(&self, job: Job<'_>, route: &[OpId]) -> Option<u64> {
        let (id, total) = self.follow(0, route, |op| job.origin(op))?;
        job.is_goal(&self.states[id]).then_some(total)
    }

    /// Where some steps lead from a state and what they cost, if they can be taken. They are given
    /// by what `name` makes of an operator.
    pub fn follow(
        &self,
        from: usize,
        steps: &[OpId],
        name: impl Fn(OpId) -> OpId,
    ) -> Option<(usize, u64)> {
        steps.iter().try_fold((from, 0), |(id, total), &op| {
            let &(_, to, cost) = self.moves[id].iter().find(|step| name(step.0) == op)?;
            Some((to, total + cost))
        })
    }
}
