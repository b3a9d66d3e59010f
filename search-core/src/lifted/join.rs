//! Finds the bindings that satisfy some literals in a [`Store`].
//!
//! The grounder's joins run over all that is ever reachable, and only grow. These run over one
//! state, and their order is fixed in advance, since each is asked very many times.

use smallvec::SmallVec;

use super::formula::{Call, Check, Place, Register, object};
use super::offers::Offers;
use super::store::Store;
use crate::model::{Extent, Instance, SymbolId, Term};

/// A join cannot pause, so one that tries more bindings than this is refused.
pub(super) const MOST_TRIED: u64 = 1 << 26;

/// What a fact, an object-valued state or an equality says of some registers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Literal {
    /// An equality has none.
    pub symbol: Option<SymbolId>,
    /// An object-valued state has its value last.
    pub terms: SmallVec<[Term; 4]>,
    pub truth: bool,
}

impl Literal {
    pub(super) fn registers(&self) -> impl Iterator<Item = Register> + '_ {
        self.terms.iter().filter_map(|term| match *term {
            Term::Variable(register) => Some(register),
            Term::Object(_) => None,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Match {
    Equal(Term),
    /// Takes any object, or only one of this extent.
    Bind(Register, Option<Extent>),
}

#[derive(Debug)]
pub(super) enum Stage {
    Check(Check),
    /// Goes through the atoms of a symbol, by way of the shortest chain of a known argument.
    Scan {
        symbol: SymbolId,
        known: Box<[(usize, Term)]>,
        args: Box<[Match]>,
        value: Option<Match>,
    },
    Read(Place, Match),
    Copy(Term, Match),
    Every(Register, Extent),
    /// Goes through the candidates that a Rust block lists.
    Offered(Call),
}

#[derive(Debug)]
pub(crate) struct Query {
    pub(super) stages: Box<[Stage]>,
    /// The registers that make an answer.
    pub wanted: Box<[Register]>,
    /// The stages from this one on bind none of those, so one match of them is enough.
    pub(super) settled: usize,
}

pub(super) struct TooLarge;

pub(super) struct Join<'a> {
    pub instance: &'a Instance,
    pub store: &'a Store,
    pub offers: &'a mut Offers,
    pub query: &'a Query,
    pub registers: &'a mut [u32],
    pub tried: u64,
}

impl Join<'_> {
    pub fn has_answer(&mut self) -> Result<bool, TooLarge> {
        let found = self.descend(0, None);
        (self.tried <= MOST_TRIED).then_some(found).ok_or(TooLarge)
    }

    /// Appends the answers, each once and in dictionary order.
    pub fn list(&mut self, answers: &mut Vec<u32>) -> Result<(), TooLarge> {
        let first = answers.len();
        self.descend(0, Some(answers));
        (self.tried <= MOST_TRIED).then_some(()).ok_or(TooLarge)?;
        let width = self.query.wanted.len();
        if !answers[first..].chunks(width).is_sorted_by(|a, b| a < b) {
            let unsorted = SmallVec::<[u32; 64]>::from_slice(&answers[first..]);
            let mut rows: SmallVec<[&[u32]; 32]> = unsorted.chunks(width).collect();
            rows.sort_unstable();
            rows.dedup();
            self.tried += rows.len() as u64;
            answers.truncate(first);
            rows.iter().for_each(|row| answers.extend_from_slice(row));
        }
        Ok(())
    }

    /// Runs the stages from `at` on. It says whether to stop, which without `answers` is at the first.
    fn descend(&mut self, mut at: usize, mut answers: Option<&mut Vec<u32>>) -> bool {
        let (query, store) = (self.query, self.store);
        loop {
            if at == query.settled
                && let Some(answers) = answers
            {
                if self.descend(at, None) {
                    answers.extend(query.wanted.iter().map(|&at| self.registers[at as usize]));
                }
                return self.tried > MOST_TRIED;
            }
            let Some(stage) = query.stages.get(at) else {
                return true;
            };
            at += 1;
            let goes_on = match stage {
                Stage::Check(check) => check.passes(store, self.registers),
                Stage::Read(place, to) => (store.get(place.find(store, self.registers)))
                    .is_some_and(|value| self.unify(*to, value as u32)),
                Stage::Copy(from, to) => self.unify(*to, object(*from, self.registers)),
                Stage::Offered(call) => {
                    let list =
                        self.offers
                            .of(self.instance, call.block, call.inputs(self.registers));
                    self.tried += list.len() as u64;
                    return self.tried > MOST_TRIED
                        || list.iter().any(|&binding| {
                            self.registers[call.listing().0 as usize] = binding;
                            self.descend(at, answers.as_deref_mut())
                        });
                }
                Stage::Every(register, extent) => {
                    return self.instance.bindings(*extent).any(|binding| {
                        self.registers[*register as usize] = binding;
                        self.tried += 1;
                        self.tried > MOST_TRIED || self.descend(at, answers.as_deref_mut())
                    });
                }
                Stage::Scan {
                    symbol,
                    known,
                    args,
                    value,
                } => {
                    let chains = known.iter().map(|&(place, term)| {
                        store.chain_with(*symbol, place, object(term, self.registers))
                    });
                    let shortest = chains.min_by_key(|chain| chain.len());
                    let chain = shortest.unwrap_or_else(|| store.chain(*symbol));
                    self.tried += chain.len() as u64;
                    let mut rows = chain.iter().map(|&row| store.row(row));
                    return self.tried > MOST_TRIED
                        || rows.any(|(cell, objects)| {
                            let held = || store.get(cell).unwrap_or(0) as u32;
                            args.iter()
                                .zip(objects)
                                .all(|(&to, &it)| self.unify(to, it))
                                && value.is_none_or(|to| self.unify(to, held()))
                                && self.descend(at, answers.as_deref_mut())
                        });
                }
            };
            if !goes_on {
                return false;
            }
        }
    }

    #[inline(always)]
    fn unify(&mut self, to: Match, given: u32) -> bool {
        match to {
            Match::Equal(term) => object(term, self.registers) == given,
            Match::Bind(register, extent) => {
                self.registers[register as usize] = given;
                extent.is_none_or(|extent| self.instance.admits(extent, given))
            }
        }
    }
}
