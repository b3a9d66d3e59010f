//! The attributes of generated items.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::Attribute;

/// The user's attributes, with `doc` as the documentation if they give none.
pub fn documented(attrs: &[Attribute], doc: impl FnOnce() -> String) -> TokenStream {
    let has_doc = attrs
        .iter()
        .any(|attr| attr.path().is_ident("doc") && attr.meta.require_name_value().is_ok());
    let doc = (!has_doc).then(doc).into_iter();
    quote!(#(#[doc = #doc])* #(#attrs)*)
}

/// Whether the user derives this trait themselves.
pub fn derives(attrs: &[Attribute], name: &str) -> bool {
    let lists = attrs
        .iter()
        .filter(|attr| attr.path().is_ident("derive"))
        .filter_map(|attr| attr.meta.require_list().ok());
    lists
        .flat_map(|list| list.tokens.clone())
        .any(|word| word.to_string() == name)
}

/// Derives those of the standard traits, given as `(module, trait)`, that the user does not.
pub fn derive(attrs: &[Attribute], traits: &[(&str, &str)]) -> TokenStream {
    let ident = |name| Ident::new(name, Span::call_site());
    let missing = traits.iter().filter(|(_, name)| !derives(attrs, name));
    let (modules, traits): (Vec<_>, Vec<_>) = missing
        .map(|(module, name)| (ident(module), ident(name)))
        .unzip();
    quote!(#[derive(#(::core::#modules::#traits),*)])
}

/// With the `serde` feature, derives those of its traits that the user does not. They are
/// implemented only if each of the `listed` object types has them.
pub fn serde(attrs: &[Attribute], listed: &[Ident]) -> TokenStream {
    let missing = ["Serialize", "Deserialize"]
        .into_iter()
        .filter(|name| cfg!(feature = "serde") && !derives(attrs, name));
    let traits: Vec<_> = missing
        .map(|name| Ident::new(name, Span::call_site()))
        .collect();
    if traits.is_empty() {
        return TokenStream::new();
    }
    // Rust refuses a bound that plainly fails, unless a lifetime makes it generic.
    let bounds = |bound| {
        listed
            .iter()
            .map(|ty| format!("for<'any> {ty}: __domain::serde::{bound},"))
            .collect::<String>()
    };
    let (serialize, deserialize) = (bounds("Serialize"), bounds("Deserialize<'de>"));
    quote! {
        #[derive(#(__domain::serde::#traits),*)]
        #[serde(crate = "__domain::serde", bound(serialize = #serialize, deserialize = #deserialize))]
    }
}
