//! One state that is changed in place, and can be changed back.
//!
//! Each atom has a cell. That of a small relation is found by arithmetic and that of a large one by
//! hashing, so no atom needs to be known in advance.

use smallvec::SmallVec;

use crate::ground::{Tuples, atom_of, key};
use crate::model::{GroundAtom, Instance, ObjectId, SymbolId, SymbolKind, Value};

pub(crate) type CellId = u32;

/// Stands for every atom that has no cell, and so never has a value.
pub(super) const NOWHERE: CellId = 0;
/// Holds a number that belongs to no atom, and counts as part of the state.
pub(crate) const TALLY: CellId = 1;
/// A relation with more atoms than this is hashed, since clearing its cells would take too long.
const MOST_DENSE: u64 = 1 << 13;
const UNWATCHED: u32 = u32::MAX;

/// The objects that an argument can be, as a range of ids.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub least: ObjectId,
    pub size: u32,
    pub stride: u32,
    /// The chain of the atoms in which it is the least of them.
    first_chain: u32,
}

/// Where the atoms of a symbol are.
#[derive(Clone, Debug)]
pub(super) struct Table {
    pub axes: SmallVec<[Axis; 3]>,
    /// Empty if it is hashed.
    pub cells: std::ops::Range<CellId>,
    chains: u32,
}

impl Table {
    pub fn all(instance: &Instance) -> Vec<Self> {
        let mut next_cell = TALLY + 1;
        let tables = instance.domain.symbols.iter().map(|symbol| {
            let (mut size, mut chains, mut axes) = (1_u64, 1, SmallVec::new());
            for &ty in &symbol.params {
                let members = &instance.members[ty as usize];
                let least = members.first().copied().unwrap_or(0);
                let axis = Axis {
                    least,
                    size: members.last().map_or(0, |last| last - least + 1),
                    stride: size as u32,
                    first_chain: chains,
                };
                (size, chains) = (size.saturating_mul(axis.size.into()), chains + axis.size);
                axes.push(axis);
            }
            let first = next_cell;
            next_cell += if size <= MOST_DENSE { size as u32 } else { 0 };
            let cells = first..next_cell;
            Self {
                axes,
                cells,
                chains,
            }
        });
        tables.collect()
    }

    /// The cell of an atom, unless the table is hashed.
    pub fn dense_cell(&self, args: &[ObjectId]) -> Option<CellId> {
        let mut cell = (!self.cells.is_empty()).then_some(self.cells.start)?;
        for (axis, arg) in self.axes.iter().zip(args) {
            match arg.wrapping_sub(axis.least) {
                offset if offset < axis.size => cell += offset * axis.stride,
                _ => return Some(NOWHERE),
            }
        }
        Some(cell)
    }
}

#[derive(Clone, Copy, Debug)]
struct Cell {
    /// A number's word or an object's id. It is 0 for a fact, and while there is no value.
    value: i64,
    symbol: SymbolId,
    /// Where its row is, or 0 if it has none yet.
    row: u32,
    /// Its position among the watched cells.
    watch: u32,
    is_set: bool,
    is_indexed: bool,
    is_touched: bool,
}

impl Cell {
    fn blank(symbol: SymbolId, is_indexed: bool) -> Self {
        Self {
            value: 0,
            symbol,
            row: 0,
            watch: UNWATCHED,
            is_set: false,
            is_indexed,
            is_touched: false,
        }
    }
}

/// The difference between two contents of a cell. Making it twice undoes it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub cell: CellId,
    pub flips_presence: bool,
    flipped_bits: i64,
}

#[derive(Clone, Debug)]
pub(crate) struct Store {
    tables: Vec<Table>,
    cells: Vec<Cell>,
    /// The atoms of the cells from `first_hashed` on.
    hashed: Tuples,
    first_hashed: CellId,
    /// For each symbol that a join has asked about, the rows of its atoms that have values: all of
    /// them, and then those with each object in each place.
    chains: Vec<Vec<Vec<u32>>>,
    /// A row is a cell, its arguments, and its position in each of its chains.
    rows: Vec<u32>,
    /// The changes that can be undone, in order.
    pub trail: Vec<Change>,
    /// Each cell that has changed since the last reset, with what it held then.
    touched: Vec<(CellId, Option<i64>)>,
    /// Stands for the state while `is_hashing`. At 128 bits, no run can expect a collision.
    pub fingerprint: u128,
    pub is_hashing: bool,
    /// Counts the changes, so that what was worked out about a state can be seen to be stale.
    pub(super) clock: u64,
    /// Some cells, each with the value that is wanted of it.
    watched: Vec<(CellId, i64)>,
    /// A bit for each of them that does not have that value.
    pub unmet: Vec<u64>,
}

