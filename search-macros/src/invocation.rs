//! One use of a macro, from its tokens to its expansion.
//!
//! The input is `LIBRARY [SETTLED] { BLOCK }`: the path of `search-core`, the `#[cfg]` predicates
//! whose truth is known, and what the user wrote.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;
use syn::parse::ParseStream;

use crate::expand::Provenance;
use crate::report::Report;
use crate::syntax::{Parser, Settled};
use crate::{check, expand};

pub fn ops(input: TokenStream) -> TokenStream {
    run(
        input,
        quote!(ops),
        Parser::domain,
        |library, syntax, report| {
            let Some(path) = &syntax.file else {
                let domain = check::domain(syntax, report);
                return expand::module(library, &domain, &Provenance::default());
            };
            #[cfg(feature = "pddl")]
            return crate::import::module(library, syntax, path, report).unwrap_or_default();
            #[cfg(not(feature = "pddl"))]
            {
                let help = "add `features = [\"pddl\"]` to the dependency on `search-core`";
                report.help(
                    path.span(),
                    "a domain from a file needs the `pddl` feature",
                    help,
                );
                TokenStream::new()
            }
        },
    )
}

pub fn problem(input: TokenStream) -> TokenStream {
    run(
        input,
        quote!(problem),
        Parser::problem,
        |library, syntax, report| {
            check::problem(syntax, report);
            expand::problem(library, syntax, report)
        },
    )
}

fn run<T>(
    input: TokenStream,
    this_macro: TokenStream,
    parse: fn(&mut Parser, ParseStream) -> syn::Result<Option<T>>,
    compile: fn(&TokenTree, &T, &mut Report) -> TokenStream,
) -> TokenStream {
    let Some((library, settled, block)) = split(input) else {
        return quote!(::core::compile_error!("use this macro through `search-core`"););
    };
    let mut parser = Parser::new(Settled::read(settled.stream()));
    let items = parser.items(block.stream(), parse);
    if let Some(predicate) = parser.unsettled {
        // Only rustc can evaluate a predicate, so it picks one of two further invocations.
        let settled = settled.stream();
        let again = quote!(#library::__private::#this_macro!);
        return quote! {
            #[cfg(#predicate)] #again { #library [#settled (#predicate) true] #block }
            #[cfg(not(#predicate))] #again { #library [#settled (#predicate) false] #block }
        };
    }
    let mut report = parser.report;
    let items: TokenStream = items
        .iter()
        .map(|item| compile(&library, item, &mut report))
        .collect();
    quote!(#report #items)
}

fn split(input: TokenStream) -> Option<(TokenTree, Group, Group)> {
    let mut trees = input.into_iter();
    match (trees.next()?, trees.next()?, trees.next()?) {
        (library, TokenTree::Group(settled), TokenTree::Group(block)) => {
            Some((library, settled, block))
        }
        _ => None,
    }
}
