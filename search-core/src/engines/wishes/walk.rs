//! Steps that have been taken from the start.

use crate::job::Job;
use crate::task::{OpId, Packed};

/// Steps from the start, and where they lead.
#[derive(Clone)]
pub(super) struct Walk {
    pub route: Vec<OpId>,
    pub state: Packed,
    pub cost: u64,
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
            walk: Walk {
                route: Vec::new(),
                state: job.start.into(),
                cost: 0,
            },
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
        self.walk.route.truncate(steps);
        self.walk.cost = cost;
        (self.walk.state).copy_from_slice(&self.states[self.states.len() - words..]);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.states) + size_of_val(&*self.walk.route)
    }
}
