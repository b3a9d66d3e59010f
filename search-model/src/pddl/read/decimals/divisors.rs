//! A quotient by 0 has no value, like a function that was given none.

use crate::{Arithmetic, Comparison, Condition, Effect, Number, Variable};

/// Lists the conditions under which no divisor in a number is 0. Each is a comparison that needs
/// the same care for the divisors inside it.
pub(super) fn of_number(number: &Number, demands: &mut Vec<Condition>) {
    match number {
        Number::Binary(Arithmetic::Divide, dividend, divisor) => {
            of_number(dividend, demands);
            if !matches!(**divisor, Number::Constant(1..)) {
                let zero = Number::Constant(0).into();
                demands.push(Condition::Compare(
                    Comparison::NotEqual,
                    divisor.clone(),
                    zero,
                ));
            }
        }
        Number::Binary(_, left, right) => {
            of_number(left, demands);
            of_number(right, demands);
        }
        Number::Unary(_, duration) => of_number(duration, demands),
        Number::Sum(variables, filter, term) => {
            within(variables, filter, demands, |inner| of_number(term, inner));
        }
        _ => {}
    }
}

/// Likewise for the effects that take place.
pub(super) fn of_effects(effects: &[Effect], demands: &mut Vec<Condition>) {
    for effect in effects {
        match effect {
            Effect::Update(_, _, amount) => of_number(amount, demands),
            Effect::If(condition, body, _) => {
                within(&[], condition, demands, |inner| of_effects(body, inner));
            }
            Effect::For(variables, body) => {
                within(variables, &Condition::TRUE, demands, |inner| {
                    of_effects(body, inner)
                });
            }
            _ => {}
        }
    }
}

/// Demands what `list` gives, for each binding that passes the filter.
fn within(
    variables: &[Variable],
    filter: &Condition,
    demands: &mut Vec<Condition>,
    list: impl FnOnce(&mut Vec<Condition>),
) {
    let mut inner = Vec::new();
    list(&mut inner);
    if inner.is_empty() {
        return;
    }
    let body = Condition::Or(vec![!filter.clone(), Condition::And(inner)]);
    demands.push(match variables {
        [] => body,
        _ => Condition::All(variables.to_vec(), body.into()),
    });
}
