//! Finds whether an expression is a condition, a number or an object, and that it is the one
//! wanted.

use proc_macro2::Ident;
use search_model::strata::Polarity;
use search_model::{Arithmetic, Condition, Number};

use super::lower;
use super::resolved::{Atom, Gives, Object, SymbolKind, TypeId};
use super::scope::{Bulk, Checker};
use crate::names;
use crate::report::Location;
use crate::syntax::tree::{Binder, Expr, Kind, Quantifier, Sign, builtin_arity, unary};

/// The most operators and operands in one declaration, with each `let` inlined.
const MAX_SIZE: usize = 100_000;
/// The most operators on the way from a clause to an operand, with each `let` inlined.
const MAX_DEPTH: usize = 256;

#[derive(Clone)]
pub enum Value {
    Fact(Atom),
    Condition(Condition),
    Number(Number),
    Object(Object, TypeId),
    /// A bare variant that several enums have, as each one's type and object id.
    Shared(Vec<(TypeId, usize)>),
    /// A block whose use has yet to show what it gives.
    Block(usize),
    /// A mistake that has been reported.
    Broken,
}

/// What the place of an expression calls for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Want {
    Condition,
    /// A number, in which a block gives an `i64` unless it stands beside an `f64`.
    Number,
    /// A number that is to be an `f64`.
    Real,
    Object(TypeId),
    Operand,
}

impl Checker<'_, '_> {
    pub fn condition(&mut self, expr: &Expr) -> Condition {
        match self.value(expr, Want::Condition) {
            Value::Fact(atom) => {
                let mut reads = self.reads();
                let atom = self.flat_atom(atom, &mut reads);
                return reads.condition(Condition::Fact(atom));
            }
            Value::Condition(condition) => return condition,
            Value::Block(block) => {
                return Condition::Rust(self.settle(block, Gives::Truth, expr.at));
            }
            other => self.mismatch(expr, &other, Want::Condition),
        }
        Condition::TRUE
    }

    pub fn object(&mut self, expr: &Expr, ty: TypeId) -> Option<Object> {
        let value = self.value(expr, Want::Object(ty));
        self.as_object(expr, value, ty)
    }

    fn as_object(&mut self, expr: &Expr, value: Value, wanted: TypeId) -> Option<Object> {
        match value {
            Value::Object(term, ty) if ty == wanted => return Some(term),
            Value::Shared(ref owners) => {
                if let Some(&(_, object)) = owners.iter().find(|&&(ty, _)| ty == wanted) {
                    return Some(Object::Variant(object));
                }
            }
            _ => {}
        }
        self.mismatch(expr, &value, Want::Object(wanted));
        None
    }

    pub fn value(&mut self, expr: &Expr, want: Want) -> Value {
        if !self.grow(Bulk { size: 1, depth: 1 }, expr.at) {
            return Value::Broken;
        }
        self.scope.level += 1;
        let value = self.value_of_kind(expr, want);
        self.scope.level -= 1;
        value
    }

    /// Counts a formula placed at the current level, and says whether there is room for it.
    pub fn grow(&mut self, bulk: Bulk, at: Location) -> bool {
        let scope = &mut self.scope;
        scope.bulk.size += bulk.size;
        scope.bulk.depth = scope.bulk.depth.max(scope.level + bulk.depth);
        let excess = match scope.bulk {
            _ if scope.is_too_large => return false,
            Bulk { size, .. } if size > MAX_SIZE => format!("has more than {MAX_SIZE} terms"),
            Bulk { depth, .. } if depth > MAX_DEPTH => {
                format!("is more than {MAX_DEPTH} operators deep")
            }
            _ => return true,
        };
        scope.is_too_large = true;
        let help = "move part of it into a `derive`, a `sum` or a `{ rust }` block";
        self.report.help(
            at,
            format!("with each `let` written out, this declaration {excess}"),
            help,
        );
        false
    }

