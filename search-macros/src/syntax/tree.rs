//! A block as it was written.

use proc_macro2::{Group, Ident, Span, TokenStream};
use search_model::{Real, Unary};
use syn::{Attribute, Visibility};

use super::tasks::{Duty, Task};
use crate::report::Location;

pub struct Domain {
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub name: Ident,
    /// The PDDL file that has its declarations, if they are not inline.
    pub file: Option<syn::LitStr>,
    /// The type that `costs` names.
    pub costs: Option<Ident>,
    pub types: Vec<Type>,
    pub givens: Vec<Given>,
    /// The `state` declarations and the derived facts.
    pub states: Vec<State>,
    pub constraints: Vec<Constraint>,
    pub operators: Vec<Operator>,
    pub tasks: Vec<Task>,
}

impl Domain {
    /// A module that declares nothing yet.
    pub fn new(attrs: Vec<Attribute>, vis: Visibility, name: Ident) -> Self {
        Self {
            attrs,
            vis,
            name,
            file: None,
            costs: None,
            types: vec![],
            givens: vec![],
            states: vec![],
            constraints: vec![],
            operators: vec![],
            tasks: vec![],
        }
    }
}

/// A value of the program's own, which blocks can read.
pub struct Given {
    pub attrs: Vec<Attribute>,
    pub name: Ident,
    pub ty: syn::Type,
}

pub struct Type {
    pub attrs: Vec<Attribute>,
    pub name: Ident,
    pub objects: Objects,
}

pub enum Objects {
    Variants(Vec<Variant>),
    Listed(Box<syn::Type>),
    /// The declaration has this mistake.
    Broken(syn::Error),
}

pub struct Variant {
    pub attrs: Vec<Attribute>,
    pub name: Ident,
}

pub struct State {
    pub attrs: Vec<Attribute>,
    pub name: Ident,
    pub params: Vec<Param>,
    pub holds: Holds,
    /// The value of each instance that `init` leaves out.
    pub default: Option<Expr>,
}

pub enum Holds {
    Fact,
    Derived(Expr),
    /// `i64`, `f64` or an object type.
    Value(Ident),
    /// The declaration has this mistake.
    Broken(syn::Error),
}

/// A parameter or a quantified variable. In `state`, it is named after its position unless the
/// user names it.
pub struct Param {
    pub attrs: Vec<Attribute>,
    pub name: Ident,
    pub extent: Extent,
    /// The block after `in`.
    pub candidates: Option<Group>,
}

pub enum Extent {
    Type(Ident),
    Integers {
        at: Location,
        first: i64,
        count: u32,
    },
    /// The parameter has this mistake.
    Broken(syn::Error),
}

pub struct Constraint {
    pub attrs: Vec<Attribute>,
    pub name: Ident,
    pub params: Vec<Param>,
    pub body: Expr,
}

pub struct Operator {
    pub attrs: Vec<Attribute>,
    pub name: Ident,
    pub params: Vec<Param>,
    pub clauses: Vec<Clause>,
}

pub enum Clause {
    /// With `i64` or `f64`, if the type is given.
    Let(Ident, Option<Ident>, Expr),
    Pre(Ident, Vec<Expr>),
    Cost(Ident, Expr),
    Add(Expr),
    Del(Expr),
    Set(Expr, Assignment, Expr),
    For(Binder, Vec<Clause>),
    If(Expr, Vec<Clause>, Vec<Clause>),
    Timed(Ident, Timed),
}

pub enum Timed {
    Duration(Expr),
    Uses(Vec<Use>),
    AtStart(Vec<Clause>),
    During(Vec<Expr>),
    AtEnd(Vec<Clause>),
}

/// `fact`, or `amount of number`.
pub struct Use {
    pub amount: Option<Expr>,
    pub what: Expr,
}

/// `=`, `+=` or `-=`.
#[derive(Clone, Copy)]
pub struct Assignment {
    pub at: Location,
    pub sign: &'static str,
}

