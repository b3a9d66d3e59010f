//! Checks what the simplex method says, in exact integers, so that it can serve as a proof.
//!
//! A factor for each row makes one inequality of them all. If no column adds more to that than it
//! costs, its `least` bounds the cost of every solution. If none adds anything and its `least` is
//! positive, there is no solution (Farkas's lemma). The program's numbers must be whole.

use super::simplex::Program;
use crate::pace::Pace;

/// The greatest common denominator that is looked for, and the one used where there is none.
const FINEST: f64 = (1_u64 << 40) as f64;
/// How near a fraction must be to stand for a factor.
const NEAR: f64 = 1e-9;
/// Prices that are no simple fractions are lowered by this factor, which outweighs their errors.
const CAUTION: f64 = 1.0 - 1e-7;

/// Whole factors for some rows, over one denominator.
#[derive(Debug, Default)]
pub(crate) struct Certificate {
    factors: Vec<(u32, i128)>,
    denominator: i128,
    /// What each column adds. All zero between checks.
    totals: Vec<i128>,
}

impl Certificate {
    /// Adopts these prices if they are right, and otherwise ones that prove a bound of nought.
    pub fn adopt_prices(&mut self, program: &Program, prices: &[f64], pace: &Pace) {
        let is_right = |this: &mut Self, denominator, scale| {
            this.round(prices, denominator, scale);
            this.check(program, true, pace) == Some(true)
        };
        if !denominator(prices).is_some_and(|denominator| is_right(self, denominator, 1.0))
            && !is_right(self, FINEST, CAUTION)
        {
            self.factors.clear();
        }
    }

    /// A cost that no solution is below, by the adopted prices, for any `least`.
    pub fn bound(&self, least: impl Fn(u32) -> Option<i128>, pace: &Pace) -> u64 {
        pace.charge(16 + 4 * self.factors.len());
        let total = self.total(least).unwrap_or(0).max(0) as u128;
        let bound = total.div_ceil(self.denominator.max(1) as u128);
        bound.try_into().unwrap_or(u64::MAX)
    }

    /// The adopted price of each row that has one, and their denominator.
    pub fn prices(&self) -> (&[(u32, i128)], i128) {
        (&self.factors, self.denominator.max(1))
    }

    /// Whether a ray proves that there is no solution. The adopted prices are lost.
    pub fn refutes(
        &mut self,
        program: &Program,
        ray: &[f64],
        least: impl Fn(u32) -> Option<i128>,
        pace: &Pace,
    ) -> bool {
        let is_proof = denominator(ray).is_some_and(|denominator| {
            self.round(ray, denominator, 1.0);
            self.check(program, false, pace) == Some(true) && self.total(least) > Some(0)
        });
        self.factors.clear();
        is_proof
    }

    fn round(&mut self, factors: &[f64], denominator: f64, scale: f64) {
        let positive = (0..).zip(factors).filter(|entry| *entry.1 > 0.0);
        let whole =
            positive.map(|(row, factor)| (row, (factor * scale * denominator).round() as i128));
        self.factors.clear();
        self.factors.extend(whole.filter(|entry| entry.1 > 0));
        self.denominator = denominator as i128;
    }

    fn total(&self, least: impl Fn(u32) -> Option<i128>) -> Option<i128> {
        let add = |total: i128, &(row, factor): &(u32, i128)| {
            total.checked_add(factor.checked_mul(least(row)?)?)
        };
        self.factors.iter().try_fold(0, add)
    }

    /// Whether no column adds more than its cost, or else more than nothing. `None` is overflow.
    fn check(&mut self, program: &Program, by_cost: bool, pace: &Pace) -> Option<bool> {
        self.totals.clear();
        self.totals.resize(program.costs.len(), 0);
        for &(row, factor) in &self.factors {
            pace.charge(4 + 3 * program.row(row as usize).len());
            for (column, weight) in program.row(row as usize) {
                let total = &mut self.totals[column as usize];
                *total = total.checked_add(factor.checked_mul((weight as i64).into())?)?;
            }
        }
        pace.charge(self.totals.len());
        let allowed = |cost: f64| i128::from(cost as i64) * self.denominator * i128::from(by_cost);
        let mut columns = self.totals.iter().zip(&program.costs);
        Some(
            columns
                .all(|(&total, &cost)| total <= 0 || cost.is_infinite() || total <= allowed(cost)),
        )
    }
}

/// A small number that makes all of these whole, by continued fractions.
fn denominator(factors: &[f64]) -> Option<f64> {
    let mut common = 1.0;
    for &factor in factors.iter().filter(|&&factor| factor > 0.0) {
        let value = factor * common;
        let (mut rest, mut last, mut own) = (value, 0.0, 1.0_f64);
        while ((value * own).round() - value * own).abs() > NEAR * own * common * factor.max(1.0) {
            rest = rest.fract().recip();
            (last, own) = (own, rest.floor() * own + last);
            (own * common < FINEST).then_some(())?;
        }
        common *= own;
    }
    Some(common)
}
