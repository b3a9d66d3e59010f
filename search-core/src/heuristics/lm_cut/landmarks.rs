//! Remembers the landmarks of states, which their successors share.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::search::engine::Id;
use crate::task::{Lists, OpId};

/// Beyond this, everything is forgotten, which costs only time.
const MOST_BYTES: usize = 64 << 20;

/// A landmark is a value and some operators with a share of their cost each, such that the shares
/// of the steps of any plan add up to at least the value.
#[derive(Debug, Default)]
pub(super) struct Landmarks {
    values: Vec<u64>,
    ops: Lists<OpId>,
    /// Beside the items of `ops`. Without it, each share is the whole value.
    shares: Option<Vec<u32>>,
    /// The landmarks of each state, as a part of `listed`.
    states: FxHashMap<Id, Range<u32>>,
    listed: Vec<u32>,
    current: Vec<u32>,
    total: u64,
}

impl Landmarks {
    pub fn new(fractional: bool) -> Self {
        Self {
            shares: fractional.then(Vec::new),
            ..Self::default()
        }
    }

    pub fn forget(&mut self) {
        *self = Self::new(self.shares.is_some());
    }

    #[inline]
    pub fn has(&self, id: Id) -> bool {
        self.states.contains_key(&id)
    }

    /// The sum of the current landmarks' values.
    #[inline]
    pub fn total(&self) -> u64 {
        self.total
    }

    /// Makes current the landmarks of a state, but for those that some steps from it serve, and takes
    /// their shares out of `left`. Gives the work done.
    pub fn inherit(&mut self, source: Option<(Id, &[OpId])>, left: &mut [u32]) -> usize {
        self.current.clear();
        self.total = 0;
        let Some((listed, steps)) = source.and_then(|(id, ops)| Some((self.states.get(&id)?, ops)))
        else {
            return 0;
        };
        let mut work = 32;
        for &landmark in &self.listed[listed.start as usize..listed.end as usize] {
            let (ops, value) = (&self.ops[landmark], self.values[landmark as usize]);
            work += 4 + ops.len() / 2;
            if steps.iter().any(|op| ops.contains(op)) {
                continue;
            }
            self.current.push(landmark);
            self.total = self.total.saturating_add(value);
            match &self.shares {
                None => ops.iter().for_each(|&op| left[op as usize] -= value as u32),
                Some(shares) => {
                    for (&op, share) in ops.iter().zip(&shares[self.ops.range(landmark)]) {
                        left[op as usize] -= share;
                    }
                }
            }
        }
        work
    }

    pub fn add(&mut self, value: u64, shares: impl Iterator<Item = (OpId, u32)> + Clone) {
        if let Some(all) = &mut self.shares {
            all.extend(shares.clone().map(|(_, share)| share));
        }
        self.current.push(self.ops.push(shares.map(|(op, _)| op)));
        self.values.push(value);
        self.total = self.total.saturating_add(value);
    }

    /// Files the current landmarks under a state.
    pub fn keep_for(&mut self, id: Id) {
        if self.bytes() > MOST_BYTES {
            *self = Self {
                total: self.total,
                ..Self::new(self.shares.is_some())
            };
            return;
        }
        let start = self.listed.len() as u32;
        self.listed.extend_from_slice(&self.current);
        self.states.insert(id, start..self.listed.len() as u32);
    }

    pub fn bytes(&self) -> usize {
        let shares = self.shares.as_deref().map_or(0, size_of_val);
        let states = self.states.len() * 3 / 2 * size_of::<(Id, Range<u32>)>();
        size_of_val(&*self.values) + self.ops.bytes() + shares + states + size_of_val(&*self.listed)
    }
}
