//! An indexed set of facts, and queries on it.

use std::cell::LazyCell;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::compile::Compiler;
use super::program::Program;
use super::text::{Mistake, Source};
use super::{Bound, Error, Matches, Sexp, Syntax, notation};
use crate::State;
use crate::model::eval::Interpreter;
use crate::model::{GroundAtom, SymbolId, SymbolKind, Value};

/// The way from a fact to something inside it: 16 bits for each position, counted from 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place(u64);

impl Place {
    pub const WHOLE: Self = Self(0);

    /// The place of an item of the list that is here, if it is near enough to be indexed.
    pub fn item(self, position: usize) -> Option<Self> {
        let position = u16::try_from(position + 1).ok()?;
        (self.0 >> 32 == 0).then(|| Self(self.0 << 16 | u64::from(position)))
    }
}

/// A set of S-expressions, indexed for queries. It keeps the order in which they were added.
///
/// ```
/// use search_core::pattern::{Facts, Query};
///
/// let facts: Facts = "(on a b) (on b c) (clear a)".parse()?;
/// let query: Query = "(on ?x ?y) (clear ?x)".parse()?;
/// let answers: Vec<_> = query.matches(&facts).map(|found| found.to_string()).collect();
/// assert_eq!(answers, ["x = a, y = b"]);
/// # Ok::<(), search_core::pattern::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Facts {
    facts: Vec<Sexp>,
    /// The facts that have something with this digest in this place.
    index: FxHashMap<(Place, u64), SmallVec<[u32; 4]>>,
}

impl Facts {
    /// No facts.
    pub fn new() -> Self {
        Self::default()
    }

    /// What is true in a planning state, derived facts included.
    ///
    /// `on(A, B)` becomes `(on A B)`. A value goes last, so `fuel = 7` becomes `(fuel 7)`. Objects
    /// keep the structure that `Debug` shows: `(1, 2)` is the list `(1 2)`, and `Room(3)` is
    /// `(Room 3)`.
    pub fn of_state(state: &State) -> Self {
        Self::of_symbols(state, |_| true)
    }

    /// The part of [`of_state`](Self::of_state) that is about the `wanted` symbols.
    pub(crate) fn of_symbols(state: &State, wanted: impl Fn(SymbolId) -> bool) -> Self {
        let (instance, mut entries) = (state.instance(), state.entries());
        entries.retain(|(atom, _)| wanted(atom.symbol));
        let snapshot = LazyCell::new(|| state.snapshot());
        for (id, symbol) in (0..).zip(&instance.domain.symbols) {
            if symbol.kind == SymbolKind::Derived && wanted(id) {
                let derived = Interpreter::new(instance).derived_facts(&snapshot, id);
                entries.extend(derived.into_iter().map(|atom| (atom, Value::Truth(true))));
            }
        }
        let mut objects = FxHashMap::default();
        let mut object = |id| {
            let read = || notation::object(&instance.host.object_name(id));
            objects.entry(id).or_insert_with(read).clone()
        };
        let fact = |(atom, value): (GroundAtom, Value)| {
            let mut items = vec![Sexp::word(&instance.domain.symbol(atom.symbol).name)];
            items.extend(atom.args.into_iter().map(&mut object));
            match value {
                Value::Truth(_) => {}
                Value::Number(number) => items.push(number.into()),
                Value::Object(id) => items.push(object(id)),
            }
            Sexp::list(items)
        };
        entries.into_iter().map(fact).collect()
    }

    /// Adds a fact, and says whether it is new.
    ///
    /// # Panics
    /// If there are already 2³² facts.
    pub fn insert(&mut self, fact: Sexp) -> bool {
        let is_new = !self.contains(&fact);
        if is_new {
            let id = u32::try_from(self.facts.len()).expect("fewer than 2³² facts");
            self.add_to_index(id, Place::WHOLE, &fact);
            self.facts.push(fact);
        }
        is_new
    }

    fn add_to_index(&mut self, id: u32, place: Place, part: &Sexp) {
        let key = (place, part.digest());
        self.index.entry(key).or_default().push(id);
        let places = (0..).map_while(|position| place.item(position));
        for (item, place) in part.as_list().unwrap_or_default().iter().zip(places) {
            self.add_to_index(id, place, item);
        }
    }

    /// Whether this is one of the facts.
    pub fn contains(&self, fact: &Sexp) -> bool {
        let alike = self.having(Place::WHOLE, Bound::Item(fact));
        alike.iter().any(|&id| self.facts[id as usize] == *fact)
    }

    /// The facts, in the order in which they were added.
    pub fn as_slice(&self) -> &[Sexp] {
        &self.facts
    }

    /// The number of facts.
    pub fn len(&self) -> usize {
        self.facts.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.facts.is_empty()
    }

    fn having(&self, place: Place, value: Bound<'_>) -> &[u32] {
        let ids = self.index.get(&(place, value.digest()));
        ids.map_or(&[], |ids| ids)
    }

    /// A short list that includes every fact with all of these parts. `None` means all the facts.
    pub(super) fn candidates<'k>(
        &self,
        parts: impl Iterator<Item = (Place, Bound<'k>)>,
    ) -> Option<&[u32]> {
        let lists = parts.map(|(place, value)| self.having(place, value));
        lists.min_by_key(|ids| ids.len())
    }
}

impl Extend<Sexp> for Facts {
    fn extend<I: IntoIterator<Item = Sexp>>(&mut self, facts: I) {
        for fact in facts {
            self.insert(fact);
        }
    }
}

impl FromIterator<Sexp> for Facts {
    fn from_iter<I: IntoIterator<Item = Sexp>>(facts: I) -> Self {
        let mut all = Self::new();
        all.extend(facts);
        all
    }
}

impl FromStr for Facts {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(Source::read(text)?.items.into_iter().collect())
    }
}

impl fmt::Debug for Facts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(&self.facts).finish()
    }
}

/// Several patterns that share their variables, each of which must match one of some [`Facts`].
///
/// At the top of a query, `(?not A)` means that no fact matches `A`, `(?or A B)` and `(?and A B)`
/// join whole patterns, and `(?if …)` tests what has been bound to its left.
#[derive(Clone)]
pub struct Query {
    program: Arc<Program>,
    clauses: Vec<Sexp>,
}

impl Query {
    /// Each way to satisfy the query, found lazily. The order is the same on every run.
    pub fn matches<'a>(&self, facts: &'a Facts) -> Matches<'_, 'a> {
        Matches::new(&self.program, &[], Some(facts))
    }
}

impl Syntax {
    /// Compiles one or more patterns as a query.
    ///
    /// # Errors
    /// Says what is malformed, and where.
    pub fn query(&self, text: &str) -> Result<Query, Error> {
        let source = Source::read(text)?;
        if source.items.is_empty() {
            return Err(source.nothing());
        }
        self.query_of(&source.items)
            .map_err(|mistake| source.locate(mistake))
    }

    pub(crate) fn query_of<'s>(&self, clauses: &'s [Sexp]) -> Result<Query, Mistake<'s>> {
        Ok(Query {
            program: Arc::new(Compiler::new(self).query(clauses)?),
            clauses: clauses.to_vec(),
        })
    }
}

impl FromStr for Query {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Syntax::new().query(text)
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Query").field(&self.clauses).finish()
    }
}
