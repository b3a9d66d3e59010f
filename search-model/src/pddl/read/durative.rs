//! The text of a durative action, as the snap actions at its two ends and its invariant.

use super::Context;
use super::action::{name_of, parts};
use super::formula::variable_list;
use super::scaling::Changes;
use super::snaps::{Rest, rounded};
use crate::pddl::ErrorKind;
use crate::pddl::error::{Checked, Mistake};
use crate::pddl::syntax::{Form, Word, expected};
use crate::sexpr::Expr;
use crate::{Atom, Condition, Effect, Number, Operator, Slot, Term, Timing};

const PARTS: [&str; 4] = [":parameters", ":duration", ":condition", ":effect"];
const DURATION: &str = "`(= ?duration NUMBER)`";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Moment {
    Start,
    Throughout,
    End,
}

/// What must hold at each [`Moment`].
type Conditions = [Vec<Condition>; 3];

/// The moment and the body of `(at start BODY)` and the like. `at` is also a common predicate.
fn timed<'t>(form: &Form<'t>) -> Option<(Moment, Expr<'t>)> {
    let mut args = form.args.clone();
    let moment = match (form.head.text, args.next()?.word()?) {
        ("at", "start") => Moment::Start,
        ("over", "all") => Moment::Throughout,
        ("at", "end") => Moment::End,
        _ => return None,
    };
    let body = args.next().filter(|body| body.list().is_some())?;
    args.next().is_none().then_some((moment, body))
}

fn untimed(form: &Form<'_>, what: &str, moments: &str) -> Box<Mistake> {
    let message = format!("this {what} of a durative action does not say when it applies");
    let mistake = form.head.mistake(ErrorKind::Syntax, message);
    mistake.help(format!("put it inside {moments}"))
}

impl<'t> Context<'t> {
    /// The action's name, its start with its duration, and the rest of it.
    pub(super) fn durative_action(
        &mut self,
        section: &Form<'t>,
    ) -> Checked<(Word<'t>, Operator, Rest)> {
        self.meter.hold(6 * size_of::<Operator>())?;
        let (name, items) = name_of(section)?;
        let [params, duration, condition, effect] = parts(items, PARTS)?;
        let params = params.map(variable_list).transpose()?.unwrap_or_default();
        let missing = || {
            let message = format!("`{}` has no `:duration`", name.text);
            name.mistake(ErrorKind::Syntax, message)
        };
        let duration = duration.ok_or_else(missing)?;
        self.has_fractions = true;
        let (params, (conditions, [at_start, at_end])) = self.scoped(params, |this| {
            this.duration = Some(rounded(this.duration_constraint(duration)?));
            let conditions = condition.map(|expr| this.timed_conditions(expr));
            let conditions = conditions.transpose()?.unwrap_or_default();
            let changes = effect.map(|expr| this.timed_effects(name, expr));
            let [at_start, at_end] = changes.transpose()?.unwrap_or_default();
            let effects = [this.scaled(name, at_start)?, this.scaled(name, at_end)?];
            Ok((conditions.map(Condition::And), effects))
        })?;
        let snap = |pre, effects| {
            Operator::new(name.text, params.clone(), pre, effects, Number::Constant(0))
        };
        let [before, throughout, last] = conditions;
        let mut start = snap(before, at_start);
        start.timing = self.duration.take().map(Timing::lasting).map(Box::new);
        let rest = [snap(throughout, Vec::new()), snap(last, at_end)];
        Ok((name, start, rest))
    }

    fn duration_constraint(&mut self, expr: Expr<'t>) -> Checked<Number> {
        let form = Form::of(expr, DURATION)?;
        if let Some((Moment::Start, body)) = timed(&form) {
            return self.duration_constraint(body);
        }
        match form.head.text {
            "=" => match form.exactly()? {
                [variable, value] | [value, variable] if variable.word() == Some("?duration") => {
                    self.number(value)
                }
                [other, _] => Err(expected(other, "`?duration`")),
            },
            "<=" | ">=" | "<" | ">" => Err(form.head.unsupported("duration inequalities")),
            "and" => {
                let values = form.args.map(|part| self.duration_constraint(part));
                let values: Vec<_> = values.collect::<Checked<_>>()?;
                let not_one = |_| form.head.invalid(format!("expected one {DURATION}"));
                let [value] = values.try_into().map_err(not_one)?;
                Ok(value)
            }
            "at" => Err(form.head.unsupported("durations that are read at the end")),
            _ => Err(expected(expr, DURATION)),
        }
    }

