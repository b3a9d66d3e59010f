//! What the module of a file has that an inline one lacks.

use std::collections::HashMap;
use std::path::Path;

use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::quote;
use search_model::Costs;
use search_model::pddl::DomainFile;
use syn::LitStr;

use super::declarations::Declarations;
use super::spelling::camel;
use crate::check::resolved::Domain;
use crate::expand::{Provenance, serde};

pub fn parts(
    library: &TokenTree,
    file: &DomainFile,
    declarations: &Declarations,
    domain: &Domain,
    (path, location): (&LitStr, &Path),
) -> Provenance {
    let (types, problem) = (types(file, declarations), problem(library));
    let kinds = &declarations.kinds;
    let (location, declared) = (
        location.to_string_lossy(),
        file.hierarchy.iter().map(|ty| &ty.name),
    );
    let (supertypes, modelled) = (
        kinds.supertypes.iter().map(|types| ids(types)),
        ids(&kinds.modelled),
    );
    let mut listings = vec![Vec::new(); file.constants.len()];
    for (id, ty) in file.hierarchy.iter().enumerate() {
        (ty.constants.iter()).for_each(|&constant| listings[constant as usize].push(id));
    }
    // A constant with no type is an `object`.
    let listings = listings
        .iter()
        .map(|types| ids(if types.is_empty() { &[0] } else { types }));
    let (constants, has_total_cost) = (&file.constants, file.has_total_cost);
    let has_real_costs = domain.model.costs == Costs::Real;
    Provenance {
        items: quote!(#types #problem),
        // Including the file is also what makes a change to it rebuild the crate.
        schema: quote! {
            .of_file(&__search::File {
                path: #path,
                bytes: ::core::include_bytes!(#location),
                declared: &[#(#declared),*],
                supertypes: &[#(#supertypes),*],
                modelled: #modelled,
                constants: &[#((#constants, #listings)),*],
                has_total_cost: #has_total_cost,
                has_real_costs: #has_real_costs,
            })
        },
    }
}

fn ids(ids: &[usize]) -> TokenStream {
    let ids = ids.iter().copied().map(Literal::usize_unsuffixed);
    quote!(&[#(#ids),*])
}

fn types(file: &DomainFile, declarations: &Declarations) -> TokenStream {
    let types = &declarations.syntax.types;
    let serde = serde(&[], &[]);
    let transparent = (!serde.is_empty()).then(|| quote!(#[serde(transparent)]));
    let declare = |(id, supertypes): (usize, &Vec<usize>)| {
        let (name, attrs) = (&types[id].name, &types[id].attrs);
        let supertypes = supertypes
            .iter()
            .filter(|&&ty| ty != id)
            .map(|&ty| &types[ty].name);
        let constants = file
            .hierarchy
            .get(id)
            .map(|ty| constants(file, &ty.constants, name));
        quote! {
            #(#attrs)*
            #[derive(::core::clone::Clone, ::core::cmp::PartialEq, ::core::cmp::Eq)]
            #[derive(::core::cmp::PartialOrd, ::core::cmp::Ord, ::core::hash::Hash)]
            #serde #transparent
            #[allow(non_camel_case_types)]
            pub struct #name { name: __search::Name }
            __search::name_traits!(#name: #(#supertypes)*);
            #constants
        }
    };
    declarations
        .kinds
        .supertypes
        .iter()
        .enumerate()
        .map(declare)
        .collect()
}

/// Constants whose Rust names would be the same get none. A string still names them.
fn constants(file: &DomainFile, ids: &[u32], ty: &syn::Ident) -> TokenStream {
    let named = ids
        .iter()
        .map(|&id| &file.constants[id as usize])
        .map(|text| (camel(text, ty.span()), text));
    let (named, mut uses): (Vec<_>, HashMap<_, usize>) = (named.collect(), HashMap::new());
    named
        .iter()
        .for_each(|(name, _)| *uses.entry(name.to_string()).or_default() += 1);
    let constants = named.iter().filter(|(name, _)| uses[&name.to_string()] == 1).map(|(name, text)| {
        let doc = format!("The constant `{text}`.");
        quote!(#[doc = #doc] pub const #name: Self = Self { name: __search::Name::constant(#text) };)
    });
    match ids {
        [] => TokenStream::new(),
        _ => quote!(#[allow(non_upper_case_globals)] impl #ty { #(#constants)* }),
    }
}

fn problem(library: &TokenTree) -> TokenStream {
    let result = quote!(::core::result::Result<Problem, #library::pddl::Error>);
    quote! {
        /// A problem of this domain that was read from PDDL.
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        pub struct Problem {
            situation: #library::Situation,
        }

        __search::problem_traits!(Problem, Action, Fact, __domain::Cost);

        impl Problem {
            /// Reads and grounds a problem whose text is in memory.
            ///
            /// # Errors
            /// Gives the first mistake in the text, with its place.
            pub fn read(source: &#library::pddl::Source) -> #result {
                ::core::result::Result::Ok(Self { situation: __search::load(&__domain::SCHEMA, source)? })
            }
        }

        /// Reads and grounds a problem file of this domain.
        ///
        /// # Errors
        /// Fails if the file cannot be read, and gives the first mistake in it with its place.
        pub fn load(path: impl ::core::convert::AsRef<::std::path::Path>) -> #result {
            Problem::read(&#library::pddl::Source::open(path)?)
        }
    }
}
