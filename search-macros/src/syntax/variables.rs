//! Parameters and quantified variables.

use proc_macro2::{Delimiter, Group};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Attribute, Token, token};

use super::Parser;
use super::expr::integer;
use super::stream::{at_label, eat, expected, name, previous, skip_until, within};
use super::tree::{Binder, Extent, Param};
use crate::report::{Location, with_help};

impl Parser {
    /// Reads `(param, …)` if it is there.
    pub(super) fn params(
        &mut self,
        input: ParseStream,
        mut param: impl FnMut(&mut Self, ParseStream) -> syn::Result<Param>,
    ) -> syn::Result<Vec<Param>> {
        if !input.peek(token::Paren) {
            return Ok(Vec::new());
        }
        within(input, Delimiter::Parenthesis, |input| {
            let mut params = Vec::new();
            while !input.is_empty() {
                params.push(param(self, input)?);
                if !eat(input, ',') && !input.is_empty() {
                    if !at_label(input.cursor()) {
                        return Err(expected(input, "`,` or `)`"));
                    }
                    self.report.push(expected(input, "`,`"));
                }
            }
            Ok(params)
        })
    }

    /// Reads `name: extent`. The name is declared even if its extent has a mistake.
    pub(super) fn param(&mut self, input: ParseStream) -> syn::Result<Param> {
        let mut attrs = input.call(Attribute::parse_outer)?;
        for cfg in attrs.extract_if(.., |attr| attr.path().is_ident("cfg")) {
            let help = "put it on the whole declaration, and write one for each case";
            self.report.help(
                cfg.path().span(),
                "`#[cfg]` cannot remove a parameter",
                help,
            );
        }
        let name = name(input, "a variable, as in `x: Type`")?;
        let extent = if eat(input, ':') {
            extent(input)
        } else {
            let help = format!("write `{name}: Type`, or a range such as `{name}: 1..=3`");
            Err(syn::Error::new(
                name.span(),
                with_help(format!("`{name}` needs a type"), help),
            ))
        };
        let extent = extent.unwrap_or_else(|error| {
            skip_until(input, |input| {
                at_end_of_variable(input) || input.peek(Token![in])
            });
            Extent::Broken(error)
        });
        Ok(Param {
            attrs,
            name,
            extent,
            candidates: self.candidates(input)?,
        })
    }

    /// Reads `in { … }` if it is there.
    fn candidates(&mut self, input: ParseStream) -> syn::Result<Option<Group>> {
        if input.parse::<Option<Token![in]>>()?.is_none() {
            return Ok(None);
        }
        if input.peek(token::Brace) {
            return input.parse().map(Some);
        }
        let help = "write `x: Type in { iterator }`";
        (self.report).help(input.span(), "the Rust after `in` goes in braces", help);
        skip_until(input, at_end_of_variable);
        Ok(None)
    }

    /// Reads `x: T, y: U if filter`.
    pub(super) fn binder(&mut self, input: ParseStream) -> syn::Result<Binder> {
        let mut variables = vec![self.param(input)?];
        while eat(input, ',') && !input.is_empty() {
            variables.push(self.param(input)?);
        }
        let filtered = input.parse::<Option<Token![if]>>()?.is_some();
        let filter = if filtered {
            Some(self.conjunction(input)?.into())
        } else {
            None
        };
        Ok(Binder { variables, filter })
    }
}

fn at_end_of_variable(input: ParseStream) -> bool {
    input.peek(Token![,]) || input.peek(Token![if]) || input.peek(token::Brace)
}

pub fn extent(input: ParseStream) -> syn::Result<Extent> {
    if !input.peek(syn::LitInt) && !input.peek(Token![-]) {
        return Ok(Extent::Type(name(
            input,
            "an object type or a range such as `1..=3`",
        )?));
    }
    let start = input.span();
    let first = bound(input)?;
    let inclusive = input.parse::<Option<Token![..=]>>()?.is_some();
    if !inclusive && input.parse::<Token![..]>().is_err() {
        return Err(expected(input, "`..` or `..=`"));
    }
    let count = i128::from(bound(input)?) - i128::from(first) + i128::from(inclusive);
    let at = Location::from(start).to(previous(input));
    match u32::try_from(count) {
        _ if count <= 0 => Err(at.error("this range is empty")),
        Ok(count) => Ok(Extent::Integers { at, first, count }),
        Err(_) => Err(at.error(format!("a range may hold at most {} integers", u32::MAX))),
    }
}

fn bound(input: ParseStream) -> syn::Result<i64> {
    let Ok(literal) = input.fork().parse::<syn::LitInt>() else {
        return Err(expected(input, "an integer literal"));
    };
    input.parse::<syn::LitInt>()?;
    i64::try_from(integer(&literal)?)
        .map_err(|_| syn::Error::new(literal.span(), "this number does not fit an `i64`"))
}