    fn timed_conditions(&mut self, expr: Expr<'t>) -> Checked<Conditions> {
        let mut all = Conditions::default();
        let Some(form) = Form::unless_empty(expr, "a condition in parentheses")? else {
            return Ok(all);
        };
        if let Some((moment, body)) = timed(&form) {
            all[moment as usize] = match self.condition(body)? {
                Condition::And(parts) => parts,
                other => vec![other],
            };
            return Ok(all);
        }
        match form.head.text {
            "and" => {
                for part in form.args {
                    let parts = all.iter_mut().zip(self.timed_conditions(part)?);
                    parts.for_each(|(all, part)| all.extend(part));
                }
            }
            "forall" => {
                let (variables, bodies) = self.quantified(&form, Self::timed_conditions)?;
                all = bodies.map(|body| match body.is_empty() {
                    true => body,
                    false => vec![Condition::All(
                        variables.clone(),
                        Condition::And(body).into(),
                    )],
                });
            }
            "preference" => return Err(form.head.unsupported("preferences")),
            _ => {
                let moments = "`(at start ...)`, `(over all ...)` or `(at end ...)`";
                return Err(untimed(&form, "condition", moments));
            }
        }
        Ok(all)
    }

    /// The changes at the start, and those at the end.
    fn timed_effects(&mut self, action: Word<'t>, expr: Expr<'t>) -> Checked<[Changes; 2]> {
        let mut both = <[Changes; 2]>::default();
        let Some(form) = Form::unless_empty(expr, "an effect in parentheses")? else {
            return Ok(both);
        };
        if let Some((moment @ (Moment::Start | Moment::End), body)) = timed(&form) {
            both[usize::from(moment == Moment::End)] = self.effects(body)?;
            return Ok(both);
        }
        match form.head.text {
            "and" => {
                for part in form.args {
                    let parts = both.iter_mut().zip(self.timed_effects(action, part)?);
                    parts.for_each(|(all, part)| all.extend(part));
                }
            }
            "forall" => {
                let (variables, bodies) =
                    self.quantified(&form, |this, body| this.timed_effects(action, body))?;
                both = bodies.map(|body| body.inside_unless_empty(variables.clone(), Effect::For));
            }
            "when" => both = self.timed_when(action, &form)?,
            head => {
                if matches!(head, "increase" | "decrease") {
                    // This refuses `#t` by name.
                    self.effects(expr)?;
                }
                return Err(untimed(
                    &form,
                    "effect",
                    "`(at start ...)` or `(at end ...)`",
                ));
            }
        }
        Ok(both)
    }

    fn timed_when(&mut self, action: Word<'t>, form: &Form<'t>) -> Checked<[Changes; 2]> {
        let [condition, body] = form.exactly()?;
        let [before, throughout, mut last] = self.timed_conditions(condition)?;
        let [mut at_start, at_end] = self.timed_effects(action, body)?;
        if !throughout.is_empty() {
            return Err((form.head).unsupported("effects that depend on an `over all`"));
        }
        if !last.is_empty() && !at_start.is_empty() {
            let message = "an effect at the start cannot depend on a condition at the end";
            return Err(form.head.invalid(message.to_owned()));
        }
        let mut forgetting = None;
        if !before.is_empty() && !at_end.is_empty() {
            let memory = self.memory(action);
            at_start.plain.push(Effect::Add(memory.clone()));
            last.insert(0, Condition::Fact(memory.clone()));
            forgetting = Some(Effect::Delete(memory));
        }
        let when = |parts, body| Effect::If(Condition::And(parts), body, Vec::new());
        let mut at_end = at_end.inside_unless_empty(last, when);
        at_end.plain.extend(forgetting);
        Ok([at_start.inside_unless_empty(before, when), at_end])
    }

    /// A new fact about the variables in scope, which carries a truth from the start to the end.
    fn memory(&mut self, action: Word<'t>) -> Atom {
        let variables = self.scope.iter().map(|(_, variable)| variable);
        Atom {
            symbol: self.symbols.add_memory(action.text, variables),
            args: (0..self.scope.len() as Slot).map(Term::Variable).collect(),
        }
    }
}
