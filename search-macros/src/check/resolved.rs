//! A domain's declarations, with what the model has no place for: their syntax and their mistakes.

use proc_macro2::{Group, Ident};
use search_model::{Slot, Value};

use crate::syntax::{tasks, tree};

pub type TypeId = usize;
pub type SymbolId = usize;

pub struct Domain<'a> {
    pub syntax: &'a tree::Domain,
    pub model: search_model::Domain,
    pub types: Vec<Type<'a>>,
    pub givens: Vec<&'a tree::Given>,
    pub symbols: Vec<Symbol<'a>>,
    pub operators: Vec<Operator<'a>>,
    pub tasks: Vec<Task<'a>>,
    pub blocks: Vec<Block>,
    /// The first mistake that left a type unknown. Raised inside a type, it gives rustc a type
    /// about which it makes no further complaint.
    pub unknown_type: Option<syn::Error>,
    /// Whether there was no mistake. If there was, the model means nothing.
    pub is_sound: bool,
}

impl Domain<'_> {
    /// Whether it comes from a PDDL file.
    pub fn is_imported(&self) -> bool {
        self.syntax.file.is_some()
    }

    /// Whether `ops!` declares a type of this name in the module.
    pub fn generates(&self, name: &str) -> bool {
        matches!(name, "Action" | "Fact")
            || matches!(name, "Task" | "Method") && !self.syntax.tasks.is_empty()
    }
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
    pub default: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Fact,
    Derived,
    Number,
    Real,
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
    pub slot: Slot,
    pub name: Ident,
    pub extent: Extent,
    /// The block after `in`.
    pub candidates: Option<Group>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Objects(TypeId),
    Integers { first: i64, count: u32 },
    Unknown,
}

pub struct Operator<'a> {
    pub syntax: &'a tree::Operator,
    pub params: Vec<Variable>,
}

pub struct Task<'a> {
    pub syntax: &'a tasks::Task,
    pub params: Vec<Variable>,
    pub methods: Vec<Method<'a>>,
}

pub struct Method<'a> {
    pub syntax: &'a tasks::Method,
    /// Its own, without the task's.
    pub params: Vec<Variable>,
}

/// A `{ rust }` block.
pub struct Block {
    pub code: Group,
    /// The variables that it mentions.
    pub args: Vec<Variable>,
    /// The positions of the `given`s that it mentions.
    pub givens: Vec<usize>,
    /// Unknown until it is used.
    pub gives: Option<Gives>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gives {
    Truth,
    Number,
    Real,
    /// The candidates for a variable.
    Candidates(Extent),
}

/// An argument as it is written. In the model, none reads the state.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Object {
    Variable(Slot),
    Variant(usize),
    /// The value of an object-valued state.
    Read(Atom),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Atom {
    pub symbol: SymbolId,
    pub args: Vec<Object>,
}
