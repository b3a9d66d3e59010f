//! The compiler behind `ops!` and `problem!`. Use them through `search-core`, which documents them.
//!
//! A block goes through three stages. `syntax` reads it, `check` resolves its names and types, and
//! `expand` writes Rust. The first two note each mistake and carry on, and the last cannot fail, so
//! a block with mistakes still yields its items.

mod check;
mod expand;
#[cfg(feature = "pddl")]
mod import;
mod invocation;
mod names;
mod report;
mod syntax;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;

/// The body of `search_core::ops!`, which puts the library's path before the user's tokens.
#[proc_macro]
pub fn ops(input: TokenStream) -> TokenStream {
    invocation::ops(input.into()).into()
}

/// The body of `search_core::problem!`, which puts the library's path before the user's tokens.
#[proc_macro]
pub fn problem(input: TokenStream) -> TokenStream {
    invocation::problem(input.into()).into()
}
