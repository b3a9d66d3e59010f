//! The goal preferences of PDDL 3, which become wishes.
//!
//! The metric's weight for `(is-violated NAME)` is the worth of each preference with that name. One
//! inside a `forall` stands for a wish for each binding.

use super::Context;
use super::ratio::Ratio;
use crate::meter::Meter;
use crate::pddl::error::Checked;
use crate::pddl::score::violations_of;
use crate::pddl::syntax::{Form, Word};
use crate::sexpr::Expr;
use crate::substitution::Substitution;
use crate::{Condition, Instance, Limit, Number, Slot, Term, Value, Variable, Wish};

const KEYWORD: &str = "preference";

/// The preferences of a goal.
#[derive(Default)]
pub(super) struct Preferences {
    /// Each name once, in the order of their first uses.
    pub(super) names: Vec<String>,
    places: rustc_hash::FxHashMap<String, usize>,
    /// The name of each, if it has one, as a position in `names`.
    named: Vec<Option<usize>>,
    /// The condition of each, inside an `All` of the variables around it, of which there may be none.
    conditions: Vec<Condition>,
}

impl<'t> Context<'t> {
    /// Reads a goal, and sets its preferences aside.
    pub(super) fn goal_part(&mut self, expr: Expr<'t>) -> Checked<Condition> {
        if self.symbols.is_predicate(KEYWORD) || !has_preference(expr) {
            return self.condition(expr);
        }
        let form = Form::of(expr, "a condition in parentheses")?;
        match form.head.text {
            "and" => {
                let parts = form.args.map(|part| self.goal_part(part));
                let mut parts: Vec<_> = parts.collect::<Checked<_>>()?;
                parts.retain(|part| *part != Condition::TRUE);
                Ok(Condition::And(parts))
            }
            "forall" => Ok(match self.quantified(&form, Self::goal_part)? {
                (_, body) if body == Condition::TRUE => body,
                (variables, body) => Condition::All(variables, body.into()),
            }),
            _ => self.preference(&form).map(|()| Condition::TRUE),
        }
    }

    fn preference(&mut self, form: &Form<'t>) -> Checked<()> {
        let (name, body) = match form.exactly() {
            Ok([body]) if body.word().is_none() => (None, body),
            _ => {
                let [name, body] = form.exactly()?;
                (Some(Word::name(name, "a preference's name")?), body)
            }
        };
        let variables: Vec<_> = self.scope.iter().map(|(_, it)| it.clone()).collect();
        self.meter.hold(2 * size_of_val(&*variables))?;
        let condition = Condition::All(variables, self.condition(body)?.into());
        let Preferences { names, places, .. } = &mut self.preferences;
        let place = |name: Word<'_>| {
            *places.entry(name.text.to_owned()).or_insert_with(|| {
                names.push(name.text.to_owned());
                names.len() - 1
            })
        };
        let name = name.map(place);
        self.preferences.named.push(name);
        self.preferences.conditions.push(condition);
        Ok(())
    }

    /// Reads `(is-violated NAME)`.
    pub(super) fn violations(&self, form: &Form<'t>) -> Checked<Number> {
        if !self.is_in_metric {
            let message = "`is-violated` can stand only in the metric".to_owned();
            return Err(form.head.invalid(message));
        }
        let [name] = form.exactly()?;
        let name = Word::name(name, "a preference's name")?;
        let Preferences { names, places, .. } = &self.preferences;
        let unknown = || name.unknown("preference", names.iter().map(String::as_str));
        Ok(violations_of(*places.get(name.text).ok_or_else(unknown)?))
    }
}

/// Whether it is a preference, or an `and` or a `forall` with one among its parts.
fn has_preference(expr: Expr<'_>) -> bool {
    expr.list().is_some_and(
        |mut items| match items.next().and_then(|head| head.word()) {
            Some(KEYWORD) => true,
            Some("and" | "forall") => items.any(has_preference),
            _ => false,
        },
    )
}

impl Preferences {
    /// Puts their conditions beside the goal, for the passes that read or restate that.
    pub(super) fn join(&mut self, goal: Condition) -> Condition {
        self.conditions.push(goal);
        Condition::And(std::mem::take(&mut self.conditions))
    }

    /// Takes them out again.
    pub(super) fn split(&mut self, joined: Condition) -> Condition {
        let Condition::And(parts) = joined else {
            unreachable!("no pass changes the outermost `and`");
        };
        self.conditions = parts;
        self.conditions.pop().expect("the goal is the last")
    }

    /// The wishes, given the worth for each name as a literal in the kind of the domain's costs.
    pub(super) fn wishes(
        self,
        instance: &Instance,
        worths: &[Number],
        meter: &Meter,
    ) -> Result<Vec<Wish>, Limit> {
        let (is_real, mut wishes) = (instance.domain.costs == crate::Costs::Real, Vec::new());
        for (name, condition) in self.named.into_iter().zip(self.conditions) {
            let Condition::All(variables, body) = condition else {
                unreachable!("no pass changes a quantifier");
            };
            let worth = name.and_then(|name| worths[name].literal()).unwrap_or(0);
            for mut index in 0..count(instance, &variables) {
                let digit = |variable: &Variable| {
                    let mut objects = instance.bindings(variable.extent);
                    let at = index % objects.len();
                    index /= objects.len();
                    objects.nth(at).expect("it is below the length")
                };
                // The last variable changes fastest.
                let mut objects: Vec<_> = variables.iter().rev().map(digit).collect();
                objects.reverse();
                let mut binding = Substitution::new(0, |slot| match objects.get(slot as usize) {
                    Some(&object) => Term::Object(object),
                    None => Term::Variable(slot - objects.len() as Slot),
                });
                let mut wish = Wish::new((*body).clone(), Value::from_word(worth, is_real));
                binding.condition(&mut wish.condition);
                wish.name = name.map(|name| self.names[name].clone());
                meter.hold(2 * (binding.bytes + size_of::<Wish>()))?;
                wishes.push(wish);
            }
        }
        Ok(wishes)
    }

    /// The weight of each name, which is 0 for one that the metric leaves out.
    pub(super) fn worths(&self, weights: &std::collections::BTreeMap<usize, Ratio>) -> Vec<Number> {
        let weight = |name| weights.get(&name).copied().unwrap_or(Ratio::ZERO).into();
        (0..self.names.len()).map(weight).collect()
    }
}

fn count(instance: &Instance, variables: &[Variable]) -> usize {
    let sizes = variables
        .iter()
        .map(|it| instance.bindings(it.extent).len());
    sizes.fold(1, usize::saturating_mul)
}
