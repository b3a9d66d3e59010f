//! The pieces of Rust inside a block. Only their extent is found here: their tokens reach rustc as
//! they are, so that it words their mistakes and an editor can complete them.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::parse::discouraged::Speculative;
use syn::{Token, token};

use super::stream::{bump, eat, expected, since, skip_until};
use super::tree::Rust;
use crate::names;

/// Reads a Rust expression that ends at a `,`, a `;` or the end.
pub fn expression(input: ParseStream) -> syn::Result<Rust> {
    let at_end =
        |input: ParseStream| input.is_empty() || input.peek(Token![,]) || input.peek(Token![;]);
    if at_end(input) {
        return Err(expected(input, "a Rust expression"));
    }
    let start = input.cursor();
    let ahead = input.fork();
    let is_place = if let Ok(expr) = ahead.parse::<syn::Expr>() {
        input.advance_to(&ahead);
        is_place(&expr)
    } else {
        skip_until(input, at_end);
        false
    };
    Ok(Rust {
        tokens: since(start, input),
        is_place,
    })
}

fn is_place(expr: &syn::Expr) -> bool {
    match expr {
        syn::Expr::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|last| !names::is_capitalized(&last.ident)),
        syn::Expr::Field(_) | syn::Expr::Index(_) => true,
        syn::Expr::Unary(unary) => matches!(unary.op, syn::UnOp::Deref(_)),
        syn::Expr::Paren(inner) => is_place(&inner.expr),
        syn::Expr::Group(inner) => is_place(&inner.expr),
        _ => false,
    }
}

/// Steps over a Rust expression that has no binary operator outside brackets.
pub fn skip_operand(input: ParseStream) -> syn::Result<()> {
    if input.peek(Token![if]) || input.peek(Token![match]) {
        return input
            .call(syn::Expr::parse_with_earlier_boundary_rule)
            .map(drop);
    }
    while eat(input, '*') || eat(input, '&') {}
    if input.cursor().any_group().is_some() || input.peek(syn::Lit) {
        bump(input);
    } else if input.cursor().ident().is_some() || input.peek(Token![::]) || input.peek(Token![<]) {
        if input.fork().parse::<syn::ExprPath>().is_ok() {
            input.parse::<syn::ExprPath>()?;
        } else {
            bump(input);
        }
        let is_macro = input.peek(Token![!]) && !input.peek(Token![!=]) && eat(input, '!');
        if is_macro || input.peek(token::Brace) {
            bump(input);
        }
    } else {
        return Err(expected(input, "a condition, a number or an object"));
    }
    loop {
        if input.peek(token::Paren) || input.peek(token::Bracket) || input.peek(Token![?]) {
            bump(input);
        } else if input.peek(Token![as]) {
            bump(input);
            syn::Type::without_plus(input)?;
        } else if input.peek(Token![.]) && !input.peek(Token![..]) {
            bump(input);
            if input.cursor().punct().is_none() {
                bump(input);
            }
            if input.peek(Token![::]) {
                syn::AngleBracketedGenericArguments::parse_turbofish(input)?;
            }
        } else {
            return Ok(());
        }
    }
}

/// Reads `for PATTERN in ITERATOR`, `if CONDITION`, `else if CONDITION` or `else`, and gives the
/// variables that it binds.
pub fn head(input: ParseStream) -> syn::Result<(TokenStream, Vec<String>)> {
    let start = input.cursor();
    let mut locals = Vec::new();
    input.parse::<Option<Token![else]>>()?;
    if input.parse::<Option<Token![for]>>()?.is_some() {
        locals = pattern(input)?;
        if input.parse::<Token![in]>().is_err() {
            return Err(expected(input, "`in`, as in `for x in 0..n { … }`"));
        }
        head_expression(input)?;
    } else if input.parse::<Option<Token![if]>>()?.is_some() {
        locals = condition(input, head_expression)?;
    }
    Ok((since(start, input), locals))
}

/// Reads `PATTERN =>` or `PATTERN if CONDITION =>`, and gives the variables that it binds.
pub fn arm(input: ParseStream) -> syn::Result<(TokenStream, Vec<String>)> {
    let start = input.cursor();
    let mut locals = pattern(input)?;
    if input.parse::<Option<Token![if]>>()?.is_some() {
        locals.extend(condition(input, |input| {
            input.parse::<syn::Expr>().map(drop)
        })?);
    }
    input.parse::<Token![=>]>()?;
    Ok((since(start, input), locals))
}

/// Steps over what follows an `if` with `skip`, and gives the variables that it binds.
fn condition(
    input: ParseStream,
    skip: fn(ParseStream) -> syn::Result<()>,
) -> syn::Result<Vec<String>> {
    let (ahead, mut locals) = (input.fork(), Vec::new());
    skip(input)?;
    while ahead.cursor() < input.cursor() {
        if ahead.parse::<Option<Token![let]>>()?.is_some() {
            locals.extend(pattern(&ahead)?);
        }
        bump(&ahead);
    }
    Ok(locals)
}

pub fn head_expression(input: ParseStream) -> syn::Result<()> {
    let ahead = input.fork();
    match ahead.call(syn::Expr::parse_without_eager_brace) {
        Ok(_) => input.advance_to(&ahead),
        Err(_) => skip_until(input, |input| {
            input.peek(token::Brace) || input.peek(Token![;])
        }),
    }
    Ok(())
}

/// Reads a pattern, and gives the variables that it binds.
pub fn pattern(input: ParseStream) -> syn::Result<Vec<String>> {
    let start = input.cursor();
    syn::Pat::parse_multi_with_leading_vert(input)?;
    let names = names_in(since(start, input));
    Ok(names
        .iter()
        .filter(|name| !names::is_capitalized(name))
        .map(names::plain)
        .collect())
}

/// The identifiers in `tokens` that could be variables: not fields, methods or parts of paths.
pub fn names_in(tokens: TokenStream) -> Vec<Ident> {
    let mut names = Vec::new();
    let mut signs = String::new();
    for tree in tokens {
        match tree {
            TokenTree::Punct(punct) => {
                signs.push(punct.as_char());
                continue;
            }
            TokenTree::Group(group) => names.extend(names_in(group.stream())),
            TokenTree::Ident(name) => {
                let is_member = signs.ends_with('.') && !signs.ends_with("..");
                if !is_member && !signs.ends_with("::") {
                    names.push(name);
                }
            }
            TokenTree::Literal(_) => {}
        }
        signs.clear();
    }
    names
}

/// A `{ rust }` block is written inside the domain's module but compiled beside it, where `super`
/// is spelled `self`.
pub fn replace_super(tokens: TokenStream) -> TokenStream {
    let mut colons = 0;
    let replace = |tree| {
        let starts_path = colons < 2;
        colons = if matches!(&tree, TokenTree::Punct(sign) if sign.as_char() == ':') {
            colons + 1
        } else {
            0
        };
        match tree {
            TokenTree::Ident(word) if starts_path && word == "super" => {
                Ident::new("self", word.span()).into()
            }
            TokenTree::Group(group) if group.delimiter() != Delimiter::None => {
                let mut replaced = Group::new(group.delimiter(), replace_super(group.stream()));
                replaced.set_span(group.span());
                replaced.into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(replace).collect()
}