impl Store {
    /// The problem's start, as it was built.
    pub(super) fn new(instance: &Instance, tables: &[Table]) -> Self {
        let mut cells = vec![Cell::blank(SymbolId::MAX, false); TALLY as usize + 1];
        for (table, symbol) in tables.iter().zip(0..) {
            cells.resize(table.cells.end as usize, Cell::blank(symbol, false));
        }
        let mut store = Self {
            tables: tables.to_vec(),
            first_hashed: cells.len() as CellId,
            cells,
            hashed: Tuples::default(),
            chains: vec![Vec::new(); tables.len()],
            rows: vec![0],
            trail: Vec::new(),
            touched: Vec::new(),
            fingerprint: 0,
            is_hashing: false,
            clock: 0,
            watched: Vec::new(),
            unmet: Vec::new(),
        };
        for (atom, value) in &instance.init {
            let id = store.cell_for(atom.symbol, &atom.args);
            let (cell, content) = (&mut store.cells[id as usize], content(*value));
            (cell.is_set, cell.value) = (content.is_some(), content.unwrap_or(0));
        }
        store
    }

    /// Goes back to the problem's start, and watches nothing.
    pub fn reset(&mut self) {
        self.is_hashing = false;
        for (cell, _) in self.watched.drain(..) {
            self.cells[cell as usize].watch = UNWATCHED;
        }
        while let Some((cell, content)) = self.touched.pop() {
            self.set(cell, content);
            self.cells[cell as usize].is_touched = false;
        }
        self.trail.clear();
        self.unmet.clear();
        self.fingerprint = 0;
    }

    /// The cell of a hashed atom, given as its symbol and its arguments.
    #[inline]
    pub(super) fn hashed_cell(&self, atom: &[u32]) -> CellId {
        (self.hashed.find(atom)).map_or(NOWHERE, |id| self.first_hashed + id)
    }

    /// The cell of an atom, which is made if need be.
    pub fn cell_for(&mut self, symbol: SymbolId, args: &[ObjectId]) -> CellId {
        let dense = self.tables[symbol as usize].dense_cell(args);
        dense.unwrap_or_else(|| {
            let (id, is_new) = self.hashed.insert(&key(symbol, args));
            if is_new {
                let is_indexed = !self.chains[symbol as usize].is_empty();
                self.cells.push(Cell::blank(symbol, is_indexed));
            }
            self.first_hashed + id
        })
    }

    /// The symbol of a cell, which is out of range for one that has no atom.
    #[inline]
    pub fn symbol(&self, cell: CellId) -> SymbolId {
        self.cells[cell as usize].symbol
    }

    pub fn atom(&self, cell: CellId) -> GroundAtom {
        if let Some(id) = cell.checked_sub(self.first_hashed) {
            return atom_of(&self.hashed.lists[id]);
        }
        let symbol = self.symbol(cell);
        let table = &self.tables[symbol as usize];
        let offset = cell - table.cells.start;
        let args = (table.axes.iter()).map(|axis| axis.least + offset / axis.stride % axis.size);
        let args = args.collect();
        GroundAtom { symbol, args }
    }

    #[inline]
    pub fn get(&self, cell: CellId) -> Option<i64> {
        let cell = &self.cells[cell as usize];
        cell.is_set.then_some(cell.value)
    }

    #[inline]
    pub fn set(&mut self, id: CellId, content: Option<i64>) {
        let cell = &self.cells[id as usize];
        let change = Change {
            cell: id,
            flips_presence: cell.is_set != content.is_some(),
            flipped_bits: cell.value ^ content.unwrap_or(0),
        };
        if change.flips_presence || change.flipped_bits != 0 {
            self.trail.push(change);
            self.toggle(change);
        }
    }

    pub fn write(&mut self, atom: &GroundAtom, value: Value) {
        let cell = self.cell_for(atom.symbol, &atom.args);
        self.set(cell, content(value));
    }

    /// Undoes the changes after the first `kept` of the trail.
    #[inline]
    pub fn undo(&mut self, kept: usize) {
        while self.trail.len() > kept
            && let Some(change) = self.trail.pop()
        {
            self.toggle(change);
        }
    }

    /// Makes or undoes a change, and leaves the trail as it is.
    #[inline]
    pub fn toggle(&mut self, change: Change) {
        let cell = &mut self.cells[change.cell as usize];
        let before = cell.is_set.then_some(cell.value);
        cell.is_set ^= change.flips_presence;
        cell.value ^= change.flipped_bits;
        self.clock += 1;
        if !std::mem::replace(&mut cell.is_touched, true) {
            self.touched.push((change.cell, before));
        }
        if self.is_hashing || cell.is_indexed || cell.watch != UNWATCHED {
            self.keep_up(change, before);
        }
    }

    fn keep_up(&mut self, change: Change, before: Option<i64>) {
        let (cell, after) = (self.cells[change.cell as usize], self.get(change.cell));
        if self.is_hashing {
            for value in before.into_iter().chain(after) {
                let entry = u128::from(change.cell) << 64 | u128::from(value as u64);
                self.fingerprint ^= scramble(scramble(entry));
            }
        }
        if let Some(&(_, wanted)) = self.watched.get(cell.watch as usize)
            && (before == Some(wanted)) != (after == Some(wanted))
        {
            self.unmet[cell.watch as usize / 64] ^= 1 << (cell.watch % 64);
        }
        if cell.is_indexed && change.flips_presence {
            self.relink(change.cell);
        }
    }

