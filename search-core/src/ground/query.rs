//! Picks from a condition the facts that narrow down its variables' bindings.

use smallvec::SmallVec;

use super::knowledge::Knowledge;
use crate::model::{Atom, Condition, Extent, Instance, Slot, SymbolId, Term, Variable};

/// The most joins whose union serves for one condition.
const MOST_ALTERNATIVES: usize = 16;
/// Up to this many bindings are quicker to try than to look up.
const MOST_TRIED_BLINDLY: u64 = 12;

/// A fact to match. An object-valued atom has its value as a last term.
#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub symbol: SymbolId,
    pub terms: SmallVec<[Term; 4]>,
}

/// Every binding that can satisfy a condition matches all the patterns of some alternative.
#[derive(Debug)]
pub(super) struct Query {
    /// The slots before this one are bound already.
    pub outer: usize,
    /// The slots up to this one are asked for. Later ones belong to an `any` inside.
    pub wanted: usize,
    /// The extent of each slot from `outer` on.
    pub extents: Vec<Extent>,
    pub alternatives: Vec<Vec<Pattern>>,
    pub listings: Vec<Listing>,
}

/// A wanted slot that takes its candidates from a Rust block. No pattern mentions it.
#[derive(Debug)]
pub(super) struct Listing {
    pub slot: Slot,
    pub block: u32,
    /// The earlier slots that the block reads.
    pub inputs: SmallVec<[Slot; 4]>,
}

/// What a query is for, which decides the facts that it may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    /// Any fact, even if more of its kind may be found; the caller asks again as they are.
    Step,
    /// None after a part that may fail, since skipping the binding would hide the error.
    Rule,
    /// As for a rule, but only facts of which no more will be found.
    Quantifier,
}

impl Query {
    /// A query for the bindings of `variables` under which `condition` may be `truth`.
    pub fn new(
        knowledge: &Knowledge,
        outer: usize,
        variables: &[Variable],
        (condition, truth): (&Condition, bool),
        scope: Scope,
    ) -> Self {
        let wanted = outer + variables.len();
        let mut parts = Conjuncts::new();
        condition.conjuncts(truth, &mut parts);
        let listing = |&part: &(&Condition, bool)| match part {
            (Condition::Rust(call), true) => call.listing().map(|(slot, inputs)| Listing {
                slot,
                block: call.block,
                inputs: inputs.into(),
            }),
            _ => None,
        };
        // They come first, so that no error can be hidden behind them.
        let listings: Vec<_> = parts.iter().map_while(listing).collect();
        let mut picker = Picker {
            listings: &listings,
            knowledge,
            scope,
            outer,
            slots: (0..wanted as Slot).collect(),
            extents: variables.iter().map(|variable| variable.extent).collect(),
        };
        let alternatives = picker.narrow(vec![Vec::new()], condition, truth);
        Self {
            outer,
            wanted,
            extents: picker.extents,
            alternatives,
            listings,
        }
    }

    /// The query for a quantifier's variables, unless it is better to try every binding.
    pub fn narrowing(
        knowledge: &Knowledge,
        outer: usize,
        variables: &[Variable],
        matters: (&Condition, bool),
    ) -> Option<Self> {
        (binding_count(&knowledge.instance, variables) > MOST_TRIED_BLINDLY)
            .then(|| Self::new(knowledge, outer, variables, matters, Scope::Quantifier))
            .filter(|query| {
                !query.listings.is_empty() || !query.alternatives.iter().any(Vec::is_empty)
            })
    }
}

#[inline]
pub(super) fn binding_count(instance: &Instance, variables: &[Variable]) -> u64 {
    let size = |variable: &Variable| instance.bindings(variable.extent).len() as u64;
    variables.iter().map(size).fold(1, u64::saturating_mul)
}

type Alternatives = Vec<Vec<Pattern>>;
type Conjuncts<'a> = SmallVec<[(&'a Condition, bool); 8]>;

