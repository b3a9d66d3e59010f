//! Which step each ground operator stands for.

use std::ops::Range;

use crate::task::{FactId, Lists, OpId};

/// A step has one operator, or one for each of its [cases](super::cases), which exclude each other.
#[derive(Debug)]
pub(super) struct Steps {
    /// The lifted operator and its arguments, sorted.
    keys: Lists<u32>,
    /// The facts that make each case. Later operators than it lists are whole steps.
    assumed: Lists<FactId>,
    /// Without counting cases.
    pub count: usize,
}

impl Steps {
    pub fn with_capacity(steps: usize, items: usize) -> Self {
        Self {
            keys: Lists::with_capacity(steps, items),
            assumed: Lists::default(),
            count: 0,
        }
    }

    #[inline]
    pub fn push(&mut self, key: &[u32], assumed: impl ExactSizeIterator<Item = FactId>) {
        let op = self.keys.push(key.iter().copied());
        let is_case = assumed.len() > 0;
        self.count += usize::from(!is_case || op == 0 || self.keys[op - 1] != *key);
        if is_case {
            while self.assumed.len() < op as usize {
                self.assumed.push([]);
            }
            self.assumed.push(assumed);
        }
    }

    #[inline]
    pub fn key(&self, op: OpId) -> &[u32] {
        &self.keys[op]
    }

    #[inline]
    pub fn assumed(&self, op: OpId) -> &[FactId] {
        self.assumed.get(op).unwrap_or_default()
    }

    /// The first operator of a step.
    pub fn find(&self, key: &[u32]) -> Option<OpId> {
        let op = self.first_where(|other| other >= key);
        (self.keys.get(op) == Some(key)).then_some(op)
    }

    /// All the operators of the step that `op` is a case of.
    pub fn siblings(&self, op: OpId) -> Range<OpId> {
        let key = self.key(op);
        self.first_where(|other| other >= key)..self.first_where(|other| other > key)
    }

    fn first_where(&self, is_past: impl Fn(&[u32]) -> bool) -> OpId {
        partition_point(0..self.keys.len() as OpId, |op| !is_past(&self.keys[op]))
    }

    /// The case of the same step as `op` that a state is in, given the fact that each variable has
    /// there by any of its facts. It is some case if the step applies in none.
    pub fn case_in(&self, op: OpId, present: impl Fn(FactId) -> FactId) -> OpId {
        if self.assumed(op).is_empty() {
            return op;
        }
        // The cases are the leaves of a decision tree, with its branches in the order of the facts.
        let is_earlier = |case| {
            let mut assumed = self.assumed(case).iter();
            assumed
                .find(|&&fact| fact != present(fact))
                .is_some_and(|&fact| fact < present(fact))
        };
        let cases = self.siblings(op);
        partition_point(cases.clone(), is_earlier).min(cases.end - 1)
    }

    pub fn bytes(&self) -> usize {
        self.keys.bytes() + self.assumed.bytes()
    }
}

/// The first of a range that is not `is_before`. Those that are must come first.
fn partition_point(
    Range { mut start, mut end }: Range<OpId>,
    is_before: impl Fn(OpId) -> bool,
) -> OpId {
    while start < end {
        let middle = start.midpoint(end);
        if is_before(middle) {
            start = middle + 1
        } else {
            end = middle
        }
    }
    start
}
