//! `set`, `unset` and `goal`.

use super::formula::{Formula, Operand};
use super::names::{Names, unknown};
use super::{Answer, Explorer, Moment, refusal};
use crate::model::{
    Arithmetic, Comparison, Condition, Extent, GroundAtom, Number, Real, SymbolId, SymbolKind,
    Term, Value, applied,
};
use crate::tools::changes::Entry;
use crate::tools::pattern::Sexp;
use crate::tools::wishes::missed_text;
use crate::{CheckError, Planning};

impl Explorer {
    pub(super) fn set(&mut self, text: &str, truth: bool) -> Answer {
        let mut writes = Vec::new();
        self.names
            .writes(self.names.formula(text)?, truth, &mut writes)?;
        let (problem, before) = (self.now.problem.clone(), self.now.state.clone());
        let mut state = before.clone();
        for (atom, value) in writes {
            problem.write(&mut state, &atom, value).map_err(refusal)?;
        }
        if state == before {
            return Ok("that is so already".to_owned());
        }
        let warning = problem.starting_at(&state).err();
        let warning = warning.map(|error| format!("\nwarning: {error}"));
        let command = format!("{} {text}", if truth { "set" } else { "unset" });
        let plan = None;
        self.advance(
            command,
            Moment {
                problem,
                state,
                plan,
            },
        );
        let changes = self.changes_since(&before);
        Ok(changes.trim_start_matches('\n').to_owned() + &warning.unwrap_or_default())
    }

    pub(super) fn goal(&mut self, text: &str) -> Answer {
        if !text.is_empty() {
            let goal = self.names.condition(self.names.formula(text)?)?;
            let here = self.here().unwrap_or_else(|_| self.now.problem.clone());
            let next = Moment {
                problem: here.with_condition(goal).map_err(refusal)?,
                state: self.now.state.clone(),
                plan: None,
            };
            self.advance(format!("goal {text}"), next);
        }
        let goal = self.now.problem.goal();
        let goal = self.names.instance().condition_name(goal, &[], &[]);
        Ok(format!("goal: {goal}\n{}", self.progress()))
    }

    /// Whether the goal holds, or what it lacks, and the wishes that are missed.
    pub(super) fn progress(&self) -> String {
        let goal = match self.now.problem.validate_steps(&self.now.state, &[]) {
            Ok(_) if self.now.problem.tasks().is_some() => "a plan must do the `tasks`".to_owned(),
            Ok(_) => "the goal is reached".to_owned(),
            Err(CheckError::GoalUnmet { condition }) => {
                format!("the goal still needs `{condition}`")
            }
            Err(CheckError::Violated { constraint }) => {
                format!("this state breaks `never {constraint}`")
            }
            Err(other) => other.to_string(),
        };
        match missed_text(&self.now.problem, &self.now.state) {
            Some(missed) => format!("{goal}\nthis state misses {missed}"),
            None => goal,
        }
    }
}

impl Names {
    fn writes(&self, formula: Formula, truth: bool, writes: &mut Vec<Entry>) -> Answer<()> {
        match formula {
            Formula::And(parts) => {
                for part in parts {
                    self.writes(part, truth, writes)?;
                }
            }
            Formula::Not(fact) if matches!(*fact, Formula::Atom(..)) => {
                self.writes(*fact, !truth, writes)?
            }
            Formula::Atom(symbol, args) => {
                writes.push((self.fact(symbol, &args)?, Value::Truth(truth)))
            }
            Formula::Compare(
                Comparison::Equal,
                Operand::State(symbol, args),
                Operand::Value(item),
            ) if truth => {
                let value = match self.instance().domain.symbol(symbol).kind {
                    SymbolKind::Object(ty) => {
                        Value::Object(self.binding(&item, Extent::Objects(ty))?)
                    }
                    SymbolKind::Number => Value::Number(self.units(symbol, &item)?),
                    SymbolKind::Real => Value::Real(real(&item)?),
                    _ => match item.as_word().and_then(|word| word.parse().ok()) {
                        Some(truth) => Value::Truth(truth),
                        None => {
                            return Err(refusal(format!(
                                "a fact is `true` or `false`, not `{item}`"
                            )));
                        }
                    },
                };
                writes.push((self.atom(symbol, &args)?, value));
            }
            _ if truth => {
                return Err(refusal(
                    "`set` takes facts, negated facts and `name = value`",
                ));
            }
            _ => return Err(refusal("`unset` takes facts")),
        }
        Ok(())
    }

