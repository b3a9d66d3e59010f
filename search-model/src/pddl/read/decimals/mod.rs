//! Gives decimals and `/` their exact meaning, in integers wherever that can be done.
//!
//! Each function is counted in the largest unit that divides all its values, and each comparison is
//! multiplied out. What has no such unit, such as a number that is halved again and again, becomes
//! an `f64`. Until this pass, `/` in a formula is exact and a decimal is such a quotient.

mod approximate;
mod divisors;
mod exact;
mod scales;

use super::init::Start;
use super::ratio::lcm;
use crate::meter::Meter;
use crate::pddl::{Error, ErrorKind};
use crate::{Condition, Costs, Domain, Effect, Number, SymbolKind, Value};
use exact::Exact;

const TICKS: i64 = crate::time::PDDL_TICKS as i64;

/// What is known of the values of one function.
struct Function {
    /// Their common denominator, if there is one that is small enough.
    scale: Option<i64>,
    /// The greatest size of one at the start.
    size: f64,
    /// A common multiple of the scaled values other than 0, if they never change.
    multiple: Option<i64>,
    /// Some quotient relies on that multiple.
    is_divisor: std::cell::Cell<bool>,
}

/// Restates a domain, with the start and goal of a problem if there is one, and the `worths` of its
/// wishes.
pub(super) fn resolve(
    domain: &mut Domain,
    problem: Option<(&mut Start, &mut Condition)>,
    worths: &mut [Number],
    meter: &Meter,
) -> Result<(), Error> {
    let (start, goal) = problem.unzip();
    let functions = scales::solve(domain, start.as_deref(), meter)
        .map_err(|limit| Error::new(ErrorKind::Stopped(limit), limit.to_string()))?;
    for (symbol, function) in domain.symbols.iter_mut().zip(&functions) {
        match function.scale {
            Some(scale) => symbol.scale = scale,
            None => symbol.kind = SymbolKind::Real,
        }
    }
    if let Some(start) = start {
        start.restate(|symbol, value| match functions[symbol as usize].scale {
            Some(scale) => Value::Number(value.units(scale).expect("the scale leaves room")),
            None => Value::Real(value.to_real()),
        });
    }
    let restating = Restating(&functions);
    let bodies = domain.rules.iter_mut().map(|rule| &mut rule.body);
    let methods = domain.tasks.iter_mut().flat_map(|task| &mut task.methods);
    bodies
        .chain(methods.map(|method| &mut method.pre))
        .chain(goal)
        .for_each(|body| restating.condition(body));
    for operator in &mut domain.operators {
        let mut demands = Vec::new();
        divisors::of_number(&operator.cost, &mut demands);
        divisors::of_effects(&operator.effects, &mut demands);
        if let Some(timing) = &mut operator.timing {
            divisors::of_number(&timing.duration, &mut demands);
            timing.duration = restating.duration(&timing.duration);
        }
        if !demands.is_empty() {
            demands.insert(0, std::mem::replace(&mut operator.pre, Condition::TRUE));
            operator.pre = Condition::And(demands);
        }
        restating.condition(&mut operator.pre);
        restating.effects(&mut operator.effects);
    }
    let mut costs = Vec::from_iter(domain.operators.iter_mut().map(|op| &mut op.cost));
    costs.extend(worths);
    domain.costs = match restating.alike(&mut costs, Some(1)) {
        Some(1) => Costs::Whole,
        Some(scale) => Costs::Scaled(scale),
        None => Costs::Real,
    };
    for (symbol, function) in domain.symbols.iter_mut().zip(&functions) {
        symbol.is_fixed |= function.is_divisor.get();
    }
    Ok(())
}

struct Restating<'f>(&'f [Function]);

impl Restating<'_> {
    /// In ticks, or as an `f64` in units where that needs rounding.
    fn duration(&self, rounded: &Number) -> Number {
        let Number::Unary(_, duration) = rounded else {
            unreachable!("a duration is rounded")
        };
        let exact = Exact::of(duration, self.0).filter(Exact::is_whole_ticks);
        let ticks = exact.and_then(|exact| exact.in_units(TICKS));
        ticks.unwrap_or_else(|| approximate::number(duration, self.0))
    }

    fn condition(&self, condition: &mut Condition) {
        match condition {
            Condition::Compare(relation, left, right) => {
                let mut parts = Vec::new();
                divisors::of_number(left, &mut parts);
                divisors::of_number(right, &mut parts);
                parts.iter_mut().for_each(|part| self.condition(part));
                if self.alike(&mut [left, right], Some(1)).is_none() {
                    let sides = [left, right].map(|side| Number::clone(side));
                    *condition = approximate::comparison(*relation, sides);
                }
                if !parts.is_empty() {
                    parts.push(condition.clone());
                    *condition = Condition::And(parts);
                }
            }
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter_mut().for_each(|part| self.condition(part));
            }
            Condition::Not(body) | Condition::All(_, body) | Condition::Any(_, body) => {
                self.condition(body);
            }
            _ => {}
        }
    }

    fn effects(&self, effects: &mut [Effect]) {
        for effect in effects {
            match effect {
                Effect::Update(target, update, amount) => {
                    let wanted = self.0[target.symbol as usize].scale;
                    let scale = self.alike(&mut [amount], wanted);
                    debug_assert_eq!(scale, wanted, "a function's scale serves all its updates");
                    if wanted.is_none() {
                        *update = update.on_reals();
                    }
                }
                Effect::If(condition, body, _) => {
                    self.condition(condition);
                    self.effects(body);
                }
                Effect::For(_, body) => self.effects(body),
                _ => {}
            }
        }
    }

    /// Counts the numbers at one scale, a multiple of `least`, and gives it. If there is none, or no
    /// `least`, it makes them `f64`s.
    fn alike(&self, numbers: &mut [&mut Number], least: Option<i64>) -> Option<i64> {
        numbers.iter_mut().for_each(|number| self.filters(number));
        let (scale, scaled) = least.and_then(|least| self.scaled(numbers, least)).unzip();
        let mut scaled = scaled.into_iter().flatten();
        for number in numbers {
            **number = (scaled.next()).unwrap_or_else(|| approximate::number(number, self.0));
        }
        scale
    }

    fn scaled(&self, numbers: &[&mut Number], least: i64) -> Option<(i64, Vec<Number>)> {
        let exact = numbers.iter().map(|number| Exact::of(number, self.0));
        let exact: Vec<_> = exact.collect::<Option<_>>()?;
        let mut denominators = exact.iter().map(|exact| exact.factor.denominator);
        let scale = denominators.try_fold(least, lcm)?;
        let scaled = exact.into_iter().map(|exact| exact.in_units(scale));
        Some((scale, scaled.collect::<Option<_>>()?))
    }

    /// Restates the conditions inside a number.
    fn filters(&self, number: &mut Number) {
        match number {
            Number::Binary(_, left, right) => {
                self.filters(left);
                self.filters(right);
            }
            Number::Sum(_, filter, term) => {
                self.condition(filter);
                self.filters(term);
            }
            _ => {}
        }
    }
}
