//! One measure of effort for what steps cost and what they take of the budgets. It only guides.

use std::ops::{Add, Sub};

use super::WishJob;
use super::budgets::{Budgets, MOST_BUDGETS};
use crate::task::OpId;

/// The effort of a step that takes nothing, so that fewer of them are better.
const IDLE_EFFORT: f32 = 1e-9;

/// What some steps take, in fractions of the worth of all wishes and of each budget at the start.
#[derive(Clone, Copy, Default)]
pub(super) struct Toll {
    /// The sum of the others.
    pub effort: f32,
    pub cost: f32,
    pub uses: [f32; MOST_BUDGETS],
}

impl Toll {
    #[inline]
    fn joined(self, other: Self, join: impl Fn(f32, f32) -> f32) -> Self {
        Self {
            effort: join(self.effort, other.effort),
            cost: join(self.cost, other.cost),
            uses: std::array::from_fn(|at| join(self.uses[at], other.uses[at])),
        }
    }
}

impl Add for Toll {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.joined(other, f32::add)
    }
}

impl Sub for Toll {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.joined(other, f32::sub)
    }
}

pub(super) struct Tariff<'a> {
    pub budgets: &'a Budgets,
    /// What turns a cost, and an amount of each budget, into a fraction.
    rates: (f64, [f64; MOST_BUDGETS]),
}

impl<'a> Tariff<'a> {
    pub fn new(it: WishJob<'_>, budgets: &'a Budgets) -> Self {
        let rate = |whole: f64| if whole > 0.0 { 1.0 / whole } else { 1.0 };
        let rates = (
            rate(it.wishes.total as f64),
            budgets.left(it.job.start).map(rate),
        );
        Self { budgets, rates }
    }

    /// An amount of cost or of worth, as a fraction.
    #[inline]
    pub fn fraction(&self, cost: u64) -> f32 {
        (cost as f64 * self.rates.0) as f32
    }

    /// The fraction of each budget that is left.
    pub fn left(&self, state: &[u64]) -> [f32; MOST_BUDGETS] {
        let (left, rates) = (self.budgets.left(state), self.rates.1);
        std::array::from_fn(|at| {
            if at < self.budgets.len() {
                (left[at] * rates[at]) as f32
            } else {
                1.0
            }
        })
    }

    #[inline]
    pub fn toll(&self, op: OpId, cost: u64) -> Toll {
        let (cost, amounts) = (self.fraction(cost), self.budgets.uses(op));
        let uses = std::array::from_fn(|at| (amounts[at] * self.rates.1[at]) as f32);
        let effort = cost + uses.iter().sum::<f32>() + IDLE_EFFORT;
        Toll { effort, cost, uses }
    }
}
