//! The declarations of `ops!`.

use proc_macro2::{Delimiter, Ident};
use quote::format_ident;
use syn::parse::ParseStream;
use syn::{Attribute, Token, token};

use super::Parser;
use super::expr::spanning;
use super::stream::{Keywords, at_label, at_word, bump, eat, expected, name, skip_until, within};
use super::tree::{
    Constraint, Domain, Expr, Holds, Kind, Objects, Operator, Param, State, Type, Variant,
};
use super::variables::extent;
use crate::report::with_help;

const DECLARATIONS: Keywords = Keywords {
    kind: "declaration",
    words: &[
        "enum", "type", "state", "derive", "never", "op", "task", "costs", "given",
    ],
    synonyms: &[
        ("action", "op"),
        ("operator", "op"),
        ("facts", "state"),
        ("predicates", "state"),
        ("derived", "derive"),
        ("constraint", "never"),
    ],
};
const RUST_ITEMS: [&str; 7] = ["fn", "use", "const", "static", "struct", "impl", "trait"];

impl Parser {
    /// Reads `pub mod name { … }`.
    pub fn domain(&mut self, input: ParseStream) -> syn::Result<Option<Domain>> {
        let (mut attrs, kept) = self.attributes(input)?;
        let vis = input.parse()?;
        if input.parse::<Token![mod]>().is_err() {
            return Err(expected(
                input,
                "a module, as in `ops! { pub mod name { … } }`",
            ));
        }
        let name = name(input, "the name of the module")?;
        if at_word(input, "from") {
            let domain = self.imported(input, Domain::new(attrs, vis, name))?;
            return Ok(kept.then_some(domain));
        }
        let domain = within(input, Delimiter::Brace, |input| {
            for mut inner in input.call(Attribute::parse_inner)? {
                inner.style = syn::AttrStyle::Outer;
                attrs.push(inner);
            }
            let mut domain = Domain::new(attrs, vis, name);
            while !input.is_empty() {
                if !eat(input, ';')
                    && let Err(error) = self.declaration(input, &mut domain)
                {
                    self.report.push(error);
                    skip_declaration(input);
                }
            }
            Ok(domain)
        })?;
        Ok(kept.then_some(domain))
    }

    /// Reads `from "path";` or `from "path" { costs: f64; }`.
    fn imported(&mut self, input: ParseStream, mut domain: Domain) -> syn::Result<Domain> {
        bump(input);
        if !input.peek(syn::LitStr) {
            return Err(expected(
                input,
                "a path in quotes, as in `from \"pddl/domain.pddl\";`",
            ));
        }
        domain.file = Some(input.parse()?);
        if !input.peek(token::Brace) {
            self.semicolon(input);
            return Ok(domain);
        }
        within(input, Delimiter::Brace, |input| {
            const ONLY: &str = "`costs: f64;`, since the file has the other declarations";
            if !at_word(input, "costs") {
                return Err(expected(input, ONLY));
            }
            bump(input);
            if !eat(input, ':') || !at_word(input, "f64") {
                return Err(expected(input, ONLY));
            }
            domain.costs = Some(input.parse()?);
            self.semicolon(input);
            match input.is_empty() {
                true => Ok(()),
                false => Err(expected(
                    input,
                    "`}`, since the file has the other declarations",
                )),
            }
        })?;
        Ok(domain)
    }

