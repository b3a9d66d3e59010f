//! Answers a query from the indexed facts.
//!
//! The order of the join is chosen as it goes: the next pattern is always the one with the fewest
//! candidates under the bindings so far.

use smallvec::SmallVec;

use super::cases::Assumption;
use super::knowledge::{Knowledge, with_value};
use super::meter::{Halt, Meter};
use super::query::{Pattern, Query};
use super::tuples::Key;
use crate::model::Term;

const UNBOUND: u32 = u32::MAX;

/// Takes the bindings of the outer and the wanted slots. It may be given the same ones again.
pub(super) type Emit<'a> = dyn FnMut(&[u32]) -> Result<(), Halt> + 'a;

pub(super) struct Join<'a, 'e> {
    knowledge: &'a Knowledge,
    meter: &'a Meter,
    query: &'a Query,
    binding: Key,
    /// The slots bound so far, in order.
    trail: Key,
    emit: &'a mut Emit<'e>,
}

impl<'a, 'e> Join<'a, 'e> {
    pub fn new(
        knowledge: &'a Knowledge,
        meter: &'a Meter,
        query: &'a Query,
        outer: &[u32],
        emit: &'a mut Emit<'e>,
    ) -> Self {
        let mut binding = Key::from_slice(outer);
        binding.resize(query.outer + query.extents.len(), UNBOUND);
        Self {
            knowledge,
            meter,
            query,
            binding,
            trail: Key::new(),
            emit,
        }
    }

    /// Emits every answer that agrees with what is `assumed`.
    pub fn all(mut self, assumed: &[Assumption]) -> Result<(), Halt> {
        for patterns in &self.query.alternatives {
            if patterns
                .iter()
                .all(|pattern| assumed.iter().all(|assumed| self.assume(pattern, assumed)))
            {
                self.extend(&mut patterns.iter().collect::<SmallVec<[_; 8]>>())?;
            }
            self.unbind_from(0);
        }
        Ok(())
    }

    /// Matches a pattern that is about the assumed atom with its value. Says whether it may hold.
    fn assume(&mut self, pattern: &Pattern, Assumption { atom, object, .. }: &Assumption) -> bool {
        let mut args = pattern.terms.iter().zip(&atom[1..]);
        let is_about_it =
            pattern.symbol == atom[0] && args.all(|(&term, &arg)| self.bound(term) == arg);
        !is_about_it || self.unify(pattern, &with_value(atom, *object))
    }

    #[inline]
    fn unbind_from(&mut self, mark: usize) {
        for slot in self.trail.drain(mark..) {
            self.binding[slot as usize] = UNBOUND;
        }
    }

    /// Emits the answers in which one pattern of one alternative matches `fact`.
    pub fn through(mut self, alternative: usize, pattern: usize, fact: &[u32]) -> Result<(), Halt> {
        let patterns = &self.query.alternatives[alternative];
        if !self.unify(&patterns[pattern], fact) {
            return Ok(());
        }
        let mut open: SmallVec<[_; 8]> = patterns.iter().collect();
        open.swap_remove(pattern);
        self.extend(&mut open)
    }

    #[inline]
    fn bound(&self, term: Term) -> u32 {
        match term {
            Term::Variable(slot) => self.binding[slot as usize],
            Term::Object(object) => object,
        }
    }

    #[inline]
    fn unify(&mut self, pattern: &Pattern, fact: &[u32]) -> bool {
        pattern
            .terms
            .iter()
            .zip(&fact[1..])
            .all(|(&term, &object)| match (term, self.bound(term)) {
                (Term::Variable(slot), UNBOUND) => {
                    self.binding[slot as usize] = object;
                    self.trail.push(slot);
                    let extent = self.query.extents[slot as usize - self.query.outer];
                    self.knowledge.instance.admits(extent, object)
                }
                (_, bound) => bound == object,
            })
    }

    fn extend(&mut self, open: &mut [&Pattern]) -> Result<(), Halt> {
        let knowledge = self.knowledge;
        let (mut checked, mut fact) = (0, Key::new());
        for at in 0..open.len() {
            if open[at]
                .terms
                .iter()
                .any(|&term| self.bound(term) == UNBOUND)
            {
                continue;
            }
            fact.clear();
            fact.push(open[at].symbol);
            open[at]
                .terms
                .iter()
                .for_each(|&term| fact.push(self.bound(term)));
            if knowledge
                .atoms
                .find(&fact)
                .is_none_or(|id| id >= knowledge.indexed)
            {
                return Ok(());
            }
            open.swap(checked, at);
            checked += 1;
        }
        let open = &mut open[checked..];

        let chains = open.iter().enumerate().map(|(at, pattern)| {
            let items = pattern.terms.iter().map(|&term| self.bound(term)).zip(1..);
            let (chain, place) = items
                .filter(|&(item, _)| item != UNBOUND)
                .map(|(item, place)| (knowledge.chain(pattern.symbol, place, item), place))
                .min_by_key(|(chain, _)| chain.len)
                .unwrap_or_else(|| (knowledge.chain(pattern.symbol, 0, pattern.symbol), 0));
            (at, chain, place)
        });
        let Some((at, chain, place)) = chains.min_by_key(|(_, chain, _)| chain.len) else {
            return self.complete();
        };
        if open.len() > 1 {
            self.meter.expect(self.sure_product(open))?;
        }
        open.swap(0, at);
        let (pattern, mark) = (open[0], self.trail.len());
        for fact in knowledge.walk(chain, place) {
            self.meter.tick()?;
            if self.unify(pattern, fact) {
                self.extend(&mut open[1..])?;
            }
            self.unbind_from(mark);
        }
        Ok(())
    }

    /// The number of matches if each pattern is about a variable of its own, and otherwise 0.
    fn sure_product(&self, open: &[&Pattern]) -> u64 {
        let matches = |(at, pattern): (usize, &&Pattern)| match pattern.terms[..] {
            [Term::Variable(slot)]
                if open[..at].iter().all(|other| other.terms != pattern.terms) =>
            {
                let extent = self.query.extents[slot as usize - self.query.outer];
                let facts = self.knowledge.chain(pattern.symbol, 0, pattern.symbol).len;
                Some(u64::from(facts).min(self.knowledge.instance.bindings(extent).len() as u64))
            }
            _ => None,
        };
        open.iter()
            .enumerate()
            .map(matches)
            .try_fold(1_u64, |product, matches| {
                Some(product.saturating_mul(matches?))
            })
            .unwrap_or(0)
    }

    /// Tries every binding of the wanted slots that no pattern has bound.
    fn complete(&mut self) -> Result<(), Halt> {
        let (instance, query) = (&self.knowledge.instance, self.query);
        let bindings = |slot: usize| instance.bindings(query.extents[slot - query.outer]);
        let mut free = (query.outer..query.wanted).filter(|&slot| self.binding[slot] == UNBOUND);
        let Some(slot) = free.next() else {
            return (self.emit)(&self.binding[..query.wanted]);
        };
        let size = |slot| bindings(slot).len() as u64;
        self.meter
            .expect(free.map(size).fold(size(slot), u64::saturating_mul))?;
        for binding in bindings(slot) {
            self.meter.tick()?;
            self.binding[slot] = binding;
            self.complete()?;
        }
        self.binding[slot] = UNBOUND;
        Ok(())
    }
}
