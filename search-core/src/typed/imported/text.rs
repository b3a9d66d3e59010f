//! Writes what a `problem!` states as a PDDL problem of its domain's own file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Import, TOTAL_TIME};
use crate::ProblemError;
use crate::model::{
    Arithmetic, Atom, Comparison, Condition, GroundAtom, Instance, Number, ObjectId, Term, Unary,
    Value,
};

type Written = Result<(), ProblemError>;

struct Writer<'a> {
    stated: &'a Instance,
    /// The PDDL name of each object.
    names: Vec<String>,
    text: String,
}

/// Every object keeps its id. Tasks are left out.
pub(super) fn problem(stated: &Instance, import: &Import) -> Result<String, ProblemError> {
    if !stated.deadlines.is_empty() {
        let message = "a domain from PDDL has no deadlines: let an event make a fact false that the last step needs";
        return Err(ProblemError::Pddl {
            message: message.to_owned(),
        });
    }
    let mut writer = Writer {
        stated,
        names: legal_names(stated, import),
        text: "(define (problem stated) (:objects".to_owned(),
    };
    for (name, kinds) in writer.names.iter().zip(&import.kinds) {
        for &kind in kinds {
            writer
                .text
                .extend([" ", name, " - ", import.file.declared[kind as usize]]);
        }
    }
    writer.init()?;
    writer.goal()?;
    writer.metric(import)?;
    Ok(writer.text + ")")
}

/// A name from Rust may be any text. One that PDDL would read as something else gets a number instead.
fn legal_names(stated: &Instance, import: &Import) -> Vec<String> {
    let ids = 0..import.kinds.len() as ObjectId;
    let mut names: Vec<_> = ids
        .map(|id| stated.host.object_name(id).to_ascii_lowercase())
        .collect();
    let is_legal = |name: &str| {
        let is_inner = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.chars().all(is_inner)
    };
    let mut taken: Option<FxHashSet<String>> = None;
    for id in import.file.constants.len()..names.len() {
        if !is_legal(&names[id]) {
            let taken = taken.get_or_insert_with(|| names.iter().cloned().collect());
            names[id] = format!("object-{id}");
            while taken.contains(&names[id]) {
                names[id].push('_');
            }
        }
    }
    names
}

