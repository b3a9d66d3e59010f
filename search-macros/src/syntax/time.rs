//! The timed clauses of an operator, and the events and deadlines of a problem.

use proc_macro2::{Delimiter, Ident};
use syn::parse::ParseStream;
use syn::{Token, token};

use super::expr::spanning;
use super::stream::{at_word, bump, eat, expected, since, within};
use super::tree::{Clause, Entry, Expr, Kind, Rust, Timed, Use};
use super::{Dialect, Parser, rust};
use crate::report::with_help;

/// What a list of [`Entry`]s holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    Init,
    Events,
    /// The changes of one event.
    Changes,
}

impl Parser {
    /// Reads what follows `duration`, `uses`, `during`, `at_start` or `at_end`.
    pub(super) fn timed_clause(
        &mut self,
        keyword: &str,
        word: Ident,
        input: ParseStream,
    ) -> syn::Result<Clause> {
        if matches!(keyword, "at_start" | "at_end") {
            if !input.peek(token::Brace) {
                let help = format!("write `{keyword} {{ pre: …; add: …; }}`");
                let message = with_help(format!("`{keyword}` takes clauses in braces"), help);
                return Err(syn::Error::new(input.span(), message));
            }
            let body = self.nested(input, Self::clauses)?;
            let moment = match keyword {
                "at_start" => Timed::AtStart(body),
                _ => Timed::AtEnd(body),
            };
            return Ok(Clause::Timed(word, moment));
        }
        self.colon(input, keyword);
        let timed = match keyword {
            "duration" => Timed::Duration(self.expr(input)?),
            "uses" => Timed::Uses(self.entries(input, Self::used)),
            _ => Timed::During(self.entries(input, Self::condition)),
        };
        self.semicolon(input);
        Ok(Clause::Timed(word, timed))
    }

    /// Reads `fact` or `amount of number`.
    fn used(&mut self, input: ParseStream) -> syn::Result<Use> {
        let (mut amount, mut what) = (None, self.expr(input)?);
        if at_word(input, "of") {
            bump(input);
            (amount, what) = (Some(what), self.expr(input)?);
        }
        Ok(Use { amount, what })
    }

    /// The condition with the `by time` that follows it, if one does.
    pub(super) fn deadline(&mut self, condition: Expr, input: ParseStream) -> syn::Result<Expr> {
        if !at_word(input, "by") {
            return Ok(condition);
        }
        if self.dialect == Dialect::Ops {
            let help = "a deadline belongs to the `goal` of a `problem!`";
            let message = with_help("a domain's conditions cannot have a `by`", help);
            return Err(syn::Error::new(input.span(), message));
        }
        bump(input);
        let (start, time) = (condition.at.start, self.rust_argument(input)?);
        Ok(spanning(
            start,
            input,
            Kind::Due(condition.into(), time.into()),
        ))
    }

    pub(super) fn listing<T>(&mut self, listing: Listing, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.listing, listing);
        let list = read(self);
        self.listing = outer;
        list
    }

    /// Reads `at time { changes }`.
    pub(super) fn event(&mut self, input: ParseStream) -> syn::Result<Entry> {
        const FORM: &str = "a time and its changes, as in `at 480 { open(Shop) }`";
        if !at_word(input, "at") || input.peek2(Token![=]) {
            return Err(expected(input, FORM));
        }
        bump(input);
        let (start, cursor) = (input.span(), input.cursor());
        rust::head_expression(input)?;
        let tokens = since(cursor, input);
        if tokens.is_empty() || !input.peek(token::Brace) {
            return Err(syn::Error::new(start, format!("expected {FORM}")));
        }
        let is_place = false;
        let time = spanning(start, input, Kind::Rust(Rust { tokens, is_place }));
        let changes = self.listing(Listing::Changes, |parser| {
            within(input, Delimiter::Brace, |input| parser.body(input))
        });
        Ok(Entry::Event(time, changes?))
    }

    /// Reads the `!fact` of an event.
    pub(super) fn denial(&mut self, input: ParseStream) -> syn::Result<Entry> {
        eat(input, '!');
        Ok(Entry::Denial(self.stated(input)?))
    }
}
