//! The mistakes and warnings found in a block, and the Rust that makes rustc show them.

use std::fmt::Display;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Attribute;

use crate::names;

/// A stretch of the user's source. Stable Rust cannot join two spans, so both ends are kept.
#[derive(Clone, Copy)]
pub struct Location {
    pub start: Span,
    pub end: Span,
}

impl Location {
    pub fn to(self, last: impl Into<Self>) -> Self {
        Self {
            start: self.start,
            end: last.into().end,
        }
    }

    pub fn error(self, message: impl Display) -> syn::Error {
        let ends = [Ident::new("start", self.start), Ident::new("end", self.end)];
        syn::Error::new_spanned(quote!(#(#ends)*), message)
    }
}

impl From<Span> for Location {
    fn from(span: Span) -> Self {
        Self {
            start: span,
            end: span,
        }
    }
}

impl From<&Ident> for Location {
    fn from(name: &Ident) -> Self {
        name.span().into()
    }
}

/// `message`, and a line on how to mend it.
pub fn with_help(message: impl Display, help: impl Display) -> String {
    format!("{message}\nhelp: {help}")
}

pub fn did_you_mean(name: &str) -> String {
    format!("did you mean `{name}`?")
}

#[derive(Default)]
pub struct Report {
    /// Each with its line and column.
    errors: Vec<((usize, usize), TokenStream)>,
    error_count: usize,
    warnings: TokenStream,
}

impl Report {
    pub fn error_count(&self) -> usize {
        self.error_count
    }

    pub fn push(&mut self, error: syn::Error) {
        self.emit(error.span(), error.into_compile_error());
    }

    pub fn error(&mut self, at: impl Into<Location>, message: impl Display) {
        self.push(at.into().error(message));
    }

    pub fn help(&mut self, at: impl Into<Location>, message: impl Display, help: impl Display) {
        self.error(at, with_help(message, help));
    }

    /// Counts an error that the expansion itself will raise.
    pub fn defer(&mut self) {
        self.error_count += 1;
    }

    /// Has rustc report a name declared twice, since only rustc can show two places in one error.
    pub fn duplicate(&mut self, first: &Ident, second: &Ident) {
        let (first, second) = (names::rust(first), names::rust(second));
        let items = [&first, &second].map(|name| quote_spanned!(name.span()=> fn #name() {}));
        self.emit(
            second.span(),
            quote!(#[allow(dead_code, non_snake_case)] const _: () = { #(#items)* };),
        );
    }

    fn emit(&mut self, at: Span, error: TokenStream) {
        let place = proc_macro::is_available().then(|| (at.unwrap().line(), at.unwrap().column()));
        self.error_count += 1;
        self.errors.push((place.unwrap_or_default(), error));
    }

    /// Warns at `name`, under the lint levels that `scopes` set, outermost first.
    ///
    /// A deprecation is the one warning that a stable macro can word. Since these warnings are all
    /// about unused things, allowing an `unused` lint on a scope silences them as well.
    pub fn warn(
        &mut self,
        kind: &str,
        name: &Ident,
        scopes: &[&[Attribute]],
        message: impl Display,
    ) {
        let levels: Vec<_> = scopes.iter().copied().flat_map(lint_levels).collect();
        if levels.iter().any(|level| allows_unused(level)) {
            return;
        }
        let (note, kind) = (message.to_string(), Ident::new(kind, name.span()));
        self.warnings.extend(quote! {
            #(#levels)*
            const _: () = {
                #[deprecated(note = #note)]
                #[allow(non_upper_case_globals)]
                const #kind: () = ();
                #kind
            };
        });
    }
}

impl ToTokens for Report {
    /// Warnings wait until the mistakes are mended, as a mistake often causes them.
    fn to_tokens(&self, tokens: &mut TokenStream) {
        if self.error_count == 0 {
            return self.warnings.to_tokens(tokens);
        }
        let mut errors: Vec<_> = self.errors.iter().collect();
        errors.sort_by_key(|(place, _)| place);
        tokens.extend(errors.into_iter().map(|(_, error)| error.clone()));
    }
}

/// The attributes that set a lint level.
pub fn lint_levels(attrs: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attrs.iter().filter(|attr| {
        ["allow", "warn", "deny"]
            .iter()
            .any(|level| attr.path().is_ident(level))
    })
}

fn allows_unused(attr: &Attribute) -> bool {
    let Ok(list) = attr.meta.require_list() else {
        return false;
    };
    let is_unused = |lint: &str| matches!(lint, "unused" | "unused_variables" | "dead_code");
    list.path.is_ident("allow")
        && list
            .tokens
            .clone()
            .into_iter()
            .any(|lint| is_unused(&lint.to_string()))
}