impl Writer<'_> {
    fn init(&mut self) -> Written {
        let (stated, mut numbers) = (self.stated, FxHashMap::default());
        self.text += ") (:init";
        for (atom, value) in &stated.init {
            if let Value::Real(_) = value
                && let Some(first) = numbers.insert(atom, *value).filter(|first| first != value)
            {
                return Err(ProblemError::GivenTwice {
                    name: stated.atom_name(atom),
                    first: stated.value_name(first),
                    second: stated.value_name(*value),
                });
            }
            self.entry(atom, *value);
        }
        for event in &stated.events {
            for (atom, value) in &event.writes {
                self.text += &format!(" (at {}", stated.domain.units(event.time));
                self.entry(atom, *value);
                self.text += ")";
            }
        }
        Ok(())
    }

    fn entry(&mut self, atom: &GroundAtom, value: Value) {
        self.text += match value {
            Value::Truth(true) => "",
            Value::Truth(false) => " (not",
            _ => " (=",
        };
        self.atom(&atom.into());
        match value {
            Value::Truth(true) => {}
            Value::Real(number) => self.text += &format!(" {})", number.get()),
            _ => self.text += ")",
        }
    }

    fn goal(&mut self) -> Written {
        self.text += ") (:goal (and";
        self.condition(&self.stated.goal)?;
        for (at, wish) in self.stated.wishes.iter().enumerate() {
            if wish.price(self.stated.domain.costs).is_none() {
                return Err(ProblemError::BadWorth {
                    wish: format!("wish-{at}"),
                    worth: self.stated.value_name(wish.worth),
                    reason: "is negative".to_owned(),
                });
            }
            self.text += &format!(" (preference wish-{at}");
            self.condition(&wish.condition)?;
            self.text += ")";
        }
        self.text += "))";
        Ok(())
    }

    fn metric(&mut self, import: &Import) -> Written {
        let (wishes, has_total_cost) = (&self.stated.wishes, import.file.has_total_cost);
        if import.metric.is_none() && wishes.is_empty() && !has_total_cost {
            return Ok(());
        }
        let is_maximized = matches!(import.metric, Some((true, _)));
        self.text += if is_maximized {
            " (:metric maximize"
        } else {
            " (:metric minimize"
        };
        if !wishes.is_empty() {
            self.text += " (+";
        }
        match &import.metric {
            Some((_, formula)) => self.number(formula)?,
            None if has_total_cost => self.text += " (total-cost)",
            None => self.text += " (total-time)",
        }
        for (at, wish) in wishes.iter().enumerate() {
            let (sign, worth) = (
                if is_maximized { "-" } else { "" },
                self.stated.value_name(wish.worth),
            );
            self.text += &format!(" (* {sign}{worth} (is-violated wish-{at}))");
        }
        self.text += if wishes.is_empty() { ")" } else { "))" };
        Ok(())
    }

    fn atom(&mut self, atom: &Atom) {
        self.text
            .extend([" (", &self.stated.domain.symbol(atom.symbol).name]);
        for arg in &atom.args {
            let Term::Object(object) = arg else {
                unreachable!("a `problem!` writes its quantifiers out")
            };
            self.text.extend([" ", &self.names[*object as usize]]);
        }
        self.text += ")";
    }

    fn form<'p, T: 'p>(
        &mut self,
        head: &str,
        parts: impl IntoIterator<Item = &'p T>,
        write: fn(&mut Self, &T) -> Written,
    ) -> Written {
        self.text.extend([" (", head]);
        parts.into_iter().try_for_each(|part| write(self, part))?;
        self.text += ")";
        Ok(())
    }

    fn condition(&mut self, condition: &Condition) -> Written {
        match condition {
            Condition::Fact(atom) => self.atom(atom),
            Condition::Not(inner) => self.form("not", [&**inner], Self::condition)?,
            Condition::And(parts) => self.form("and", parts, Self::condition)?,
            Condition::Or(parts) => self.form("or", parts, Self::condition)?,
            Condition::Compare(Comparison::NotEqual, ..) => unreachable!("`!=` is a negated `==`"),
            Condition::Compare(relation, left, right) => {
                let sign = if *relation == Comparison::Equal {
                    "="
                } else {
                    relation.sign()
                };
                self.form(sign, [&**left, &**right], Self::number)?;
            }
            _ => unreachable!("there is no object-valued state, and quantifiers are written out"),
        }
        Ok(())
    }

    fn number(&mut self, number: &Number) -> Written {
        match number {
            Number::Constant(value) => self.text += &format!(" {value}"),
            Number::Real(value) => self.text += &format!(" {}", value.get()),
            Number::State(atom) => self.atom(atom),
            _ if *number == TOTAL_TIME => self.text += " (total-time)",
            Number::Unary(Unary::ToReal, inner) => self.number(inner)?,
            Number::Binary(operation, left, right) if let Some(sign) = sign(*operation) => {
                self.form(sign, [&**left, &**right], Self::number)?;
            }
            _ => {
                let message = "in a domain from PDDL, a goal or a metric can combine numbers only with `+`, `-`, `*` and `/`, \
                               and cannot count or filter by the state";
                return Err(ProblemError::Pddl {
                    message: message.to_owned(),
                });
            }
        }
        Ok(())
    }
}

fn sign(operation: Arithmetic) -> Option<&'static str> {
    match operation {
        Arithmetic::Add | Arithmetic::RealAdd => Some("+"),
        Arithmetic::Subtract | Arithmetic::RealSubtract => Some("-"),
        Arithmetic::Multiply | Arithmetic::RealMultiply => Some("*"),
        Arithmetic::RealDivide => Some("/"),
        _ => None,
    }
}
