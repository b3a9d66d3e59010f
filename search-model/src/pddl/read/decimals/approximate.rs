//! Floating point, for the formulas whose values have no common denominator.

use super::exact::Exact;
use super::{Function, TICKS};
use crate::real::SLACK;
use crate::{Arithmetic, Comparison, Condition, Number, Real, Unary};

/// The formula over `f64`s.
pub(super) fn number(formula: &Number, functions: &[Function]) -> Number {
    if let Some(constant) = Exact::of(formula, functions).and_then(|exact| exact.as_constant()) {
        return Number::Real(constant.to_real());
    }
    match formula {
        Number::State(atom) => match functions[atom.symbol as usize].scale {
            None => formula.clone(),
            Some(scale) => {
                let units = Number::Unary(Unary::ToReal, formula.clone().into());
                match scale {
                    1 => units,
                    _ => Number::binary(Arithmetic::RealDivide, units, Number::Real(scale.into())),
                }
            }
        },
        Number::Binary(operation, left, right) => {
            let [left, right] = [left, right].map(|side| number(side, functions));
            Number::binary(operation.on_reals(), left, right)
        }
        Number::Sum(variables, filter, term) => {
            let term = number(term, functions).into();
            Number::Sum(variables.clone(), filter.clone(), term)
        }
        Number::Unary(_, duration) => {
            let ticks = Number::Unary(Unary::ToReal, ticks(duration, functions).into());
            Number::binary(Arithmetic::RealDivide, ticks, Number::Real(TICKS.into()))
        }
        _ => unreachable!("PDDL has no such number"),
    }
}

/// The whole number of ticks that is nearest to a duration.
pub(super) fn ticks(duration: &Number, functions: &[Function]) -> Number {
    let (units, each) = (number(duration, functions), Number::Real(TICKS.into()));
    Number::Unary(
        Unary::Round,
        Number::binary(Arithmetic::RealMultiply, units, each).into(),
    )
}

/// A comparison in which sides that differ by no more than [`SLACK`] are equal.
pub(super) fn comparison(relation: Comparison, sides: [Number; 2]) -> Condition {
    use Comparison::{AtLeast, AtMost, Equal, Greater, Less, NotEqual};
    let [left, right] = sides;
    let shift = match relation {
        // With the constant on the right, the slack folds into it.
        _ if left.literal().is_some() && right.literal().is_none() => {
            return comparison(relation.mirrored(), [right, left]);
        }
        Equal => {
            let bound = |relation| comparison(relation, [left.clone(), right.clone()]);
            return Condition::And(vec![bound(AtLeast), bound(AtMost)]);
        }
        // Only the test of a divisor has this form, and that must be exact.
        NotEqual => return Condition::Compare(relation, left.into(), right.into()),
        AtLeast | Less => Arithmetic::RealSubtract,
        AtMost | Greater => Arithmetic::RealAdd,
    };
    let slack = Number::Real(Real::new(SLACK).expect("it is finite"));
    Condition::Compare(
        relation,
        left.into(),
        Number::binary(shift, right, slack).into(),
    )
}
