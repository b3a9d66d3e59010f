//! Finds a list of conditions that can never all hold, from their spelling alone.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use proc_macro2::{TokenStream, TokenTree};

use super::scope::Checker;
use crate::names;
use crate::report::Report;
use crate::syntax::tree::{Expr, Kind};

impl Checker<'_, '_> {
    /// Checks the conjuncts of a precondition.
    pub fn refute<'e>(&mut self, parts: impl IntoIterator<Item = &'e Expr>) {
        Claims::new("this precondition", &|name| {
            self.variants.contains_key(name)
        })
        .check(parts, self.report);
    }
}

/// Checks the conjuncts of a goal or a wish, which messages call `what`.
pub fn in_goal(what: &str, parts: &[Expr], report: &mut Report) {
    // There, a name all in capitals may be a constant, and two constants may be equal.
    let is_variant =
        |name: &str| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    Claims::new(what, &is_variant).check(parts, report);
}

/// Which of less, equal and greater a comparison allows.
type Orderings = [bool; 3];

struct Claims<'a> {
    what: &'a str,
    is_variant: &'a dyn Fn(&str) -> bool,
    /// What has been claimed of each fact, operand, and pair of operands, and in what words.
    earlier: HashMap<String, Vec<(Claim, String)>>,
}

enum Claim {
    Truth(bool),
    Ordered(Orderings),
    Within(RangeInclusive<i128>),
    IsVariant(String),
}

impl Claim {
    fn excludes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Truth(one), Self::Truth(other)) => one != other,
            (Self::Ordered(one), Self::Ordered(other)) => {
                !one.iter().zip(other).any(|(one, other)| *one && *other)
            }
            (Self::Within(one), Self::Within(other)) => {
                one.start() > other.end() || other.start() > one.end()
            }
            (Self::IsVariant(one), Self::IsVariant(other)) => one != other,
            _ => false,
        }
    }
}

impl<'a> Claims<'a> {
    fn new(what: &'a str, is_variant: &'a dyn Fn(&str) -> bool) -> Self {
        Self {
            what,
            is_variant,
            earlier: HashMap::new(),
        }
    }

    fn check<'e>(&mut self, parts: impl IntoIterator<Item = &'e Expr>, report: &mut Report) {
        for part in parts {
            if let Kind::And(inner) = &part.bare().kind {
                self.check(inner, report);
            } else if let Some(reason) = self.claim(part, true) {
                report.error(part.at, format!("{} can never hold: {reason}", self.what));
            }
        }
    }

    /// Notes that `expr` has this truth, and says why it cannot, if so.
    fn claim(&mut self, expr: &Expr, truth: bool) -> Option<String> {
        let (sign, left, right) = match &expr.bare().kind {
            Kind::Not(inner) => return self.claim(inner, !truth),
            Kind::Compare(sign, left, right) => (sign.text, left, right),
            _ => {
                let fact = spelling(expr)?;
                let words = if truth {
                    fact.clone()
                } else {
                    format!("!{fact}")
                };
                return self.note(fact, Claim::Truth(truth), &words);
            }
        };
        let (mut subject, mut other) = (spelling(left)?, spelling(right)?);
        let words = format!("{subject} {sign} {other}");
        let words = if truth { words } else { format!("!({words})") };
        let mut allowed = [
            sign.contains('<') || sign == "!=",
            sign.contains('=') && sign != "!=",
            sign.contains('>') || sign == "!=",
        ];
        allowed = allowed.map(|allowed| allowed == truth);
        if subject == other {
            return (!allowed[1]).then(|| format!("`{words}` compares a thing with itself"));
        }
        // Constants go on the right, and other operands in alphabetical order.
        let rank = |text: &String| {
            (
                text.parse::<i128>().is_ok() || self.names_variant(text),
                text.clone(),
            )
        };
        if rank(&subject) > rank(&other) {
            (subject, other) = (other, subject);
            allowed.reverse();
        }
        let value = match (other.parse::<i128>(), allowed) {
            (_, [true, false, true]) => None,
            (Ok(value), [less, equal, greater]) => {
                let least = if less {
                    i128::MIN
                } else {
                    value.saturating_add(i128::from(!equal))
                };
                let most = if greater {
                    i128::MAX
                } else {
                    value.saturating_sub(i128::from(!equal))
                };
                Some(Claim::Within(least..=most))
            }
            (_, [false, true, false]) if self.names_variant(&other) => {
                Some(Claim::IsVariant(other.clone()))
            }
            _ => None,
        };
        self.note(
            format!("{subject} ? {other}"),
            Claim::Ordered(allowed),
            &words,
        )
        .or_else(|| self.note(subject, value?, &words))
    }

    fn names_variant(&self, text: &str) -> bool {
        text.chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_')
            && (self.is_variant)(text)
    }

    fn note(&mut self, subject: String, claim: Claim, words: &str) -> Option<String> {
        let earlier = self.earlier.entry(subject).or_default();
        if let Some((_, other)) = earlier.iter().find(|(other, _)| claim.excludes(other)) {
            return Some(format!("`{words}` contradicts `{other}`"));
        }
        earlier.push((claim, words.to_owned()));
        None
    }
}

/// The text of an expression, if the same text always means the same thing.
pub fn spelling(expr: &Expr) -> Option<String> {
    match &expr.bare().kind {
        Kind::Name(name) | Kind::Variant(_, name) => Some(names::plain(name)),
        Kind::Call(name, args) => {
            let args: Option<Vec<_>> = args.iter().map(spelling).collect();
            Some(format!("{}({})", names::plain(name), args?.join(", ")))
        }
        Kind::Integer(value, _) => Some(value.to_string()),
        Kind::Real(value) => Some(value.to_string()),
        Kind::Block(code) => Some(code.to_string()),
        Kind::Rust(rust) if !has_call(rust.tokens.clone()) => Some(rust.tokens.to_string()),
        Kind::Arithmetic(sign, left, right) => Some(format!(
            "({} {} {})",
            spelling(left)?,
            sign.text,
            spelling(right)?
        )),
        _ => None,
    }
}

/// Whether Rust code might call something, and so give a different value each time.
fn has_call(tokens: TokenStream) -> bool {
    let mut after_name = false;
    tokens.into_iter().any(|tree| {
        let calls =
            matches!(&tree, TokenTree::Group(group) if after_name || has_call(group.stream()));
        after_name = matches!(&tree, TokenTree::Ident(_))
            || matches!(&tree, TokenTree::Punct(sign) if "!>".contains(sign.as_char()));
        calls
    })
}