    fn fact(&self, symbol: SymbolId, args: &[Sexp]) -> Answer<GroundAtom> {
        let declared = self.instance().domain.symbol(symbol);
        if matches!(declared.kind, SymbolKind::Fact | SymbolKind::Derived) {
            return self.atom(symbol, args);
        }
        let name = applied(
            &declared.name,
            declared.params.iter().map(|_| "…".to_owned()),
        );
        Err(refusal(format!(
            "`{}` holds a value, so write `{name} = …`",
            declared.name
        )))
    }

    /// A value in the units that an `i64` state is counted in.
    fn units(&self, symbol: SymbolId, item: &Sexp) -> Answer<i64> {
        let declared = self.instance().domain.symbol(symbol);
        if declared.scale == 1 {
            let neither = || refusal(format!("`{item}` is not a 64-bit integer"));
            return item.as_integer().ok_or_else(neither);
        }
        let (value, scale) = (real(item)?.get(), declared.scale as f64);
        let units = (value * scale).round() as i64;
        (units as f64 / scale == value)
            .then_some(units)
            .ok_or_else(|| {
                let (name, unit) = (&declared.name, scale.recip());
                refusal(format!(
                    "`{name}` is counted in steps of {unit}, so it cannot be `{item}`"
                ))
            })
    }

    pub(super) fn condition(&self, formula: Formula) -> Answer<Condition> {
        let all = |parts: Vec<_>| -> Answer<_> {
            parts.into_iter().map(|part| self.condition(part)).collect()
        };
        Ok(match formula {
            Formula::And(parts) => Condition::And(all(parts)?),
            Formula::Or(parts) => Condition::Or(all(parts)?),
            Formula::Not(inner) => !self.condition(*inner)?,
            Formula::Atom(symbol, args) => Condition::Fact((&self.fact(symbol, &args)?).into()),
            Formula::Compare(comparison, left, right) => {
                self.comparison(comparison, &left, &right)?
            }
            Formula::Pattern(item) => {
                return Err(refusal(format!("a goal cannot hold the pattern `{item}`")));
            }
        })
    }

    fn comparison(
        &self,
        comparison: Comparison,
        left: &Operand,
        right: &Operand,
    ) -> Answer<Condition> {
        if let (Operand::State(symbol, args), Operand::Value(item))
        | (Operand::Value(item), Operand::State(symbol, args)) = (left, right)
            && let SymbolKind::Object(ty) = self.instance().domain.symbol(*symbol).kind
        {
            let object = Term::Object(self.binding(item, Extent::Objects(ty))?);
            let is = Condition::Is((&self.atom(*symbol, args)?).into(), object);
            return match comparison {
                Comparison::Equal => Ok(is),
                Comparison::NotEqual => Ok(!is),
                _ => Err(refusal("objects are compared only by `==` and `!=`")),
            };
        }
        let sides = [self.number(left)?, self.number(right)?];
        Ok(Condition::mixed(comparison, sides, &self.instance().domain))
    }

    fn number(&self, operand: &Operand) -> Answer<Number> {
        match operand {
            Operand::Value(item) if let Some(integer) = item.as_integer() => {
                Ok(Number::Constant(integer))
            }
            Operand::Value(item) if item.as_number().is_some() => real(item).map(Number::Real),
            Operand::Value(item) => {
                let name = item.as_list().and_then(<[_]>::first).unwrap_or(item);
                Err(unknown(
                    "a number or a state number",
                    &name.to_string(),
                    self.symbols(),
                ))
            }
            Operand::State(symbol, args) => match self.instance().domain.symbol(*symbol) {
                declared if declared.kind.is_number() => {
                    let held = Number::State((&self.atom(*symbol, args)?).into());
                    Ok(match declared.scale {
                        1 => held,
                        scale => {
                            let sides = [held, Number::Real(scale.into())];
                            Number::mixed(Arithmetic::Divide, sides, &self.instance().domain)
                        }
                    })
                }
                declared => Err(refusal(format!("`{}` is not a number", declared.name))),
            },
        }
    }
}

fn real(item: &Sexp) -> Answer<Real> {
    let number = item.as_number().and_then(Real::new);
    number.ok_or_else(|| refusal(format!("`{item}` is not a finite number")))
}
