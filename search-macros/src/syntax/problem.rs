//! The sections of `problem!`.

use proc_macro2::{Delimiter, TokenStream};
use syn::parse::ParseStream;
use syn::{Token, token};

use super::effects::assignment;
use super::expr::spanning;
use super::stream::{Keywords, at_label, bump, eat, expected, name, since, skip_until, within};
use super::tree::{Branch, Control, Entry, Expr, Kind, Problem};
use super::{Dialect, Parser, rust};
use crate::report::with_help;

const SECTIONS: Keywords = Keywords {
    kind: "section",
    words: &["objects", "init", "goal"],
    synonyms: &[("start", "init"), ("initial", "init"), ("state", "init")],
};

impl Parser {
    /// Reads `pub struct Name(params) for domain { … }`.
    pub fn problem(&mut self, input: ParseStream) -> syn::Result<Option<Problem>> {
        const FORM: &str = "as in `problem! { pub struct Name for domain { … } }`";
        self.dialect = Dialect::Problem;
        let (attrs, kept) = self.attributes(input)?;
        let vis = input.parse()?;
        if input.parse::<Token![struct]>().is_err() {
            return Err(expected(input, format!("`struct`, {FORM}")));
        }
        let name = crate::names::rust(&name(input, "the name of the problem")?);
        let generics = input.parse()?;
        let (params, locals) = match input.peek(token::Paren) {
            true => within(input, Delimiter::Parenthesis, params)?,
            false => Default::default(),
        };
        if input.parse::<Token![for]>().is_err() {
            return Err(expected(input, format!("`for` and a domain, {FORM}")));
        }
        let domain = syn::Path::parse_mod_style(input)?;
        let mut problem = Problem {
            attrs,
            vis,
            name,
            generics,
            params,
            locals,
            domain,
            objects_keyword: None,
            objects: Vec::new(),
            init: Vec::new(),
            goal: Vec::new(),
        };
        within(input, Delimiter::Brace, |input| {
            while !input.is_empty() {
                if !eat(input, ';')
                    && let Err(error) = self.section(input, &mut problem)
                {
                    self.report.push(error);
                    skip_section(input);
                }
            }
            Ok(())
        })?;
        Ok(kept.then_some(problem))
    }

    fn section(&mut self, input: ParseStream, problem: &mut Problem) -> syn::Result<()> {
        let word = name(input, "`objects`, `init` or `goal`")?;
        if input.peek(token::Paren) {
            let help = "separate the entries of `init:` and `goal:` with commas";
            return Err(syn::Error::new(
                word.span(),
                with_help(format!("`{word}` is outside any section"), help),
            ));
        }
        match self.keyword(&word, &SECTIONS) {
            Some("objects") => {
                problem.objects_keyword = Some(word);
                within(input, Delimiter::Brace, |input| {
                    while !input.is_empty() {
                        let ty = name(input, "an object type, as in `Place: 0..10;`")?;
                        self.colon(input, &ty.to_string());
                        problem.objects.push((ty, rust::expression(input)?.tokens));
                        if !eat(input, ',') {
                            self.semicolon(input);
                        }
                    }
                    Ok(())
                })
                .unwrap_or_else(|error| {
                    self.report.push(error);
                    skip_until(input, |input| at_label(input.cursor()));
                });
            }
            Some(keyword) => {
                self.colon(input, keyword);
                if keyword == "init" {
                    problem.init.extend(self.entries(input, Self::init_entry));
                } else {
                    problem.goal.extend(self.entries(input, Self::goal_entry));
                }
                self.semicolon(input);
            }
            None => skip_section(input),
        }
        Ok(())
    }

    fn init_entry(&mut self, input: ParseStream) -> syn::Result<Entry> {
        if at_control(input) {
            return Ok(Entry::Control(self.control(input, Self::init_entry)?));
        }
        if input.peek(Token![!]) {
            let message = with_help(
                "`init` lists only what is true",
                "leave this fact out, and it is false",
            );
            return Err(syn::Error::new(input.span(), message));
        }
        let start = input.span();
        let head = name(input, "a fact or `name = value`")?;
        let atom = if input.peek(token::Paren) {
            Kind::Call(head, self.arguments(input, Self::rust_argument)?)
        } else {
            Kind::Name(head)
        };
        let atom = spanning(start, input, atom);
        if input.peek(Token![==]) {
            return Err(syn::Error::new(
                input.span(),
                with_help("`init` gives values and does not compare them", "write `=`"),
            ));
        }
        match assignment(input) {
            None => Ok(Entry::Fact(atom)),
            Some(assignment) if assignment.sign == "=" => {
                Ok(Entry::Value(atom, self.rust_argument(input)?))
            }
            Some(assignment) => Err(assignment.at.error(with_help(
                "there is no earlier value to change",
                "write `=`",
            ))),
        }
    }

    fn goal_entry(&mut self, input: ParseStream) -> syn::Result<Expr> {
        if !at_control(input) {
            return self.condition(input);
        }
        let start = input.span();
        let control = self.control(input, Self::goal_entry)?;
        Ok(spanning(start, input, Kind::Control(control)))
    }

    fn control<T>(
        &mut self,
        input: ParseStream,
        entry: fn(&mut Self, ParseStream) -> syn::Result<T>,
    ) -> syn::Result<Control<T>> {
        let mut branches = Vec::new();
        while branches.is_empty() || input.peek(Token![else]) {
            let (head, locals) = rust::head(input)?;
            let body = within(input, Delimiter::Brace, |input| {
                let mut body = self.entries(input, entry);
                while eat(input, ';') {
                    body.extend(self.entries(input, entry));
                }
                Ok(body)
            })?;
            branches.push(Branch { head, locals, body });
        }
        Ok(Control { branches })
    }
}

fn at_control(input: ParseStream) -> bool {
    input
        .cursor()
        .ident()
        .is_some_and(|(word, _)| word == "for" || word == "if")
}

/// Reads the parameters of a Rust function, and gives the variables that they bind.
fn params(input: ParseStream) -> syn::Result<(TokenStream, Vec<String>)> {
    let start = input.cursor();
    let mut locals = Vec::new();
    while !input.is_empty() {
        input.call(syn::Attribute::parse_outer)?;
        locals.extend(rust::pattern(input)?);
        if !eat(input, ':') {
            return Err(expected(input, "`:` and a type, as in `sizes: &[i64]`"));
        }
        input.parse::<syn::Type>()?;
        if !eat(input, ',') {
            break;
        }
    }
    Ok((since(start, input), locals))
}

fn skip_section(input: ParseStream) {
    while !input.is_empty() && !eat(input, ';') {
        let was_block = input.peek(token::Brace);
        bump(input);
        if was_block && at_label(input.cursor()) {
            return;
        }
    }
}
