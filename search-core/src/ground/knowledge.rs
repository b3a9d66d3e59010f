//! The atoms found so far, what is known of each, and an index for joins.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::calls::CandidateRecord;
use super::halt::TURN;
use super::layout::{Content, Layout};
use super::missing::Missing;
use super::tuples::{Key, Tuples, key, key_by};
use super::{Given, Request};
use crate::model::{Condition, Domain, Instance, ObjectId, SymbolId, SymbolKind, Value};
use crate::pace::Pace;
use crate::task::{FactId, Lists, Variables, Word};

/// What is known of an atom. One that is absent is false, or has no value.
///
/// An object-valued atom also has a fact for each value, whose tuple ends in that value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Known {
    /// It is the same in every state: 1 for a true fact, a number, or an object's id.
    Constant(i64),
    /// A fact that may vary. For a plain or derived one, the fact before it is its negation.
    Fact(FactId),
    /// A number that may vary. If the problem gives it no value, a fact says that it has one.
    Number { word: Word, given: Option<FactId> },
    /// An object that may vary. If the problem gives it no value, a fact says that it has none.
    Object { lacking: Option<FactId> },
}

/// Stands for every fact and word until the variables are numbered.
pub(super) const UNNUMBERED: u32 = 1;

impl Known {
    /// What is known at first of an atom that may vary.
    pub fn varying(kind: SymbolKind, given: bool) -> Self {
        let flag = (!given).then_some(UNNUMBERED);
        match kind {
            SymbolKind::Fact | SymbolKind::Derived => Self::Fact(UNNUMBERED),
            SymbolKind::Number | SymbolKind::Real => Self::Number {
                word: UNNUMBERED,
                given: flag,
            },
            SymbolKind::Object(_) => Self::Object { lacking: flag },
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SymbolInfo {
    /// An operator writes it.
    pub written: bool,
    /// No more of its atoms will be found.
    pub complete: bool,
    /// It is object-valued, and given for all arguments.
    pub total: bool,
    /// It is derived, and working it out could be an error.
    pub fallible: bool,
    /// That could depend on the state, through arithmetic, so every read of it is checked.
    pub checked: bool,
}

/// The indexed facts that share a symbol and perhaps one argument, linked from the latest.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Chain {
    latest: u32,
    pub len: u32,
}

/// How far a grounding has come, which decides what a formula's ground form is good for.
#[derive(Debug)]
pub(super) enum Stage {
    /// Atoms are still being found. A ground formula only tells whether it may hold.
    Exploring,
    /// Every atom is known and has its variable. A ground formula is exact, and is kept.
    Numbered(Variables),
}

#[derive(Debug)]
pub(super) struct Knowledge {
    pub instance: Arc<Instance>,
    pub symbols: Vec<SymbolInfo>,
    /// The rules of each symbol.
    definitions: Lists<usize>,
    pub missing: Missing,
    candidates: Arc<CandidateRecord>,
    /// For each word that the problem gives no value, the fact that it has one.
    pub flags: FxHashMap<Word, FactId>,
    pub atoms: Tuples,
    pub known: Vec<Known>,
    pub stage: Stage,
    /// The atom behind each variable.
    pub var_atoms: Vec<u32>,
    /// The memory of the problem as it was given, and of its layout.
    pub fixed_bytes: usize,
    /// Joins see the atoms before this one.
    pub indexed: u32,
    /// By symbol, place in the tuple, and what stands there. Place 0 holds the symbol.
    chains: FxHashMap<(SymbolId, u32, u32), Chain>,
    /// For each place of each tuple, the atom before it in that chain.
    links: Vec<u32>,
}

impl Knowledge {
    /// Knows the start, that whatever has a slot in `layout` may hold any value listed there, and
    /// that the request's seeds may vary.
    pub async fn new(
        instance: &Arc<Instance>,
        given: &Given,
        layout: &Layout,
        request: &Request<'_>,
        pace: &Pace,
    ) -> Self {
        let (domain, symbols) = (&instance.domain, symbol_infos(instance, given));
        let heads = domain.rules.iter().map(|rule| rule.symbol);
        let room = given.len() + 32;
        let mut knowledge = Self {
            instance: Arc::clone(instance),
            definitions: Lists::grouped(symbols.len(), heads.zip(0..)),
            symbols,
            missing: match (domain.follows_pddl(), request.leniency.ignores_missing) {
                (false, _) => Missing::IsError,
                (true, false) => Missing::Blocks,
                (true, true) => Missing::IsIgnored,
            },
            candidates: Arc::clone(request.calls.candidates()),
            flags: FxHashMap::default(),
            atoms: Tuples::with_capacity(room),
            known: Vec::with_capacity(room),
            stage: Stage::Exploring,
            var_atoms: Vec::new(),
            fixed_bytes: given.bytes,
            indexed: 0,
            chains: FxHashMap::with_capacity_and_hasher(room, rustc_hash::FxBuildHasher),
            links: Vec::with_capacity(3 * room),
        };
        let varying =
            |atom: &[u32]| Known::varying(domain.symbol(atom[0]).kind, given.get(atom).is_some());
        for (atom, slot) in layout.atoms.lists.iter().zip(&layout.slots) {
            pace.work(TURN).await;
            knowledge.learn(atom, varying(atom));
            if let Content::Object { values } = &slot.content {
                for &value in values.iter().flatten() {
                    knowledge.learn(&with_value(atom, value), Known::Fact(UNNUMBERED));
                }
            }
        }
        for (atom, value) in request.seeds {
            pace.work(TURN).await;
            let atom = key(atom.symbol, &atom.args);
            knowledge.learn(&atom, varying(&atom));
            if let Value::Object(object) = *value {
                knowledge.learn(&with_value(&atom, object), Known::Fact(UNNUMBERED));
            }
        }
        for (atom, value) in given.iter() {
            pace.work(TURN).await;
            let is_written = knowledge.symbols[atom[0] as usize].written;
            let known = match value {
                _ if is_written => Known::varying(domain.symbol(atom[0]).kind, true),
                Value::Truth(truth) => Known::Constant(truth.into()),
                Value::Number(number) => Known::Constant(number),
                Value::Real(real) => Known::Constant(real.word()),
                Value::Object(object) => Known::Constant(object.into()),
            };
            knowledge.learn(atom, known);
            if let Value::Object(object) = value {
                let fact = match is_written {
                    true => Known::Fact(UNNUMBERED),
                    false => Known::Constant(1),
                };
                knowledge.learn(&with_value(atom, object), fact);
            }
        }
        pace.set_bytes(knowledge.bytes());
        knowledge
    }

    #[inline]
    pub fn vars(&self) -> &Variables {
        match &self.stage {
            Stage::Numbered(vars) => vars,
            Stage::Exploring => unreachable!("exploring comes before there are variables"),
        }
    }

    /// The number of the atom that a fact is about.
    #[inline]
    pub fn atom_id(&self, fact: FactId) -> u32 {
        self.var_atoms[self.vars().var_id(fact) as usize]
    }

    /// The candidates that a block lists, given the variables that it reads.
    pub fn candidates(&self, block: u32, inputs: &[u32], binding: &[u32]) -> Arc<[u32]> {
        let call = key_by(block, inputs, |slot| binding[slot as usize]);
        self.candidates.of(&call, &*self.instance.host)
    }

    /// Records an atom, unless it is known already.
    pub fn learn(&mut self, atom: &[u32], known: Known) {
        if self.atoms.insert(atom).1 {
            self.known.push(known);
        }
    }

    #[inline]
    pub fn get(&self, atom: &[u32]) -> Option<Known> {
        self.atoms.find(atom).map(|id| self.known[id as usize])
    }

    /// The bodies of the rules for a derived fact, a symbol followed by its arguments.
    pub fn bodies<'a>(&'a self, fact: &[u32]) -> impl Iterator<Item = &'a Condition> {
        let rules = self.definitions[fact[0]].iter();
        let rules = rules.map(|&rule| &self.instance.domain.rules[rule]);
        let admitted = rules.filter(|rule| {
            let mut bound = rule.params.iter().zip(&fact[1..]);
            bound.all(|(param, &arg)| self.instance.admits(param.extent, arg))
        });
        admitted.map(|rule| &rule.body)
    }