/// `x: T, y: U if filter`.
pub struct Binder {
    pub variables: Vec<Param>,
    pub filter: Option<Box<Expr>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantifier {
    All,
    Any,
    Count,
    Sum,
}

/// A condition, number or object; which of them is for the checker to say.
pub struct Expr {
    pub at: Location,
    pub kind: Kind,
}

pub enum Kind {
    Name(Ident),
    /// `Bank::Left`, in `ops!`.
    Variant(Ident, Ident),
    Call(Ident, Vec<Expr>),
    /// A literal with any `-` before it, and its tokens.
    Integer(i128, TokenStream),
    /// A finite literal with a point or an exponent, with any `-` before it, in `ops!`.
    Real(Real),
    Truth(bool),
    /// `{ rust }`, in `ops!`.
    Block(Group),
    /// A Rust expression, in `problem!`.
    Rust(Rust),
    Parenthesized(Group, Box<Expr>),
    Not(Box<Expr>),
    Negated(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Compare(Sign, Box<Expr>, Box<Expr>),
    Arithmetic(Sign, Box<Expr>, Box<Expr>),
    Quantified(Quantifier, Binder, Box<Expr>),
    /// `if condition { number } else { number }`, in `ops!`.
    Choice(Box<[Expr; 3]>),
    /// `condition by time`, in `problem!`.
    Due(Box<Expr>, Box<Expr>),
    /// Rust's own control around more of a goal.
    Control(Control<Expr>),
    /// A mistake that has been reported.
    Broken,
}

/// A binary operator.
#[derive(Clone, Copy)]
pub struct Sign {
    pub text: &'static str,
    pub span: Span,
}

pub struct Rust {
    pub tokens: TokenStream,
    /// Whether using it by value would move out of a variable.
    pub is_place: bool,
}

/// A `for`, a `match`, a chain of `if` and `else`, or a `let` and the entries after it, in Rust's
/// own syntax.
pub struct Control<T> {
    /// `match value`, if the branches are its arms.
    pub subject: Option<TokenStream>,
    pub branches: Vec<Branch<T>>,
}

pub struct Branch<T> {
    /// Everything before the braces.
    pub head: TokenStream,
    /// The variables that the head binds.
    pub locals: Vec<String>,
    pub is_loop: bool,
    pub body: Vec<T>,
}

pub struct Problem {
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub name: Ident,
    pub generics: syn::Generics,
    pub params: Vec<RustParam>,
    /// The `let` statements before the sections.
    pub preamble: TokenStream,
    /// The variables that those and the parameters bind.
    pub locals: Vec<String>,
    pub domain: syn::Path,
    /// The word `given`, if it is there.
    pub given_keyword: Option<Ident>,
    pub given: Vec<(Ident, TokenStream)>,
    /// The word `objects`, if it is there.
    pub objects_keyword: Option<Ident>,
    pub objects: Vec<(Ident, TokenStream)>,
    /// With the events among them.
    pub init: Vec<Entry>,
    pub goal: Vec<Expr>,
    /// With the word `tasks`, if it is there.
    pub tasks: Option<(Ident, Vec<Duty>)>,
    pub wishes: Vec<Preference>,
    /// The word `minimize` or `maximize`, and the number after it.
    pub metric: Option<(Ident, Expr)>,
}

/// A parameter of a problem's `new`.
pub struct RustParam {
    pub attrs: Vec<Attribute>,
    pub pattern: TokenStream,
    pub ty: TokenStream,
}

/// An entry of `prefer`.
pub enum Preference {
    /// A condition and its worth.
    Wish(Expr, Expr),
    Control(Control<Preference>),
}

impl Preference {
    /// The conditions of all the wishes in a list, however deep they lie.
    pub fn conditions(list: &[Self]) -> Vec<&Expr> {
        let mut conditions = Vec::new();
        for entry in list {
            match entry {
                Self::Wish(condition, _) => conditions.push(condition),
                Self::Control(control) => {
                    let bodies = control.branches.iter().map(|branch| &branch.body[..]);
                    conditions.extend(bodies.flat_map(Self::conditions));
                }
            }
        }
        conditions
    }
}

/// An entry of `init` or `events`.
pub enum Entry {
    Fact(Expr),
    Value(Expr, Expr),
    /// `!fact`, in an event.
    Denial(Expr),
    /// `at time { changes }`.
    Event(Expr, Vec<Entry>),
    Control(Control<Entry>),
}

impl Expr {
    /// The expression without any parentheses around it.
    pub fn bare(&self) -> &Self {
        match &self.kind {
            Kind::Parenthesized(_, inner) => inner.bare(),
            _ => self,
        }
    }

    /// Whether its form makes it a number.
    pub fn is_arithmetic(&self) -> bool {
        match &self.bare().kind {
            Kind::Arithmetic(..) | Kind::Negated(_) | Kind::Quantified(..) => true,
            Kind::Call(name, args) => is_builtin(name, args.len()),
            _ => false,
        }
    }

    pub fn is_negative_literal(&self) -> bool {
        match self.bare().kind {
            Kind::Integer(value, _) => value < 0,
            Kind::Real(value) => value.get() < 0.0,
            _ => false,
        }
    }

    /// Whether a part that it requires has a `by`.
    pub fn has_deadline(&self) -> bool {
        match &self.bare().kind {
            Kind::Due(..) => true,
            Kind::And(parts) => parts.iter().any(Self::has_deadline),
            Kind::Quantified(_, _, body) => body.has_deadline(),
            _ => false,
        }
    }

    /// How a message refers to it.
    pub fn subject(&self) -> String {
        let named = |(name, _)| format!("`{}`", crate::names::plain(name));
        self.as_atom().map_or("this".to_owned(), named)
    }

    /// The name and arguments, if this has the form of a piece of state.
    pub fn as_atom(&self) -> Option<(&Ident, &[Self])> {
        match &self.bare().kind {
            Kind::Name(name) => Some((name, &[])),
            Kind::Call(name, args) => Some((name, args)),
            _ => None,
        }
    }
}

/// Whether `name` with so many arguments is `min`, `max` or `abs`.
pub fn is_builtin(name: &Ident, arity: usize) -> bool {
    builtin_arity(name) == Some(arity)
}

pub fn builtin_arity(name: &Ident) -> Option<usize> {
    match name.to_string().as_str() {
        "min" | "max" => Some(2),
        "abs" => Some(1),
        _ => None,
    }
}

/// The function that `name` stands for, unless a state has that name.
pub fn unary(name: &Ident) -> Option<Unary> {
    let found = Unary::NAMED.iter().find(|(known, _)| name == known);
    found.map(|&(_, function)| function)
}
