//! Turns `f64` costs into the integers that the planner adds.
//!
//! Costs that are all short decimals become small exact multiples of one unit. Any others are
//! rounded to a unit so fine that the error in a plan's cost stays below a relative 1e-9.

use search_model::real::{decode, encode};

use super::{Expr, Failure, Interval, OpId, Operators, Task, Variables, Word};
use crate::model::{Arithmetic, Unary};

/// Decimals of up to this many places are kept exact.
const MOST_PLACES: u32 = 9;
/// How far a product such as `0.1 * 3.0` may be from the decimal that it is taken for.
const NOISE: f64 = 1e-13;
/// The cheapest step gets this many units, so that rounding two plans errs by less than 1e-9.
const FEWEST_UNITS: f64 = (1_u64 << 31) as f64;
/// A cost that depends on the state may fall this far below its value at the start.
const ROOM_TO_FALL: f64 = 16.0;
/// The median step gets no more units, so that a plan of 250,000 of them fits a `u64`.
const MOST_USUAL_UNITS: f64 = (1_u64 << 46) as f64;
/// The dearest step gets no more units, so that a plan can take it 16 times.
const MOST_UNITS: f64 = (1_u64 << 60) as f64;

/// The `f64` cost of each operator of a task.
#[derive(Debug)]
pub(crate) struct RealCosts {
    costs: Vec<Expr>,
    /// The units that make 1.
    scale: f64,
}

impl RealCosts {
    /// Takes the costs out of operators that were given `f64`s, and leaves integers in their place.
    /// The unit suits the `worths` of wishes too, which are given as words.
    pub fn take_from(
        ops: &mut Operators,
        worths: impl Iterator<Item = i64>,
        start: &[u64],
    ) -> Self {
        let cost = |op| match ops.extra(op).and_then(|extra| extra.cost.as_ref()) {
            Some(varying) => varying.clone(),
            None => Expr::Constant(ops.costs[op as usize] as i64),
        };
        let costs: Vec<_> = ops.ids().map(cost).collect();
        let scale = Amounts::scale(&costs, worths, start);
        ops.reprice(|cost| in_units(cost, scale));
        Self { costs, scale }
    }

    /// What a step from `before` costs.
    pub fn of(&self, op: OpId, vars: &Variables, before: &[u64]) -> Result<f64, Failure> {
        match self.costs[op as usize].value(vars, before)? {
            ..0 => Err(Failure::NegativeCost),
            cost => Ok(decode(cost)),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.costs) + self.costs.iter().map(Expr::heap_bytes).sum::<usize>()
    }

    /// Each worth in a unit that suits the steps too, and the task in that unit if it has another.
    pub fn beside(&self, worths: &[f64], task: &Task, start: &[u64]) -> (Vec<u64>, Option<Task>) {
        let words = worths.iter().map(|&worth| encode(worth));
        let scale = Amounts::scale(&self.costs, words, start);
        let repriced = (scale != self.scale).then(|| {
            let (mut task, ratio) = (task.clone(), scale / self.scale);
            task.ops
                .reprice(|units| in_units(units.unary(Unary::ToReal), ratio));
            task
        });
        let units = worths.iter().map(|worth| (worth * scale).round() as u64);
        (units.collect(), repriced)
    }
}

fn in_units(cost: Expr, scale: f64) -> Expr {
    match cost {
        Expr::Constant(..0) => Expr::Constant(-1),
        _ => {
            let scale = Expr::Constant(encode(scale));
            Expr::binary(Arithmetic::RealMultiply, cost, scale).unary(Unary::Round)
        }
    }
}

/// All that a plan may pay for: its steps, and the wishes that it misses.
struct Amounts<'a>(&'a [Expr], Vec<Expr>);

impl<'a> Amounts<'a> {
    fn scale(costs: &'a [Expr], worths: impl Iterator<Item = i64>, start: &[u64]) -> f64 {
        let amounts = Self(costs, worths.map(Expr::Constant).collect());
        (amounts.decimal_scale()).unwrap_or_else(|| amounts.fine_scale(start))
    }

    fn iter(&self) -> impl Iterator<Item = &Expr> {
        self.0.iter().chain(&self.1)
    }

    /// The least power of ten that makes every cost whole, if there is one.
    fn decimal_scale(&self) -> Option<f64> {
        let is_whole = |cost: &Expr, scale: f64| match *cost {
            Expr::Constant(cost) => {
                let units = decode(cost.max(0)) * scale;
                units <= MOST_USUAL_UNITS && (units - units.round()).abs() <= NOISE * units
            }
            _ => false,
        };
        let mut scales = (0..=MOST_PLACES).map(|places| 10_u64.pow(places) as f64);
        scales.find(|&scale| self.iter().all(|cost| is_whole(cost, scale)))
    }

    /// A power of two, judged by what the steps cost with the numbers as they are at the start.
    fn fine_scale(&self, start: &[u64]) -> f64 {
        let at_start = |word: Word| Interval::point(start[word as usize] as i64);
        let ends = self.iter().map(|cost| cost.bounds(&at_start));
        let ends = ends.flat_map(|range| [range.least, range.most].map(decode));
        let mut sizes: Vec<f64> = ends.filter(|&end| end > 0.0 && end.is_finite()).collect();
        if sizes.is_empty() {
            sizes.push(1.0);
        }
        sizes.sort_unstable_by(f64::total_cmp);
        let [least, usual, most] = [0, sizes.len() / 2, sizes.len() - 1].map(|at| sizes[at]);
        let are_fixed = self.iter().all(|cost| matches!(cost, Expr::Constant(_)));
        let fewest = FEWEST_UNITS * if are_fixed { 1.0 } else { ROOM_TO_FALL };
        let all_wishes = self
            .1
            .iter()
            .map(|worth| decode(worth.bounds(&at_start).most));
        let most = all_wishes.sum::<f64>().clamp(most, f64::MAX);
        let scale = (2.0 * fewest / least)
            .min(MOST_USUAL_UNITS / usual)
            .min(MOST_UNITS / most);
        power_of_two_below(scale.min(f64::MAX))
    }
}

/// Multiplying by it is exact, and it is the same on every platform.
fn power_of_two_below(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}
