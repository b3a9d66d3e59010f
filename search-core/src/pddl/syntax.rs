//! The shapes that recur in PDDL: forms, typed lists and numbers.

use std::ops::Range;

use super::error::{Checked, Mistake, arguments};
use super::{Error, ErrorKind, Source};
use crate::sexpr::{Expr, Items, Tree};

/// A source in lower case, since PDDL ignores case. Every byte keeps its position.
pub(super) struct Folded<'s> {
    source: &'s Source,
    text: String,
}

impl<'s> Folded<'s> {
    pub(super) fn new(source: &'s Source) -> Self {
        let text = if source.text.is_ascii() {
            source.text.to_ascii_lowercase()
        } else {
            source.text.chars().map(fold).collect()
        };
        Self { source, text }
    }

    pub(super) fn tree(&self) -> Result<Tree<'_>, Error> {
        self.locate(Tree::read(&self.text, b"?").map_err(Into::into))
    }

    pub(super) fn locate<T>(&self, result: Checked<T>) -> Result<T, Error> {
        result.map_err(|mistake| mistake.locate(self.source))
    }
}

fn fold(letter: char) -> char {
    let lower = letter.to_lowercase().next();
    let same_length = |lower: &char| lower.len_utf8() == letter.len_utf8();
    lower.filter(same_length).unwrap_or(letter)
}

/// A word and its place.
#[derive(Clone, Copy)]
pub(super) struct Word<'t> {
    pub(super) text: &'t str,
    start: usize,
}

impl<'t> Word<'t> {
    /// The word that `expr` is, where `what` is expected.
    pub(super) fn of(expr: Expr<'t>, what: &str) -> Checked<Self> {
        let text = expr.word().ok_or_else(|| expected(expr, what))?;
        let start = expr.span().start;
        Ok(Self { text, start })
    }

    /// A word that is not a variable or a keyword.
    pub(super) fn name(expr: Expr<'t>, what: &str) -> Checked<Self> {
        Self::of(expr, what)?.as_name(what)
    }

    pub(super) fn as_name(self, what: &str) -> Checked<Self> {
        if self.text.starts_with(['?', ':']) {
            let message = format!("expected {what}, found `{}`", self.text);
            return Err(self.mistake(ErrorKind::Syntax, message));
        }
        Ok(self)
    }

    fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub(super) fn mistake(self, kind: ErrorKind, message: String) -> Box<Mistake> {
        Mistake::new(kind, self.span(), message)
    }

    pub(super) fn invalid(self, message: String) -> Box<Mistake> {
        self.mistake(ErrorKind::Invalid, message)
    }

    pub(super) fn unknown<'k>(
        self,
        what: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Box<Mistake> {
        self.invalid(format!("unknown {what} `{}`", self.text))
            .suggest(self.text, known)
    }

    /// Refuses this word, which belongs to `features`.
    pub(super) fn unsupported(self, features: &str) -> Box<Mistake> {
        let message = format!("`{}`: {features} are not supported", self.text);
        self.mistake(ErrorKind::Unsupported, message)
    }

    /// The value of a word that is written as a number.
    pub(super) fn integer(self) -> Option<Checked<i64>> {
        let digits = self.text.trim_start_matches(['-', '+', '.']);
        if !digits.starts_with(|first: char| first.is_ascii_digit()) {
            return None;
        }
        let approximate: f64 = self.text.parse().ok()?;
        let (whole, fraction) = self.text.split_once('.').unwrap_or((self.text, ""));
        // Below 2^53, an exponent form that is a whole number is read exactly.
        let small = approximate.abs() < 9e15;
        Some(match whole.parse() {
            Ok(value) if fraction.bytes().all(|digit| digit == b'0') => Ok(value),
            _ if small && self.text.contains('e') && approximate.fract() == 0.0 => {
                Ok(approximate as i64)
            }
            _ if small => Err(self.unsupported("fractional numbers")),
            _ => Err(self.unsupported("numbers that are not plain 64-bit integers")),
        })
    }
}