    fn value_of_kind(&mut self, expr: &Expr, want: Want) -> Value {
        match &expr.kind {
            Kind::Name(name) => self.name(name, want),
            Kind::Variant(ty, variant) => self.qualified(ty, variant),
            Kind::Call(name, args) => self.call(expr.at, name, args, want),
            Kind::Integer(value, _) => match i64::try_from(*value) {
                Ok(value) => Value::Number(Number::Constant(value)),
                Err(_) => {
                    self.report
                        .error(expr.at, "this number does not fit an `i64`");
                    Value::Broken
                }
            },
            Kind::Real(value) => Value::Number(Number::Real(*value)),
            Kind::Truth(true) => Value::Condition(Condition::TRUE),
            Kind::Truth(false) => Value::Condition(Condition::Or(Vec::new())),
            Kind::Block(code) => self.block(code),
            Kind::Parenthesized(_, inner) => self.value(inner, want),
            Kind::Not(inner) => {
                let inner = self.under(Polarity::Negative, |checker| checker.condition(inner));
                Value::Condition(!inner)
            }
            Kind::Negated(inner) => {
                let sides = [
                    Number::Constant(0),
                    self.number(inner, self.wanted_of(&[], want)),
                ];
                Value::Number(Number::mixed(
                    Arithmetic::Subtract,
                    sides,
                    &self.domain.model,
                ))
            }
            Kind::And(parts) => Value::Condition(Condition::And(self.conditions(parts))),
            Kind::Or(parts) => Value::Condition(Condition::Or(self.conditions(parts))),
            Kind::Compare(sign, left, right) => self
                .comparison(*sign, left, right)
                .map_or(Value::Broken, Value::Condition),
            Kind::Arithmetic(sign, left, right) => {
                Value::Number(self.arithmetic(*sign, [left, right], want))
            }
            Kind::Quantified(quantifier, binder, body) => {
                self.quantified(*quantifier, binder, body, want)
            }
            Kind::Choice(parts) if matches!(want, Want::Number | Want::Real | Want::Operand) => {
                self.choice(parts, want)
            }
            Kind::Choice(_) => {
                let help = "put `if` around whole effects, as in `if a { set: …; } else { set: …; }`, or write a condition with `&&` and `||`";
                self.report
                    .help(expr.at, "here `if` can choose only a number", help);
                Value::Broken
            }
            Kind::Rust(_) | Kind::Due(..) | Kind::Control(_) | Kind::Broken => Value::Broken,
        }
    }

    pub fn conditions(&mut self, parts: &[Expr]) -> Vec<Condition> {
        parts.iter().map(|part| self.condition(part)).collect()
    }

    /// The model has only "this number if, else 0", so a choice is a sum of those.
    fn choice(&mut self, [condition, then, otherwise]: &[Expr; 3], want: Want) -> Value {
        let (at, before) = (condition.at, self.scope.bulk.size);
        let holds = self.under(Polarity::Counted, |checker| checker.condition(condition));
        // The condition is written twice.
        if !self.grow(
            Bulk {
                size: self.scope.bulk.size - before,
                depth: 0,
            },
            at,
        ) {
            return Value::Broken;
        }
        let fails = !holds.clone();
        let only_if = |condition: Condition, number: Number| {
            Number::Sum(Vec::new(), condition.into(), number.into())
        };
        let want = self.wanted_of(&[then, otherwise], want);
        let (left, right) = match (self.number(then, want), self.number(otherwise, want)) {
            // In this form the planner sees that a cost is at least the lesser.
            (Number::Constant(a), Number::Constant(b))
                if let Ok(gap) = i64::try_from(a.abs_diff(b)) =>
            {
                let is_greater = if a > b { holds } else { fails };
                (
                    Number::Constant(a.min(b)),
                    only_if(is_greater, Number::Constant(gap)),
                )
            }
            (then, otherwise) => (only_if(holds, then), only_if(fails, otherwise)),
        };
        Value::Number(Number::mixed(
            Arithmetic::Add,
            [left, right],
            &self.domain.model,
        ))
    }

