//! The two functions for each state declaration: one for the user, and one for `problem!`.

use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

use search_model::Unary;

use super::attributes::documented;
use super::enums::key_variant;
use crate::check::resolved::{Domain, Extent, Symbol, SymbolKind};
use crate::names;

pub fn public(library: &TokenTree, domain: &Domain) -> TokenStream {
    let here = TokenStream::new();
    let constructors = domain.symbols.iter().enumerate().map(|(id, symbol)| {
        let name = match names::rust(&symbol.syntax.name) {
            taken if domain.is_imported() && taken == "load" => Ident::new("load_", taken.span()),
            name => name,
        };
        let (params, args): (Vec<_>, Vec<_>) = (symbol.params.iter())
            .map(|param| {
                let (name, ty) = (
                    names::rust(&param.name),
                    domain.rust_type(param.extent, &here),
                );
                match param.extent {
                    _ if domain.is_imported() => (
                        quote!(#name: impl #library::NameOf<#ty>),
                        quote!(#library::NameOf::into_object(#name)),
                    ),
                    Extent::Objects(id) if domain.listed_type(id).is_some_and(is_string) => (
                        quote!(#name: impl #library::IntoObject<#ty>),
                        quote!(#name.into_object()),
                    ),
                    _ => (quote!(#name: #ty), quote!(#name)),
                }
            })
            .unzip();
        let args = (!args.is_empty()).then(|| quote!((#(#args),*)));
        let key = key_variant(id);
        let (what, output, value) = match symbol.kind {
            SymbolKind::Fact | SymbolKind::Derived => {
                let variant = names::variant(&symbol.syntax.name);
                ("fact", quote!(Fact), quote!(Fact::#variant #args))
            }
            SymbolKind::Number => (
                "number",
                quote!(#library::StateNumber<Fact>),
                quote!(__search::number(__domain::Key::#key #args)),
            ),
            SymbolKind::Real => (
                "number",
                quote!(#library::StateNumber<Fact, ::core::primitive::f64>),
                quote!(__search::number(__domain::Key::#key #args)),
            ),
            SymbolKind::Object(ty) => {
                let (rust, converter) = (domain.type_ident(ty), domain.converter(ty));
                (
                    "state",
                    quote!(#library::StateObject<Fact, #rust>),
                    quote!(#converter.state(__domain::Key::#key #args)),
                )
            }
            SymbolKind::Unknown => return unknown(domain, &name),
        };
        let must_use = symbol.kind.is_fact().then(|| quote!(#[must_use]));
        let attrs = documented(&function_attrs(symbol), || {
            format!("The {what} `{}`.", names::plain(&name))
        });
        quote! {
            #attrs
            #must_use
            #[allow(deprecated)]
            pub fn #name(#(#params),*) -> #output { #value }
        }
    });
    quote! {
        #(#constructors)*

        impl Fact {
            /// The goal that this fact and `other` both hold.
            #[must_use]
            pub fn and(self, other: impl ::core::convert::Into<#library::Goal<Self>>) -> #library::Goal<Self> {
                #library::Goal::from(self).and(other)
            }

            /// The goal that this fact or `other` holds.
            #[must_use]
            pub fn or(self, other: impl ::core::convert::Into<#library::Goal<Self>>) -> #library::Goal<Self> {
                #library::Goal::from(self).or(other)
            }
        }

        impl ::core::ops::Not for Fact {
            type Output = #library::Goal<Self>;

            fn not(self) -> #library::Goal<Self> {
                !#library::Goal::from(self)
            }
        }
    }
}

/// A fact's attributes go on its variant, and only those that suit any item on its function too.
fn function_attrs(symbol: &Symbol) -> Vec<syn::Attribute> {
    let suits = |attr: &&syn::Attribute| {
        ["doc", "deprecated", "allow"]
            .iter()
            .any(|name| attr.path().is_ident(name))
    };
    symbol
        .syntax
        .attrs
        .iter()
        .filter(|attr| !symbol.kind.is_fact() || suits(attr))
        .cloned()
        .collect()
}

fn is_string(ty: &syn::Type) -> bool {
    let text = ty.to_token_stream().to_string().replace(' ', "");
    matches!(
        text.trim_start_matches("::"),
        "String" | "std::string::String"
    )
}

/// A stand-in for a state whose declaration has a mistake, which rustc lets be called in any way.
fn unknown(domain: &Domain, name: &Ident) -> TokenStream {
    let stand_in = Ident::new(&format!("__{}", names::plain(name)), Span::call_site());
    let ty = match domain.unknown_type {
        Some(_) => quote!(__domain::Unknown),
        None => return TokenStream::new(),
    };
    quote! {
        #[doc(hidden)]
        #[allow(non_upper_case_globals)]
        pub const #stand_in: #ty = ::core::panic!();
        pub use self::#stand_in as #name;
    }
}

/// `state`, whose functions take whatever may stand for an object, and `object_state`, which
/// holds those that may themselves be arguments.
pub fn hidden(domain: &Domain) -> TokenStream {
    let module = quote!(super::super::);
    let constructors = domain.symbols.iter().enumerate().map(|(id, symbol)| {
        let name = names::rust(&symbol.syntax.name);
        let (params, operands): (Vec<_>, Vec<_>) = (symbol.params.iter())
            .map(|param| {
                let (name, ty) = (
                    names::rust(&param.name),
                    domain.rust_type(param.extent, &module),
                );
                match param.extent {
                    Extent::Objects(id) => {
                        let (converter, argument) =
                            (domain.converter(id), domain.argument_trait(name.span()));
                        (
                            quote_spanned!(name.span()=> #name: impl #argument<#ty>),
                            Some(quote!(#name.operand(#converter))),
                        )
                    }
                    _ => (quote!(#name: #ty), None),
                }
            })
            .unzip();
        let operands = operands.into_iter().flatten();
        let (kind, value) = match symbol.kind {
            SymbolKind::Fact => (quote!(AFact), quote!(AFact)),
            SymbolKind::Derived => (quote!(ADerivedFact), quote!(ADerivedFact)),
            SymbolKind::Number => (quote!(ANumber), quote!(ANumber)),
            SymbolKind::Real => (quote!(AReal), quote!(AReal)),
            SymbolKind::Object(ty) => {
                let (rust, converter) = (domain.type_ident(ty), domain.converter(ty));
                (
                    quote!(AnObject<#module #rust>),
                    quote!(AnObject(#converter)),
                )
            }
            SymbolKind::Unknown => return unknown(domain, &name),
        };
        let docs = symbol
            .syntax
            .attrs
            .iter()
            .filter(|attr| attr.path().is_ident("doc") || attr.path().is_ident("deprecated"))
            .map(|attr| &attr.meta);
        let id = Literal::usize_unsuffixed(id);
        // Where rustc shows this function, it then shows the declaration and not the whole block.
        quote_spanned! {name.span()=>
            #(#[cfg_attr(not(doctest), #docs)])*
            #[inline(never)]
            pub fn #name(#(#params),*) -> __search::Mention<__search::#kind> {
                __search::Mention::new(__search::#value, #id, ::std::vec![#(#operands),*])
            }
        }
    });
    let objects = domain
        .symbols
        .iter()
        .filter(|symbol| matches!(symbol.kind, SymbolKind::Object(_)));
    let objects = objects.map(|symbol| names::rust(&symbol.syntax.name));
    let functions = functions(domain);
    let is_free = |name| {
        domain
            .symbols
            .iter()
            .all(|symbol| symbol.syntax.name != name)
    };
    let total_time = (domain.is_imported() && is_free("total_time")).then(|| {
        quote!(
            pub use __search::total_time;
        )
    });
    quote! {
        pub mod state {
            use super::{__domain, __search};
            #(#constructors)*
            #(#functions)*
            #total_time
        }
        pub mod object_state {
            pub use super::state::{#(#objects),*};
        }
    }
}

/// `floor` and its like, for goals. They hide Rust functions of their names, so only a domain with
/// an `f64` state gets them.
fn functions<'d>(domain: &'d Domain) -> impl Iterator<Item = TokenStream> + 'd {
    let is_wanted = |name: &str| {
        let symbols = || domain.symbols.iter();
        symbols().any(|symbol| symbol.kind == SymbolKind::Real)
            && symbols().all(|symbol| names::plain(&symbol.syntax.name) != name)
    };
    let wanted = Unary::NAMED
        .into_iter()
        .filter(move |(name, _)| is_wanted(name));
    wanted.map(|(name, function)| {
        let [name, function] =
            [name, &format!("{function:?}")].map(|text| Ident::new(text, Span::call_site()));
        quote! {
            pub fn #name<Way>(
                number: impl __search::Beside<__search::Mention<__search::AReal>, Way>,
            ) -> __search::Mention<__search::AFormula> {
                __search::unary(__search::Unary::#function, number)
            }
        }
    })
}
