//! Steps through tokens that every part of the grammar shares.

use std::fmt::Display;

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use syn::Token;
use syn::buffer::Cursor;
use syn::parse::ParseStream;
use syn::parse::discouraged::AnyDelimiter;

use super::control::at_control;
use super::{Dialect, Parser};
use crate::names;
use crate::report::{did_you_mean, with_help};

/// "expected …, found …" at the next token.
pub fn expected(input: ParseStream, what: impl Display) -> syn::Error {
    let found = match input.cursor().token_tree() {
        None => return syn::Error::new(input.span(), format!("expected {what}")),
        Some((TokenTree::Group(group), _)) => match group.delimiter() {
            Delimiter::Parenthesis => "(".to_owned(),
            Delimiter::Brace => "{".to_owned(),
            Delimiter::Bracket => "[".to_owned(),
            Delimiter::None => group.to_string(),
        },
        Some((tree, _)) => tree.to_string(),
    };
    syn::Error::new(input.span(), format!("expected {what}, found `{found}`"))
}

/// Reads a name, which may be a Rust keyword.
pub fn name(input: ParseStream, what: &str) -> syn::Result<Ident> {
    input.step(|cursor| match cursor.ident() {
        Some((name, rest)) if !names::is_reserved(&name.to_string()) => Ok((name, rest)),
        _ => Err(expected(input, what)),
    })
}

pub fn at_word(input: ParseStream, word: &str) -> bool {
    input.cursor().ident().is_some_and(|(name, _)| name == word)
}

/// Whether a name and a single `:` come next.
pub fn at_label(cursor: Cursor) -> bool {
    let is_colon = |cursor| Cursor::punct(cursor).filter(|(punct, _)| punct.as_char() == ':');
    let colon = cursor.ident().and_then(|(_, rest)| is_colon(rest));
    colon.is_some_and(|(_, rest)| is_colon(rest).is_none())
}

/// Steps over one token tree, if there is one.
pub fn bump(input: ParseStream) {
    input.parse::<Option<TokenTree>>().ok();
}

/// Steps over the next token if it is `sign`.
pub fn eat(input: ParseStream, sign: char) -> bool {
    let found = input
        .cursor()
        .punct()
        .is_some_and(|(punct, _)| punct.as_char() == sign);
    found && input.parse::<proc_macro2::Punct>().is_ok()
}

pub fn skip_until(input: ParseStream, stop: impl Fn(ParseStream) -> bool) {
    while !input.is_empty() && !stop(input) {
        bump(input);
    }
}

/// The tokens from `start` up to where `input` now is.
pub fn since(mut start: Cursor, input: ParseStream) -> TokenStream {
    let mut tokens = Vec::new();
    while start < input.cursor() {
        let Some((tree, rest)) = start.token_tree() else {
            break;
        };
        tokens.push(tree);
        start = rest;
    }
    tokens.into_iter().collect()
}

/// The span of the token just read.
pub fn previous(input: ParseStream) -> Span {
    input.cursor().prev_span()
}

/// Reads the whole of the bracketed group that comes next.
pub fn within<T>(
    input: ParseStream,
    delimiter: Delimiter,
    read: impl FnOnce(ParseStream) -> syn::Result<T>,
) -> syn::Result<T> {
    let content;
    match delimiter {
        _ if input.cursor().group(delimiter).is_none() => {
            return Err(expected(
                input,
                if delimiter == Delimiter::Brace {
                    "`{`"
                } else {
                    "`(`"
                },
            ));
        }
        Delimiter::Brace => drop(syn::braced!(content in input)),
        Delimiter::Parenthesis => drop(syn::parenthesized!(content in input)),
        _ => content = input.parse_any_delimiter()?.2,
    }
    let result = read(&content).and_then(|value| match content.is_empty() {
        true => Ok(value),
        false => Err(expected(&content, "`,` or a closing bracket")),
    });
    skip_until(&content, |_| false);
    result
}

/// The words that may start a declaration or a clause.
pub struct Keywords {
    pub kind: &'static str,
    pub words: &'static [&'static str],
    /// What other languages call them.
    pub synonyms: &'static [(&'static str, &'static str)],
}

impl Parser {
    /// The keyword that `word` is. If it is none, reports that and gives the likeliest.
    pub(super) fn keyword(&mut self, word: &Ident, keywords: &Keywords) -> Option<&'static str> {
        let text = word.to_string();
        let words = keywords.words.iter().copied();
        if let Some(keyword) = words.clone().find(|&keyword| keyword == text) {
            return Some(keyword);
        }
        let synonym = keywords.synonyms.iter().find(|(other, _)| *other == text);
        let meant = synonym
            .map(|&(_, keyword)| keyword)
            .or_else(|| names::closest(&text, words.clone()));
        let help = meant.map_or_else(
            || format!("expected {}", names::alternatives(words)),
            did_you_mean,
        );
        self.report.error(
            word,
            with_help(format!("unknown {} `{text}`", keywords.kind), help),
        );
        meant
    }

    /// Reads entries separated by commas, up to a `;`, the next clause or the end. An entry with
    /// a mistake is reported and left out.
    pub(super) fn entries<T>(
        &mut self,
        input: ParseStream,
        mut entry: impl FnMut(&mut Self, ParseStream) -> syn::Result<T>,
    ) -> Vec<T> {
        let ended = |input: ParseStream| {
            input.is_empty() || input.peek(Token![;]) || at_label(input.cursor())
        };
        let mut entries = Vec::new();
        while !ended(input) {
            let needs_no_comma = self.dialect == Dialect::Problem
                && (at_control(input) || super::tasks::at_any_order(input));
            let outcome = entry(self, input).and_then(|entry| {
                entries.push(entry);
                if needs_no_comma || ended(input) || input.peek(Token![,]) {
                    Ok(())
                } else {
                    Err(expected(input, "`,` or `;`"))
                }
            });
            if let Err(error) = outcome {
                self.report.push(error);
                skip_until(input, |input| {
                    input.peek(Token![,]) || input.peek(Token![;])
                });
            }
            eat(input, ',');
        }
        entries
    }

    /// Reads the `;` that ends a clause or a declaration. The last in a block needs none.
    pub(super) fn semicolon(&mut self, input: ParseStream) {
        if !eat(input, ';') && !input.is_empty() {
            self.report
                .error(previous(input), "expected `;` after this");
        }
    }

    /// Reads the `:` after a clause's keyword.
    pub(super) fn colon(&mut self, input: ParseStream, keyword: &str) {
        if !eat(input, ':') {
            self.report
                .push(expected(input, format!("`:` after `{keyword}`")));
            eat(input, '=');
        }
    }
}