    fn declaration(&mut self, input: ParseStream, domain: &mut Domain) -> syn::Result<()> {
        let (attrs, kept) = self.attributes(input)?;
        input.parse::<syn::Visibility>()?;
        let word = name(input, "a declaration such as `state` or `op`")?;
        if RUST_ITEMS.iter().any(|item| word == item) {
            let help = "move it out of `ops!`; the module sees the items around it";
            return Err(syn::Error::new(
                word.span(),
                with_help(format!("a domain cannot hold Rust's `{word}`"), help),
            ));
        }
        if word == "method" {
            let help = "put it inside the braces of a task, as in `task name() { method … }`";
            let message = with_help("this method is outside any task", help);
            return Err(syn::Error::new(word.span(), message));
        }
        match self.keyword(&word, &DECLARATIONS) {
            Some("state") => {
                let states = self.states(input, &attrs)?;
                domain.states.extend(states.into_iter().filter(|_| kept));
            }
            Some("given") => {
                let given = self.given(input, attrs)?;
                domain.givens.extend(kept.then_some(given));
            }
            Some("costs") => {
                if !eat(input, ':') {
                    return Err(expected(input, "`:`, as in `costs: f64;`"));
                }
                let ty = name(input, "`f64`")?;
                self.semicolon(input);
                if kept && domain.costs.is_none() {
                    domain.costs = Some(ty);
                } else if kept {
                    self.report
                        .error(&word, "this domain already says what its costs are");
                }
            }
            Some(keyword @ ("enum" | "type")) => {
                let name = name(input, "the name of the type")?;
                let objects = if keyword == "enum" {
                    self.variants(input)
                } else {
                    self.alias(input)
                };
                let objects = objects.unwrap_or_else(|error| {
                    skip_declaration(input);
                    Objects::Broken(error)
                });
                domain.types.extend(kept.then_some(Type {
                    attrs,
                    name,
                    objects,
                }));
            }
            Some("derive") => {
                let (name, params, body) = self.definition(input, "derive")?;
                domain.states.extend(kept.then_some(State {
                    attrs,
                    name,
                    params,
                    holds: Holds::Derived(body),
                    default: None,
                }));
            }
            Some("never") => {
                let (name, params, body) = self.definition(input, "never")?;
                domain.constraints.extend(kept.then_some(Constraint {
                    attrs,
                    name,
                    params,
                    body,
                }));
            }
            Some("task") => {
                let task = self.task(input, attrs)?;
                domain.tasks.extend(kept.then_some(task));
            }
            Some(_) => {
                let name = name(input, "the name of the operator")?;
                let params = self.params(input, Self::param)?;
                let clauses = self.clauses(input).unwrap_or_else(|error| {
                    self.report.push(error);
                    skip_declaration(input);
                    Vec::new()
                });
                domain.operators.extend(kept.then_some(Operator {
                    attrs,
                    name,
                    params,
                    clauses,
                }));
            }
            None => skip_declaration(input),
        }
        Ok(())
    }

    fn variants(&mut self, input: ParseStream) -> syn::Result<Objects> {
        within(input, Delimiter::Brace, |input| {
            let mut variants = Vec::new();
            while !input.is_empty() {
                let (attrs, kept) = self.attributes(input)?;
                let name = name(input, "a variant")?;
                if input.cursor().any_group().is_some() || input.peek(Token![=]) {
                    let help = "declare the enum outside `ops!`, name it with `type`, and list its objects in each problem";
                    self.report
                        .help(input.span(), "a variant in `ops!` is only a name", help);
                    skip_until(input, |input| input.peek(Token![,]));
                }
                variants.extend(kept.then_some(Variant { attrs, name }));
                if !eat(input, ',') && !input.is_empty() {
                    self.report.push(expected(input, "`,`"));
                    skip_until(input, |input| input.cursor().ident().is_some());
                }
            }
            Ok(Objects::Variants(variants))
        })
    }

    fn alias(&mut self, input: ParseStream) -> syn::Result<Objects> {
        if !eat(input, '=') {
            return Err(expected(
                input,
                "`=` and a Rust type, as in `type Place = u32;`",
            ));
        }
        let ty = input.parse()?;
        self.semicolon(input);
        Ok(Objects::Listed(ty))
    }

    /// Reads `{ on(Block, Block); fuel: i64; }`. Each state inherits the block's lint levels.
    fn states(&mut self, input: ParseStream, outer: &[Attribute]) -> syn::Result<Vec<State>> {
        within(input, Delimiter::Brace, |input| {
            let mut states = Vec::new();
            while !input.is_empty() {
                match self.state(input, outer) {
                    Ok(state) => states.extend(state),
                    Err(error) => {
                        self.report.push(error);
                        skip_until(input, |input| input.peek(Token![;]));
                        eat(input, ';');
                    }
                }
            }
            Ok(states)
        })
    }

