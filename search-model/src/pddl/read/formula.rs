//! Conditions and numbers.

use super::Context;
use super::literal::literal;
use super::symbols::parameters;
use crate::pddl::ErrorKind;
use crate::pddl::error::Checked;
use crate::pddl::score::TOTAL_TIME;
use crate::pddl::syntax::{Form, Word, expected};
use crate::sexpr::{Expr, Items};
use crate::substitution::Substitution;
use crate::{
    Arithmetic, Atom, Comparison, Condition, Extent, Number, Slot, SymbolId, Term, Variable,
};

/// Whoever evaluates a formula may recurse once for each variable.
const MAX_VARIABLES: usize = 200;

impl<'t> Context<'t> {
    /// Runs `body` with a typed list of variables in scope.
    pub(super) fn scoped<T>(
        &mut self,
        variables: Items<'t>,
        body: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(Vec<Variable>, T)> {
        let outer = self.scope.len();
        for (word, ty) in parameters(variables, &mut self.types)? {
            if self.scope.len() == MAX_VARIABLES {
                let message = format!("too many variables in scope: the limit is {MAX_VARIABLES}");
                return Err(word.mistake(ErrorKind::TooLarge, message));
            }
            if self.scope[outer..].iter().any(|(n, _)| *n == word.text) {
                return Err(word.invalid(format!("`{}` is listed twice", word.text)));
            }
            self.meter.hold(2 * size_of::<Variable>())?;
            let (name, extent) = (word.text[1..].to_owned(), Extent::Objects(ty));
            self.scope.push((word.text, Variable::new(name, extent)));
        }
        let body = body(self)?;
        Ok((self.scope.drain(outer..).map(|(_, v)| v).collect(), body))
    }

    /// Reads `(forall (VARIABLES) BODY)` and the like.
    pub(super) fn quantified<T>(
        &mut self,
        form: &Form<'t>,
        body: impl FnOnce(&mut Self, Expr<'t>) -> Checked<T>,
    ) -> Checked<(Vec<Variable>, T)> {
        let [variables, inner] = form.exactly()?;
        self.scoped(variable_list(variables)?, |this| body(this, inner))
    }

    pub(super) fn condition(&mut self, expr: Expr<'t>) -> Checked<Condition> {
        self.meter.hold(size_of::<Condition>())?;
        let Some(form) = Form::unless_empty(expr, "a condition in parentheses")? else {
            return Ok(Condition::TRUE);
        };
        match form.head.text {
            "and" => {
                let mut parts = Vec::new();
                for part in form.args {
                    match self.condition(part)? {
                        Condition::And(inner) => parts.extend(inner),
                        other => parts.push(other),
                    }
                }
                Ok(Condition::And(parts))
            }
            "or" => {
                let parts = form.args.map(|part| self.condition(part));
                parts.collect::<Checked<_>>().map(Condition::Or)
            }
            "not" => {
                let [inner] = form.exactly()?;
                Ok(!self.condition(inner)?)
            }
            "imply" => {
                let [given, then] = form.exactly()?;
                let parts = vec![!self.condition(given)?, self.condition(then)?];
                Ok(Condition::Or(parts))
            }
            "forall" => {
                let (variables, body) = self.quantified(&form, Self::condition)?;
                Ok(Condition::All(variables, Box::new(body)))
            }
            "exists" => {
                let (variables, body) = self.quantified(&form, Self::condition)?;
                Ok(Condition::Any(variables, Box::new(body)))
            }
            _ => self.test(form),
        }
    }

    /// A condition with no conditions inside it.
    fn test(&mut self, form: Form<'t>) -> Checked<Condition> {
        let comparison = match form.head.text {
            name if self.symbols.is_predicate(name) => return self.fact(form).map(Condition::Fact),
            "=" => Comparison::Equal,
            "<" => Comparison::Less,
            "<=" => Comparison::AtMost,
            ">" => Comparison::Greater,
            ">=" => Comparison::AtLeast,
            "preference" => {
                let mistake = form.head.unsupported("preferences in this place");
                return Err(mistake
                    .help("a preference can stand in the goal, inside `and` and `forall` only"));
            }
            _ => return self.fact(form).map(Condition::Fact),
        };
        let [left, right] = form.exactly()?;
        if comparison == Comparison::Equal && !self.is_number(left) && !self.is_number(right) {
            return Ok(Condition::Same(self.term(left)?.1, self.term(right)?.1));
        }
        let (left, right) = (self.number(left)?, self.number(right)?);
        Ok(Condition::Compare(comparison, left.into(), right.into()))
    }

    fn is_number(&self, expr: Expr<'t>) -> bool {
        expr.word().is_none_or(|word| {
            !self.types.is_object(word)
                && (self.is_duration(word)
                    || self.symbols.is_function(word)
                    || word.parse::<f64>().is_ok())
        })
    }

    fn is_duration(&self, word: &str) -> bool {
        self.duration.is_some() && word == "?duration"
    }

    pub(super) fn fact(&mut self, form: Form<'t>) -> Checked<Atom> {
        let symbol = self.symbols.predicate(form.head)?;
        self.atom(symbol, form)
    }

    /// A function with its arguments. One with none may lack its parentheses.
    pub(super) fn fluent(&mut self, expr: Expr<'t>) -> Checked<Atom> {
        let form = Form::or_word(expr, "a function")?;
        let symbol = self.symbols.function(form.head)?;
        self.atom(symbol, form)
    }

    fn atom(&mut self, symbol: SymbolId, form: Form<'t>) -> Checked<Atom> {
        form.check_arity(self.symbols.get(symbol).params.len())?;
        let args = form.args.enumerate().map(|(position, arg)| {
            let (word, term) = self.term(arg)?;
            match term {
                Term::Variable(slot) => {
                    let (variable, types) = (&self.scope[slot as usize].1, &mut self.types);
                    self.symbols
                        .admit((symbol, position), variable, word, types)?;
                }
                Term::Object(object) => {
                    if !self
                        .types
                        .has(self.symbols.get(symbol).params[position], object)
                    {
                        let wanted = self.symbols.expectation(symbol, position, &self.types);
                        return Err(word.invalid(format!("{wanted}, but `{}` does not", word.text)));
                    }
                }
            }
            Ok(term)
        });
        let args = args.collect::<Checked<_>>()?;
        Ok(Atom { symbol, args })
    }

    pub(super) fn term(&self, expr: Expr<'t>) -> Checked<(Word<'t>, Term)> {
        let word = Word::of(expr, "an object or a variable")?;
        if !word.text.starts_with('?') {
            return Ok((word, Term::Object(self.types.object(word)?)));
        }
        let names = self.scope.iter().map(|(name, _)| *name);
        match names.clone().rposition(|name| name == word.text) {
            Some(slot) => Ok((word, Term::Variable(slot as Slot))),
            None => Err(word.unknown("variable", names)),
        }
    }

    pub(super) fn number(&mut self, expr: Expr<'t>) -> Checked<Number> {
        self.meter.hold(2 * size_of::<Number>())?;
        if let (Some("?duration"), Some(duration)) = (expr.word(), &self.duration) {
            let mut duration = duration.clone();
            let mut sizing = Substitution::new(0, Term::Variable);
            sizing.number(&mut duration);
            self.meter.hold(sizing.bytes)?;
            return Ok(duration);
        }
        let form = Form::or_word(expr, "a number")?;
        if let Some(value) = expr.word().and_then(|_| literal(form.head)) {
            let value = value?;
            self.has_fractions |= value.denominator != 1;
            return Ok(value.into());
        }
        let operation = match form.head.text {
            "+" => Arithmetic::Add,
            "-" => Arithmetic::Subtract,
            "*" => Arithmetic::Multiply,
            "/" => Arithmetic::Divide,
            name if self.symbols.is_function(name) => return self.fluent(expr).map(Number::State),
            "total-time" if self.is_in_metric => return form.check_arity(0).map(|()| TOTAL_TIME),
            "#t" => return Err(form.head.unsupported("continuous effects")),
            "is-violated" => return self.violations(&form),
            _ => return self.fluent(expr).map(Number::State),
        };
        self.has_fractions |= operation == Arithmetic::Divide;
        let operands = form.args.clone().map(|operand| self.number(operand));
        let mut operands: Vec<_> = operands.collect::<Checked<_>>()?;
        if operation == Arithmetic::Subtract && operands.len() == 1 {
            operands.insert(0, Number::Constant(0));
        } else if matches!(operation, Arithmetic::Subtract | Arithmetic::Divide)
            || operands.is_empty()
        {
            form.check_arity(2)?;
        }
        Ok(Number::balanced(operation, operands).expect("there is an operand"))
    }
}

pub(super) fn variable_list(expr: Expr<'_>) -> Checked<Items<'_>> {
    let list = expr.list();
    list.ok_or_else(|| expected(expr, "a list of variables"))
}

impl Number {
    /// Joins the operands in a tree of the least depth, so that a long sum is not a deep one.
    pub(in crate::pddl) fn balanced(
        operation: Arithmetic,
        mut operands: Vec<Self>,
    ) -> Option<Self> {
        if operands.len() < 2 {
            return operands.pop();
        }
        let right = Self::balanced(operation, operands.split_off(operands.len().div_ceil(2)))?;
        let left = Self::balanced(operation, operands)?;
        Some(Self::Binary(operation, left.into(), right.into()))
    }
}
