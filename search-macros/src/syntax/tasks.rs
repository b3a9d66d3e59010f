//! A domain's tasks and methods, and a problem's `tasks`.

use proc_macro2::{Delimiter, Ident, Span};
use search_model::CompoundTask;
use syn::parse::ParseStream;
use syn::{Attribute, Token, token};

use super::Parser;
use super::control::Listed;
use super::expr::spanning;
use super::stream::{Keywords, at_label, at_word, bump, eat, expected, name, within};
use super::tree::{Binder, Control, Expr, Extent, Kind, Param};
use crate::report::with_help;

const MEMBERS: Keywords = Keywords {
    kind: "part of a task",
    words: &["method"],
    synonyms: &[("branch", "method"), ("case", "method"), ("fn", "method")],
};

const CLAUSES: Keywords = Keywords {
    kind: "clause of a method",
    words: &["pre", "cost"],
    synonyms: &[
        ("precondition", "pre"),
        ("requires", "pre"),
        ("needs", "pre"),
        ("when", "pre"),
    ],
};

pub struct Task {
    pub attrs: Vec<Attribute>,
    pub name: Ident,
    pub params: Vec<Param>,
    pub methods: Vec<Method>,
    /// A mistake may have cost it a method.
    pub is_broken: bool,
}

pub struct Method {
    pub attrs: Vec<Attribute>,
    pub name: Ident,
    pub params: Vec<Param>,
    pub body: Vec<Subtask>,
}

pub enum Subtask {
    Pre(Ident, Vec<Expr>),
    Cost(Ident, Expr),
    /// Of an operator or a task. `achieve (…)` is one too, until the declarations are known.
    Call(Ident, Vec<Expr>, crate::report::Location),
    Achieve(Vec<Expr>),
    If(Expr, Vec<Subtask>, Vec<Subtask>),
    For(Binder, Vec<Subtask>),
    AnyOrder(Vec<Subtask>),
}

impl Subtask {
    /// Whether any of these calls the operator or the task `name`.
    pub fn any_calls(body: &[Self], name: &str) -> bool {
        body.iter().any(|subtask| match subtask {
            Self::Call(callee, ..) => crate::names::plain(callee) == name,
            Self::If(_, then, otherwise) => {
                Self::any_calls(then, name) || Self::any_calls(otherwise, name)
            }
            Self::For(_, body) | Self::AnyOrder(body) => Self::any_calls(body, name),
            Self::Pre(..) | Self::Cost(..) | Self::Achieve(_) => false,
        })
    }
}

/// An entry of a problem's `tasks`.
pub enum Duty {
    Call(Expr),
    Achieve(Expr),
    AnyOrder(Vec<Duty>),
    Control(Control<Duty>),
}

impl Parser {
    /// Reads `name(params) { method … }`.
    pub(super) fn task(&mut self, input: ParseStream, attrs: Vec<Attribute>) -> syn::Result<Task> {
        let errors = self.report.error_count();
        let task = name(input, "the name of the task")?;
        let mut params = self.params(input, Self::param)?;
        for param in &mut params {
            if let Extent::Type(ty) = &param.extent
                && let search_model::Extent::Integers { first, count } = CompoundTask::INTEGERS
                && ty == "i64"
            {
                let at = ty.into();
                param.extent = Extent::Integers { at, first, count };
            }
        }
        let mut methods = Vec::new();
        within(input, Delimiter::Brace, |input| {
            while !input.is_empty() {
                match self.method(input) {
                    Ok(method) => methods.extend(method),
                    Err(error) => {
                        self.report.push(error);
                        while !input.is_empty() && !at_word(input, "method") {
                            bump(input);
                        }
                    }
                }
                eat(input, ';');
            }
            Ok(())
        })?;
        Ok(Task {
            attrs,
            name: task,
            params,
            methods,
            is_broken: self.report.error_count() > errors,
        })
    }

    fn method(&mut self, input: ParseStream) -> syn::Result<Option<Method>> {
        let (attrs, kept) = self.attributes(input)?;
        let word = name(input, "`method`")?;
        if word != "method" && input.cursor().ident().is_none() {
            let help = "put it inside a method, as in `method name { … }`";
            let message = with_help(format!("`{word}` is outside any method"), help);
            return Err(syn::Error::new(word.span(), message));
        }
        self.keyword(&word, &MEMBERS);
        let method = Method {
            attrs,
            name: name(input, "the name of the method")?,
            params: self.params(input, Self::param)?,
            body: self.subtasks(input)?,
        };
        Ok(kept.then_some(method))
    }

