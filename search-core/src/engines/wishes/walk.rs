//! Steps that have been taken from the start.

use crate::job::Job;
use crate::task::{OpId, Packed, Scratch};

/// Steps from the start, and where they lead.
#[derive(Clone)]
pub(super) struct Walk {
    pub route: Vec<OpId>,
    pub state: Packed,
    pub cost: u64,
}

impl Walk {
    pub fn new(job: Job<'_>) -> Self {
        Self {
            route: Vec::new(),
            state: job.start.into(),
            cost: 0,
        }
    }

    /// Takes a step if it applies, and says whether it did. `next` is room for a state.
    #[inline]
    pub fn take(
        &mut self,
        job: Job<'_>,
        op: OpId,
        (next, scratch): (&mut [u64], &mut Scratch),
    ) -> bool {
        job.pace.charge(8 + job.task.step_work());
        let op = job.case_in(op, &self.state);
        let Ok(Some(cost)) = job.task.try_step(op, &self.state, next, scratch) else {
            return false;
        };
        self.state.copy_from_slice(next);
        self.cost = self.cost.saturating_add(cost);
        self.route.push(op);
        true
    }

    /// Keeps only its first steps, which have this cost and lead to this state.
    pub fn go_back(&mut self, steps: usize, cost: u64, state: &[u64]) {
        self.route.truncate(steps);
        self.cost = cost;
        self.state.copy_from_slice(state);
    }
}

/// A walk that can go back to each of its stops.
pub(super) struct Trail {
    pub walk: Walk,
    /// The steps and the cost up to each stop, beginning with the start.
    marks: Vec<(usize, u64)>,
    states: Vec<u64>,
}

impl Trail {
    pub fn new(job: Job<'_>) -> Self {
        Self {
            walk: Walk::new(job),
            marks: vec![(0, 0)],
            states: job.start.to_vec(),
        }
    }

    /// Makes the end of the walk a stop.
    pub fn mark(&mut self) {
        self.marks.push((self.walk.route.len(), self.walk.cost));
        self.states.extend_from_slice(&self.walk.state);
    }

    /// Forgets the last stop, which is not the start, and goes back to the one before.
    pub fn retreat(&mut self) {
        let words = self.walk.state.len();
        self.marks.pop();
        self.states.truncate(self.marks.len() * words);
        let (steps, cost) = self.marks[self.marks.len() - 1];
        self.walk
            .go_back(steps, cost, &self.states[self.states.len() - words..]);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.states) + size_of_val(&*self.walk.route)
    }
}
