//! Answers a query from the indexed facts.
//!
//! The order of the join is chosen as it goes: the next pattern is always the one with the fewest
//! candidates under the bindings so far. It keeps its own stack, so that it can stop after any turn.

use smallvec::SmallVec;

use super::binder::Context;
use super::cases::Assumption;
use super::halt::{Halt, Tried};
use super::knowledge::{Chain, with_value};
use super::query::{Pattern, Query};
use super::tuples::{Key, key_by, object};
use crate::model::Term;

const UNBOUND: u32 = u32::MAX;

/// Which of a query's answers are wanted.
#[derive(Clone, Copy)]
pub(super) enum Among<'a> {
    /// All that agree with these assumptions.
    All(&'a [Assumption]),
    /// Those in which an alternative's pattern matches a fact, given in that order.
    Through(usize, usize, &'a [u32]),
}

/// What a join has left to try at one depth.
enum Candidates<'a> {
    /// The facts for the pattern with this index, in a chain for this place.
    Facts(usize, Chain, u32),
    /// The bindings of a slot that no pattern binds.
    Bindings(u32, Box<dyn Iterator<Item = u32> + Send + 'a>),
}

pub(super) struct Join<'a> {
    cx: Context<'a>,
    query: &'a Query,
    among: Among<'a>,
    /// The alternatives that are not yet begun, and the patterns of this one in the order matched.
    alternatives: std::slice::Iter<'a, Vec<Pattern>>,
    patterns: SmallVec<[&'a Pattern; 8]>,
    binding: Key,
    /// The slots bound so far, in order.
    trail: Key,
    /// The length of the trail at each depth, and what is left to try there.
    stack: SmallVec<[(usize, Candidates<'a>); 4]>,
}

impl<'a> Join<'a> {
    #[inline]
    pub fn new(cx: Context<'a>, query: &'a Query, outer: &[u32], among: Among<'a>) -> Self {
        let mut binding = Key::from_slice(outer);
        binding.resize(query.outer + query.extents.len(), UNBOUND);
        let alternatives = match among {
            Among::All(_) => query.alternatives.iter(),
            Among::Through(at, ..) => query.alternatives[at..=at].iter(),
        };
        Self {
            cx,
            query,
            among,
            alternatives,
            patterns: SmallVec::new(),
            binding,
            trail: Key::new(),
            stack: SmallVec::new(),
        }
    }

    /// The bindings of the wanted slots, after a turn that gave an answer. They may come again.
    #[inline]
    pub fn answer(&self) -> &[u32] {
        &self.binding[self.query.outer..self.query.wanted]
    }

    /// Tries one candidate, if any is left, and says whether that gives an answer.
    pub fn turn(&mut self, tried: &mut Tried) -> Result<Option<bool>, Halt> {
        while let Some((mark, candidates)) = self.stack.last_mut() {
            for slot in self.trail.drain(*mark..) {
                self.binding[slot as usize] = UNBOUND;
            }
            match *candidates {
                Candidates::Facts(at, ref mut chain, place) => {
                    if let Some(fact) = self.cx.knowledge.pop(chain, place) {
                        tried.tick(self.cx.meter)?;
                        let matches = self.unify(self.patterns[at], fact);
                        return Ok(Some(matches && self.descend(at + 1, tried)?));
                    }
                }
                Candidates::Bindings(slot, ref mut bindings) => {
                    if let Some(binding) = bindings.next() {
                        tried.tick(self.cx.meter)?;
                        self.binding[slot as usize] = binding;
                        self.trail.push(slot);
                        return self.complete(tried).map(Some);
                    }
                }
            }
            self.stack.pop();
        }
        let Some(patterns) = self.alternatives.next() else {
            return Ok(None);
        };
        Ok(Some(self.begin(patterns) && self.descend(0, tried)?))
    }

    /// Starts on an alternative, and says whether it may have answers.
    fn begin(&mut self, patterns: &'a [Pattern]) -> bool {
        while let Some(slot) = self.trail.pop() {
            self.binding[slot as usize] = UNBOUND;
        }
        self.patterns.clear();
        self.patterns.extend(patterns);
        match self.among {
            Among::All(assumed) => (patterns.iter())
                .all(|pattern| assumed.iter().all(|assumed| self.assume(pattern, assumed))),
            Among::Through(_, pattern, fact) => {
                let pattern = self.patterns.swap_remove(pattern);
                self.unify(pattern, fact)
            }
        }
    }

    /// Matches a pattern that is about the assumed atom with its value. Says whether it may hold.
    fn assume(&mut self, pattern: &Pattern, assumed: &Assumption) -> bool {
        let atom = &assumed.atom;
        let mut args = pattern.terms.iter().zip(&atom[1..]);
        let is_about_it = pattern.symbol == atom[0]
            && args.all(|(&term, &arg)| object(term, &self.binding) == arg);
        !is_about_it || self.unify(pattern, &with_value(atom, assumed.object))
    }

    #[inline]
    fn unify(&mut self, pattern: &Pattern, fact: &[u32]) -> bool {
        let mut pairs = pattern.terms.iter().zip(&fact[1..]);
        pairs.all(|(&term, &arg)| match (term, object(term, &self.binding)) {
            (Term::Variable(slot), UNBOUND) => {
                self.binding[slot as usize] = arg;
                self.trail.push(slot);
                let extent = self.query.extents[slot as usize - self.query.outer];
                self.cx.knowledge.instance.admits(extent, arg)
            }
            (_, bound) => bound == arg,
        })
    }

    /// Checks the patterns `from` this one on that are fully bound, and stacks the candidates for one
    /// of the others. Says whether the bindings are an answer already.
    fn descend(&mut self, from: usize, tried: &Tried) -> Result<bool, Halt> {
        let (knowledge, binding) = (self.cx.knowledge, &self.binding[..]);
        let (patterns, mut first) = (&mut self.patterns[..], from);
        for at in from..patterns.len() {
            let Pattern { symbol, terms } = patterns[at];
            if terms.iter().any(|&term| object(term, binding) == UNBOUND) {
                continue;
            }
            let fact = key_by(*symbol, terms, |term| object(term, binding));
            if (knowledge.atoms.find(&fact)).is_none_or(|id| id >= knowledge.indexed) {
                return Ok(false);
            }
            patterns.swap(first, at);
            first += 1;
        }

        let chains = patterns[first..].iter().zip(first..).map(|(pattern, at)| {
            let items = pattern.terms.iter().map(|&term| object(term, binding));
            let (chain, place) = (items.zip(1..))
                .filter(|&(item, _)| item != UNBOUND)
                .map(|(item, place)| (knowledge.chain(pattern.symbol, place, item), place))
                .min_by_key(|(chain, _)| chain.len)
                .unwrap_or_else(|| (knowledge.chain(pattern.symbol, 0, pattern.symbol), 0));
            (at, chain, place)
        });
        let Some((at, chain, place)) = chains.min_by_key(|(_, chain, _)| chain.len) else {
            return self.complete(tried);
        };
        patterns.swap(first, at);
        if patterns.len() > first + 1 {
            tried.expect(self.sure_product(&self.patterns[first..]))?;
        }
        let facts = Candidates::Facts(first, chain, place);
        self.stack.push((self.trail.len(), facts));
        Ok(false)
    }

    /// The number of matches if each pattern is about a variable of its own, and otherwise 0.
    fn sure_product(&self, open: &[&Pattern]) -> u64 {
        let knowledge = self.cx.knowledge;
        let matches = |(at, pattern): (usize, &&Pattern)| match pattern.terms[..] {
            [Term::Variable(slot)]
                if open[..at].iter().all(|other| other.terms != pattern.terms) =>
            {
                let extent = self.query.extents[slot as usize - self.query.outer];
                let facts = knowledge.chain(pattern.symbol, 0, pattern.symbol).len;
                u64::from(facts).min(knowledge.instance.bindings(extent).len() as u64)
            }
            _ => 0,
        };
        let factors = open.iter().enumerate().map(matches);
        factors.fold(1, u64::saturating_mul)
    }

    /// Stacks the bindings of a wanted slot that no pattern has bound, or says that there is none.
    #[inline]
    fn complete(&mut self, tried: &Tried) -> Result<bool, Halt> {
        let (instance, query) = (&self.cx.knowledge.instance, self.query);
        let bindings = |slot: usize| instance.bindings(query.extents[slot - query.outer]);
        let mut free = (query.outer..query.wanted).filter(|&slot| self.binding[slot] == UNBOUND);
        let Some(slot) = free.next() else {
            return Ok(true);
        };
        let listing = |slot| query.listings.iter().find(|it| it.slot as usize == slot);
        let bindings: Box<dyn Iterator<Item = u32> + Send> = match listing(slot) {
            Some(listing) => {
                let found =
                    (self.cx.knowledge).candidates(listing.block, &listing.inputs, &self.binding);
                Box::new((0..found.len()).map(move |at| found[at]))
            }
            None => {
                let size = |slot| listing(slot).map_or(bindings(slot).len() as u64, |_| 1);
                tried.expect(free.map(size).fold(size(slot), u64::saturating_mul))?;
                Box::new(bindings(slot))
            }
        };
        let bindings = Candidates::Bindings(slot as u32, bindings);
        self.stack.push((self.trail.len(), bindings));
        Ok(false)
    }
}
