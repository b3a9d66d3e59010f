//! A store of states that are all the same number of 64-bit words.

use super::records::Records;
use super::{Id, IdTable, mix};

/// Records of this many words keep their hashes, so that refiling one is quick however wide it is.
const WIDE: usize = 16;

/// The table of more records than this has left the near caches.
const CACHED_RECORDS: usize = 1 << 15;

/// Room for so many at once saves a tiny search from refiling them.
const FIRST_SPARSE_RECORDS: usize = 128;

/// Records in an arena, each stored once.
#[derive(Debug, Default)]
pub struct PackedStore {
    arena: Arena,
    table: IdTable,
    batch: Batch,
}

#[derive(Debug, Default)]
struct Arena {
    records: Records,
    /// Empty unless the records are wide.
    hashes: Vec<u32>,
}

/// The successors of one expansion, gathered so that their cache misses overlap.
#[derive(Debug, Default)]
pub struct Batch {
    words: Vec<u64>,
    /// The label and the hash of each record.
    notes: Vec<(u64, u32)>,
}

impl Batch {
    /// Adds a copy of `record` and returns it for editing. `label` comes back from
    /// [`PackedStore::commit`]; it may be a cost or an operator.
    #[inline]
    pub fn push(&mut self, record: &[u64], label: u64) -> &mut [u64] {
        let start = self.words.len();
        match record {
            &[word] => self.words.push(word),
            _ => self.words.extend_from_slice(record),
        }
        self.notes.push((label, 0));
        &mut self.words[start..]
    }

    /// Changes the label of the last record.
    #[inline]
    pub fn relabel(&mut self, label: u64) {
        if let Some(note) = self.notes.last_mut() {
            note.0 = label;
        }
    }

    /// Takes back the last record.
    #[inline]
    pub fn pop(&mut self) {
        let width = self.words.len() / self.notes.len();
        self.words.truncate(self.words.len() - width);
        self.notes.pop();
    }
}

impl PackedStore {
    /// Empties the store, for records of `width` words. The width is at least 1.
    #[inline]
    pub fn reset(&mut self, width: usize) {
        assert!(width > 0, "a record has at least one word");
        self.arena.records.reset(width);
        self.arena.hashes.clear();
        self.table.clear();
        self.table.is_dense = true;
    }

    /// Until the next reset, spends memory on the table to save time.
    #[inline]
    pub fn keep_sparse(&mut self) {
        self.table.is_dense = false;
        self.reserve(FIRST_SPARSE_RECORDS);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.arena.records.len()
    }

    #[inline]
    pub fn get(&self, id: Id) -> &[u64] {
        self.arena.get(id)
    }

    /// The id of `new`, which is `self.len()` if it was not yet stored.
    #[inline]
    pub fn insert(&mut self, new: &[u64]) -> Id {
        self.reserve(1);
        self.arena.intern(&mut self.table, new, hash(new))
    }

    /// [`Self::insert`], for a width that is known when compiling.
    #[inline(always)]
    pub fn insert_array<const WIDTH: usize>(&mut self, new: [u64; WIDTH]) -> Id {
        self.reserve(1);
        self.arena.intern(&mut self.table, &new, hash(&new))
    }

    /// Whether it pays to [`prefetch`](Self::prefetch).
    #[inline(always)]
    pub fn has_left_caches(&self) -> bool {
        self.len() > CACHED_RECORDS
    }

    /// Starts loading what a look-up of `record` reads first.
    #[inline(always)]
    pub fn prefetch(&self, record: &[u64]) {
        self.table.prefetch(hash(record));
    }

    /// The record `id`, and an empty batch for its successors.
    #[inline]
    pub fn begin(&mut self, id: Id) -> (&[u64], &mut Batch) {
        self.batch.words.clear();
        self.batch.notes.clear();
        (self.arena.get(id), &mut self.batch)
    }

    /// Stores the batch in order, calling `visit(id, record, label)` for each record.
    #[inline]
    pub fn commit<E>(
        &mut self,
        visit: impl FnMut(Id, &[u64], u64) -> Result<(), E>,
    ) -> Result<(), E> {
        self.reserve(self.batch.notes.len());
        // A constant width turns the loops over words into single instructions.
        match self.arena.records.width() {
            1 => self.commit_as(1, visit),
            width => self.commit_as(width, visit),
        }
    }

    #[inline(always)]
    fn commit_as<E>(
        &mut self,
        width: usize,
        mut visit: impl FnMut(Id, &[u64], u64) -> Result<(), E>,
    ) -> Result<(), E> {
        let (arena, table, batch) = (&mut self.arena, &mut self.table, &mut self.batch);
        for (index, note) in (0..).zip(&mut batch.notes) {
            note.1 = hash(record(&batch.words, width, index));
            table.prefetch(note.1);
        }
        for (index, &(label, hash)) in (0..).zip(&batch.notes) {
            let new = record(&batch.words, width, index);
            visit(arena.intern(table, new, hash), new, label)?;
        }
        Ok(())
    }

    #[inline]
    fn reserve(&mut self, more: usize) {
        self.table
            .reserve(self.arena.records.len(), more, |id| self.arena.hash_of(id));
    }

    /// See [`Space::grow_in_steps`](super::Space::grow_in_steps). It returns the work done, in
    /// turns of a tight loop.
    #[inline]
    pub fn grow_in_steps(&mut self) -> Option<usize> {
        let grew = self
            .table
            .grow_in_steps(self.arena.records.len(), |id| self.arena.hash_of(id));
        grew.then_some(IdTable::STEP_WORK)
    }

    pub fn bytes(&self) -> usize {
        // The batch keeps the memory of its largest use.
        let batch = self.batch.words.capacity() * size_of::<u64>()
            + self.batch.notes.capacity() * size_of::<(u64, u32)>();
        let arena = self.arena.records.bytes() + size_of_val(&self.arena.hashes[..]);
        arena + batch + self.table.bytes()
    }
}

impl Arena {
    #[inline(always)]
    fn get(&self, id: Id) -> &[u64] {
        self.records.get(id, self.records.width())
    }

    #[inline(always)]
    fn hash_of(&self, id: Id) -> u32 {
        let kept = self.hashes.get(id as usize).copied();
        kept.unwrap_or_else(|| hash(self.get(id)))
    }

    #[inline(always)]
    fn intern(&mut self, table: &mut IdTable, new: &[u64], hash: u32) -> Id {
        let is_same = |id| {
            let old = self.records.get(id, new.len());
            old.iter().zip(new).all(|(a, b)| a == b)
        };
        table.find(hash, is_same).unwrap_or_else(|vacancy| {
            let id = self.records.len() as Id;
            table.fill(vacancy, id);
            self.records.push(new);
            if new.len() >= WIDE {
                self.hashes.push(hash);
            }
            id
        })
    }
}

#[inline(always)]
fn record(words: &[u64], width: usize, id: Id) -> &[u64] {
    &words[id as usize * width..][..width]
}

#[inline(always)]
fn hash(record: &[u64]) -> u32 {
    let folded = record.iter().fold(0, |hash, &word| mix(hash ^ word));
    (folded ^ folded >> 32) as u32
}
