//! What both macros generate for `given`, and for the candidates of a variable.

use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::operands::builder;
use crate::check::resolved::Domain;
use crate::names::{self, fingerprint, plain};
use crate::syntax::tree::Problem;

fn alias(position: usize, at: Span) -> Ident {
    format_ident!("__Given{position}", span = at)
}

/// Names the types within the module, where the user wrote them.
pub fn aliases(domain: &Domain) -> TokenStream {
    let aliases = domain.givens.iter().enumerate().map(|(position, given)| {
        let (name, ty) = (alias(position, Span::call_site()), &given.ty);
        quote!(#[doc(hidden)] pub type #name = #ty;)
    });
    aliases.collect()
}

pub fn hidden(domain: &Domain) -> TokenStream {
    let types = domain.givens.iter().enumerate().map(|(position, given)| {
        let (name, ty) = (names::rust(&given.name), alias(position, given.ty.span()));
        let value = quote_spanned!(ty.span()=> __search::given::<super::super::#ty>(#position));
        quote_spanned!(name.span()=> pub const #name: &__search::GivenType<super::super::#ty> = &#value;)
    });
    let summary = domain.givens.iter().map(|given| {
        let (name, print) = (plain(&given.name), fingerprint(&given.name));
        let complaint =
            format!("this problem does not supply `{name}`; add `given {{ {name}: …; }}`");
        quote!((#print, true, #complaint))
    });
    quote! {
        pub mod given {
            use super::__search;
            #(#types)*
        }
        pub const GIVEN: __search::TypeSummary = __search::TypeSummary(&[#(#summary),*]);
    }
}

/// The statements of `new` that hand the values over.
pub fn supplied(problem: &Problem) -> TokenStream {
    let statements = problem.given.iter().map(|(name, value)| {
        let (name, builder) = (names::rust(name), builder());
        let ty = quote_spanned!(name.span()=> __domain::given::#name);
        let supply = Ident::new("supply", value.span());
        quote!(#builder.#supply(#ty, #value);)
    });
    statements.collect()
}

/// The value that pairs a variable's type, or its range, with the Rust that lists its candidates.
pub fn offer(extent: &TokenStream, code: &Group) -> TokenStream {
    quote_spanned!(code.span()=> __search::Offer(#extent, #code))
}
