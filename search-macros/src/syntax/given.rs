//! `given`, in both macros.

use proc_macro2::{Delimiter, Ident};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Attribute, Token};

use super::stream::{eat, expected, name, within};
use super::tree::{Given, Problem};
use super::{Parser, rust};

impl Parser {
    /// Reads the `map: NavMesh;` of a domain.
    pub(super) fn given(
        &mut self,
        input: ParseStream,
        attrs: Vec<Attribute>,
    ) -> syn::Result<Given> {
        let name = name(input, "a name, as in `given map: NavMesh;`")?;
        if !eat(input, ':') {
            return Err(expected(
                input,
                "`:` and a type, as in `given map: NavMesh;`",
            ));
        }
        let ty = input.parse()?;
        self.semicolon(input);
        Ok(Given { attrs, name, ty })
    }

    /// Reads the `{ map: value; }` of a problem. A name alone stands for `name: name`.
    pub(super) fn given_values(
        &mut self,
        input: ParseStream,
        keyword: Ident,
        problem: &mut Problem,
    ) -> syn::Result<()> {
        problem.given_keyword = Some(keyword);
        within(input, Delimiter::Brace, |input| {
            while !input.is_empty() {
                let name = name(input, "the name of a `given`, as in `map: value;`")?;
                let value = if input.is_empty() || input.peek(Token![;]) || input.peek(Token![,]) {
                    crate::names::rust(&name).into_token_stream()
                } else {
                    self.colon(input, &name.to_string());
                    rust::expression(input)?.tokens
                };
                problem.given.push((name, value));
                if !eat(input, ',') {
                    self.semicolon(input);
                }
            }
            Ok(())
        })
    }
}
