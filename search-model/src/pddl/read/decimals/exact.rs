//! A formula with fractions, as a fraction times a formula over integers.

use super::super::ratio::{Ratio, lcm};
use super::{Function, TICKS, approximate};
use crate::{Arithmetic, Number};

/// Any number may have this scale, which leaves room in an `i64` for values up to 9e9.
const SAFE_SCALE: i64 = 1_000_000_000;
/// A scaled number may start with this many units, and then grow a thousandfold.
const MOST_UNITS: f64 = (i64::MAX >> 10) as f64;

/// Whether so many units of `1 / scale` leave enough room in an `i64`. A very fine unit is for
/// numbers that are all very small.
pub(super) fn has_room(units: f64, scale: i64) -> bool {
    match scale {
        1 => true,
        ..=SAFE_SCALE => units <= MOST_UNITS,
        _ => units <= SAFE_SCALE as f64,
    }
}

/// The product of its two parts.
pub(super) struct Exact {
    pub(super) factor: Ratio,
    /// `None` stands for 1.
    integer: Option<Number>,
    /// About the greatest size of `integer` at the start.
    size: f64,
}

impl Exact {
    /// Gives `None` if the formula's values have no common denominator that is small enough.
    pub(super) fn of(number: &Number, functions: &[Function]) -> Option<Self> {
        match number {
            Number::Constant(value) => Some(Self::constant(Ratio::whole(*value))),
            Number::State(atom) => {
                let function = &functions[atom.symbol as usize];
                let scale = function.scale?;
                Some(Self {
                    factor: Ratio::new(1, scale.into())?,
                    integer: Some(number.clone()),
                    size: (function.size * scale as f64).max(1.0),
                })
            }
            Number::Binary(operation, left, divisor) => {
                let (left, right) = (Self::of(left, functions)?, Self::of(divisor, functions)?);
                match (operation, &left.integer, &right.integer) {
                    (_, None, None) => left
                        .factor
                        .apply(*operation, right.factor)
                        .map(Self::constant),
                    (Arithmetic::Multiply, ..) => left.times(right),
                    (Arithmetic::Divide, ..) => left.times(right.inverse(functions)?),
                    _ => left.joined(*operation, right),
                }
            }
            Number::Sum(variables, filter, term) => {
                let term = Self::of(term, functions)?;
                let each = term.integer.unwrap_or(Number::Constant(1));
                let integer = Some(Number::Sum(variables.clone(), filter.clone(), each.into()));
                Some(Self { integer, ..term })
            }
            Number::Unary(_, duration) => match Self::of(duration, functions) {
                Some(exact) if exact.is_whole_ticks() => Some(exact),
                inexact => Some(Self {
                    factor: Ratio::new(1, TICKS.into())?,
                    integer: Some(approximate::ticks(duration, functions)),
                    size: inexact.map_or(TICKS as f64, |exact| exact.size_in(TICKS)),
                }),
            },
            _ => unreachable!("PDDL has no such number"),
        }
    }

    /// Whether, as a duration, it needs no rounding.
    pub(super) fn is_whole_ticks(&self) -> bool {
        TICKS % self.factor.denominator == 0
    }

    fn constant(factor: Ratio) -> Self {
        Self {
            factor,
            integer: None,
            size: 1.0,
        }
    }

    pub(super) fn as_constant(&self) -> Option<Ratio> {
        self.integer.is_none().then_some(self.factor)
    }

    fn times(self, right: Self) -> Option<Self> {
        let integers = self.integer.into_iter().chain(right.integer);
        Some(Self {
            factor: self.factor.times(right.factor)?,
            integer: integers
                .reduce(|left, right| Number::binary(Arithmetic::Multiply, left, right)),
            size: self.size * right.size,
        })
    }

    /// For a constant, or a function whose values never change and have a common multiple.
    fn inverse(self, functions: &[Function]) -> Option<Self> {
        let factor = Ratio::ONE.apply(Arithmetic::Divide, self.factor)?;
        let (multiple, divisor) = match self.integer {
            None => return Some(Self::constant(factor)),
            Some(Number::State(atom)) => (functions[atom.symbol as usize].multiple?, atom),
            Some(_) => return None,
        };
        functions[divisor.symbol as usize].is_divisor.set(true);
        let (dividend, divisor) = (Number::Constant(multiple), Number::State(divisor));
        Some(Self {
            factor: factor.apply(Arithmetic::Divide, Ratio::whole(multiple))?,
            integer: Some(Number::binary(Arithmetic::Divide, dividend, divisor)),
            size: multiple as f64,
        })
    }

    /// The sum or the difference.
    fn joined(self, operation: Arithmetic, right: Self) -> Option<Self> {
        let scale = lcm(self.factor.denominator, right.factor.denominator)?;
        let size = self.size_in(scale) + right.size_in(scale);
        let (left, right) = (self.in_units(scale)?, right.in_units(scale)?);
        Some(Self {
            factor: Ratio::new(1, scale.into())?,
            integer: Some(Number::binary(operation, left, right)),
            size,
        })
    }

    fn size_in(&self, scale: i64) -> f64 {
        self.size * self.factor.to_f64().abs() * scale as f64
    }

    /// Whether counting it in units of `1 / scale` leaves enough room in an `i64`.
    pub(super) fn fits(&self, scale: i64) -> bool {
        has_room(self.size_in(scale).max(self.size), scale)
    }

    /// The number of units of `1 / scale`, which is a multiple of the factor's denominator.
    pub(super) fn in_units(self, scale: i64) -> Option<Number> {
        self.fits(scale).then_some(())?;
        Some(match (self.factor.units(scale)?, self.integer) {
            (units, None) => Number::Constant(units),
            (1, Some(integer)) => integer,
            (units, Some(integer)) => {
                Number::binary(Arithmetic::Multiply, Number::Constant(units), integer)
            }
        })
    }
}
