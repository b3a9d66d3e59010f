//! Predicates and functions.

use rustc_hash::FxHashMap;

use super::sections::{self, Sections};
use super::types::{ANY_OBJECT, Fit, Types};
use crate::pddl::ErrorKind;
use crate::pddl::error::{Checked, meant};
use crate::pddl::syntax::{Form, Word, type_after, typed_list};
use crate::sexpr::Items;
use crate::{Extent, Symbol, SymbolId, SymbolKind, TypeId, Variable};

pub(super) const TOTAL_COST: &str = "total-cost";

/// About what a declaration takes.
const BYTES_EACH: usize = 200;

/// A problem with more undeclared functions than this is for some other domain.
const MOST_ADOPTED: usize = 10;

/// Words that start a formula, so that no predicate can be named by them.
const CONNECTIVES: [&str; 8] = ["and", "or", "not", "imply", "forall", "exists", "when", "="];

#[derive(Default)]
pub(super) struct Symbols<'t> {
    symbols: Vec<Symbol>,
    predicates: FxHashMap<&'t str, SymbolId>,
    functions: FxHashMap<&'t str, SymbolId>,
    /// Argument positions where a variable of a wider type than the declared one is used.
    widened: Vec<(SymbolId, usize)>,
    /// How many functions only the problem mentions.
    adopted: usize,
}

impl<'t> Symbols<'t> {
    pub(super) fn declare(domain: &Sections<'t>, types: &mut Types<'t>) -> Checked<Self> {
        let mut symbols = Self::default();
        for predicate in domain.items(":predicates").flatten() {
            let predicate = Form::of(predicate, "a predicate, such as `(on ?x ?y)`")?;
            symbols.add(predicate, SymbolKind::Fact, types)?;
        }
        for section in domain.all(":derived") {
            let (head, _) = sections::rule(section)?;
            let id = match symbols.predicates.get(head.head.text) {
                Some(&declared) => declared,
                None => symbols.add(head, SymbolKind::Fact, types)?,
            };
            symbols.symbols[id as usize].kind = SymbolKind::Derived;
        }
        for section in domain.items(":functions") {
            symbols.add_functions(section, types)?;
        }
        if !symbols.functions.contains_key(TOTAL_COST) {
            symbols.push(TOTAL_COST, Vec::new(), SymbolKind::Number);
        }
        Ok(symbols)
    }

    fn add_functions(&mut self, mut items: Items<'t>, types: &mut Types<'t>) -> Checked<()> {
        const FUNCTION: &str = "a function, such as `(fuel ?v)`";
        while let Some(item) = items.next() {
            let result = match item.word() {
                Some(_) => type_after(Word::of(item, FUNCTION)?, &mut items)?,
                None => None,
            };
            let Some(result) = result else {
                self.add(Form::of(item, FUNCTION)?, SymbolKind::Number, types)?;
                continue;
            };
            let is_number = |ty: &&Word<'_>| matches!(ty.text, "number" | "int" | "integer");
            if let Some(ty) = result.iter().find(|ty| !is_number(ty)) {
                return Err(ty.unsupported("object fluents (functions that give no `number`)"));
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        form: Form<'t>,
        kind: SymbolKind,
        types: &mut Types<'t>,
    ) -> Checked<SymbolId> {
        let name = form.head.as_name("a name")?;
        if CONNECTIVES.contains(&name.text) {
            return Err(name.invalid(format!("`{}` is a reserved word", name.text)));
        }
        types.meter.hold(BYTES_EACH)?;
        let params = parameters(form.args, types)?;
        let params: Vec<_> = params.into_iter().map(|(_, ty)| ty).collect();
        match self.namespace(kind).get(name.text).copied() {
            None => Ok(self.push(name.text, params, kind)),
            Some(id) if self.get(id).params == params => Ok(id),
            Some(_) => {
                let message = format!("`{}` is declared twice, differently", name.text);
                Err(name.invalid(message))
            }
        }
    }

    fn push(&mut self, name: &'t str, params: Vec<TypeId>, kind: SymbolKind) -> SymbolId {
        let id = self.symbols.len() as SymbolId;
        self.namespace(kind).insert(name, id);
        self.symbols.push(Symbol::new(name, params, kind));
        id
    }

    /// A fact that no file can name, for what held at the start of a durative action.
    pub(super) fn add_memory<'v>(
        &mut self,
        action: &str,
        variables: impl IntoIterator<Item = &'v Variable>,
    ) -> SymbolId {
        let id = self.symbols.len() as SymbolId;
        let name = format!("condition {id} at the start of {action}");
        self.symbols
            .push(Symbol::new(name, types_of(variables), SymbolKind::Fact));
        id
    }

    fn namespace(&mut self, kind: SymbolKind) -> &mut FxHashMap<&'t str, SymbolId> {
        match kind {
            SymbolKind::Number => &mut self.functions,
            _ => &mut self.predicates,
        }
    }

