//! The start state.

use rustc_hash::FxHashMap;

use super::Reader;
use super::sections::Sections;
use crate::model::{Atom, GroundAtom, Term, Value};
use crate::pddl::error::Checked;
use crate::pddl::syntax::{Form, Word, expected};
use crate::sexpr::Expr;

/// What `:init` has said so far.
#[derive(Default)]
struct Start<'t> {
    entries: Vec<(GroundAtom, Value)>,
    numbers: FxHashMap<GroundAtom, i64>,
    denied: FxHashMap<GroundAtom, Word<'t>>,
}

impl<'t> Reader<'t> {
    pub(super) fn init(&mut self, problem: &Sections<'t>) -> Checked<Vec<(GroundAtom, Value)>> {
        let mut start = Start::default();
        for entry in problem.items(":init").flatten() {
            self.entry(entry, &mut start)?;
        }
        match start.entries.iter().find_map(|(a, _)| start.denied.get(a)) {
            Some(name) => {
                let message = format!("this `{}` is given as both true and false", name.text);
                Err(name.invalid(message))
            }
            None => Ok(start.entries),
        }
    }

    fn entry(&mut self, expr: Expr<'t>, start: &mut Start<'t>) -> Checked<()> {
        let Some(mut form) = Form::unless_empty(expr, "a fact in parentheses")? else {
            return Ok(());
        };
        match form.head.text {
            "and" => form.args.try_for_each(|entry| self.entry(entry, start))?,
            "not" => {
                let [fact] = form.exactly()?;
                let fact = Form::of(fact, "a fact")?;
                let name = fact.head;
                start.denied.insert(ground(self.stated(fact)?), name);
            }
            "=" => {
                let [target, value] = form.exactly()?;
                let target = ground(self.fluent(target)?);
                let word = Word::of(value, "a number")?;
                let value = word
                    .integer()
                    .ok_or_else(|| expected(value, "a number"))??;
                if let Some(old) = start.numbers.insert(target.clone(), value)
                    && old != value
                {
                    let name = &self.symbols.get(target.symbol).name;
                    let message = format!("this `{name}` was already given the value {old}");
                    return Err(word.invalid(message));
                }
                start.entries.push((target, Value::Number(value)));
            }
            "at" if is_timed(&form) => return Err(form.head.unsupported("timed initial literals")),
            _ => {
                let fact = ground(self.stated(form)?);
                start.entries.push((fact, Value::Truth(true)));
            }
        }
        Ok(())
    }
}

fn is_timed(form: &Form<'_>) -> bool {
    let mut args = form.args.clone().map(Expr::word);
    matches!((args.next(), args.next()), (Some(Some(time)), Some(None)) if time.parse::<f64>().is_ok())
}

fn ground(atom: Atom) -> GroundAtom {
    let args = atom.args.into_iter().map(|term| match term {
        Term::Object(object) => object,
        Term::Variable(_) => unreachable!("no variable is in scope"),
    });
    GroundAtom {
        symbol: atom.symbol,
        args: args.collect(),
    }
}
