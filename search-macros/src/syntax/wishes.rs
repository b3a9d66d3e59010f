//! The entries of `prefer:`.

use proc_macro2::Span;
use syn::Token;
use syn::parse::ParseStream;

use super::Parser;
use super::control::Listed;
use super::stream::{at_word, bump, expected};
use super::tree::{Control, Preference};
use crate::report::with_help;

impl Listed for Preference {
    fn plain(parser: &mut Parser, input: ParseStream) -> syn::Result<Self> {
        let condition = parser.condition(input)?;
        if input.is_empty() || input.peek(Token![,]) || input.peek(Token![;]) {
            let help = "say what missing it costs, as in `fed worth 50`, and join the parts of one wish with `&&`";
            return Err(condition
                .at
                .error(with_help("this wish has no worth", help)));
        }
        if !at_word(input, "worth") {
            return Err(expected(input, "`worth`, as in `fed worth 50`"));
        }
        bump(input);
        if input.peek(Token![-]) && input.peek2(syn::Lit) {
            let help = "to avoid something, wish for its opposite, as in `!wet worth 5`";
            let message = with_help("a worth cannot be negative", help);
            return Err(syn::Error::new(input.span(), message));
        }
        Ok(Self::Wish(condition, parser.rust_argument(input)?))
    }

    fn control(control: Control<Self>, _: Span, _: ParseStream) -> Self {
        Self::Control(control)
    }
}
