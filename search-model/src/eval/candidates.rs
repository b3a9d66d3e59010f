//! Skips the bindings of a quantifier that a leading fact already rules out.
//!
//! Without this, `any(q) { road(q, p), served(q) }` would try every place for each `p`.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Snapshot;
use super::world::{World, object};
use crate::{Args, Atom, Condition, Domain, Extent, RustCall, SymbolId, SymbolKind, Term};

/// Up to this many objects, trying them all is quicker than an index.
const FEW: usize = 16;

/// Stated facts, without any of which a condition is decided before it can fail to evaluate.
pub(super) struct Guards<'c> {
    facts: SmallVec<[&'c Atom; 8]>,
    /// The blocks that list a variable's candidates.
    lists: SmallVec<[&'c RustCall; 2]>,
}

impl<'c> Guards<'c> {
    /// The facts that `condition` needs in order to have the truth `wanted`.
    pub(super) fn of(domain: &Domain, condition: &'c Condition, wanted: bool) -> Self {
        let mut guards = Self {
            facts: SmallVec::new(),
            lists: SmallVec::new(),
        };
        guards.collect(domain, condition, wanted);
        guards
    }

    pub(super) fn is_empty(&self) -> bool {
        self.facts.is_empty() && self.lists.is_empty()
    }

    /// Says whether `condition` is sure to have a value, so that what follows it may guard too.
    fn collect(&mut self, domain: &Domain, condition: &'c Condition, wanted: bool) -> bool {
        match (condition, wanted) {
            (Condition::Fact(atom), _) if domain.symbol(atom.symbol).kind == SymbolKind::Fact => {
                self.facts.extend(wanted.then_some(atom));
                true
            }
            (Condition::Rust(call), true) if call.gives_candidates => {
                self.lists.push(call);
                true
            }
            (Condition::Same(..), _) => true,
            (Condition::Not(inner), _) => self.collect(domain, inner, !wanted),
            (Condition::And(parts), true) | (Condition::Or(parts), false) => {
                parts.iter().all(|part| self.collect(domain, part, wanted))
            }
            (Condition::Any(_, body), true) | (Condition::All(_, body), false) => {
                self.collect(domain, body, wanted)
            }
            _ => false,
        }
    }
}

/// Which arguments of a symbol are known, and which one is asked for.
#[derive(PartialEq, Eq, Hash)]
struct Question {
    symbol: SymbolId,
    known: Args,
    asked: usize,
}

impl Question {
    fn answers(&self, state: &Snapshot) -> FxHashMap<Args, Rc<[u32]>> {
        let mut answers = FxHashMap::<Args, Vec<u32>>::default();
        for args in state.about(self.symbol) {
            let key = self.known.iter().map(|&at| args[at as usize]).collect();
            answers.entry(key).or_default().push(args[self.asked]);
        }
        let sorted = answers.into_iter().map(|(key, mut objects)| {
            objects.sort_unstable();
            objects.dedup();
            (key, objects.into())
        });
        sorted.collect()
    }
}

/// The questions asked of a state so far, answered for all values of their known arguments.
#[derive(Default)]
pub(super) struct Indexes(FxHashMap<Question, FxHashMap<Args, Rc<[u32]>>>);

impl Indexes {
    pub(super) fn forget(&mut self, changed: SymbolId) {
        self.0.retain(|question, _| question.symbol != changed);
    }

    /// The objects that the next variable is in the true instances of `guard`, if it occurs there.
    fn matches(&mut self, state: &Snapshot, guard: &Atom, bindings: &[u32]) -> Option<Rc<[u32]>> {
        let next = bindings.len() as u32;
        let asked = guard.args.iter().position(|&t| t == Term::Variable(next))?;
        let (known, key): (Args, Args) = (0..)
            .zip(&guard.args)
            .filter(|(_, term)| !matches!(term, Term::Variable(slot) if *slot >= next))
            .map(|(at, &term)| (at, object(term, bindings)))
            .unzip();
        let symbol = guard.symbol;
        let question = Question {
            symbol,
            known,
            asked,
        };
        let answers = self.0.entry(question);
        let answers = answers.or_insert_with_key(|question| question.answers(state));
        Some(answers.get(&key).cloned().unwrap_or_default())
    }
}

impl<'a> World<'a> {
    /// In rising order, the bindings of the next variable that the guards leave possible.
    pub(super) fn candidates(
        &mut self,
        extent: Extent,
        guards: &Guards<'_>,
        bindings: &[u32],
    ) -> impl Iterator<Item = u32> + use<'a> {
        let instance = self.instance;
        let every = instance.bindings(extent);
        let listed = guards.lists.iter().find_map(|call| {
            let (_, inputs) = call
                .listing()
                .filter(|it| it.0 as usize == bindings.len())?;
            let args: Args = inputs.iter().map(|&slot| bindings[slot as usize]).collect();
            let mut found = Vec::new();
            instance.host.candidates(call.block, &args, &mut found);
            Some(found.into())
        });
        let facts = if every.len() > FEW {
            &*guards.facts
        } else {
            &[]
        };
        let fewest = listed.or_else(|| {
            facts
                .iter()
                .filter_map(|guard| self.indexes.matches(&self.state, guard, bindings))
                .min_by_key(|objects| objects.len())
        });
        let every = fewest.is_none().then_some(every);
        let narrowed = fewest
            .into_iter()
            .flat_map(|objects| (0..objects.len()).map(move |at| objects[at]))
            .filter(move |&object| instance.admits(extent, object));
        every.into_iter().flatten().chain(narrowed)
    }
}
