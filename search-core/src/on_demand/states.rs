//! Numbers states of any length in the order in which they are first seen.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::steps::Run;

#[derive(Default)]
pub(super) struct States {
    words: Vec<u64>,
    runs: Vec<Run>,
    table: HashTable<u32>,
}

#[inline]
fn hash(state: &[u64]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let fold = |hash: u64, word: &u64| {
        let wide = u128::from(hash ^ word) * u128::from(ODD);
        wide as u64 ^ (wide >> 64) as u64
    };
    state.iter().fold(ODD, fold)
}

/// Quicker on a few words than the call to `memcmp` that `==` makes.
#[inline]
fn same(left: &[u64], right: &[u64]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(a, b)| a == b)
}

impl States {
    pub fn clear(&mut self) {
        self.words.clear();
        self.runs.clear();
        self.table.clear();
    }

    #[inline]
    pub fn get(&self, id: u32) -> &[u64] {
        self.runs[id as usize].of(&self.words)
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<u32> {
        (self
            .table
            .find(hash(state), |&id| same(self.get(id), state)))
        .copied()
    }

    /// The state's number, and whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, state: &[u64]) -> (u32, bool) {
        let Self { words, runs, table } = self;
        let get = |&id: &u32| runs[id as usize].of(words);
        match table.entry(hash(state), |id| same(get(id), state), |id| hash(get(id))) {
            Entry::Occupied(entry) => (*entry.get(), false),
            Entry::Vacant(entry) => {
                let (id, first) = (runs.len() as u32, words.len());
                entry.insert(id);
                match *state {
                    [only] => words.push(only),
                    _ => words.extend_from_slice(state),
                }
                runs.push(Run::since(first, words));
                (id, true)
            }
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words) + size_of_val(&*self.runs) + self.table.allocation_size()
    }
}
