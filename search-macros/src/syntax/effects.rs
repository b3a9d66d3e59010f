//! The body of an operator.

use proc_macro2::{Delimiter, Ident};
use syn::parse::ParseStream;
use syn::{Token, token};

use super::Parser;
use super::expr::sign;
use super::stream::{Keywords, bump, eat, expected, name, previous, skip_until, within};
use super::tree::{Assignment, Clause, Expr, Kind};
use crate::report::{Location, with_help};

const CLAUSES: Keywords = Keywords {
    kind: "clause",
    words: &[
        "pre", "add", "del", "set", "cost", "duration", "uses", "at_start", "during", "at_end",
        "let", "for", "if",
    ],
    synonyms: &[
        ("precondition", "pre"),
        ("preconditions", "pre"),
        ("requires", "pre"),
        ("needs", "pre"),
        ("delete", "del"),
        ("deletes", "del"),
        ("remove", "del"),
        ("forall", "for"),
        ("when", "if"),
        ("takes", "duration"),
        ("time", "duration"),
        ("over_all", "during"),
        ("invariant", "during"),
        ("start", "at_start"),
        ("end", "at_end"),
    ],
};

impl Parser {
    /// Reads `{ clause … }`.
    pub(super) fn clauses(&mut self, input: ParseStream) -> syn::Result<Vec<Clause>> {
        within(input, Delimiter::Brace, |input| {
            let mut clauses = Vec::new();
            while !input.is_empty() {
                if eat(input, ';') {
                    continue;
                }
                if let Err(error) = self.clause(input, &mut clauses) {
                    self.report.push(error);
                    skip_clause(input);
                }
            }
            Ok(clauses)
        })
    }

    fn clause(&mut self, input: ParseStream, clauses: &mut Vec<Clause>) -> syn::Result<()> {
        let word = name(input, "a clause such as `pre:` or `add:`")?;
        if input.peek(token::Paren) && !CLAUSES.words.iter().any(|keyword| word == keyword) {
            let help = "start a clause with `pre:`, `add:`, `del:` or `set:`, and separate its entries with commas";
            return Err(syn::Error::new(
                word.span(),
                with_help(format!("`{word}` is outside any clause"), help),
            ));
        }
        let Some(keyword) = self.keyword(&word, &CLAUSES) else {
            skip_clause(input);
            return Ok(());
        };
        match keyword {
            "for" => {
                let binder = self.binder(input)?;
                clauses.push(Clause::For(binder, self.nested(input, Self::clauses)?));
                return Ok(());
            }
            "if" => {
                clauses.push(self.nested(input, Self::conditional)?);
                return Ok(());
            }
            "duration" | "uses" | "at_start" | "during" | "at_end" => {
                clauses.push(self.timed_clause(keyword, word, input)?);
                return Ok(());
            }
            "let" => clauses.push(self.binding(input)?),
            _ => {
                self.colon(input, keyword);
                self.list_clause(keyword, word, input, clauses)?;
            }
        }
        self.semicolon(input);
        Ok(())
    }

    fn list_clause(
        &mut self,
        keyword: &str,
        word: Ident,
        input: ParseStream,
        clauses: &mut Vec<Clause>,
    ) -> syn::Result<()> {
        match keyword {
            "pre" => clauses.push(Clause::Pre(word, self.entries(input, Self::condition))),
            "add" => clauses.extend(
                self.entries(input, Self::changed_fact)
                    .into_iter()
                    .map(Clause::Add),
            ),
            "del" => clauses.extend(
                self.entries(input, Self::changed_fact)
                    .into_iter()
                    .map(Clause::Del),
            ),
            "set" => clauses.extend(self.entries(input, Self::write)),
            _ => clauses.push(Clause::Cost(word, self.expr(input)?)),
        }
        Ok(())
    }

    /// Reads `name = value`. The name is declared even if its value has a mistake.
    fn binding(&mut self, input: ParseStream) -> syn::Result<Clause> {
        let bound = name(input, "a name")?;
        let ty = input.cursor().punct().and_then(|(_, rest)| rest.ident());
        let ty = ty.map(|(ty, _)| ty);
        let ty = ty.filter(|ty| input.peek(Token![:]) && (ty == "i64" || ty == "f64"));
        if ty.is_some() {
            bump(input);
            bump(input);
        }
        let value = if eat(input, '=') {
            self.expr(input)
        } else {
            Err(expected(input, "`=`"))
        };
        let value = value.unwrap_or_else(|error| {
            self.report.push(error);
            skip_until(input, |input| input.peek(Token![;]));
            Expr {
                at: (&bound).into(),
                kind: Kind::Broken,
            }
        });
        Ok(Clause::Let(bound, ty, value))
    }

    fn conditional(&mut self, input: ParseStream) -> syn::Result<Clause> {
        let condition = self.conjunction(input)?;
        let then = self.clauses(input)?;
        let otherwise = if input.parse::<Option<Token![else]>>()?.is_none() {
            Vec::new()
        } else if input.parse::<Option<Token![if]>>()?.is_none() {
            self.clauses(input)?
        } else {
            vec![self.nested(input, Self::conditional)?]
        };
        Ok(Clause::If(condition, then, otherwise))
    }

    fn changed_fact(&mut self, input: ParseStream) -> syn::Result<Expr> {
        if input.peek(Token![for]) || input.peek(Token![if]) {
            let help = "it goes around the clause, as in `for x: Type { add: …; }`";
            return Err(syn::Error::new(
                input.span(),
                with_help("`for` and `if` cannot go inside a clause", help),
            ));
        }
        let fact = self.expr(input)?;
        match assignment(input) {
            None => Ok(fact),
            Some(assignment) => {
                let message = with_help(
                    "`add` and `del` take facts",
                    "change a number or an object under `set:`",
                );
                Err(fact.at.to(assignment.at).error(message))
            }
        }
    }

    fn write(&mut self, input: ParseStream) -> syn::Result<Clause> {
        let target = self.expr(input)?;
        if let Some(assignment) = assignment(input) {
            return Ok(Clause::Set(target, assignment, self.expr(input)?));
        }
        let at = match &target.kind {
            Kind::Compare(sign, ..) => sign.span.into(),
            _ if input.is_empty() || input.peek(Token![,]) || input.peek(Token![;]) => target.at,
            _ => input.span().into(),
        };
        let help = "write `name = value`, `name += value` or `name -= value`; a fact goes under `add:` or `del:`";
        Err(at.error(with_help("`set` needs an assignment", help)))
    }
}

/// Reads `=`, `+=` or `-=` if one comes next.
pub fn assignment(input: ParseStream) -> Option<Assignment> {
    let sign = sign(input, &["=", "+=", "-="])?;
    Some(Assignment {
        at: Location::from(sign.span).to(previous(input)),
        sign: sign.text,
    })
}

/// Steps past the `;` or the braces that end a clause.
fn skip_clause(input: ParseStream) {
    while !input.is_empty() && !eat(input, ';') {
        let was_block = input.peek(token::Brace);
        bump(input);
        let at_clause = input
            .cursor()
            .ident()
            .is_some_and(|(word, _)| CLAUSES.words.iter().any(|keyword| word == keyword));
        if was_block && at_clause {
            return;
        }
    }
}
