//! Numbers states in the order in which they are first seen.
//!
//! States may grow by words, in which each earlier state is taken to have the initial value.

use super::steps::Run;

const FIRST_CELLS: usize = 256;

#[derive(Default)]
pub(super) struct States {
    words: Vec<u64>,
    runs: Vec<Run>,
    /// By linear probing: the upper half of a hash, above one more than a state's number, or 0.
    cells: Vec<u64>,
}

/// The words at the end that have their initial values do not change it.
#[inline(always)]
fn hash(state: &[u64], initial: &[u64]) -> u64 {
    let mix = |hash: u64, (word, initial): (&u64, &u64)| {
        (hash.rotate_left(23) ^ word ^ initial).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    state.iter().zip(initial).rev().fold(0, mix) & u64::MAX << 32
}

impl States {
    /// It must be called before the first use, too.
    pub fn clear(&mut self) {
        self.words.clear();
        self.runs.clear();
        self.cells.clear();
        self.cells.resize(FIRST_CELLS, 0);
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> &[u64] {
        self.runs[id as usize].of(&self.words)
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.cells.len() as u64) >> 32) as usize
    }

    /// The number of a state, or else the cell for it.
    #[inline(always)]
    fn probe(&self, hash: u64, state: &[u64], initial: &[u64]) -> Result<u32, usize> {
        let mut at = self.home(hash);
        loop {
            let cell = self.cells[at];
            if cell == 0 {
                return Err(at);
            }
            if (cell ^ hash) >> 32 == 0 {
                let stored = self.get(cell as u32 - 1);
                let known = stored.len();
                if stored.iter().zip(state).all(|(a, b)| a == b)
                    && (known == state.len() || state[known..] == initial[known..state.len()])
                {
                    return Ok(cell as u32 - 1);
                }
            }
            at = (at + 1) & (self.cells.len() - 1);
        }
    }

    #[inline]
    pub fn find(&self, state: &[u64], initial: &[u64]) -> Option<u32> {
        self.probe(hash(state, initial), state, initial).ok()
    }

    /// The state's number, and whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, state: &[u64], initial: &[u64]) -> (u32, bool) {
        let hash = hash(state, initial);
        match self.probe(hash, state, initial) {
            Ok(id) => (id, false),
            Err(cell) => (self.add(cell, hash, state), true),
        }
    }

    #[inline]
    fn add(&mut self, cell: usize, hash: u64, state: &[u64]) -> u32 {
        let (id, first) = (self.runs.len() as u32, self.words.len());
        self.cells[cell] = hash | u64::from(id + 1);
        match *state {
            [only] => self.words.push(only),
            _ => self.words.extend_from_slice(state),
        }
        self.runs.push(Run::since(first, &self.words));
        if 2 * self.runs.len() > self.cells.len() {
            self.grow();
        }
        id
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![0; 4 * self.cells.len()];
        for cell in std::mem::replace(&mut self.cells, larger) {
            if cell != 0 {
                let mut at = self.home(cell);
                while self.cells[at] != 0 {
                    at = (at + 1) & (self.cells.len() - 1);
                }
                self.cells[at] = cell;
            }
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words) + size_of_val(&*self.runs) + size_of_val(&*self.cells)
    }
}
