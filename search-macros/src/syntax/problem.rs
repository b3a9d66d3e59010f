//! The sections of `problem!`.

use proc_macro2::{Delimiter, Span, TokenStream};
use syn::parse::ParseStream;
use syn::{Token, token};

use super::control::{Listed, at_control, statement};
use super::effects::assignment;
use super::expr::spanning;
use super::stream::{
    Keywords, at_label, at_word, bump, eat, expected, name, since, skip_until, within,
};
use super::tasks::at_any_order;
use super::time::Listing;
use super::tree::{Control, Entry, Expr, Kind, Problem, RustParam};
use super::{Dialect, Parser, rust};
use crate::report::with_help;

const SECTIONS: Keywords = Keywords {
    kind: "section",
    words: &[
        "given", "objects", "init", "events", "tasks", "goal", "prefer",
    ],
    synonyms: &[
        ("start", "init"),
        ("initial", "init"),
        ("state", "init"),
        ("wish", "prefer"),
        ("wishes", "prefer"),
        ("preferences", "prefer"),
    ],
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
            preamble: TokenStream::new(),
            locals,
            domain,
            given_keyword: None,
            given: Vec::new(),
            objects_keyword: None,
            objects: Vec::new(),
            init: Vec::new(),
            goal: Vec::new(),
            tasks: None,
            wishes: Vec::new(),
            metric: None,
        };
        within(input, Delimiter::Brace, |input| {
            while at_word(input, "let") {
                match statement(input) {
                    Ok((statement, locals)) => {
                        problem.preamble.extend(statement);
                        problem.locals.extend(locals);
                    }
                    Err(error) => {
                        self.report.push(error);
                        skip_section(input);
                    }
                }
            }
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
        if at_word(input, "let") {
            return Err(misplaced_let(input));
        }
        let word = name(input, "`objects`, `init` or `goal`")?;
        if input.peek(token::Paren) {
            let help = "separate the entries of `init:` and `goal:` with commas";
            return Err(syn::Error::new(
                word.span(),
                with_help(format!("`{word}` is outside any section"), help),
            ));
        }
        if word == "minimize" || word == "maximize" {
            self.colon(input, &word.to_string());
            let number = self.expr(input)?;
            self.semicolon(input);
            if problem.metric.replace((word.clone(), number)).is_some() {
                self.report
                    .error(&word, "this problem already has a metric");
            }
            return Ok(());
        }
        match self.keyword(&word, &SECTIONS) {
            Some("given") => self.given_values(input, word, problem)?,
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
            Some("tasks") => {
                self.colon(input, "tasks");
                let list = self.list(input);
                problem
                    .tasks
                    .get_or_insert((word, Vec::new()))
                    .1
                    .extend(list);
            }
            Some("prefer") => {
                self.colon(input, "prefer");
                problem.wishes.extend(self.list(input));
            }
            Some("events") => {
                self.colon(input, "events");
                let events = self.listing(Listing::Events, |parser| parser.list(input));
                problem.init.extend(events);
            }
            Some(keyword) => {
                self.colon(input, keyword);
                if keyword == "init" {
                    problem.init.extend(self.list(input));
                } else {
                    problem.goal.extend(self.list(input));
                }
            }
            None => skip_section(input),
        }
        Ok(())
    }

    /// Reads a state with its arguments, which are Rust.
    pub(super) fn stated(&mut self, input: ParseStream) -> syn::Result<Expr> {
        let start = input.span();
        let head = name(input, "a fact or `name = value`")?;
        let atom = if input.peek(token::Paren) {
            Kind::Call(head, self.arguments(input, Self::rust_argument)?)
        } else {
            Kind::Name(head)
        };
        Ok(spanning(start, input, atom))
    }

    /// Reads the entries of `init` or `goal`. After a closing brace they need no `;`.
    fn list<T: Listed>(&mut self, input: ParseStream) -> Vec<T> {
        let mut ends_in_braces = false;
        let entries = self.entries(input, |parser, input| {
            ends_in_braces =
                at_control(input) || at_any_order(input) || parser.listing == Listing::Events;
            if at_word(input, "let") && input.peek2(syn::Ident) {
                return Err(misplaced_let(input));
            }
            parser.listed(input)
        });
        if !ends_in_braces {
            self.semicolon(input);
        }
        entries
    }
}

impl Listed for Entry {
    fn plain(parser: &mut Parser, input: ParseStream) -> syn::Result<Self> {
        match parser.listing {
            Listing::Events => return parser.event(input),
            Listing::Changes if input.peek(Token![!]) => return parser.denial(input),
            _ => {}
        }
        if input.peek(Token![!]) {
            let message = with_help(
                "`init` lists only what is true",
                "leave this fact out, and it is false",
            );
            return Err(syn::Error::new(input.span(), message));
        }
        let atom = parser.stated(input)?;
        let (lister, no_update) = match parser.listing {
            Listing::Init => ("`init`", "there is no earlier value to change"),
            _ => ("an event", "an event gives a value outright"),
        };
        if input.peek(Token![==]) {
            return Err(syn::Error::new(
                input.span(),
                with_help(
                    format!("{lister} gives values and does not compare them"),
                    "write `=`",
                ),
            ));
        }
        match assignment(input) {
            None => Ok(Entry::Fact(atom)),
            Some(assignment) if assignment.sign == "=" => {
                Ok(Entry::Value(atom, parser.rust_argument(input)?))
            }
            Some(assignment) => Err(assignment.at.error(with_help(no_update, "write `=`"))),
        }
    }

    fn control(control: Control<Self>, _: Span, _: ParseStream) -> Self {
        Self::Control(control)
    }
}

impl Listed for Expr {
    fn plain(parser: &mut Parser, input: ParseStream) -> syn::Result<Self> {
        let condition = parser.condition(input)?;
        if at_word(input, "worth") {
            let help = "list it under `prefer:` if a plan may leave it unmet";
            let message = with_help("a goal must hold, so it has no worth", help);
            return Err(syn::Error::new(input.span(), message));
        }
        Ok(condition)
    }

    fn control(control: Control<Self>, start: Span, input: ParseStream) -> Self {
        spanning(start, input, Kind::Control(control))
    }
}

fn misplaced_let(input: ParseStream) -> syn::Error {
    let help = "put it before the first section, or inside the braces of a `for` or an `if`";
    syn::Error::new(input.span(), with_help("a `let` cannot go here", help))
}

/// Reads the parameters of a Rust function, and gives the variables that they bind.
fn params(input: ParseStream) -> syn::Result<(Vec<RustParam>, Vec<String>)> {
    let (mut params, mut locals) = (Vec::new(), Vec::new());
    while !input.is_empty() {
        let attrs = input.call(syn::Attribute::parse_outer)?;
        let start = input.cursor();
        locals.extend(rust::pattern(input)?);
        let pattern = since(start, input);
        if !eat(input, ':') {
            return Err(expected(input, "`:` and a type, as in `sizes: &[i64]`"));
        }
        let start = input.cursor();
        input.parse::<syn::Type>()?;
        params.push(RustParam {
            attrs,
            pattern,
            ty: since(start, input),
        });
        if !eat(input, ',') {
            break;
        }
    }
    Ok((params, locals))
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
