//! Conditions as text, in the macros' syntax.

use crate::instance::applied;
use crate::{
    Arithmetic, Atom, Comparison, Condition, Extent, Instance, Number, RustCall, Term, Variable,
};

impl Instance {
    /// A condition as text, such as `fuel >= 3 && !on(A, B)`.
    ///
    /// `scope` lists the variables around the condition. The first of them are shown as their
    /// `bindings`, and any others by name.
    pub fn condition_name(
        &self,
        condition: &Condition,
        scope: &[Variable],
        bindings: &[u32],
    ) -> String {
        let names = scope.iter().enumerate().map(|(slot, variable)| {
            bindings.get(slot).map_or_else(
                || variable.name.clone(),
                |&binding| self.binding_name(variable.extent, binding),
            )
        });
        let mut printer = Printer {
            instance: self,
            names: names.collect(),
        };
        printer.condition(condition).text
    }

    /// A type's name, or a range such as `1..=3`.
    #[doc(hidden)]
    pub fn extent_name(&self, extent: Extent) -> String {
        match extent {
            Extent::Objects(ty) => self.domain.types[ty as usize].clone(),
            Extent::Integers { first, count } => {
                format!("{first}..={}", i128::from(first) + i128::from(count) - 1)
            }
        }
    }
}

/// The filter and the body of a filtered `all`.
pub(super) fn filtered(body: &Condition) -> Option<(&Condition, &Condition)> {
    match body {
        Condition::Or(parts) => match &parts[..] {
            [Condition::Not(filter), body] => Some((filter, body)),
            _ => None,
        },
        _ => None,
    }
}

/// How tightly the outermost operator of some text binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grip {
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Operand,
}

pub(super) struct Text {
    text: String,
    grip: Grip,
}

impl Text {
    pub(super) fn operand(text: String) -> Self {
        let grip = Grip::Operand;
        Self { text, grip }
    }

    fn block(call: &RustCall) -> Self {
        let source = call.source.trim();
        Self::operand(if source.starts_with('{') {
            source.to_owned()
        } else {
            format!("{{ {source} }}")
        })
    }

    /// The operands, grouped from the left, with `operator` between them.
    pub(super) fn infix(
        operands: impl IntoIterator<Item = Self>,
        operator: &str,
        grip: Grip,
    ) -> Self {
        let operands = operands.into_iter().enumerate().map(|(at, operand)| {
            operand.bracketed_if(|inner| inner < grip || (inner == grip && at > 0))
        });
        let text = operands.collect::<Vec<_>>().join(operator);
        Self { text, grip }
    }

    fn bracketed_if(self, loose: impl FnOnce(Grip) -> bool) -> String {
        if loose(self.grip) {
            format!("({})", self.text)
        } else {
            self.text
        }
    }
}

pub(super) struct Printer<'a> {
    pub(super) instance: &'a Instance,
    names: Vec<String>,
}

