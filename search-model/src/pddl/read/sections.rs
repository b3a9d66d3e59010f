//! The outline of a file: `(define (domain NAME) SECTION ...)`.

use super::requirements;
use crate::pddl::ErrorKind;
use crate::pddl::error::{Checked, Mistake};
use crate::pddl::syntax::{Form, Word, expected};
use crate::sexpr::{Expr, Items, Tree};

#[derive(Clone, Copy)]
pub(super) enum Role {
    Domain,
    Problem,
}

impl Role {
    fn word(self) -> &'static str {
        match self {
            Self::Domain => "domain",
            Self::Problem => "problem",
        }
    }

    fn keywords(self) -> impl Iterator<Item = &'static str> {
        let keywords = match self {
            Self::Domain => {
                ":requirements :types :constants :predicates :functions :derived :action \
                 :durative-action :task :method"
            }
            Self::Problem => ":requirements :domain :objects :init :goal :metric :length :htn",
        };
        keywords.split(' ')
    }
}

/// A file's sections, in any order.
pub(super) struct Sections<'t> {
    pub(super) name: Word<'t>,
    sections: Vec<Form<'t>>,
}

impl<'t> Sections<'t> {
    pub(super) fn of(tree: &'t Tree<'t>, role: Role) -> Checked<Self> {
        let shape = format!("`(define ({} NAME) ...)`", role.word());
        let mut top = tree.items().skip_while(|&expr| is_lisp_header(expr));
        let Some(whole) = top.next() else {
            let message = format!("the file is empty: expected {shape}");
            return Err(Mistake::new(ErrorKind::Syntax, 0..0, message));
        };
        let mut define = Form::of(whole, &shape)?;
        let header = define.args.next().filter(|_| define.head.text == "define");
        let header = Form::of(header.ok_or_else(|| expected(whole, &shape))?, &shape)?;
        if header.head.text != role.word() {
            let message = format!("expected `{}`, found `{}`", role.word(), header.head.text);
            let mistake = header.head.mistake(ErrorKind::Syntax, message);
            return Err(mistake.help("the domain file comes first, then the problem file"));
        }
        if let Some(extra) = top.next() {
            let hint = "`define` has already ended: is there a `)` too many before this?";
            return Err(expected(extra, "the end of the file").help(hint));
        }
        let [name] = header.exactly()?;
        let sections = define.args.map(|section| checked_section(section, role));
        Ok(Self {
            name: Word::name(name, "a name")?,
            sections: sections.collect::<Checked<_>>()?,
        })
    }

    pub(super) fn all(&self, keyword: &str) -> impl Iterator<Item = &Form<'t>> {
        self.sections.iter().filter(move |s| s.head.text == keyword)
    }

    /// The actions of both kinds.
    pub(super) fn actions(&self) -> impl Iterator<Item = &Form<'t>> {
        (self.sections.iter()).filter(|s| matches!(s.head.text, ":action" | ":durative-action"))
    }

    /// The contents of each section with this keyword.
    pub(super) fn items(&self, keyword: &str) -> impl Iterator<Item = Items<'t>> {
        self.all(keyword).map(|section| section.args.clone())
    }

    /// A section that may not be repeated.
    pub(super) fn only(&self, keyword: &str) -> Checked<Option<Form<'t>>> {
        let mut sections = self.all(keyword);
        match (sections.next(), sections.next()) {
            (_, Some(again)) => Err(again.head.invalid(format!("`{keyword}` is given twice"))),
            (first, None) => Ok(first.cloned()),
        }
    }
}

/// `(in-package "PDDL")`, which files for planners written in Lisp begin with.
fn is_lisp_header(expr: Expr<'_>) -> bool {
    expr.list().and_then(|mut items| items.next()?.word()) == Some("in-package")
}

/// Whether it is `()`, or an `and` of nothing else.
fn asks_nothing(expr: Expr<'_>) -> bool {
    expr.list().is_some_and(|mut items| {
        items.next().is_none_or(|head| head.word() == Some("and")) && items.all(asks_nothing)
    })
}

fn checked_section(expr: Expr<'_>, role: Role) -> Checked<Form<'_>> {
    let section = Form::of(expr, "a section, such as `(:requirements ...)`")?;
    let head = section.head;
    match head.text {
        ":requirements" => {
            for requirement in section.args.clone() {
                requirements::check(Word::of(requirement, "a requirement")?)?;
            }
            Ok(section)
        }
        ":process" | ":event" => Err(head.unsupported("processes and events")),
        ":constraints" if section.args.clone().all(asks_nothing) => Ok(section),
        ":constraints" => Err(head.unsupported("trajectory constraints and preferences")),
        ":axiom" | ":extends" | ":timeless" | ":safety" | ":domain-variables" | ":situation" => {
            Err(head.unsupported("the sections that only PDDL 1.2 has"))
        }
        known if role.keywords().any(|keyword| keyword == known) => Ok(section),
        _ => Err(head.unknown(&format!("{} section", role.word()), role.keywords())),
    }
}

/// The head and the body of a `:derived` section.
pub(super) fn rule<'t>(section: &Form<'t>) -> Checked<(Form<'t>, Expr<'t>)> {
    let [head, body] = section.exactly()?;
    Ok((Form::of(head, "a predicate with its parameters")?, body))
}
