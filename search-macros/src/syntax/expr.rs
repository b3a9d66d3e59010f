//! Conditions, numbers and objects, with Rust's precedence.

use proc_macro2::{Delimiter, Ident, Spacing, TokenTree};
use search_model::Real;
use syn::parse::ParseStream;
use syn::{Token, token};

use super::stream::{at_label, bump, eat, expected, name, previous, since, within};
use super::tree::{Expr, Kind, Quantifier, Sign, builtin_arity, unary};
use super::{Dialect, Parser};
use crate::report::{Location, with_help};

type Read = fn(&mut Parser, ParseStream) -> syn::Result<Expr>;

impl Parser {
    /// Reads conditions separated by commas, as one condition.
    pub(super) fn conjunction(&mut self, input: ParseStream) -> syn::Result<Expr> {
        let start = input.span();
        let mut parts = Vec::new();
        while !input.is_empty() {
            parts.push(self.condition(input)?);
            if !eat(input, ',') {
                break;
            }
        }
        match parts.len() {
            0 => Err(expected(input, "a condition or a number")),
            1 => Ok(parts.remove(0)),
            _ => Ok(spanning(start, input, Kind::And(parts))),
        }
    }

    /// Reads an expression where a lone `=` can only be a slip for `==`.
    pub(super) fn condition(&mut self, input: ParseStream) -> syn::Result<Expr> {
        let expr = self.expr(input)?;
        if let Some(arrow) = sign(input, &["=>", "->"]) {
            let help = "write `!a || b`, or filter a quantifier, as in `all(x: Type if a) { b }`";
            let message = format!("`{}` is not an operator", arrow.text);
            return Err(syn::Error::new(arrow.span, with_help(message, help)));
        }
        if let Some(assignment) = super::effects::assignment(input) {
            let help = match assignment.sign {
                "=" => "compare with `==`",
                _ => "only `set:` changes a number",
            };
            let message = format!("a condition cannot assign with `{}`", assignment.sign);
            return Err(assignment.at.error(with_help(message, help)));
        }
        self.deadline(expr, input)
    }

    pub(super) fn expr(&mut self, input: ParseStream) -> syn::Result<Expr> {
        self.junction(input, "||", Kind::Or, |parser, input| {
            parser.junction(input, "&&", Kind::And, Self::comparison)
        })
    }

