//! Gives an atom a place in the state when a step first mentions it.
//!
//! The states that are stored by then stay right. A new bit is taken from a part of a word that
//! has held its initial value all along, and a word that a stored state lacks has its initial value.

use rustc_hash::FxHashMap;

use super::table::Code;
use crate::model::SymbolId;
use crate::task::{FactId, Field, Variables, Word};

/// A fresh word of facts: the lower half is for false ones, and the upper half for true ones.
const FRESH: u64 = u64::MAX << 32;

#[derive(Default)]
pub(super) struct Slots {
    pub vars: Variables,
    /// The start.
    pub initial: Vec<u64>,
    /// The word of each atom that is not a fact, and its symbol.
    pub numbers: Vec<(Word, SymbolId)>,
    /// One more than the fact or word of each atom, or 0.
    dense: Vec<u32>,
    sparse: FxHashMap<Code, u32>,
    /// The latest word of facts, and the bits that are free in each half of it.
    word: Word,
    free: [u32; 2],
}

impl Slots {
    pub fn reset(&mut self, dense_codes: usize) {
        self.vars.vars.clear();
        self.vars.facts.clear();
        self.initial.clear();
        self.numbers.clear();
        self.dense.clear();
        self.dense.resize(dense_codes, 0);
        self.sparse.clear();
        self.free = [0; 2];
    }

    #[inline]
    pub fn get(&self, code: Code) -> Option<u32> {
        match code < self.dense.len() as Code {
            true => self.dense[code as usize].checked_sub(1),
            false => self.sparse.get(&code).copied(),
        }
    }

    #[inline]
    fn note(&mut self, code: Code, slot: u32) -> u32 {
        match code < self.dense.len() as Code {
            true => self.dense[code as usize] = slot + 1,
            false => _ = self.sparse.insert(code, slot),
        }
        slot
    }

    /// Gives the fact that it is true. The one before says that it is false.
    pub fn add_fact(&mut self, code: Code, truth: bool) -> FactId {
        let half = usize::from(truth);
        if self.free[half] == 0 {
            (self.word, self.free) = (self.initial.len() as Word, [32; 2]);
            self.initial.push(FRESH);
        }
        self.free[half] -= 1;
        let (word, shift) = (self.word, 32 * half as u32 + self.free[half]);
        let mask = 1 << shift;
        let fact = self.vars.push(Field { word, shift, mask }, 2, false) + 1;
        self.note(code, fact)
    }

    /// For a number, or the id of an object.
    pub fn add_word(&mut self, symbol: SymbolId, code: Code, value: i64) -> Word {
        self.numbers.push((self.initial.len() as Word, symbol));
        self.initial.push(value as u64);
        self.note(code, self.initial.len() as Word - 1)
    }

    /// Gives a state the words that have been added since it was made.
    #[inline]
    pub fn widen(&self, state: &mut Vec<u64>) {
        if state.len() < self.initial.len() {
            state.extend_from_slice(&self.initial[state.len()..]);
        }
    }

    pub fn bytes(&self) -> usize {
        self.vars.bytes() + size_of_val(&*self.dense) + 16 * self.sparse.capacity()
    }
}