    /// Whether a tuple is a fact, and not a number or an object-valued atom itself.
    pub fn is_fact(&self, atom: &[u32]) -> bool {
        let symbol = self.instance.domain.symbol(atom[0]);
        match symbol.kind {
            SymbolKind::Fact | SymbolKind::Derived => true,
            SymbolKind::Number | SymbolKind::Real => false,
            SymbolKind::Object(_) => atom.len() == symbol.params.len() + 2,
        }
    }

    /// Shows joins one more atom, and gives it.
    pub fn index_next(&mut self) -> Option<u32> {
        let id = self.indexed;
        if id as usize == self.atoms.len() {
            return None;
        }
        self.indexed += 1;
        let atom = &self.atoms.lists[id];
        if self.is_fact(atom) {
            for (&item, place) in atom.iter().zip(0..) {
                let chain = self.chains.entry((atom[0], place, item)).or_default();
                self.links.push(chain.latest);
                (chain.latest, chain.len) = (id, chain.len + 1);
            }
        } else {
            self.links.extend(atom.iter().map(|_| 0));
        }
        Some(id)
    }

    #[inline]
    pub fn chain(&self, symbol: SymbolId, place: u32, item: u32) -> Chain {
        let chain = self.chains.get(&(symbol, place, item));
        chain.copied().unwrap_or_default()
    }

