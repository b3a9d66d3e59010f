//! What the wishes are worth in a state, in the units of the task's costs.

use crate::ground::Wishes;
use crate::model::Wish;
use crate::task::{Guard, Task, Test};

/// A position among the wishes that are worth something.
pub(super) type WishId = u32;

/// The wishes that are worth something.
pub(super) struct Valuation<'a> {
    task: &'a Task,
    pub written: Vec<&'a Wish>,
    pub guards: Vec<&'a Guard>,
    pub worths: Vec<u64>,
    pub total: u64,
    /// The work of testing them all.
    pub work: usize,
}

impl<'a> Valuation<'a> {
    pub fn new(task: &'a Task, wishes: &'a Wishes, mut worths: Vec<u64>) -> Self {
        let kept = (0..worths.len()).filter(|&at| worths[at] > 0);
        let (written, guards): (_, Vec<_>) =
            (kept.map(|at| (&wishes.written[at], &wishes.guards[at]))).unzip();
        worths.retain(|&worth| worth > 0);
        Self {
            task,
            written,
            work: guards.iter().map(|guard| 1 + guard.rest.size()).sum(),
            guards,
            total: worths.iter().copied().fold(0, u64::saturating_add),
            worths,
        }
    }

    pub fn len(&self) -> usize {
        self.worths.len()
    }

    pub fn ids(&self) -> std::ops::Range<WishId> {
        0..self.len() as WishId
    }

    #[inline]
    pub fn worth(&self, wish: WishId) -> u64 {
        self.worths[wish as usize]
    }

    #[inline]
    pub fn holds(&self, wish: WishId, state: &[u64]) -> bool {
        self.guards[wish as usize].holds(&self.task.vars, state) == Ok(true)
    }

    pub fn held(&self, state: &[u64]) -> Vec<WishId> {
        self.ids().filter(|&wish| self.holds(wish, state)).collect()
    }

    /// The worth of those that do not hold.
    #[inline]
    pub fn missed(&self, state: &[u64]) -> u64 {
        let missed = self.ids().filter(|&wish| !self.holds(wish, state));
        missed.fold(0, |sum, wish| sum.saturating_add(self.worth(wish)))
    }

    pub fn test(&self, wish: WishId) -> Test {
        self.guards[wish as usize].to_test()
    }

    /// A goal that demands some wishes too.
    pub fn joined(&self, goal: &Guard, wishes: &[WishId]) -> Guard {
        let mut joined = goal.clone();
        joined.extend(wishes.iter().map(|&wish| self.test(wish)), &self.task.vars);
        joined
    }

    /// A goal that reads all that the real one and the wishes read, for analyses. It may never hold.
    pub fn everything(&self, goal: &Guard) -> Guard {
        let wishes = self.ids().map(|wish| self.test(wish));
        Guard {
            facts: Vec::new(),
            rest: Test::And(wishes.chain([goal.to_test()]).collect()),
        }
    }
}
