//! From tokens to a syntax tree. A mistake is reported, and reading resumes at the next entry.

mod attributes;
mod control;
mod domain;
mod effects;
mod expr;
mod fragments;
mod given;
mod limits;
mod operands;
mod problem;
mod rust;
mod stream;
pub mod tasks;
mod time;
pub mod tree;
mod variables;
mod wishes;

pub use attributes::Settled;
pub use rust::{names_in, replace_super};

use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser as _};

use crate::report::Report;

/// Which macro's expressions are being read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    /// Rust appears only in braces.
    Ops,
    /// Arguments and operands may be Rust.
    Problem,
}

pub struct Parser {
    pub report: Report,
    /// The first `#[cfg]` predicate met whose truth is not known.
    pub unsettled: Option<TokenStream>,
    settled: Settled,
    dialect: Dialect,
    listing: time::Listing,
    /// How many expressions enclose the one being read.
    depth: usize,
}

impl Parser {
    pub fn new(settled: Settled) -> Self {
        Self {
            report: Report::default(),
            unsettled: None,
            settled,
            dialect: Dialect::Ops,
            listing: time::Listing::Init,
            depth: 0,
        }
    }

    /// Reads each item of a macro's block. `item` gives `None` for one that `#[cfg]` removes.
    pub fn items<T>(
        &mut self,
        block: TokenStream,
        item: fn(&mut Self, ParseStream) -> syn::Result<Option<T>>,
    ) -> Vec<T> {
        let mut items = Vec::new();
        let read = |input: ParseStream| {
            loop {
                items.extend(item(self, input)?);
                if input.is_empty() {
                    return Ok(());
                }
            }
        };
        if let Err(error) = limits::check(&block)
            .and_then(|()| read.parse2(fragments::bracket(block.clone()).unwrap_or(block)))
        {
            self.report.push(error);
        }
        items
    }
}
