//! A domain with its names resolved and each `let` inlined.

use proc_macro2::{Group, Ident};

use crate::syntax::tree;

pub type TypeId = usize;
pub type SymbolId = usize;
/// A variable, numbered within its declaration.
pub type VariableId = usize;

pub struct Domain<'a> {
    pub syntax: &'a tree::Domain,
    pub types: Vec<Type<'a>>,
    pub symbols: Vec<Symbol<'a>>,
    pub rules: Vec<Rule>,
    pub constraints: Vec<Constraint<'a>>,
    pub operators: Vec<Operator<'a>>,
    pub blocks: Vec<Block>,
    /// The first mistake that left a type unknown. Raised inside a type, it gives rustc a type
    /// about which it makes no further complaint.
    pub unknown_type: Option<syn::Error>,
    /// Whether there was no mistake. If there was, the formulas mean nothing.
    pub is_sound: bool,
}

pub struct Type<'a> {
    pub syntax: &'a tree::Type,
    pub variants: Vec<&'a tree::Variant>,
    /// The object id of the first variant.
    pub first: usize,
}

impl Type<'_> {
    pub fn is_enum(&self) -> bool {
        matches!(self.syntax.objects, tree::Objects::Variants(_))
    }
}

pub struct Symbol<'a> {
    pub syntax: &'a tree::State,
    pub params: Vec<Variable>,
    pub kind: SymbolKind,
    pub default: Option<Fixed>,
}

/// A literal, or a variant by its object id.
#[derive(Clone, Copy)]
pub enum Fixed {
    Number(i64),
    Object(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Fact,
    Derived,
    Number,
    Object(TypeId),
    /// Its declaration has a mistake, so any use of it passes.
    Unknown,
}

impl SymbolKind {
    pub fn is_fact(self) -> bool {
        matches!(self, Self::Fact | Self::Derived)
    }
}

#[derive(Clone)]
pub struct Variable {
    pub id: VariableId,
    pub name: Ident,
    pub extent: Extent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Objects(TypeId),
    Integers { first: i64, count: u32 },
    Unknown,
}

pub struct Rule {
    pub symbol: SymbolId,
    pub body: Condition,
}

pub struct Constraint<'a> {
    pub syntax: &'a tree::Constraint,
    pub params: Vec<Variable>,
    pub body: Condition,
}

pub struct Operator<'a> {
    pub syntax: &'a tree::Operator,
    pub params: Vec<Variable>,
    pub pre: Condition,
    pub effects: Vec<Effect>,
    pub cost: Number,
}

/// A `{ rust }` block.
pub struct Block {
    pub code: Group,
    /// The variables that it mentions.
    pub args: Vec<Variable>,
    /// Unknown until it is used.
    pub gives: Option<Gives>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gives {
    Truth,
    Number,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term {
    Variable(VariableId),
    Object(usize),
    /// The value of an object-valued state.
    Read(Atom),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Atom {
    pub symbol: SymbolId,
    pub args: Vec<Term>,
}

#[derive(Clone)]
pub enum Condition {
    Fact(Atom),
    Same(Term, Term),
    Compare(&'static str, Box<Number>, Box<Number>),
    Not(Box<Condition>),
    And(Vec<Condition>),
    Or(Vec<Condition>),
    All(Vec<Variable>, Box<Condition>),
    Any(Vec<Variable>, Box<Condition>),
    Rust(usize),
}

impl Condition {
    pub const TRUE: Self = Self::And(Vec::new());
}

#[derive(Clone)]
pub enum Number {
    Constant(i64),
    Variable(VariableId),
    State(Atom),
    /// An operator, `min` or `max`.
    Binary(&'static str, Box<Number>, Box<Number>),
    Abs(Box<Number>),
    Sum(Vec<Variable>, Box<Condition>, Box<Number>),
    Rust(usize),
}

pub enum Effect {
    Add(Atom),
    Delete(Atom),
    Assign(Atom, Term),
    /// `=`, `+=` or `-=`.
    Update(Atom, &'static str, Number),
    If(Condition, Vec<Effect>, Vec<Effect>),
    For(Vec<Variable>, Vec<Effect>),
}
