//! Rust's `for`, `if`, `match` and `let` around the entries of `problem!`.

use proc_macro2::{Delimiter, TokenStream};
use syn::parse::ParseStream;
use syn::{Token, token};

use super::stream::{at_word, bump, eat, expected, since, skip_until, within};
use super::tree::{Branch, Control};
use super::{Parser, rust};

/// What `init` or `goal` lists.
pub trait Listed: Sized {
    /// Reads one that is not a control.
    fn plain(parser: &mut Parser, input: ParseStream) -> syn::Result<Self>;

    /// The control that began at `start` and has just been read.
    fn control(control: Control<Self>, start: proc_macro2::Span, input: ParseStream) -> Self;
}

/// Whether a `for`, an `if` or a `match` comes next, rather than a state called `match`.
pub fn at_control(input: ParseStream) -> bool {
    at_word(input, "for") || at_word(input, "if") || subject(&input.fork()).is_some()
}

/// Reads `match value`, if braces follow.
fn subject(input: ParseStream) -> Option<TokenStream> {
    let start = input.cursor();
    input.parse::<Option<Token![match]>>().ok()??;
    input.call(syn::Expr::parse_without_eager_brace).ok()?;
    input.peek(token::Brace).then(|| since(start, input))
}

/// Reads a `let` statement, and gives the variables that it binds.
pub fn statement(input: ParseStream) -> syn::Result<(TokenStream, Vec<String>)> {
    let start = input.cursor();
    bump(input);
    let locals = rust::pattern(input)?;
    skip_until(input, |input| input.peek(Token![;]));
    if !eat(input, ';') {
        return Err(expected(input, "`;` at the end of the `let`"));
    }
    Ok((since(start, input), locals))
}

impl Parser {
    pub(super) fn listed<T: Listed>(&mut self, input: ParseStream) -> syn::Result<T> {
        if !at_control(input) {
            return T::plain(self, input);
        }
        let start = input.span();
        let control = if at_word(input, "match") {
            let subject = subject(input);
            let branches = within(input, Delimiter::Brace, |input| self.arms(input))?;
            Control { subject, branches }
        } else {
            let branches = self.branches(input)?;
            Control {
                subject: None,
                branches,
            }
        };
        Ok(T::control(control, start, input))
    }

    fn branches<T: Listed>(&mut self, input: ParseStream) -> syn::Result<Vec<Branch<T>>> {
        let mut branches = Vec::new();
        while branches.is_empty() || input.peek(Token![else]) {
            let is_loop = input.peek(Token![for]);
            let (head, locals) = rust::head(input)?;
            let body = within(input, Delimiter::Brace, |input| self.body(input))?;
            branches.push(Branch {
                head,
                locals,
                is_loop,
                body,
            });
        }
        Ok(branches)
    }

    fn arms<T: Listed>(&mut self, input: ParseStream) -> syn::Result<Vec<Branch<T>>> {
        let mut arms = Vec::new();
        while !input.is_empty() {
            let (head, locals) = rust::arm(input)?;
            let body = if input.peek(token::Brace) {
                within(input, Delimiter::Brace, |input| self.body(input))?
            } else {
                vec![self.listed(input)?]
            };
            eat(input, ',');
            arms.push(Branch {
                head,
                locals,
                is_loop: false,
                body,
            });
        }
        Ok(arms)
    }

    /// Reads all that is left between some braces.
    pub(super) fn body<T: Listed>(&mut self, input: ParseStream) -> syn::Result<Vec<T>> {
        let entry = |parser: &mut Self, input: ParseStream| {
            if !at_word(input, "let") {
                return parser.listed(input);
            }
            let start = input.span();
            let (head, locals) = statement(input)?;
            let body = parser.nested(input, Self::body)?;
            let branches = vec![Branch {
                head,
                locals,
                is_loop: false,
                body,
            }];
            Ok(T::control(
                Control {
                    subject: None,
                    branches,
                },
                start,
                input,
            ))
        };
        let mut body = self.entries(input, entry);
        while eat(input, ';') {
            body.extend(self.entries(input, entry));
        }
        Ok(body)
    }
}
