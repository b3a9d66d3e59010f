//! From PDDL's names to Rust's.

use std::collections::HashMap;

use proc_macro2::{Ident, Span};

use crate::names;
use crate::report::with_help;

/// `pick_up` for `pick-up`.
pub fn snake(name: &str, at: Span) -> Ident {
    let mut text = String::new();
    for letter in name.chars() {
        // Rust's names have no combining marks at their start, and no symbols at all.
        let fits = letter.is_ascii_alphanumeric()
            || !letter.is_ascii() && syn::parse_str::<Ident>(&letter.to_string()).is_ok();
        text.push(if fits { letter } else { '_' });
    }
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        text.insert(0, '_');
    }
    if text.is_empty() || names::is_reserved(&text) {
        text.push('_');
    }
    Ident::new(&text, at)
}

/// `PickUp` for `pick-up`.
pub fn camel(name: &str, at: Span) -> Ident {
    names::variant(&snake(name, at))
}

/// PDDL names whose Rust names must differ.
pub struct Distinct {
    what: &'static str,
    prefix: &'static str,
    taken: HashMap<String, String>,
}

impl Distinct {
    /// Messages call them `what`, and write `prefix` before a Rust name.
    pub fn new(what: &'static str, prefix: &'static str) -> Self {
        Self {
            what,
            prefix,
            taken: HashMap::new(),
        }
    }

    pub fn admit(&mut self, name: &str, rust: &Ident) -> Result<(), String> {
        let Some(first) = self.taken.insert(rust.to_string(), name.to_owned()) else {
            return Ok(());
        };
        let Self { what, prefix, .. } = self;
        let message =
            format!("the {what} `{first}` and `{name}` would both be `{prefix}{rust}` in Rust");
        Err(with_help(message, "rename one of them in the file"))
    }
}
