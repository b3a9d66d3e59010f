//! The module that `ops!` becomes.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use search_model::Costs;

use super::attributes::documented;
use super::{blocks, code, constructors, editor, enums, given, summary, tasks, types};
use crate::check::resolved::Domain;
use crate::names;

/// What a domain from a file adds to its module.
#[derive(Default)]
pub struct Provenance {
    pub items: TokenStream,
    /// Follows the call that makes the schema.
    pub schema: TokenStream,
}

pub fn module(library: &TokenTree, domain: &Domain, provenance: &Provenance) -> TokenStream {
    let Provenance { items, schema } = provenance;
    let syntax = domain.syntax;
    let (vis, name) = (&syntax.vis, names::rust(&syntax.name));
    let attrs = documented(&syntax.attrs, || {
        format!("The planning domain `{}`.", names::plain(&name))
    });
    let (object_types, hidden_types) = (types::public(domain), types::hidden(domain));
    let (given_types, hidden_givens) = (given::aliases(domain), given::hidden(domain));
    let (enums, hidden_enums) = enums::all(domain);
    let (constructors, hidden_constructors) = (
        constructors::public(library, domain),
        constructors::hidden(domain),
    );
    let code = if domain.is_sound {
        code::of(domain)
    } else {
        String::new()
    };
    let (summary, editor, blocks) = (
        summary::of(domain),
        editor::of(domain),
        blocks::of(library, domain),
    );
    let (is_imported, has_tasks) = (domain.is_imported(), !domain.tasks.is_empty());
    let calls = tasks::calls(domain);
    let cost = match domain.model.costs {
        Costs::Real => quote!(f64),
        _ => quote!(u64),
    };
    let serde = cfg!(feature = "serde").then(|| {
        quote!(
            pub use __search::serde;
        )
    });
    quote! {
        #[allow(dead_code, private_interfaces, unreachable_pub)]
        #attrs
        #vis mod #name {
            #[allow(unused_imports)]
            use super::*;
            use self::__domain_declared_with_ops as __domain;
            use #library::__private as __search;

            #object_types
            #items
            #given_types
            #enums
            #constructors

            /// What `problem!` and the library need. Its name shows when `problem!` is given
            /// a module that is not a domain.
            #[doc(hidden)]
            #[allow(deprecated, non_camel_case_types, non_snake_case, non_upper_case_globals)]
            #[allow(clippy::all, clippy::pedantic)]
            #[allow(unexpected_cfgs, unreachable_code, unused_imports, unused_variables)]
            pub mod __domain_declared_with_ops {
                use super::{__domain, __search};
                pub use super::{Action, Fact};
                #serde

                pub type Cost = ::core::primitive::#cost;
                pub const IS_IMPORTED: ::core::primitive::bool = #is_imported;
                pub const HAS_TASKS: ::core::primitive::bool = #has_tasks;
                pub struct RustCode;
                pub static SCHEMA: __search::Schema = __search::Schema::new(#code, RustCode::BLOCKS) #schema;

                #hidden_types
                #hidden_givens
                #hidden_enums
                #hidden_constructors
                #calls
                #summary
                #editor
            }
        }
        #blocks
    }
}
