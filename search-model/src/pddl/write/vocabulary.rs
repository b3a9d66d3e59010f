//! The types, objects, predicates and functions that are declared, and the start state.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{Sx, form, word};
use super::{Written, too_large};
use crate::pddl::names::{Namer, Names};
use crate::{Args, Extent, GroundAtom, Instance, ObjectId, Real, SymbolId, SymbolKind, Value};

pub(super) const ANY_OBJECT: &str = "object";
/// Each integer that a parameter can be becomes an object.
const MAX_RANGE: u32 = 1_000_000;

/// What the entries of a predicate or function are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Entries {
    Truths,
    Integers,
    /// `f64`s, by their words.
    Reals,
}

/// A predicate or function that the model lacks, with its entries in the start state.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Helper {
    pub(super) entries: Entries,
    pub(super) types: Vec<String>,
    pub(super) rows: Vec<(Vec<Sx>, i64)>,
}

pub(super) struct Vocabulary<'a> {
    instance: &'a Instance,
    pub(super) names: Names<'a>,
    namer: Namer,
    symbols: Vec<String>,
    /// Types must not overlap. One that would is `object` here, and a predicate marks its members.
    types: Vec<String>,
    integer_type: String,
    integers: BTreeSet<i64>,
    /// The objects that the domain mentions.
    constants: FxHashSet<String>,
    numbers_in_use: BTreeSet<SymbolId>,
    helpers: FxHashMap<Helper, String>,
    confinements: FxHashMap<Extent, String>,
    pub(super) predicates: Vec<Sx>,
    pub(super) functions: Vec<Sx>,
    pub(super) init: Vec<Sx>,
}

impl<'a> Vocabulary<'a> {
    pub(super) fn new(instance: &'a Instance) -> Self {
        let domain = &instance.domain;
        let mut namer = Namer::new();
        let symbols = domain.symbols.iter().map(|s| namer.fresh("is", &s.name));
        let symbols = symbols.collect();
        let mut types = vec![ANY_OBJECT.to_owned(); domain.types.len()];
        let mut smallest_first: Vec<_> = (0..types.len()).collect();
        smallest_first.sort_by_key(|&ty| instance.members[ty].len());
        let mut typed = FxHashMap::<ObjectId, usize>::default();
        for ty in smallest_first
            .into_iter()
            .filter(|&ty| domain.types[ty] != ANY_OBJECT)
        {
            let members = &instance.members[ty];
            match members.iter().find_map(|object| typed.get(object)) {
                None => {
                    typed.extend(members.iter().map(|&object| (object, ty)));
                    types[ty] = namer.fresh("type", &domain.types[ty]);
                }
                // A variable of either may be passed for the other.
                Some(&twin) if instance.members[twin] == *members => {
                    types[ty] = types[twin].clone()
                }
                Some(_) => {}
            }
        }
        Self {
            instance,
            names: Names::of(instance),
            integer_type: namer.fresh("", "whole-number"),
            namer,
            symbols,
            types,
            integers: BTreeSet::new(),
            constants: FxHashSet::default(),
            numbers_in_use: BTreeSet::new(),
            helpers: FxHashMap::default(),
            confinements: FxHashMap::default(),
            predicates: Vec::new(),
            functions: Vec::new(),
            init: Vec::new(),
        }
    }

    pub(super) fn symbol(&mut self, symbol: SymbolId) -> &str {
        if self.instance.domain.symbol(symbol).kind.is_number() {
            self.numbers_in_use.insert(symbol);
        }
        &self.symbols[symbol as usize]
    }

    pub(super) fn type_name(&self, extent: Extent) -> &str {
        match extent {
            Extent::Objects(ty) => &self.types[ty as usize],
            Extent::Integers { .. } => &self.integer_type,
        }
    }

    pub(super) fn row(&self, extents: &[Extent], bindings: &[u32]) -> Vec<Sx> {
        let row = extents.iter().zip(bindings);
        row.map(|(&e, &b)| word(self.names.binding(e, b))).collect()
    }

    /// The predicate that confines a variable to `extent`, if its type does not.
    pub(super) fn confinement(&mut self, extent: Extent) -> Written<Option<String>> {
        if let Some(known) = self.confinements.get(&extent) {
            return Ok(Some(known.clone()));
        }
        let wish = match extent {
            Extent::Objects(_) if self.type_name(extent) != ANY_OBJECT => return Ok(None),
            Extent::Objects(_) if self.names.is_verbatim() && self.is_everything(extent) => {
                return Ok(None);
            }
            Extent::Objects(_) => format!("is-{}", self.instance.extent_name(extent)),
            Extent::Integers { count, .. } if count > MAX_RANGE => {
                return Err(too_large("a range of more than a million integers"));
            }
            Extent::Integers { first, count } => {
                self.integers
                    .extend((0..count).map(|n| first + i64::from(n)));
                "in-range".to_owned()
            }
        };
        let rows = self
            .instance
            .bindings(extent)
            .map(|b| (Args::from(&[b][..]), 1));
        let name = self.table(&wish, Entries::Truths, &[extent], rows);
        self.confinements.insert(extent, name.clone());
        Ok(Some(name))
    }

    fn is_everything(&self, extent: Extent) -> bool {
        self.instance.bindings(extent).len() == self.names.objects.len()
    }

    /// The name of an unchanging predicate or function with these entries.
    pub(super) fn table(
        &mut self,
        wish: &str,
        entries: Entries,
        extents: &[Extent],
        rows: impl IntoIterator<Item = (Args, i64)>,
    ) -> String {
        let helper = self.helper(entries, extents, rows);
        if let Some(name) = self.helpers.get(&helper) {
            return name.clone();
        }
        let name = self.declare(wish, helper.clone());
        self.helpers.insert(helper, name.clone());
        name
    }