pub(super) fn expected(found: Expr<'_>, what: &str) -> Box<Mistake> {
    let message = match found.word() {
        Some(word) => format!("expected {what}, found `{word}`"),
        None => format!("expected {what}, found a list"),
    };
    Mistake::new(ErrorKind::Syntax, found.span(), message)
}

/// A list that starts with a word.
#[derive(Clone)]
pub(super) struct Form<'t> {
    pub(super) head: Word<'t>,
    pub(super) args: Items<'t>,
}

impl<'t> Form<'t> {
    pub(super) fn of(expr: Expr<'t>, what: &str) -> Checked<Self> {
        Self::unless_empty(expr, what)?.ok_or_else(|| {
            let message = format!("expected {what}, found `()`");
            Mistake::new(ErrorKind::Syntax, expr.span(), message)
        })
    }

    /// Also takes a bare word, as a form with no arguments.
    pub(super) fn or_word(expr: Expr<'t>, what: &str) -> Checked<Self> {
        if expr.word().is_none() {
            return Self::of(expr, what);
        }
        let (head, args) = (Word::name(expr, what)?, Items::default());
        Ok(Self { head, args })
    }

    pub(super) fn unless_empty(expr: Expr<'t>, what: &str) -> Checked<Option<Self>> {
        let mut args = expr.list().ok_or_else(|| expected(expr, what))?;
        let Some(head) = args.next() else {
            return Ok(None);
        };
        let head = Word::of(head, "a name")?;
        Ok(Some(Self { head, args }))
    }

    pub(super) fn check_arity(&self, wanted: usize) -> Checked<()> {
        let given = self.args.clone().count();
        if given == wanted {
            return Ok(());
        }
        let (name, wanted) = (self.head.text, arguments(wanted));
        let message = format!("`{name}` takes {wanted}, not {given}");
        Err(self.head.invalid(message))
    }

    pub(super) fn exactly<const N: usize>(&self) -> Checked<[Expr<'t>; N]> {
        self.check_arity(N)?;
        let mut args = self.args.clone();
        Ok([(); N].map(|()| args.next().expect("the arity is checked")))
    }
}

/// Names that share a type in a typed list. No type means `object`, and several mean `either`.
pub(super) struct Group<'t> {
    pub(super) names: Vec<Word<'t>>,
    pub(super) types: Vec<Word<'t>>,
}

/// Reads `a b - t c - (either t u) d`.
pub(super) fn typed_list<'t>(mut items: Items<'t>, what: &str) -> Checked<Vec<Group<'t>>> {
    let mut groups = Vec::new();
    let mut names = Vec::new();
    while let Some(item) = items.next() {
        let word = Word::of(item, what)?;
        match type_after(word, &mut items)? {
            Some(types) => {
                let names = std::mem::take(&mut names);
                groups.push(Group { names, types });
            }
            None => names.push(word),
        }
    }
    let types = Vec::new();
    groups.push(Group { names, types });
    Ok(groups)
}

/// If `word` is the dash of a typed list, the type that follows, with or without a space.
pub(super) fn type_after<'t>(
    word: Word<'t>,
    rest: &mut Items<'t>,
) -> Checked<Option<Vec<Word<'t>>>> {
    let Some(text) = word.text.strip_prefix('-') else {
        return Ok(None);
    };
    if !text.is_empty() {
        let start = word.start + 1;
        return Ok(Some(vec![Word { text, start }]));
    }
    let missing = || word.mistake(ErrorKind::Syntax, "expected a type after `-`".to_owned());
    let ty = rest.next().ok_or_else(missing)?;
    if ty.word().is_some() {
        return Ok(Some(vec![Word::name(ty, "a type")?]));
    }
    let either = Form::of(ty, "a type")?;
    if either.head.text != "either" || either.args.clone().next().is_none() {
        return Err(expected(ty, "a type or `(either TYPE ...)`"));
    }
    let types = either.args.map(|ty| Word::name(ty, "a type"));
    types.collect::<Checked<_>>().map(Some)
}