struct Picker<'a> {
    knowledge: &'a Knowledge,
    listings: &'a [Listing],
    scope: Scope,
    outer: usize,
    /// The query's slot for each variable in scope.
    slots: SmallVec<[Slot; 8]>,
    extents: Vec<Extent>,
}

impl Picker<'_> {
    fn narrow(
        &mut self,
        mut alternatives: Alternatives,
        condition: &Condition,
        truth: bool,
    ) -> Alternatives {
        let mut parts = Conjuncts::new();
        condition.conjuncts(truth, &mut parts);
        if self.scope != Scope::Step
            && let Some(last) = parts.iter().position(|part| self.may_fail(part.0))
        {
            parts.truncate(last + 1);
        }
        for pattern in parts.iter().filter_map(|&part| self.pattern(part)) {
            alternatives
                .iter_mut()
                .for_each(|patterns| patterns.push(pattern.clone()));
        }
        // A disjunction or an `any` multiplies the matches, so it has to bind a variable to pay.
        for (part, truth) in parts {
            let richer = match (part, truth) {
                (Condition::Or(cases), true) | (Condition::And(cases), false) => {
                    let mut richer = Vec::new();
                    for case in cases.iter().take(MOST_ALTERNATIVES + 1) {
                        richer.extend(self.narrow(alternatives.clone(), case, truth));
                    }
                    if cases.len() > MOST_ALTERNATIVES || richer.len() > MOST_ALTERNATIVES {
                        continue;
                    }
                    richer
                }
                (Condition::Any(variables, body), true)
                | (Condition::All(variables, body), false) => {
                    let depth = self.slots.len();
                    for variable in variables {
                        self.slots.push((self.outer + self.extents.len()) as Slot);
                        self.extents.push(variable.extent);
                    }
                    let richer = self.narrow(alternatives.clone(), body, truth);
                    self.slots.truncate(depth);
                    richer
                }
                _ => continue,
            };
            if self.fewest_bound(&richer) > self.fewest_bound(&alternatives) {
                alternatives = richer;
            }
        }
        alternatives
    }

    fn pattern(&self, part: (&Condition, bool)) -> Option<Pattern> {
        let info = |atom: &Atom| self.knowledge.symbols[atom.symbol as usize];
        let (atom, value) = match part {
            (Condition::Fact(atom), true) => (atom, None),
            (Condition::Is(atom, value), true) if info(atom).total => (atom, Some(value)),
            _ => return None,
        };
        let terms = atom.args.iter().chain(value).map(|&term| match term {
            Term::Variable(slot) => Term::Variable(self.slots[slot as usize]),
            object @ Term::Object(_) => object,
        });
        // Matching it would try all its facts, and not just the candidates.
        let is_listed = |term| (self.listings.iter()).any(|it| term == Term::Variable(it.slot));
        if terms.clone().any(is_listed) {
            return None;
        }
        (self.scope != Scope::Quantifier || info(atom).complete).then(|| Pattern {
            symbol: atom.symbol,
            terms: terms.collect(),
        })
    }

    /// How many open variables in scope the poorest alternative binds.
    fn fewest_bound(&self, alternatives: &Alternatives) -> usize {
        let bound = |patterns: &Vec<Pattern>| {
            let terms = || patterns.iter().flat_map(|pattern| &pattern.terms);
            let binds = |&&slot: &&Slot| terms().any(|&term| term == Term::Variable(slot));
            self.slots[self.outer..].iter().filter(binds).count()
        };
        alternatives.iter().map(bound).min().unwrap_or(usize::MAX)
    }

    fn may_fail(&self, condition: &Condition) -> bool {
        match condition {
            Condition::Same(..) | Condition::Rust(_) => false,
            Condition::Fact(atom) => self.knowledge.symbols[atom.symbol as usize].checked,
            Condition::Is(atom, _) => !self.knowledge.symbols[atom.symbol as usize].total,
            Condition::Compare(..) => true,
            Condition::Not(inner) | Condition::All(_, inner) | Condition::Any(_, inner) => {
                self.may_fail(inner)
            }
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter().any(|part| self.may_fail(part))
            }
        }
    }
}