    fn state(&mut self, input: ParseStream, outer: &[Attribute]) -> syn::Result<Option<State>> {
        let (own, kept) = self.attributes(input)?;
        let attrs = crate::report::lint_levels(outer)
            .cloned()
            .chain(own)
            .collect();
        let state = name(input, "the name of a fact or a number")?;
        let mut position = 0_usize;
        let params = self.params(input, |parser, input| {
            position += 1;
            if at_label(input.cursor()) {
                return parser.param(input);
            }
            let name = format_ident!("arg{position}", span = input.span());
            Ok(Param {
                attrs: Vec::new(),
                name,
                extent: extent(input)?,
                candidates: None,
            })
        });
        let signature = params.and_then(|params| {
            let holds = holds(input)?;
            let default = eat(input, '=').then(|| self.expr(input)).transpose()?;
            Ok((params, holds, default))
        });
        let (params, holds, default) = signature.unwrap_or_else(|error| {
            skip_until(input, |input| input.peek(Token![;]));
            (Vec::new(), Holds::Broken(error), None)
        });
        if input.peek(Token![,]) {
            self.report.push(expected(input, "`;`"));
            bump(input);
        } else {
            self.semicolon(input);
        }
        Ok(kept.then_some(State {
            attrs,
            name: state,
            params,
            holds,
            default,
        }))
    }

    /// Reads `name(params): condition;`.
    fn definition(
        &mut self,
        input: ParseStream,
        keyword: &str,
    ) -> syn::Result<(Ident, Vec<Param>, Expr)> {
        let defined = name(
            input,
            &format!("a name, as in `{keyword} name: condition;`"),
        )?;
        let params = self.params(input, Self::param)?;
        if !eat(input, ':') {
            let help = format!(
                "write `{keyword} name: condition;` or `{keyword} name(x: Type): condition;`"
            );
            self.report.help(
                input.span(),
                format!("`{keyword}` needs a name and a `:` before its condition"),
                help,
            );
            skip_declaration(input);
            return Ok((
                defined.clone(),
                params,
                Expr {
                    at: (&defined).into(),
                    kind: Kind::Broken,
                },
            ));
        }
        let start = input.span();
        let mut parts = Vec::new();
        loop {
            match self.condition(input) {
                Ok(part) => parts.push(part),
                Err(error) => {
                    self.report.push(error);
                    skip_until(input, |input| {
                        input.peek(Token![,]) || input.peek(Token![;])
                    });
                }
            }
            if !eat(input, ',') || input.is_empty() || input.peek(Token![;]) {
                break;
            }
        }
        let body = spanning(start, input, Kind::And(parts));
        if !input.is_empty() && !input.peek(Token![;]) && !at_declaration(input) {
            self.report.push(expected(input, "`,` or `;`"));
            skip_declaration(input);
        } else {
            self.semicolon(input);
        }
        Ok((defined, params, body))
    }
}

/// Reads the `: Type` of a state, if it is there.
fn holds(input: ParseStream) -> syn::Result<Holds> {
    if !eat(input, ':') {
        return Ok(Holds::Fact);
    }
    let ty = name(input, "`i64`, `f64` or an object type")?;
    if !input.peek(Token![<]) {
        return Ok(Holds::Value(ty));
    }
    let help = "for none or several, declare a fact that takes the object as its last argument";
    Err(syn::Error::new(
        ty.span(),
        with_help("a state holds one number or exactly one object", help),
    ))
}

fn at_declaration(input: ParseStream) -> bool {
    input.peek(Token![#]) || DECLARATIONS.words.iter().any(|word| at_word(input, word))
}

/// Steps to the next declaration.
fn skip_declaration(input: ParseStream) {
    while !input.is_empty() {
        let was_end = input.peek(Token![;]) || input.peek(token::Brace);
        bump(input);
        if was_end
            && input
                .cursor()
                .punct()
                .is_none_or(|(sign, _)| sign.as_char() == '#')
        {
            return;
        }
    }
}
