//! The shapes that recur in PDDL: forms and typed lists.

use std::iter::Take;
use std::ops::Range;

use super::error::{Checked, Mistake};
use super::lookalike::refuse_false_punctuation;
use super::{Error, ErrorKind, Source, Warning, WarningKind};
use crate::meter::Meter;
use crate::plural::counted;
use crate::sexpr::{Expr, Items, Tree};

/// A source in lower case, since PDDL ignores case. Every byte keeps its position.
pub(super) struct Folded<'s> {
    source: &'s Source,
    pub(super) text: String,
}

impl<'s> Folded<'s> {
    pub(super) fn new(source: &'s Source, meter: &Meter) -> Result<Self, Error> {
        let (mut text, mut rest) = (String::with_capacity(source.text.len()), &*source.text);
        while !rest.is_empty() {
            let (piece, done);
            ((piece, rest), done) = (rest.split_at(rest.floor_char_boundary(1 << 14)), text.len());
            // The source is in memory too.
            let held = meter.hold(2 * piece.len());
            held.map_err(|limit| Box::<Mistake>::from(limit).locate(source))?;
            if piece.is_ascii() {
                text.push_str(piece);
                text[done..].make_ascii_lowercase();
            } else {
                text.extend(piece.chars().map(fold));
            }
        }
        Ok(Self { source, text })
    }

    pub(super) fn tree(&self, meter: &Meter) -> Result<Tree<'_>, Error> {
        self.locate(refuse_false_punctuation(&self.text, meter))?;
        let tree = Tree::read(&self.text, '?', &|bytes| meter.hold(bytes));
        self.locate(tree.map_err(Into::into))
    }

    pub(super) fn locate<T>(&self, result: Checked<T>) -> Result<T, Error> {
        result.map_err(|mistake| mistake.locate(self.source))
    }

    pub(super) fn warning(&self, kind: WarningKind, mistake: Mistake) -> Warning {
        let cause = mistake.locate(self.source);
        Warning { kind, cause }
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

    /// A piece of the text of a whole file.
    pub(super) fn inside(whole: &str, text: &'t str) -> Self {
        let start = text.as_ptr().addr() - whole.as_ptr().addr();
        Self { text, start }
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

    /// Its pieces, if each of these ASCII `marks` is a word of its own.
    pub(super) fn split_around(mut self, marks: &[char]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let length = self
                .text
                .find(marks)
                .map_or(self.text.len(), |at| at.max(1));
            let ((text, rest), start) = (self.text.split_at(length), self.start);
            (self.text, self.start) = (rest, start + length);
            (length > 0).then_some(Self { text, start })
        })
    }

    pub(super) fn span(self) -> Range<usize> {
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

    /// Checks the number of arguments that this name is given.
    pub(super) fn check_count(self, wanted: usize, given: usize) -> Checked<()> {
        if given == wanted {
            return Ok(());
        }
        let wanted = counted(wanted, "argument");
        Err(self.invalid(format!("`{}` takes {wanted}, not {given}", self.text)))
    }

    /// Refuses this word, which belongs to `features`.
    pub(super) fn unsupported(self, features: &str) -> Box<Mistake> {
        let message = format!("`{}`: {features} are not supported", self.text);
        self.mistake(ErrorKind::Unsupported, message)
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
        self.head.check_count(wanted, self.args.clone().count())
    }

    pub(super) fn exactly<const N: usize>(&self) -> Checked<[Expr<'t>; N]> {
        self.check_arity(N)?;
        let mut args = self.args.clone();
        Ok([(); N].map(|()| args.next().expect("the arity is checked")))
    }
}

/// Names that share a type in a typed list. No type means `object`, and several mean `either`.
pub(super) struct Group<'t> {
    names: Take<Items<'t>>,
    pub(super) types: Vec<Word<'t>>,
}

impl<'t> Group<'t> {
    pub(super) fn names(&self) -> impl Iterator<Item = Word<'t>> + use<'t> {
        let word = |name| Word::of(name, "a name").expect("a group holds words");
        self.names.clone().map(word)
    }
}

/// Reads `a b - t c - (either t u) d`.
pub(super) fn typed_list<'t>(
    mut items: Items<'t>,
    what: &str,
) -> impl Iterator<Item = Checked<Group<'t>>> {
    let mut group = move || {
        let (start, mut count, mut types) = (items.clone(), 0, None);
        while types.is_none()
            && let Some(item) = items.next()
        {
            types = type_after(Word::of(item, what)?, &mut items)?;
            count += usize::from(types.is_none());
        }
        Ok((count > 0 || types.is_some()).then(|| Group {
            names: start.take(count),
            types: types.unwrap_or_default(),
        }))
    };
    std::iter::from_fn(move || group().transpose())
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