impl Printer<'_> {
    fn condition(&mut self, condition: &Condition) -> Text {
        if let Some(relation) = self.relation(condition, true) {
            return relation;
        }
        match condition {
            Condition::Fact(atom) => self.atom(atom),
            Condition::Not(inner) => self.relation(inner, false).unwrap_or_else(|| {
                let inner = self.condition(inner).bracketed_if(|g| g < Grip::Operand);
                Text::operand(format!("!{inner}"))
            }),
            Condition::And(parts) => self.junction(parts, " && ", Grip::And),
            Condition::Or(parts) => self.junction(parts, " || ", Grip::Or),
            Condition::All(variables, body) => {
                let (filter, body) = filtered(body).map_or((None, &**body), |(f, b)| (Some(f), b));
                self.quantifier("all", variables, filter, |this| this.condition(body))
            }
            Condition::Any(variables, body) => {
                self.quantifier("any", variables, None, |this| this.condition(body))
            }
            Condition::Rust(call) => match call.listing() {
                Some((listed, _)) => {
                    let listed = Text::operand(self.names[listed as usize].clone());
                    Text::infix([listed, Text::block(call)], " in ", Grip::Comparison)
                }
                None => Text::block(call),
            },
            Condition::Is(..) | Condition::Same(..) | Condition::Compare(..) => {
                unreachable!("relations are printed above")
            }
        }
    }

    /// A condition with two sides, or its opposite.
    fn relation(&mut self, condition: &Condition, positive: bool) -> Option<Text> {
        let (comparison, sides) = match condition {
            Condition::Is(atom, term) => (Comparison::Equal, [self.atom(atom), self.term(*term)]),
            Condition::Same(a, b) => (Comparison::Equal, [self.term(*a), self.term(*b)]),
            Condition::Compare(comparison, a, b) => (*comparison, self.sides([a, b])),
            _ => return None,
        };
        let comparison = if positive {
            comparison
        } else {
            comparison.negated()
        };
        let operator = format!(" {} ", comparison.sign());
        Some(Text::infix(sides, &operator, Grip::Comparison))
    }

    fn junction(&mut self, parts: &[Condition], operator: &str, grip: Grip) -> Text {
        match parts {
            [] => Text::operand((grip == Grip::And).to_string()),
            [only] => self.condition(only),
            _ => Text::infix(parts.iter().map(|p| self.condition(p)), operator, grip),
        }
    }

    pub(super) fn number(&mut self, number: &Number) -> Text {
        match number {
            _ if let Some(text) = self.as_written(number) => text,
            Number::Real(value) => Text::operand(value.to_string()),
            Number::Constant(value) => Text::operand(value.to_string()),
            Number::Variable { slot, .. } => self.term(Term::Variable(*slot)),
            Number::State(atom) => self.atom(atom),
            Number::Binary(operation, left, right) => {
                let sides = [self.number(left), self.number(right)];
                use Arithmetic::*;
                match operation {
                    Add | RealAdd => Text::infix(sides, " + ", Grip::Sum),
                    Subtract | RealSubtract => Text::infix(sides, " - ", Grip::Sum),
                    Multiply | RealMultiply => Text::infix(sides, " * ", Grip::Product),
                    Divide | RealDivide => Text::infix(sides, " / ", Grip::Product),
                    Remainder | RealRemainder => Text::infix(sides, " % ", Grip::Product),
                    Min => call("min", sides),
                    Max => call("max", sides),
                }
            }
            Number::Abs(inner) => call("abs", [self.number(inner)]),
            Number::Unary(function, inner) => match function.name() {
                Some(name) => call(name, [self.number(inner)]),
                None => self.number(inner),
            },
            Number::Sum(variables, filter, term) if **term == Number::Constant(1) => {
                self.quantifier("count", variables, None, |this| this.condition(filter))
            }
            Number::Sum(variables, filter, term) => {
                let filter = (**filter != Condition::TRUE).then_some(&**filter);
                self.quantifier("sum", variables, filter, |this| this.number(term))
            }
            Number::Rust(call) => Text::block(call),
        }
    }

    fn quantifier(
        &mut self,
        word: &str,
        variables: &[Variable],
        filter: Option<&Condition>,
        body: impl FnOnce(&mut Self) -> Text,
    ) -> Text {
        let outer = self.names.len();
        self.names.extend(variables.iter().map(|v| v.name.clone()));
        let declared = variables
            .iter()
            .map(|v| format!("{}: {}", v.name, self.instance.extent_name(v.extent)));
        let mut head = declared.collect::<Vec<_>>().join(", ");
        if let Some(filter) = filter {
            head = format!("{head} if {}", self.condition(filter).text);
        }
        let body = body(self).text;
        self.names.truncate(outer);
        Text::operand(format!("{word}({}) {{ {body} }}", head.trim_start()))
    }

    pub(super) fn atom(&self, atom: &Atom) -> Text {
        let name = &self.instance.domain.symbol(atom.symbol).name;
        call(name, atom.args.iter().map(|&term| self.term(term)))
    }

    fn term(&self, term: Term) -> Text {
        Text::operand(match term {
            Term::Variable(slot) => self.names[slot as usize].clone(),
            Term::Object(object) => self.instance.host.object_name(object),
        })
    }
}

fn call(name: &str, args: impl IntoIterator<Item = Text>) -> Text {
    Text::operand(applied(name, args.into_iter().map(|arg| arg.text)))
}