    fn call(&mut self, at: Location, name: &Ident, args: &[Expr], want: Want) -> Value {
        let declared = self
            .symbol_ids
            .get(&names::plain(name))
            .map(|&symbol| &self.domain.symbols[symbol]);
        let is_state = declared.is_some_and(|symbol| {
            builtin_arity(name) != Some(args.len())
                || (symbol.kind.is_fact() && want == Want::Condition)
        });
        match (builtin_arity(name), args) {
            (None, _)
                if let (None, Some(function)) = (declared, unary(name))
                    && want != Want::Condition =>
            {
                self.function(at, name, function, args)
            }
            (None, _) => self.read(at, name, args, want),
            _ if is_state => self.read(at, name, args, want),
            (Some(1), [inner]) => Value::Number(Number::Abs(
                self.number(inner, self.wanted_of(&[], want)).into(),
            )),
            (Some(2), [left, right]) => {
                let operator = if name == "min" {
                    Arithmetic::Min
                } else {
                    Arithmetic::Max
                };
                Value::Number(self.binary(operator, [left, right], want))
            }
            (Some(arity), _) => {
                let wanted = if arity == 1 {
                    "one number"
                } else {
                    "two numbers"
                };
                self.report.error(at, format!("`{name}` takes {wanted}"));
                Value::Broken
            }
        }
    }

    pub fn read(&mut self, at: Location, name: &Ident, args: &[Expr], want: Want) -> Value {
        let Some(atom) = self.atom(at, name, args, want) else {
            return Value::Broken;
        };
        match self.domain.symbols[atom.symbol].kind {
            SymbolKind::Fact => Value::Fact(atom),
            SymbolKind::Derived => {
                self.note_derived_read(atom.symbol, at);
                Value::Fact(atom)
            }
            SymbolKind::Number | SymbolKind::Real => {
                let mut reads = self.reads();
                let atom = self.flat_atom(atom, &mut reads);
                Value::Number(reads.number(Number::State(atom)))
            }
            SymbolKind::Object(ty) => Value::Object(Object::Read(atom), ty),
            SymbolKind::Unknown => Value::Broken,
        }
    }

    fn comparison(&mut self, sign: Sign, left: &Expr, right: &Expr) -> Option<Condition> {
        if let Kind::Not(_) = left.kind {
            let help = format!("to negate the comparison, write `!(a {} b)`", sign.text);
            self.report
                .help(left.at, "`!` applies to the left side alone", help);
            return None;
        }
        let is_equality = matches!(sign.text, "==" | "!=");
        let of_numbers = self.wanted_of(&[left, right], Want::Number);
        let first = match (is_equality, of_numbers) {
            (true, Want::Number) => self.value(left, Want::Operand),
            _ => self.value(left, of_numbers),
        };
        let want = match first {
            Value::Object(_, ty) => Want::Object(ty),
            Value::Number(_) | Value::Block(_) => of_numbers,
            _ => Want::Operand,
        };
        let second = self.value(right, want);
        let ty = match (&first, &second) {
            (Value::Broken, _) | (_, Value::Broken) => return None,
            (Value::Fact(_) | Value::Condition(_), _) if matches!(right.kind, Kind::Truth(_)) => {
                let help = "write the condition by itself, or with `!` before it";
                self.report.help(
                    left.at.to(right.at),
                    "a condition is not compared with `true` or `false`",
                    help,
                );
                return None;
            }
            (Value::Fact(_) | Value::Condition(_), _) => {
                self.mismatch(
                    left,
                    &first,
                    if is_equality {
                        Want::Operand
                    } else {
                        Want::Number
                    },
                );
                return None;
            }
            (Value::Object(..) | Value::Shared(_), _) if !is_equality => {
                let help = "compare objects with `==` or `!=`, or order variables in a block, as in `{ a < b }`";
                self.report.help(
                    sign.span,
                    format!("`{}` compares numbers, not objects", sign.text),
                    help,
                );
                return None;
            }
            (&Value::Object(_, ty), _) | (Value::Shared(_), &Value::Object(_, ty)) => ty,
            (Value::Shared(owners), _) => owners[0].0,
            _ => {
                let sides = [(left, first), (right, second)];
                let sides = sides.map(|(expr, value)| self.as_number(expr, value, of_numbers));
                let comparison = lower::comparison(sign.text);
                return Some(Condition::mixed(comparison, sides, &self.domain.model));
            }
        };
        let (left, right) = (
            self.as_object(left, first, ty)?,
            self.as_object(right, second, ty)?,
        );
        let mut reads = self.reads();
        let (left, right) = (self.side(left, &mut reads), self.side(right, &mut reads));
        let same = reads.same(left, right, &self.domain.model);
        Some(if sign.text == "==" { same } else { !same })
    }

