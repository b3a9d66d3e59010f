//! Actions and their effects.

use super::Context;
use super::formula::variable_list;
use super::scaling::Changes;
use crate::pddl::ErrorKind;
use crate::pddl::error::Checked;
use crate::pddl::syntax::{Form, Word};
use crate::sexpr::{Expr, Items};
use crate::{Arithmetic, Atom, Condition, Effect, Number, Operator, SymbolKind, Update};

const PARTS: [&str; 3] = [":parameters", ":precondition", ":effect"];

impl<'t> Context<'t> {
    /// The action's name, and the action at a cost of 1.
    pub(super) fn action(&mut self, section: &Form<'t>) -> Checked<(Word<'t>, Operator)> {
        self.meter.hold(2 * size_of::<Operator>())?;
        let (name, items) = name_of(section)?;
        let [params, pre, effect] = parts(items, PARTS)?;
        let params = params.map(variable_list).transpose()?.unwrap_or_default();
        let (params, (pre, effects)) = self.scoped(params, |this| {
            let pre = pre.map_or(Ok(Condition::TRUE), |pre| this.condition(pre))?;
            let changes = effect.map(|effect| this.effects(effect));
            let changes = changes.transpose()?.unwrap_or_default();
            Ok((pre, this.scaled(name, changes)?))
        })?;
        let operator = Operator::new(name.text, params, pre, effects, Number::Constant(1));
        Ok((name, operator))
    }

    pub(super) fn effects(&mut self, expr: Expr<'t>) -> Checked<Changes> {
        self.meter.hold(size_of::<Effect>())?;
        let mut changes = Changes::default();
        let Some(form) = Form::unless_empty(expr, "an effect in parentheses")? else {
            return Ok(changes);
        };
        match form.head.text {
            "and" => {
                for part in form.args {
                    changes.extend(self.effects(part)?);
                }
            }
            "forall" => {
                let (variables, body) = self.quantified(&form, |r, body| r.effects(body))?;
                changes = body.inside(variables, Effect::For);
            }
            "when" => {
                let [condition, body] = form.exactly()?;
                let condition = self.condition(condition)?;
                let when = |condition, body| Effect::If(condition, body, Vec::new());
                changes = self.effects(body)?.inside(condition, when);
            }
            head => match self.change(form)? {
                update @ Effect::Update(..) if head.starts_with("scale-") => {
                    changes.scalings = vec![update]
                }
                effect => changes.plain = vec![effect],
            },
        }
        Ok(changes)
    }

    /// An effect with no effects inside it.
    fn change(&mut self, form: Form<'t>) -> Checked<Effect> {
        let update = match form.head.text {
            name if self.symbols.is_predicate(name) => return self.stated(form).map(Effect::Add),
            "not" => {
                let [fact] = form.exactly()?;
                return self.stated(Form::of(fact, "a fact")?).map(Effect::Delete);
            }
            "increase" => Update::Increase,
            "decrease" => Update::Decrease,
            "assign" | "scale-up" | "scale-down" => Update::Set,
            "oneof" | "probabilistic" => return Err(form.head.unsupported("uncertain effects")),
            _ => return self.stated(form).map(Effect::Add),
        };
        let [target, amount] = form.exactly()?;
        let (target, mut amount) = (self.fluent(target)?, self.number(amount)?);
        if form.head.text == "scale-down" {
            self.has_fractions = true;
            amount = Number::binary(Arithmetic::Divide, Number::Constant(1), amount);
        }
        Ok(Effect::Update(target, update, amount))
    }

    /// A fact that can be made true or false.
    pub(super) fn stated(&mut self, form: Form<'t>) -> Checked<Atom> {
        let name = form.head;
        let atom = self.fact(form)?;
        if self.symbols.get(atom.symbol).kind == SymbolKind::Derived {
            let message = format!("`{}` is derived, so it cannot be set", name.text);
            return Err(name.invalid(message));
        }
        Ok(atom)
    }
}

/// An action's name, and what follows it.
pub(super) fn name_of<'t>(section: &Form<'t>) -> Checked<(Word<'t>, Items<'t>)> {
    let mut items = section.args.clone();
    let nameless = || {
        let message = "the action has no name".to_owned();
        section.head.mistake(ErrorKind::Syntax, message)
    };
    let name = Word::name(items.next().ok_or_else(nameless)?, "the action's name")?;
    Ok((name, items))
}

/// What follows each of the `keys`.
pub(super) fn parts<'t, const N: usize>(
    mut items: Items<'t>,
    keys: [&str; N],
) -> Checked<[Option<Expr<'t>>; N]> {
    let mut parts = [None; N];
    let mut seen = [false; N];
    let any_key = format!("`{}` or `{}`", keys[..N - 1].join("`, `"), keys[N - 1]);
    while let Some(key) = items.next() {
        let key = Word::of(key, &any_key)?;
        let at = match keys.iter().position(|&part| part == key.text) {
            Some(at) => at,
            None if key.text == ":vars" => return Err(key.unsupported("local variables")),
            None => return Err(key.unknown("part of an action", keys)),
        };
        if std::mem::replace(&mut seen[at], true) {
            return Err(key.invalid(format!("`{}` is given twice", key.text)));
        }
        let is_key = |next: Expr<'_>| next.word().is_some_and(|word| word.starts_with(':'));
        if !items.clone().next().is_some_and(is_key) {
            parts[at] = items.next();
        }
    }
    Ok(parts)
}
