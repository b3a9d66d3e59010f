//! Refuses a block so deeply nested that reading it could overflow the stack.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::ParseStream;

use super::Parser;
use crate::report::with_help;

/// How deep brackets, `!`, `-` and `else if` may nest.
const MAX_NESTING: usize = 64;
/// How many tokens an expression may have without a `,`, `;`, `&&` or `||`, counting those of the
/// expressions around it.
const MAX_RUN: usize = 1024;

fn too_deep(span: proc_macro2::Span) -> syn::Error {
    syn::Error::new(
        span,
        format!("this is nested more than {MAX_NESTING} levels deep"),
    )
}

pub fn check(block: &TokenStream) -> syn::Result<()> {
    check_within(block.clone(), 0, 0)
}

fn check_within(tokens: TokenStream, depth: usize, outer_run: usize) -> syn::Result<()> {
    let mut run = outer_run;
    let mut after_operand = false;
    let mut after_braces = false;
    for tree in tokens {
        let ends_run = match &tree {
            TokenTree::Punct(punct) => match punct.as_char() {
                ',' | ';' | '#' => true,
                '&' | '|' => after_operand && punct.spacing() == proc_macro2::Spacing::Joint,
                _ => false,
            },
            TokenTree::Ident(word) => after_braces && word != "else",
            _ => false,
        };
        run = if ends_run { outer_run } else { run + 1 };
        if run > MAX_RUN {
            let message = format!("this expression is more than {MAX_RUN} tokens long");
            return Err(syn::Error::new(
                tree.span(),
                with_help(message, "split it into parts"),
            ));
        }
        after_operand = !matches!(tree, TokenTree::Punct(_));
        after_braces = false;
        if let TokenTree::Group(group) = tree {
            if depth == MAX_NESTING {
                return Err(too_deep(group.span_open()));
            }
            check_within(group.stream(), depth + 1, run)?;
            after_braces = group.delimiter() == Delimiter::Brace;
        }
    }
    Ok(())
}

impl Parser {
    /// Reads something one level further in.
    pub(super) fn nested<T>(
        &mut self,
        input: ParseStream,
        read: fn(&mut Self, ParseStream) -> syn::Result<T>,
    ) -> syn::Result<T> {
        if self.depth == MAX_NESTING {
            return Err(too_deep(input.span()));
        }
        self.depth += 1;
        let read = read(self, input);
        self.depth -= 1;
        read
    }
}