    fn quantified(
        &mut self,
        quantifier: Quantifier,
        binder: &Binder,
        body: &Expr,
        want: Want,
    ) -> Value {
        let variables = self.variables_with_candidates(&binder.variables);
        let (of_filter, of_body) = match quantifier {
            Quantifier::All => (Polarity::Negative, Polarity::Positive),
            Quantifier::Any => (Polarity::Positive, Polarity::Positive),
            Quantifier::Count | Quantifier::Sum => (Polarity::Counted, Polarity::Counted),
        };
        self.with(&variables, None, |checker| {
            let filter = checker.narrowed(&variables, |checker| {
                let filter = binder.filter.as_ref()?;
                Some(checker.under(of_filter, |checker| checker.condition(filter)))
            });
            let variables = lower::variables(&variables);
            if quantifier == Quantifier::Sum {
                let term = checker.under(of_body, |checker| {
                    checker.number(body, checker.wanted_of(&[], want))
                });
                return Value::Number(Number::Sum(
                    variables,
                    filter.unwrap_or(Condition::TRUE).into(),
                    term.into(),
                ));
            }
            let body = checker.under(of_body, |checker| checker.condition(body));
            let body = Box::new(match filter {
                None => body,
                Some(filter) if quantifier == Quantifier::All => Condition::Or(vec![!filter, body]),
                Some(filter) => Condition::And(vec![filter, body]),
            });
            match quantifier {
                Quantifier::All => Value::Condition(Condition::All(variables, body)),
                Quantifier::Any => Value::Condition(Condition::Any(variables, body)),
                _ => Value::Number(Number::Sum(variables, body, Number::Constant(1).into())),
            }
        })
    }

    pub fn mismatch(&mut self, expr: &Expr, found: &Value, want: Want) {
        let subject = expr.subject();
        let is = match found {
            Value::Broken => return,
            Value::Fact(_) => "a fact".to_owned(),
            Value::Condition(_) => "a condition".to_owned(),
            Value::Number(_) => "a number".to_owned(),
            Value::Object(_, ty) => self.describe_object(*ty),
            Value::Shared(owners) => self.describe_object(owners[0].0),
            Value::Block(_) => "a Rust block, which gives a `bool` or a number".to_owned(),
        };
        let wanted = match want {
            Want::Condition => "a condition".to_owned(),
            Want::Number | Want::Real => "a number".to_owned(),
            Want::Object(ty) => self.describe_object(ty),
            Want::Operand => "a number or an object".to_owned(),
        };
        let message = format!("expected {wanted}, but {subject} is {is}");
        let help = match (found, want) {
            (Value::Number(_), Want::Condition) => "compare it with something, as in `… > 0`",
            (Value::Object(..), Want::Condition) => "compare it with `==` or `!=`",
            (Value::Fact(_) | Value::Condition(_), Want::Number) => {
                "`count(x: Type) { … }` counts the facts that hold; a state declared with `: i64` is a number"
            }
            (Value::Object(..), Want::Number) => {
                "for a variable `x`, the block `{ *x }` gives its Rust value"
            }
            (Value::Number(_) | Value::Block(_), Want::Object(_)) => {
                "mark the object with a fact in `init`, or take it as a parameter `x` and test it in a block, as in `{ *x == 0 }`"
            }
            _ => return self.report.error(expr.at, message),
        };
        self.report.help(expr.at, message, help);
    }

    pub fn describe_object(&self, ty: TypeId) -> String {
        format!("an object of type `{}`", self.type_name(ty))
    }
}
