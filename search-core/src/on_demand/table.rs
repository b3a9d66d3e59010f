//! The start of a problem, where each atom is found by arithmetic on its arguments.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::outline::{Mover, Outline};
use crate::model::{GroundAtom, Instance, ObjectId, SymbolId, SymbolKind, Value};

/// Marks an atom that is false or has no value. A problem that uses this number gets no table.
const ABSENT: i64 = i64::MIN + 0x5EED;
/// The atoms that lie in an array may be this many, and so many more for each object and entry.
const MOST_DENSE: (u64, u64) = (1024, 16);

/// A number for each atom, which no other atom has.
pub(super) type Code = u64;

/// What a problem's `init` gives: 1 for a fact, the word of a number, and the id of an object.
#[derive(Debug)]
pub(crate) struct Table {
    symbols: Vec<Span>,
    /// More than any object's id.
    radix: u64,
    dense: Vec<i64>,
    sparse: FxHashMap<Code, i64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Span {
    first: Code,
    /// How many of its atoms are given.
    count: usize,
}

pub(super) fn word_of(value: Value) -> i64 {
    match value {
        Value::Truth(truth) => truth.into(),
        Value::Number(number) => number,
        Value::Real(real) => real.word(),
        Value::Object(object) => object.into(),
    }
}

impl Table {
    /// `None` if a value is given twice, or there are too many atoms to number.
    pub fn new(instance: &Instance, outline: &Outline) -> Option<Self> {
        let last = instance.members.iter().filter_map(|members| members.last());
        let radix = last.max().map_or(1, |&last| u64::from(last) + 1);
        let room = MOST_DENSE.0 + MOST_DENSE.1 * (radix + instance.init.len() as u64);
        let (mut symbols, mut next, mut dense) =
            (vec![Span::default(); outline.symbols.len()], 0, 0);
        for &symbol in &outline.by_arity {
            symbols[symbol as usize].first = next;
            let arity = instance.domain.symbol(symbol).params.len();
            next = radix.checked_pow(arity as u32)?.checked_add(next)?;
            dense = if next <= room { next } else { dense };
        }
        let mut table = Self {
            symbols,
            radix,
            dense: vec![ABSENT; dense as usize],
            sparse: FxHashMap::default(),
        };
        for (atom, value) in &instance.init {
            let (code, word) = (table.code_of(atom), word_of(*value));
            let cell = match table.dense.get_mut(code as usize).filter(|_| code < dense) {
                Some(cell) => cell,
                None => table.sparse.entry(code).or_insert(ABSENT),
            };
            match std::mem::replace(cell, word) {
                _ if word == ABSENT => return None,
                ABSENT => table.symbols[atom.symbol as usize].count += 1,
                first if first != word => return None,
                _ => {}
            }
        }
        Some(table)
    }

    #[inline]
    pub(super) fn code(&self, symbol: SymbolId, args: impl Iterator<Item = ObjectId>) -> Code {
        let offset = args.fold(0, |code, arg| code * self.radix + u64::from(arg));
        self.symbols[symbol as usize].first + offset
    }

    #[inline]
    pub(super) fn code_of(&self, atom: &GroundAtom) -> Code {
        self.code(atom.symbol, atom.args.iter().copied())
    }

    #[inline]
    pub(super) fn word(&self, code: Code) -> Option<i64> {
        match code < self.dense.len() as Code {
            true => Some(self.dense[code as usize]).filter(|&word| word != ABSENT),
            false => self.sparse.get(&code).copied(),
        }
    }

    /// What an atom that is not derived holds.
    pub fn get(&self, instance: &Instance, atom: &GroundAtom) -> Option<Value> {
        let word = self.word(self.code_of(atom));
        match instance.domain.symbol(atom.symbol).kind {
            SymbolKind::Fact | SymbolKind::Derived => Some(Value::Truth(word.is_some())),
            SymbolKind::Object(_) => word.map(|id| Value::Object(id as ObjectId)),
            kind => word.map(|word| Value::from_word(word, kind == SymbolKind::Real)),
        }
    }

    /// The number of true facts, or of values, that a symbol is given.
    pub(super) fn count(&self, symbol: SymbolId) -> usize {
        self.symbols[symbol as usize].count
    }

    /// The codes below this one are few enough to index an array.
    pub(super) fn dense_codes(&self) -> usize {
        self.dense.len()
    }

    pub(super) fn objects(&self) -> usize {
        self.radix as usize
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.dense) + self.sparse.capacity() * size_of::<(Code, i64)>()
    }
}

/// A state: the table, but for some changes.
pub(super) struct Start<'a> {
    pub table: &'a Table,
    pub changes: &'a [(GroundAtom, Value)],
    changed: FxHashMap<Code, i64>,
    /// One bit for each symbol that has changes, modulo 64.
    changed_symbols: u64,
}

impl<'a> Start<'a> {
    #[inline]
    pub fn new(table: &'a Table, changes: &'a [(GroundAtom, Value)]) -> Self {
        let (mut changed, mut changed_symbols) = (FxHashMap::default(), 0);
        changed.reserve(changes.len());
        for (atom, value) in changes {
            changed.insert(table.code_of(atom), word_of(*value));
            changed_symbols |= 1 << (atom.symbol % 64);
        }
        Self {
            table,
            changes,
            changed,
            changed_symbols,
        }
    }

    /// A false fact is 0 or `None`.
    #[inline]
    pub fn word(&self, symbol: SymbolId, code: Code) -> Option<i64> {
        if self.changed_symbols >> (symbol % 64) & 1 == 1
            && let Some(&word) = self.changed.get(&code)
        {
            return Some(word);
        }
        self.table.word(code)
    }

    /// Where the actor is, if there is one actor and it is at one place.
    pub fn place(&self, instance: &Instance, mover: Mover) -> Option<ObjectId> {
        let params = instance.domain.symbol(mover.symbol).params.iter();
        let mut args = SmallVec::<[ObjectId; 4]>::new();
        for (at, &ty) in params.enumerate() {
            match instance.members[ty as usize][..] {
                _ if mover.argument == Some(at) => args.push(0),
                [actor] => args.push(actor),
                _ => return None,
            }
        }
        let word = |args: &[ObjectId]| {
            let code = self.table.code(mover.symbol, args.iter().copied());
            self.word(mover.symbol, code)
        };
        let Some(at) = mover.argument else {
            return word(&args).map(|place| place as ObjectId);
        };
        let mut places = instance.members[mover.places as usize]
            .iter()
            .filter(|&&place| {
                args[at] = place;
                word(&args) == Some(1)
            });
        places.next().filter(|_| places.next().is_none()).copied()
    }
}
