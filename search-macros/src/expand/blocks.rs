//! The `{ rust }` blocks. They go beside the module, where they see a function's own items too.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::given::offer;
use crate::check::resolved::{Block, Domain, Extent, Gives};
use crate::names;
use crate::report::lint_levels;
use crate::syntax::replace_super;

pub fn of(library: &TokenTree, domain: &Domain) -> TokenStream {
    let module = names::rust(&domain.syntax.name);
    let blocks = domain.blocks.iter().map(|block| closure(domain, block));
    let levels = lint_levels(&domain.syntax.attrs);
    quote! {
        #[allow(unused_imports, unused_variables, unused_braces, clippy::redundant_closure_call)]
        #(#levels)*
        const _: () = {
            use #library::__private as __search;
            use #module::__domain_declared_with_ops as __domain;
            const _: () = {
                use __domain::names::*;
                impl __domain::RustCode {
                    #[doc(hidden)]
                    pub const BLOCKS: &'static [__search::Block] = &[#(#blocks),*];
                }
            };
        };
    }
}

fn closure(domain: &Domain, block: &Block) -> TokenStream {
    let bindings = Ident::new("bindings", Span::mixed_site());
    let variables = block.args.iter().enumerate().map(|(at, variable)| {
        let name = names::rust(&variable.name);
        match variable.extent {
            Extent::Objects(ty) => {
                let converter = domain.converter(ty);
                quote!(let #name = #bindings.object(#at, #converter);)
            }
            Extent::Integers { first, .. } => quote!(let #name = &#bindings.integer(#at, #first);),
            Extent::Unknown => quote!(let #name: __domain::Unknown = ();),
        }
    });
    let givens = block.givens.iter().map(|&position| {
        let name = names::rust(&domain.givens[position].name);
        quote!(let #name = #bindings.given(__domain::given::#name);)
    });
    let (variables, code) = (
        quote!(#(#givens)* #(#variables)*),
        replace_super(block.code.stream()),
    );
    let braced = |code| {
        let mut group = proc_macro2::Group::new(proc_macro2::Delimiter::Brace, code);
        group.set_span(block.code.span());
        group
    };
    let body = braced(quote!(#variables #code));
    let returning = |ty| {
        let ty = Ident::new(ty, block.code.span());
        quote_spanned!(ty.span()=> -> ::core::primitive::#ty)
    };
    let (truth, number) = (returning("bool"), returning("i64"));
    match block.gives {
        Some(Gives::Truth) => quote!(__search::Block::Truth(|#bindings| #truth #body)),
        Some(Gives::Number) => quote!(__search::Block::Number(|#bindings| #number #body)),
        Some(Gives::Real) => {
            // A closure of its own gives a `return` in the block the same freedom.
            let real =
                quote_spanned!(block.code.span()=> __search::IntoReal::into_real((|| #body)()));
            quote!(__search::Block::Real(|#bindings| #real))
        }
        Some(Gives::Candidates(Extent::Unknown)) => quote!(__search::Block::Number(|_| 0)),
        Some(Gives::Candidates(extent)) => {
            let extent = match extent {
                Extent::Integers { first, count } => quote!(__search::Range(#first, #count)),
                Extent::Objects(ty) => domain.converter(ty),
                Extent::Unknown => unreachable!("the arm above takes it"),
            };
            let (offer, found) = (
                offer(&extent, &braced(code)),
                Ident::new("found", Span::mixed_site()),
            );
            let bind = Ident::new("bind", block.code.span());
            quote!(__search::Block::Candidates(|#bindings, #found| { #variables #offer.#bind(#bindings, #found); }))
        }
        None => quote!(__search::Block::Number(|#bindings| { let _ = || #body; 0 })),
    }
}