    /// Takes the latest tuple off a chain for `place`.
    #[inline]
    pub fn pop(&self, chain: &mut Chain, place: u32) -> Option<&[u32]> {
        chain.len = chain.len.checked_sub(1)?;
        let range = self.atoms.lists.range(chain.latest);
        chain.latest = self.links[range.start + place as usize];
        Some(&self.atoms.lists.items()[range])
    }

    pub fn bytes(&self) -> usize {
        let chains = self.chains.capacity() * size_of::<[u32; 6]>();
        let atoms = self.atoms.bytes() + size_of_val(&*self.known);
        atoms + size_of_val(&*self.links) + chains + self.fixed_bytes
    }
}

fn symbol_infos(instance: &Instance, given: &Given) -> Vec<SymbolInfo> {
    let domain = &instance.domain;
    let (written, counts) = (domain.written_symbols(), given.counts(domain.symbols.len()));
    let infos =
        (domain.symbols.iter().zip(written).zip(counts)).map(|((symbol, written), count)| {
            let sizes = (symbol.params.iter()).map(|&ty| instance.members[ty as usize].len());
            SymbolInfo {
                written,
                complete: !written && symbol.kind != SymbolKind::Derived,
                total: matches!(symbol.kind, SymbolKind::Object(_))
                    && count == sizes.fold(1, usize::saturating_mul),
                ..SymbolInfo::default()
            }
        });
    let mut symbols: Vec<_> = infos.collect();
    if !domain.rules.is_empty() {
        mark_fallible(domain, &mut symbols);
    }
    symbols
}

fn mark_fallible(domain: &Domain, symbols: &mut [SymbolInfo]) {
    let (mut fallible, mut checked) = (vec![false; symbols.len()], vec![false; symbols.len()]);
    for rule in &domain.rules {
        checked[rule.symbol as usize] |= rule.body.has_arithmetic_that_can_fail();
        rule.body.for_each_read(&mut |read, _| {
            let is_fact = matches!(
                domain.symbol(read).kind,
                SymbolKind::Fact | SymbolKind::Derived
            );
            fallible[rule.symbol as usize] |= !is_fact && !symbols[read as usize].total;
        });
    }
    let readers = domain.readers();
    let (fallible, checked) = (readers.spread(fallible), readers.spread(checked));
    for (at, info) in symbols.iter_mut().enumerate() {
        (info.fallible, info.checked) = (fallible[at] || checked[at], checked[at]);
    }
}

/// The fact that an object-valued atom has a value.
pub(super) fn with_value(atom: &[u32], value: ObjectId) -> Key {
    let mut fact = key(atom[0], &atom[1..]);
    fact.push(value);
    fact
}
