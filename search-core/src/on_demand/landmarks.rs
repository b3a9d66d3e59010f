//! A very cheap estimate for a problem without a map, from the facts in one word of the state.
//!
//! A literal of the goal that does not hold must be achieved. So must each literal that all its
//! achievers need, if that does not hold either, and so on: these are the necessary orderings of
//! Hoffmann, Porteous and Sebastia. Each step shares its cost among those that it achieves, as in
//! Karpas and Domshlak's uniform partitioning, which makes the sum consistent.

use super::steps::{Run, Step, Steps};
use crate::task::Write;

/// The literals of one word: its true bits, and above them its false ones.
type Literals = u128;

#[inline(always)]
fn literals(mask: u64, bits: u64) -> Literals {
    Literals::from(bits & mask) | Literals::from(!bits & mask) << 64
}

fn each(mut set: Literals) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

#[derive(Default)]
pub(super) struct Landmarks {
    word: usize,
    /// If there are none, neither is there an estimate.
    goal: Literals,
    /// For each literal, what all its achievers need, and the least share of their costs.
    table: Vec<(Literals, f64)>,
    /// What each step needs and achieves, and its cost.
    steps: Vec<(Literals, Literals, f64)>,
}

impl Landmarks {
    pub fn clear(&mut self) {
        self.goal = 0;
    }

    /// `own` must be all the steps that there are.
    pub fn find(&mut self, steps: &Steps, own: Run, goal: u32) {
        let goal = &steps.all[goal as usize];
        let mut checks = goal.checks.of(&steps.checks).iter();
        let Some(word) = checks.find(|it| it.mask != u64::MAX).map(|it| it.word) else {
            return;
        };
        let needs = |step: &Step| {
            let checks = step
                .checks
                .of(&steps.checks)
                .iter()
                .filter(|it| it.word == word);
            checks.fold(0, |all, check| all | literals(check.mask, check.least))
        };
        self.table.resize(Literals::BITS as usize, (0, 0.0));
        self.steps.clear();
        for step in own.of(&steps.all) {
            let extra = step.extra.map(|at| &steps.extras[at as usize]);
            let is_fact = |write: &Write| write.fact().is_some();
            if step.is_pending || extra.is_some_and(|it| it.writes().any(is_fact)) {
                return;
            }
            let changes = step
                .changes
                .of(&steps.changes)
                .iter()
                .filter(|it| it.word == word);
            let gains = changes.fold(0, |all, it| all | literals(!it.keep, it.add as u64));
            self.steps
                .push((needs(step), gains & !needs(step), step.cost));
        }
        let (mut found, mut open) = (needs(goal), needs(goal));
        while open != 0 {
            let literal = open.trailing_zeros();
            let achievers = self.steps.iter().filter(|step| step.1 >> literal & 1 == 1);
            let shared = achievers
                .map(|step| step.0)
                .reduce(|a, b| a & b)
                .unwrap_or(0);
            self.table[literal as usize] = (shared, f64::INFINITY);
            open = open & (open - 1) | shared & !found;
            found |= shared;
        }
        for &(_, gains, cost) in &self.steps {
            let share = cost / f64::from((gains & found).count_ones());
            let share = if steps.has_real_costs {
                share
            } else {
                share.floor()
            };
            for literal in each(gains & found) {
                self.table[literal].1 = self.table[literal].1.min(share);
            }
        }
        (self.word, self.goal) = (word as usize, needs(goal));
    }

    #[inline]
    pub fn is_informed(&self) -> bool {
        self.goal != 0
    }

    /// It is infinite if the goal is out of reach.
    #[inline]
    pub fn estimate(&self, state: &[u64]) -> f64 {
        let mut unmet = !literals(u64::MAX, state[self.word]);
        let (mut open, mut total) = (self.goal & unmet, 0.0);
        while open != 0 {
            unmet &= !open;
            let (needs, share) = self.table[open.trailing_zeros() as usize];
            open = open & (open - 1) | needs & unmet;
            total += share;
        }
        total
    }
}