    pub(super) fn helper(
        &self,
        entries: Entries,
        extents: &[Extent],
        rows: impl IntoIterator<Item = (Args, i64)>,
    ) -> Helper {
        let rows = rows
            .into_iter()
            .filter(|&(_, v)| entries != Entries::Truths || v != 0);
        Helper {
            entries,
            types: extents.iter().map(|&e| self.type_name(e).into()).collect(),
            rows: rows.map(|(row, v)| (self.row(extents, &row), v)).collect(),
        }
    }

    pub(super) fn declare(&mut self, wish: &str, helper: Helper) -> String {
        let name = self.namer.fresh("is", wish);
        self.add(&name, helper);
        name
    }

    fn add(&mut self, name: &str, helper: Helper) {
        let params = helper.types.iter().zip(1..);
        let declaration = form(name, params.map(|(ty, n)| typed(&format!("?x{n}"), ty)));
        let entries = helper.rows.into_iter().map(|(row, v)| (form(name, row), v));
        if helper.entries != Entries::Truths {
            self.functions.push(declaration);
            let number = |value| match helper.entries {
                Entries::Reals => Sx::Real(Real::from_word(value)),
                _ => Sx::Integer(value),
            };
            let values = entries.map(|(atom, value)| form("=", [atom, number(value)]));
            self.init.extend(values);
        } else {
            self.predicates.push(declaration);
            self.init.extend(entries.map(|(fact, _)| fact));
        }
    }

    /// Declares the model's own symbols, ahead of the helpers. An object-valued one becomes a
    /// predicate with one more argument.
    pub(super) fn add_state(&mut self, start: &[(GroundAtom, Value)]) {
        let helpers = [&mut self.predicates, &mut self.functions, &mut self.init];
        let [predicates, functions, init] = helpers.map(std::mem::take);
        // In PDDL, a variable of an empty subtype may be passed for any of its parents.
        let is_untyped =
            self.names.is_verbatim() && self.instance.members.iter().any(Vec::is_empty);
        let mut rest = start;
        for (id, symbol) in (0..).zip(&self.instance.domain.symbols) {
            let entries;
            (entries, rest) = rest.split_at(rest.partition_point(|(atom, _)| atom.symbol == id));
            let kind = match symbol.kind {
                SymbolKind::Number => Entries::Integers,
                SymbolKind::Real => Entries::Reals,
                _ => Entries::Truths,
            };
            if kind != Entries::Truths && !self.numbers_in_use.contains(&id) {
                continue;
            }
            let mut extents: Vec<_> = symbol.params.iter().map(|&t| Extent::Objects(t)).collect();
            if let SymbolKind::Object(ty) = symbol.kind {
                extents.push(Extent::Objects(ty));
            }
            let rows = entries.iter().map(|(atom, value)| match *value {
                Value::Truth(_) => (atom.args.clone(), 1),
                Value::Number(number) => (atom.args.clone(), number),
                Value::Real(real) => (atom.args.clone(), real.word()),
                Value::Object(object) => (atom.args.iter().copied().chain([object]).collect(), 1),
            });
            let mut helper = self.helper(kind, &extents, rows);
            if is_untyped {
                helper.types.fill(ANY_OBJECT.to_owned());
            }
            self.add(&self.symbols[id as usize].clone(), helper);
        }
        self.predicates.extend(predicates);
        self.functions.extend(functions);
        self.init.extend(init);
    }

    /// Notes the objects that a part of the domain mentions.
    pub(super) fn find_constants(&mut self, tree: &Sx) {
        match tree {
            Sx::Word(name) => self.constants.extend([name.clone()]),
            Sx::Form(head, items) => {
                let items = items.iter().skip(usize::from(matches!(
                    &**head,
                    ":action" | ":durative-action"
                )));
                items.for_each(|item| self.find_constants(item));
            }
            Sx::Keyed(_, value) => self.find_constants(value),
            Sx::Integer(_) | Sx::Real(_) | Sx::List(_) => {}
        }
    }

    pub(super) fn types(&self) -> Vec<Sx> {
        let integers = (!self.integers.is_empty()).then_some(&self.integer_type);
        let types = self.types.iter().filter(|ty| *ty != ANY_OBJECT);
        let mut seen = FxHashSet::default();
        let distinct = types.chain(integers).filter(|&ty| seen.insert(ty));
        distinct.map(word).collect()
    }

    /// The domain's constants, and the problem's objects.
    pub(super) fn objects(&self) -> (Vec<Sx>, Vec<Sx>) {
        let mut types = vec![ANY_OBJECT; self.names.objects.len()];
        for (ty, members) in self.types.iter().zip(&self.instance.members) {
            if ty != ANY_OBJECT {
                members.iter().for_each(|&id| types[id as usize] = ty);
            }
        }
        let objects = self.names.objects.names().map(Cow::from).zip(types);
        let integers = self.integers.iter().map(|&first| {
            let name = self.names.binding(Extent::Integers { first, count: 1 }, 0);
            (name, &*self.integer_type)
        });
        let (mut constants, mut others) = (Vec::new(), Vec::new());
        for (name, ty) in objects.chain(integers) {
            let is_constant = self.constants.contains(&*name);
            (if is_constant {
                &mut constants
            } else {
                &mut others
            })
            .push(typed(&name, ty));
        }
        (constants, others)
    }
}

pub(super) fn typed(name: &str, ty: &str) -> Sx {
    word(format!("{name} - {ty}"))
}