    pub(super) fn get(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id as usize]
    }

    pub(super) fn count(&self) -> usize {
        self.symbols.len()
    }

    pub(super) fn total_cost(&self) -> SymbolId {
        self.functions[TOTAL_COST]
    }

    pub(super) fn is_predicate(&self, name: &str) -> bool {
        self.predicates.contains_key(name)
    }

    pub(super) fn is_function(&self, name: &str) -> bool {
        self.functions.contains_key(name)
    }

    pub(super) fn predicate(&self, name: Word<'_>) -> Checked<SymbolId> {
        self.predicates.get(name.text).copied().ok_or_else(|| {
            let known = self.predicates.keys().copied().chain(CONNECTIVES);
            if CONNECTIVES.contains(&name.text) {
                name.invalid(format!("`{}` cannot be used here", name.text))
            } else if self.is_function(name.text) {
                name.invalid(format!("`{}` is a function, not a predicate", name.text))
            } else {
                name.unknown("predicate", known)
            }
        })
    }

    pub(super) fn function(&self, name: Word<'_>) -> Checked<SymbolId> {
        let id = self.functions.get(name.text).copied();
        id.ok_or_else(|| name.unknown("function", self.functions.keys().copied()))
    }

    /// Declares a function without arguments that only a problem mentions, unless its name looks
    /// like a slip for a declared one. Says whether it did.
    pub(super) fn adopt(&mut self, name: Word<'t>) -> bool {
        let is_stray = self.adopted < MOST_ADOPTED
            && !self.is_function(name.text)
            && !self.is_predicate(name.text)
            && meant(name.text, self.functions.keys().copied()).is_none();
        if is_stray {
            self.adopted += 1;
            self.push(name.text, Vec::new(), SymbolKind::Number);
        }
        is_stray
    }

    /// Checks a variable as an argument. It may be of a wider type than is declared, as an
    /// untyped parameter is, but not of an unrelated one.
    pub(super) fn admit(
        &mut self,
        (symbol, position): (SymbolId, usize),
        variable: &Variable,
        place: Word<'_>,
        types: &mut Types<'_>,
    ) -> Checked<()> {
        let Extent::Objects(given) = variable.extent else {
            unreachable!("PDDL's variables range over objects");
        };
        let wanted = self.get(symbol).params[position];
        match types.fit(given, wanted)? {
            Fit::Inside => {}
            Fit::Partly => self.widened.push((symbol, position)),
            Fit::Never => {
                return Err(place.invalid(format!(
                    "`?{}` has the type `{}`, but {}",
                    variable.name,
                    types.name(given),
                    self.expectation(symbol, position, types)
                )));
            }
        }
        Ok(())
    }

    pub(super) fn expectation(
        &self,
        symbol: SymbolId,
        position: usize,
        types: &Types<'_>,
    ) -> String {
        let Symbol { name, params, .. } = self.get(symbol);
        let wanted = types.name(params[position]);
        format!(
            "argument {} of `{name}` has the type `{wanted}`",
            position + 1
        )
    }

    pub(super) fn check_rule(
        &mut self,
        name: Word<'_>,
        params: &[Variable],
        types: &mut Types<'_>,
    ) -> Checked<()> {
        let symbol = self.predicate(name)?;
        name.check_count(self.get(symbol).params.len(), params.len())?;
        let mut params = params.iter().enumerate();
        params.try_for_each(|(at, param)| self.admit((symbol, at), param, name, types))
    }

    pub(super) fn finish(mut self) -> Vec<Symbol> {
        for (symbol, position) in self.widened {
            self.symbols[symbol as usize].params[position] = ANY_OBJECT;
        }
        self.symbols
    }
}

/// Reads a typed list of variables.
pub(super) fn parameters<'t>(
    items: Items<'t>,
    types: &mut Types<'_>,
) -> Checked<Vec<(Word<'t>, TypeId)>> {
    let mut parameters = Vec::new();
    for group in typed_list(items, "a variable") {
        let group = group?;
        let ty = types.resolve(&group.types)?;
        for name in group.names() {
            if !name.text.starts_with('?') || name.text == "?" {
                let message = format!("expected a variable such as `?x`, found `{}`", name.text);
                return Err(name.mistake(ErrorKind::Syntax, message));
            }
            parameters.push((name, ty));
        }
    }
    Ok(parameters)
}

pub(super) fn types_of<'v>(variables: impl IntoIterator<Item = &'v Variable>) -> Vec<TypeId> {
    let types = variables.into_iter().map(|variable| match variable.extent {
        Extent::Objects(ty) => ty,
        _ => unreachable!("PDDL's variables range over objects"),
    });
    types.collect()
}
