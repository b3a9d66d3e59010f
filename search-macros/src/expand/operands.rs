//! The pieces of Rust that `init` and `goal` share.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use crate::names::{self, PRELUDE_VARIANTS};
use crate::report::Location;
use crate::syntax::tree::{Branch, Control, Expr, Kind};

/// The variable that collects the problem, which the user's code cannot see.
pub fn builder() -> Ident {
    Ident::new("builder", Span::mixed_site())
}

/// A call of one of the builder's methods, which rustc's notes place `at` the user's token.
pub fn call_builder<const N: usize>(method: &str, at: Span, args: [TokenStream; N]) -> TokenStream {
    let (builder, method) = (builder(), Ident::new(method, at));
    quote!(#builder.#method(#(#args),*))
}

/// A call of the domain's hidden function for the state `name`.
pub fn mention(at: Location, name: &Ident, args: impl Iterator<Item = TokenStream>) -> TokenStream {
    let name = names::rust(name);
    let args = quote_spanned!(at.end=> (#(#args),*));
    quote_spanned!(name.span()=> __domain::state::#name #args)
}

/// A Rust expression, passed by value in a way that moves nothing.
pub fn rust_argument(expr: &Expr) -> TokenStream {
    match &expr.bare().kind {
        Kind::Name(name) if PRELUDE_VARIANTS.iter().any(|variant| name == variant) => {
            quote_spanned!(name.span()=> __domain::arguments::#name)
        }
        Kind::Name(name) if !names::is_capitalized(name) => copied(&names::rust(name)),
        Kind::Rust(rust) if rust.is_place => copied(&rust.tokens),
        _ => verbatim(expr),
    }
}

/// A Rust expression as the time of an event or a deadline.
pub fn time(expr: &Expr) -> TokenStream {
    let value = verbatim(expr);
    quote_spanned!(expr.at.start=> __search::AsTime::<__domain::Cost>::as_time(&(#value)))
}

fn copied(place: &impl ToTokens) -> TokenStream {
    quote_spanned!(place.span()=> __search::Lent(&#place).copy())
}

/// An expression that is all Rust, as the user wrote it.
pub fn verbatim(expr: &Expr) -> TokenStream {
    match &expr.kind {
        Kind::Name(name) => names::rust(name).into_token_stream(),
        Kind::Integer(_, tokens) => tokens.clone(),
        Kind::Truth(truth) => syn::LitBool::new(*truth, expr.at.start).into_token_stream(),
        Kind::Rust(rust) => rust.tokens.clone(),
        Kind::Parenthesized(group, _) => {
            let inner = group.stream();
            quote_spanned!(group.span()=> (#inner))
        }
        Kind::Negated(inner) => {
            let inner = verbatim(inner);
            quote_spanned!(expr.at.start=> -#inner)
        }
        Kind::Arithmetic(sign, left, right) | Kind::Compare(sign, left, right) => {
            let last = sign.text.len() - 1;
            let sign = sign.text.char_indices().map(|(at, letter)| {
                let spacing = if at == last {
                    proc_macro2::Spacing::Alone
                } else {
                    proc_macro2::Spacing::Joint
                };
                let mut punct = proc_macro2::Punct::new(letter, spacing);
                punct.set_span(sign.span);
                punct
            });
            let (left, right) = (verbatim(left), verbatim(right));
            quote!(#left #(#sign)* #right)
        }
        _ => TokenStream::new(),
    }
}

/// Begins the body of a loop, which ends once building has failed or has met a limit.
pub fn loop_guard() -> TokenStream {
    let builder = builder();
    quote!(if #builder.must_stop() { break; })
}

/// Rust's own control, around the statements that `body` gives for each branch.
pub fn control<T>(
    control: &Control<T>,
    mut body: impl FnMut(&Branch<T>) -> TokenStream,
) -> TokenStream {
    let branches = control.branches.iter().map(|branch| {
        let (head, guard, body) = (&branch.head, branch.is_loop.then(loop_guard), body(branch));
        quote!(#head { #guard #body })
    });
    match &control.subject {
        Some(subject) => quote!(#subject { #(#branches)* }),
        None => branches.collect(),
    }
}

/// How many statements are compiled together.
pub const PART: usize = 64;

/// The statements in order, with a long list split among closures, since the time to compile one
/// function grows faster than its length.
pub fn in_parts(statements: Vec<TokenStream>) -> TokenStream {
    if statements.len() <= PART {
        return statements.into_iter().collect();
    }
    in_parts(
        statements
            .chunks(PART)
            .map(|part| quote!(__search::apart(|| { #(#part)* });))
            .collect(),
    )
}