    fn junction(
        &mut self,
        input: ParseStream,
        text: &'static str,
        join: fn(Vec<Expr>) -> Kind,
        part: Read,
    ) -> syn::Result<Expr> {
        let first = part(self, input)?;
        let start = first.at.start;
        let mut parts = vec![first];
        while sign(input, &[text]).is_some() {
            parts.push(part(self, input)?);
        }
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            spanning(start, input, join(parts))
        })
    }

    fn comparison(&mut self, input: ParseStream) -> syn::Result<Expr> {
        const SIGNS: &[&str] = &["==", "!=", "<=", ">=", "<", ">"];
        let left = self.sum(input)?;
        let Some(relation) = sign(input, SIGNS) else {
            return Ok(left);
        };
        let right = self.sum(input)?;
        if let Some(second) = sign(input, SIGNS) {
            let message = with_help("comparisons cannot be chained", "write `a < b, b < c`");
            return Err(syn::Error::new(second.span, message));
        }
        Ok(Expr {
            at: left.at.to(right.at),
            kind: Kind::Compare(relation, left.into(), right.into()),
        })
    }

    fn sum(&mut self, input: ParseStream) -> syn::Result<Expr> {
        self.chain(input, &["+", "-"], |parser, input| {
            parser.chain(input, &["*", "/", "%"], Self::unary)
        })
    }

    fn chain(
        &mut self,
        input: ParseStream,
        signs: &[&'static str],
        operand: Read,
    ) -> syn::Result<Expr> {
        let mut left = operand(self, input)?;
        while let Some(sign) = sign(input, signs) {
            let right = operand(self, input)?;
            left = Expr {
                at: left.at.to(right.at),
                kind: Kind::Arithmetic(sign, left.into(), right.into()),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, input: ParseStream) -> syn::Result<Expr> {
        let start = input.span();
        let kind = self.nested(input, Self::unary_kind)?;
        Ok(spanning(start, input, kind))
    }

    fn unary_kind(&mut self, input: ParseStream) -> syn::Result<Kind> {
        let start = input.cursor();
        // A `macro_rules!` fragment is one operand, whatever it starts with.
        if start.group(Delimiter::None).is_none() {
            if eat(input, '!') {
                return Ok(Kind::Not(self.unary(input)?.into()));
            }
            if eat(input, '-') {
                let operand = self.unary(input)?;
                return Ok(match operand.kind {
                    Kind::Integer(value, _) => Kind::Integer(-value, since(start, input)),
                    Kind::Real(value) => Kind::Real(Real::from_word(-value.word())),
                    _ => Kind::Negated(operand.into()),
                });
            }
            if let Some(quantified) = self.quantified(input)? {
                return Ok(quantified);
            }
            if self.dialect == Dialect::Ops && input.peek(Token![if]) {
                return self.choice(input);
            }
        }
        match self.dialect {
            Dialect::Ops => self.primary(input),
            Dialect::Problem => self.primary_or_rust(input),
        }
    }

    /// Reads `if condition { number } else { number }`.
    fn choice(&mut self, input: ParseStream) -> syn::Result<Kind> {
        let keyword = input.parse::<Token![if]>()?;
        let condition = self.conjunction(input)?;
        let then = within(input, Delimiter::Brace, |input| self.conjunction(input))?;
        if input.parse::<Option<Token![else]>>()?.is_none() {
            let help = "as a condition, write `!a || b`";
            let message = with_help("here `if` chooses a number, so it needs an `else`", help);
            return Err(syn::Error::new(keyword.span, message));
        }
        let otherwise = if input.peek(Token![if]) {
            self.unary(input)?
        } else {
            within(input, Delimiter::Brace, |input| self.conjunction(input))?
        };
        Ok(Kind::Choice(Box::new([condition, then, otherwise])))
    }

    fn quantified(&mut self, input: ParseStream) -> syn::Result<Option<Kind>> {
        let Some((word, rest)) = input.cursor().ident() else {
            return Ok(None);
        };
        let Some((variables, _, rest)) = rest.group(Delimiter::Parenthesis) else {
            return Ok(None);
        };
        let has_body = rest.group(Delimiter::Brace).is_some();
        let quantifier = match word.to_string().as_str() {
            // These words are free to name state, so only a variable's `:` makes a quantifier.
            _ if !at_label(variables) => return Ok(None),
            "all" => Quantifier::All,
            "any" => Quantifier::Any,
            "count" => Quantifier::Count,
            "sum" => Quantifier::Sum,
            other if has_body => {
                let message = format!("unknown quantifier `{other}`");
                let help = "expected `all`, `any`, `count` or `sum`";
                return Err(syn::Error::new(word.span(), with_help(message, help)));
            }
            _ => return Ok(None),
        };
        bump(input);
        let binder = within(input, Delimiter::Parenthesis, |input| self.binder(input))?;
        if !has_body {
            let help = format!("write `{word}(x: Type) {{ … }}`");
            return Err(Location::from(&word)
                .to(previous(input))
                .error(with_help(format!("`{word}` needs a body"), help)));
        }
        let body = within(input, Delimiter::Brace, |input| self.conjunction(input))?;
        Ok(Some(Kind::Quantified(quantifier, binder, body.into())))
    }

    pub(super) fn primary(&mut self, input: ParseStream) -> syn::Result<Kind> {
        const WHAT: &str = "a condition, a number or an object";
        let start = input.cursor();
        match start.token_tree() {
            Some((TokenTree::Group(group), _)) => match group.delimiter() {
                Delimiter::Brace => {
                    bump(input);
                    Ok(Kind::Block(group))
                }
                Delimiter::Bracket => Err(expected(input, WHAT)),
                delimiter => {
                    let inner = within(input, delimiter, |input| self.conjunction(input))?;
                    Ok(Kind::Parenthesized(group, inner.into()))
                }
            },
            Some((TokenTree::Literal(literal), _)) => match input.parse()? {
                syn::Lit::Int(int)
                    if self.dialect == Dialect::Ops && int.suffix().starts_with('f') =>
                {
                    real(int.base10_digits(), int.span())
                }
                syn::Lit::Int(int) => Ok(Kind::Integer(integer(&int)?, since(start, input))),
                syn::Lit::Float(float) => real(float.base10_digits(), float.span()),
                _ => {
                    let help = format!(
                        "mark the object with a fact in `init`, or compare a variable with it in Rust, as in `{{ *x == {literal} }}`"
                    );
                    Err(syn::Error::new(
                        literal.span(),
                        with_help("an operator cannot name a listed object", help),
                    ))
                }
            },
            _ if input.peek(syn::LitBool) => Ok(Kind::Truth(input.parse::<syn::LitBool>()?.value)),
            _ => {
                let head = name(input, WHAT)?;
                let kind = self.after_name(head, input)?;
                if input.peek(Token![.]) || input.peek(Token![as]) || input.peek(token::Bracket) {
                    let message = with_help(
                        "Rust code needs braces here",
                        "write it as a block: `{ … }`",
                    );
                    return Err(Location::from(start.span()).to(input.span()).error(message));
                }
                Ok(kind)
            }
        }
    }

    fn after_name(&mut self, head: Ident, input: ParseStream) -> syn::Result<Kind> {
        if self.dialect == Dialect::Ops && input.parse::<Option<Token![::]>>()?.is_some() {
            return Ok(Kind::Variant(head, name(input, "a variant")?));
        }
        if !input.peek(token::Paren) {
            return Ok(Kind::Name(head));
        }
        let takes_rust = self.dialect == Dialect::Problem && builtin_arity(&head).is_none();
        let args = self.arguments(
            input,
            if takes_rust && unary(&head).is_some() {
                Self::formula_or_argument
            } else if takes_rust {
                Self::goal_argument
            } else {
                Self::expr
            },
        )?;
        Ok(Kind::Call(head, args))
    }

    pub(super) fn arguments(
        &mut self,
        input: ParseStream,
        argument: Read,
    ) -> syn::Result<Vec<Expr>> {
        within(input, Delimiter::Parenthesis, |input| {
            let mut args = Vec::new();
            while !input.is_empty() {
                args.push(argument(self, input)?);
                if !eat(input, ',') {
                    break;
                }
            }
            Ok(args)
        })
    }
}

/// An expression from `start` to the token just read.
pub fn spanning(start: proc_macro2::Span, input: ParseStream, kind: Kind) -> Expr {
    Expr {
        at: Location {
            start,
            end: previous(input),
        },
        kind,
    }
}

pub fn integer(literal: &syn::LitInt) -> syn::Result<i128> {
    literal
        .base10_parse()
        .map_err(|_| syn::Error::new(literal.span(), "this number does not fit an `i64`"))
}

fn real(digits: &str, at: proc_macro2::Span) -> syn::Result<Kind> {
    let value = digits.parse().ok().and_then(Real::new);
    let too_large = || syn::Error::new(at, "this number does not fit an `f64`");
    value.map(Kind::Real).ok_or_else(too_large)
}

/// Steps over the operator that comes next if it is one of `signs`.
pub fn sign(input: ParseStream, signs: &[&'static str]) -> Option<Sign> {
    let (first, rest) = input.cursor().punct()?;
    let mut found = String::from(first.as_char());
    if first.spacing() == Spacing::Joint
        && let Some((second, _)) = rest.punct()
        && (second.as_char() == '='
            || (second.as_char() == '>' && "=-".contains(first.as_char()))
            || (second.as_char() == first.as_char() && "&|<>".contains(first.as_char())))
    {
        found.push(second.as_char());
    }
    let text = *signs.iter().find(|&&sign| sign == found)?;
    text.chars().all(|sign| eat(input, sign)).then_some(Sign {
        text,
        span: first.span(),
    })
}
