//! What is known while a domain is being checked: its declarations, and the variables in scope.

use std::collections::HashMap;

use proc_macro2::Ident;
use search_model::Slot;
use search_model::strata::Polarity;
use syn::Attribute;

use super::formula::Value;
use super::recursion::Read;
use super::resolved::{Atom, Domain, Extent, SymbolId, TypeId, Variable};
use crate::names;
use crate::report::{Location, Report, did_you_mean, with_help};
use crate::syntax::tree;

pub struct Checker<'a, 'r> {
    pub report: &'r mut Report,
    pub domain: Domain<'a>,
    pub type_ids: HashMap<String, TypeId>,
    pub symbol_ids: HashMap<String, SymbolId>,
    /// The type and object id of every variant of this name.
    pub variants: HashMap<String, Vec<(TypeId, usize)>>,
    pub used_symbols: Vec<bool>,
    pub scope: Scope<'a>,
}

/// The part that starts afresh with each operator, `derive` and `never`.
#[derive(Default)]
pub struct Scope<'a> {
    pub attrs: &'a [Attribute],
    /// Innermost last.
    pub locals: Vec<Local>,
    /// How many variables are in scope.
    pub depth: Slot,
    /// The unknown names that have been reported.
    pub reported: Vec<String>,
    pub polarity: Polarity,
    pub reads: Vec<Read>,
    /// Each piece of state that has been named.
    pub mentions: Vec<(Atom, Location)>,
    pub bulk: Bulk,
    /// How many formulas enclose the one being checked.
    pub level: usize,
    pub is_too_large: bool,
}

/// The size and depth of formulas with each `let` inlined.
#[derive(Clone, Copy, Default)]
pub struct Bulk {
    pub size: usize,
    pub depth: usize,
}

pub struct Local {
    pub name: Ident,
    pub text: String,
    pub meaning: Meaning,
    pub is_used: bool,
}

pub enum Meaning {
    Variable(Variable),
    /// With the number of variables in scope where it is bound.
    Let(Value, Bulk, Slot),
}

impl<'a> Checker<'a, '_> {
    pub fn type_name(&self, ty: TypeId) -> String {
        names::plain(&self.domain.types[ty].syntax.name)
    }

    /// Reports a mistake that leaves a type unknown.
    pub fn lose_type(&mut self, error: syn::Error) {
        if self.domain.unknown_type.is_some() {
            self.report.push(error);
        } else {
            self.report.defer();
            self.domain.unknown_type = Some(error);
        }
    }

    pub fn object_type(&mut self, name: &Ident) -> Option<TypeId> {
        let text = names::plain(name);
        if let Some(&ty) = self.type_ids.get(&text) {
            let is_broken = matches!(
                self.domain.types[ty].syntax.objects,
                tree::Objects::Broken(_)
            );
            return (!is_broken).then_some(ty);
        }
        let help = match names::closest(&text, self.type_ids.keys().map(String::as_str)) {
            Some(meant) => did_you_mean(meant),
            None if names::INTEGERS.contains(&text.as_str()) => {
                format!(
                    "name an object type with `type Name = {text};`, or give a parameter a range such as `1..=3`"
                )
            }
            None => format!(
                "declare it in this module with `enum {text} {{ … }}` or `type {text} = …;`"
            ),
        };
        self.lose_type(syn::Error::new(
            name.span(),
            with_help(format!("unknown object type `{text}`"), help),
        ));
        None
    }

    /// Resolves the extents of some parameters or quantified variables, and numbers them.
    pub fn variables(&mut self, params: &[tree::Param]) -> Vec<Variable> {
        for code in params.iter().filter_map(|param| param.candidates.as_ref()) {
            let help = "`in { … }` goes on a quantified variable, or on a parameter of an operator, a `derive` or a `never`";
            (self.report).help(code.span(), "this parameter cannot have candidates", help);
        }
        self.variables_with_candidates(params)
    }

    /// Likewise, for a caller that demands [`among_candidates`](Self::among_candidates) of them.
    pub fn variables_with_candidates(&mut self, params: &[tree::Param]) -> Vec<Variable> {
        let mut variables: Vec<Variable> = Vec::new();
        for param in params {
            let extent = match &param.extent {
                tree::Extent::Type(name) => self
                    .object_type(name)
                    .map_or(Extent::Unknown, Extent::Objects),
                &tree::Extent::Integers { first, count, .. } => Extent::Integers { first, count },
                tree::Extent::Broken(error) => {
                    self.lose_type(error.clone());
                    Extent::Unknown
                }
            };
            let text = names::plain(&param.name);
            if let Some(first) = variables
                .iter()
                .find(|other| names::plain(&other.name) == text)
            {
                self.report.duplicate(&first.name, &param.name);
                continue;
            }
            variables.push(Variable {
                slot: self.scope.depth + variables.len() as Slot,
                name: param.name.clone(),
                extent,
                candidates: param.candidates.clone(),
            });
        }
        variables
    }

    /// Starts on the body of a declaration.
    pub fn enter(&mut self, attrs: &'a [Attribute]) {
        self.scope = Scope {
            attrs,
            ..Scope::default()
        };
    }

    pub fn declare(&mut self, name: &Ident, meaning: Meaning) {
        self.scope.locals.push(Local {
            name: name.clone(),
            text: names::plain(name),
            meaning,
            is_used: false,
        });
    }

    /// Runs `check` with `variables` in scope, then warns of those that `owner` declares as
    /// parameters and does not use, and of each unused `let`.
    pub fn with<T>(
        &mut self,
        variables: &[Variable],
        owner: Option<&Ident>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.scope.locals.len();
        for variable in variables {
            self.declare(&variable.name, Meaning::Variable(variable.clone()));
        }
        self.scope.depth += variables.len() as Slot;
        let checked = check(self);
        self.scope.depth -= variables.len() as Slot;
        for Local {
            name,
            text,
            meaning,
            is_used,
        } in self.scope.locals.split_off(outer)
        {
            let (kind, message) = match (meaning, owner) {
                _ if is_used || text.starts_with('_') => continue,
                (Meaning::Let(..), _) => ("unused_let", format!("nothing reads `{text}`")),
                (Meaning::Variable(_), Some(owner)) => (
                    "unused_parameter",
                    format!(
                        "`{}` does not use its parameter `{text}`",
                        names::plain(owner)
                    ),
                ),
                (Meaning::Variable(_), None) => continue,
            };
            let scopes = [&self.domain.syntax.attrs[..], self.scope.attrs];
            self.report.warn(
                kind,
                &name,
                &scopes,
                format!("{message}; remove it, or call it `_{text}`"),
            );
        }
        checked
    }
}
