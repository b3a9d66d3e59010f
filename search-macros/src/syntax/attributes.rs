//! Attributes, and the declarations that `#[cfg]` removes.

use proc_macro2::{TokenStream, TokenTree};
use syn::Attribute;
use syn::parse::ParseStream;

use super::Parser;

/// The `#[cfg]` predicates that rustc has evaluated, by their text.
pub struct Settled(Vec<(String, bool)>);

impl Settled {
    /// Reads `(predicate) true (predicate) false …`.
    pub fn read(tokens: TokenStream) -> Self {
        let mut trees = tokens.into_iter();
        let mut settled = Vec::new();
        while let (Some(TokenTree::Group(predicate)), Some(truth)) = (trees.next(), trees.next()) {
            settled.push((predicate.stream().to_string(), truth.to_string() == "true"));
        }
        Self(settled)
    }
}

impl Parser {
    /// Reads a declaration's attributes but `#[cfg]`, and says whether `#[cfg]` keeps it.
    pub(super) fn attributes(&mut self, input: ParseStream) -> syn::Result<(Vec<Attribute>, bool)> {
        let mut attrs = input.call(Attribute::parse_outer)?;
        let mut kept = true;
        for attr in attrs.extract_if(.., |attr| attr.path().is_ident("cfg")) {
            let predicate = &attr.meta.require_list()?.tokens;
            let text = predicate.to_string();
            match self.settled.0.iter().find(|(settled, _)| *settled == text) {
                Some((_, truth)) => kept &= truth,
                None => drop(self.unsettled.get_or_insert_with(|| predicate.clone())),
            }
        }
        Ok((attrs, kept))
    }
}
