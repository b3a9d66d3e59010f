//! Timed initial literals and fluents.

use std::collections::BTreeMap;

use super::Context;
use super::literal::literal;
use crate::pddl::error::Checked;
use crate::pddl::score::ground;
use crate::pddl::syntax::{Form, Word, expected};
use crate::sexpr::Expr;
use crate::{Domain, Effect, GroundAtom, Semantics, Ticks, Update};

/// For each time, what is written then.
pub(super) type Events = BTreeMap<Ticks, BTreeMap<GroundAtom, Effect>>;

/// Whether an `at` is a time with what happens then, and not a fact.
pub(super) fn is_timed(form: &Form<'_>) -> bool {
    let mut args = form.args.clone().map(Expr::word);
    matches!((args.next(), args.next()), (Some(Some(time)), Some(None)) if time.parse::<f64>().is_ok())
}

impl<'t> Context<'t> {
    /// Reads `(at TIME LITERAL)`.
    pub(super) fn event(&mut self, form: &Form<'t>, events: &mut Events) -> Checked<()> {
        let [time, what] = form.exactly()?;
        let word = Word::of(time, "a time")?;
        let units = literal(word).ok_or_else(|| expected(time, "a time"))??;
        let clock = Domain {
            semantics: Semantics::Pddl,
            ..Domain::default()
        };
        let out_of_range = || word.invalid("a time must be between 0 and 1e12".to_owned());
        let time = clock.ticks(units.to_f64()).ok_or_else(out_of_range)?;
        self.write(what, events.entry(time).or_default())
    }

    fn write(&mut self, expr: Expr<'t>, writes: &mut BTreeMap<GroundAtom, Effect>) -> Checked<()> {
        self.meter.hold(4 * size_of::<Effect>())?;
        let mut form = Form::of(expr, "a fact in parentheses")?;
        let head = form.head;
        let (atom, effect) = match head.text {
            "and" => return form.args.try_for_each(|part| self.write(part, writes)),
            "not" => {
                let [fact] = form.exactly()?;
                let atom = self.stated(Form::of(fact, "a fact")?)?;
                (ground(&atom), Effect::Delete(atom))
            }
            "=" => {
                let [target, value] = form.exactly()?;
                let atom = self.fluent(target)?;
                let word = Word::of(value, "a number")?;
                let value = literal(word).ok_or_else(|| expected(value, "a number"))??;
                self.has_fractions |= value.denominator != 1;
                (
                    ground(&atom),
                    Effect::Update(atom, Update::Set, value.into()),
                )
            }
            _ => {
                let atom = self.stated(form)?;
                (ground(&atom), Effect::Add(atom))
            }
        };
        let name = &self.symbols.get(atom.symbol).name;
        if *writes.entry(atom).or_insert_with(|| effect.clone()) != effect {
            return Err(head.invalid(format!("this `{name}` is given two values for one time")));
        }
        Ok(())
    }
}
