//! Durative actions and timed initial literals.

mod access;
mod cautious;

use super::effect::join;
use super::tree::{Sx, and, form, not, truth, word};
use super::{Writer, Written, unsupported};
use crate::eval::Interpreter;
use crate::{
    Atom, Condition, GroundAtom, Instance, Number, Operator, Real, SymbolKind, Term, Timing, Value,
};
use cautious::Cautious;

/// A value that an atom gets at a time, which is in units.
pub(super) type Literal = (f64, GroundAtom, Value);

/// A timed problem with nothing but exact moments, and its timed literals.
pub(super) fn restate(instance: &Instance) -> Written<(Instance, Vec<Literal>)> {
    let mut literals = Vec::new();
    for event in &instance.events {
        let time = instance.domain.units(event.time);
        literals.extend((event.writes.iter()).map(|(atom, value)| (time, atom.clone(), *value)));
    }
    if instance.tasks.is_some() {
        return Err(unsupported("tasks in a timed problem"));
    } else if instance.domain.follows_pddl() {
        return Ok((instance.clone(), literals));
    }
    let interpreter = Interpreter::new(instance);
    if !(interpreter.violations(&interpreter.start())).is_ok_and(|broken| broken.is_empty()) {
        return Err(unsupported("a timed problem whose start breaks a `never`"));
    }
    Ok((Cautious::restate(instance, &mut literals)?, literals))
}

fn real(value: f64) -> Sx {
    // Finer digits are the noise of binary fractions.
    let value = format!("{value:.9}").parse().ok().and_then(Real::new);
    Sx::Real(value.expect("times and weights are finite"))
}

/// The parts of a conjunction, each at a moment such as `at start`.
fn timed(moment: &str, whole: Sx) -> Vec<Sx> {
    match whole {
        Sx::Form(head, parts) if head == "and" => {
            parts.into_iter().map(|part| form(moment, [part])).collect()
        }
        only => vec![form(moment, [only])],
    }
}

impl Writer<'_> {
    pub(super) fn durative_action(
        &mut self,
        operator: &Operator,
        timing: &Timing,
        name: String,
    ) -> Written<Sx> {
        let (first, last) = (&timing.at_start, &timing.at_end);
        let (declared, parts) = self.item(&operator.name, &operator.params, |this| {
            let mut conditions = Vec::new();
            for condition in [&first.pre, &timing.during, &last.pre] {
                conditions.push(this.condition(condition)?);
                this.assume(condition, true);
            }
            let mut at_start = this.effects(&first.effects, &first.pre)?;
            if operator.is_cost_written {
                at_start.extend(this.payment(operator)?);
            }
            let known = Condition::And(vec![timing.during.clone(), last.pre.clone()]);
            let effects = [at_start, this.effects(&last.effects, &known)?];
            Ok((this.duration(&timing.duration)?, conditions, effects))
        })?;
        let (duration, mut conditions, effects) = parts;
        conditions[0] = and(declared.confined.into_iter().chain([conditions[0].clone()]));
        let moments = ["at start", "over all", "at end"].into_iter();
        let conditions = moments.zip(conditions).flat_map(|(at, c)| timed(at, c));
        let moments = ["at start", "at end"].into_iter();
        let effects = moments.zip(effects).flat_map(|(at, e)| timed(at, join(&e)));
        let parts = [
            word(name),
            Sx::Keyed(":parameters", Sx::List(declared.variables).into()),
            Sx::Keyed(":duration", form("=", [word("?duration"), duration]).into()),
            Sx::Keyed(":condition", form("and", conditions).into()),
            Sx::Keyed(":effect", form("and", effects).into()),
        ];
        Ok(form(":durative-action", parts))
    }

    fn duration(&mut self, duration: &Number) -> Written<Sx> {
        let domain = &self.instance.domain;
        let mut cases = self.number(duration)?;
        cases.retain(|case| !case.when.contains(&truth(false)));
        let [case] = &cases[..] else {
            return Err(unsupported("a duration that chooses by state that changes"));
        };
        Ok(match (case.value.clone(), domain.ticks_per_unit() as i64) {
            (units, each) if each == 1 || duration.is_real(domain) => units,
            (Sx::Integer(ticks), each) => real(ticks as f64 / each as f64),
            (ticks, each) => form("/", [ticks, Sx::Integer(each)]),
        })
    }

    pub(super) fn timed_literals(&mut self, literals: &[Literal]) {
        for (time, ground, value) in literals {
            let atom = Atom::from(ground);
            let stated = |fact, holds| if holds { fact } else { not(fact) };
            let changes = match (*value, self.instance.domain.symbol(atom.symbol).kind) {
                (Value::Object(new), SymbolKind::Object(ty)) => {
                    let each = self.instance.members[ty as usize].iter().map(|&object| {
                        let value = self.term(Term::Object(object));
                        stated(self.atom(&atom, Some(value)), object == new)
                    });
                    each.collect()
                }
                (Value::Number(n), _) => vec![form("=", [self.atom(&atom, None), Sx::Integer(n)])],
                (Value::Real(r), _) => vec![form("=", [self.atom(&atom, None), Sx::Real(r)])],
                _ => vec![stated(self.atom(&atom, None), *value == Value::Truth(true))],
            };
            let timed = changes.into_iter().map(|c| form("at", [real(*time), c]));
            self.vocabulary.init.extend(timed);
        }
    }
}

/// The metric of a timed problem, where `of_steps` is what its steps cost if they do.
pub(super) fn metric(instance: &Instance, of_steps: Option<Sx>) -> Sx {
    let time = match instance.domain.price_of_time() {
        0.0 => return of_steps.unwrap_or(Sx::Integer(0)),
        1.0 => form("total-time", []),
        weight => form("*", [real(weight), form("total-time", [])]),
    };
    of_steps.map_or(time.clone(), |cost| form("+", [time, cost]))
}