    /// Gives a cell the next bit of `unmet`, unless it has one.
    pub fn watch(&mut self, cell: CellId, wanted: i64) -> bool {
        let (bit, is_unmet) = (self.watched.len(), self.get(cell) != Some(wanted));
        let is_new = cell != NOWHERE && self.cells[cell as usize].watch == UNWATCHED;
        if is_new {
            self.cells[cell as usize].watch = bit as u32;
            self.watched.push((cell, wanted));
            self.unmet.resize(bit / 64 + 1, 0);
            self.unmet[bit / 64] |= u64::from(is_unmet) << (bit % 64);
        }
        is_new
    }

    /// Lets joins look up the atoms of a symbol from now on.
    #[inline]
    pub(super) fn index(&mut self, symbol: SymbolId) {
        if self.chains[symbol as usize].is_empty() {
            self.build_index(symbol);
        }
    }

    #[cold]
    fn build_index(&mut self, symbol: SymbolId) {
        let table = &self.tables[symbol as usize];
        self.chains[symbol as usize] = vec![Vec::new(); table.chains as usize];
        let cells = match table.cells.is_empty() {
            true => self.first_hashed..self.cells.len() as CellId,
            false => table.cells.clone(),
        };
        for id in cells {
            let cell = &mut self.cells[id as usize];
            cell.is_indexed |= cell.symbol == symbol;
            if cell.symbol == symbol && cell.is_set {
                self.relink(id);
            }
        }
    }

    /// Puts a cell that has gained a value into its chains, or takes out one that has lost it.
    fn relink(&mut self, id: CellId) {
        if self.cells[id as usize].row == 0 {
            let args = self.atom(id).args;
            self.cells[id as usize].row = self.rows.len() as u32;
            self.rows.push(id);
            self.rows.extend_from_slice(&args);
            self.rows.resize(self.rows.len() + args.len() + 1, 0);
        }
        let cell = self.cells[id as usize];
        let (symbol, row) = (cell.symbol as usize, cell.row as usize);
        let axes = &self.tables[symbol].axes[..];
        for place in 0..=axes.len() {
            let chain = place.checked_sub(1).map_or(0, |at| {
                axes[at].first_chain + self.rows[row + place] - axes[at].least
            });
            let chain = &mut self.chains[symbol][chain as usize];
            let link = 1 + axes.len() + place;
            if cell.is_set {
                self.rows[row + link] = chain.len() as u32;
                chain.push(cell.row);
            } else {
                let position = self.rows[row + link];
                chain.swap_remove(position as usize);
                if let Some(&moved) = chain.get(position as usize) {
                    self.rows[moved as usize + link] = position;
                }
            }
        }
    }

    /// The rows of an indexed symbol's atoms, in no particular order.
    #[inline]
    pub(super) fn chain(&self, symbol: SymbolId) -> &[u32] {
        &self.chains[symbol as usize][0]
    }

    /// Those of them that have `object` in this place.
    #[inline]
    pub(super) fn chain_with(&self, symbol: SymbolId, place: usize, object: ObjectId) -> &[u32] {
        let axis = self.tables[symbol as usize].axes[place];
        match object.wrapping_sub(axis.least) {
            at if at < axis.size => &self.chains[symbol as usize][(axis.first_chain + at) as usize],
            _ => &[],
        }
    }

    /// The cell of a row, and words that begin with its arguments.
    #[inline]
    pub(super) fn row(&self, row: u32) -> (CellId, &[ObjectId]) {
        (self.rows[row as usize], &self.rows[row as usize + 1..])
    }

    /// What each atom holds that may differ from the problem's start.
    pub fn differences<'a>(
        &'a self,
        instance: &'a Instance,
    ) -> impl Iterator<Item = (GroundAtom, Value)> + 'a {
        let cells = self.touched.iter().filter(|&&(cell, _)| cell != TALLY);
        cells.filter_map(|&(cell, _)| {
            let kind = instance.domain.symbol(self.symbol(cell)).kind;
            let value = match kind {
                SymbolKind::Fact | SymbolKind::Derived => Value::Truth(self.get(cell).is_some()),
                SymbolKind::Object(_) => Value::Object(self.get(cell)? as ObjectId),
                _ => Value::from_word(self.get(cell)?, kind == SymbolKind::Real),
            };
            Some((self.atom(cell), value))
        })
    }

    pub fn bytes(&self) -> usize {
        // A row's positions stand for as many entries of chains.
        let indexes = 2 * size_of_val(&*self.rows);
        let changes = size_of_val(&*self.trail) + size_of_val(&*self.touched);
        size_of_val(&*self.cells) + self.hashed.bytes() + indexes + changes
    }
}

fn content(value: Value) -> Option<i64> {
    match value {
        Value::Truth(truth) => truth.then_some(0),
        Value::Object(object) => Some(object.into()),
        number => number.word(),
    }
}

/// A permutation that spreads every bit.
#[inline]
pub(crate) fn scramble(bits: u128) -> u128 {
    /// The odd number nearest to 2^128 divided by the golden ratio.
    const MULTIPLIER: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let product = (bits ^ bits >> 61).wrapping_add(1).wrapping_mul(MULTIPLIER);
    product ^ product >> 67
}