    /// Reads `{ subtask; … }`.
    fn subtasks(&mut self, input: ParseStream) -> syn::Result<Vec<Subtask>> {
        within(input, Delimiter::Brace, |input| {
            let mut body = Vec::new();
            while !input.is_empty() {
                if eat(input, ';') {
                    continue;
                }
                match self.subtask(input) {
                    Ok(subtask) => body.extend(subtask),
                    Err(error) => {
                        self.report.push(error);
                        skip_subtask(input);
                    }
                }
            }
            Ok(body)
        })
    }

    fn subtask(&mut self, input: ParseStream) -> syn::Result<Option<Subtask>> {
        let (start, is_clause) = (input.span(), at_label(input.cursor()));
        let word = name(input, "a call, as in `name(…);`")?;
        let refusal =
            |message: String, help| Err(syn::Error::new(word.span(), with_help(message, help)));
        let subtask = match &*word.to_string() {
            "add" | "del" | "set" if is_clause => {
                return refusal(
                    format!("a method has no `{word}`"),
                    "call an operator that makes the change",
                );
            }
            "let" => {
                let help = "the state changes as the method goes on; give it a parameter, and fix that in `pre`";
                return refusal("a method has no `let`".to_owned(), help);
            }
            "for" => {
                let binder = self.binder(input)?;
                return Ok(Some(Subtask::For(
                    binder,
                    self.nested(input, Self::subtasks)?,
                )));
            }
            "if" => return self.nested(input, Self::branching).map(Some),
            "any_order" if input.peek(token::Brace) => {
                return Ok(Some(Subtask::AnyOrder(self.nested(input, Self::subtasks)?)));
            }
            "achieve" if !at_end_of_call(input) => {
                eat(input, ':');
                Subtask::Achieve(self.entries(input, Self::condition))
            }
            _ if is_clause => {
                bump(input);
                match self.keyword(&word, &CLAUSES) {
                    Some("pre") => Subtask::Pre(word, self.entries(input, Self::condition)),
                    Some(_) => Subtask::Cost(word, self.expr(input)?),
                    None => {
                        skip_subtask(input);
                        return Ok(None);
                    }
                }
            }
            _ => {
                let args = input
                    .peek(token::Paren)
                    .then(|| self.arguments(input, Self::expr));
                let args = args.transpose()?.unwrap_or_default();
                Subtask::Call(word, args, spanning(start, input, Kind::Broken).at)
            }
        };
        if input.peek(Token![,]) {
            self.report.push(expected(input, "`;`"));
            bump(input);
        } else {
            self.semicolon(input);
        }
        Ok(Some(subtask))
    }

    fn branching(&mut self, input: ParseStream) -> syn::Result<Subtask> {
        let condition = self.conjunction(input)?;
        let then = self.subtasks(input)?;
        let otherwise = if input.parse::<Option<Token![else]>>()?.is_none() {
            Vec::new()
        } else if input.parse::<Option<Token![if]>>()?.is_none() {
            self.subtasks(input)?
        } else {
            vec![self.nested(input, Self::branching)?]
        };
        Ok(Subtask::If(condition, then, otherwise))
    }
}

/// Whether nothing but perhaps some arguments is left of an entry.
fn at_end_of_call(input: ParseStream) -> bool {
    let ahead = input.fork();
    if ahead.peek(token::Paren) {
        bump(&ahead);
    }
    ahead.is_empty() || ahead.peek(Token![;]) || ahead.peek(Token![,])
}

fn skip_subtask(input: ParseStream) {
    while !input.is_empty() && !eat(input, ';') {
        let was_block = input.peek(token::Brace);
        bump(input);
        if was_block && !input.peek(Token![else]) {
            return;
        }
    }
}

/// Whether `any_order { … }` comes next.
pub fn at_any_order(input: ParseStream) -> bool {
    at_word(input, "any_order") && input.peek2(token::Brace)
}

impl Listed for Duty {
    fn plain(parser: &mut Parser, input: ParseStream) -> syn::Result<Self> {
        if at_any_order(input) {
            bump(input);
            let body = |parser: &mut Parser, input: ParseStream| {
                within(input, Delimiter::Brace, |input| parser.body(input))
            };
            return parser.nested(input, body).map(Self::AnyOrder);
        }
        let ahead = input.fork();
        bump(&ahead);
        if at_word(input, "achieve") && !at_end_of_call(&ahead) {
            bump(input);
            return parser.condition(input).map(Self::Achieve);
        }
        let call = parser.expr(input)?;
        match call.as_atom() {
            Some(_) => Ok(Self::Call(call)),
            None => {
                let help = "a condition goes under `goal:`, or after `achieve`";
                Err(call.at.error(with_help(
                    "expected a task or an operator, as in `name(…)`",
                    help,
                )))
            }
        }
    }

    fn control(control: Control<Self>, _: Span, _: ParseStream) -> Self {
        Self::Control(control)
    }
}
