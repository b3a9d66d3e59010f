//! A list of records that are all the same number of 64-bit words.

use super::Id;

/// A chunk holds at most this many words, unless one record is longer.
const CHUNK_WORDS: usize = 1 << 16;

/// The records lie in chunks. One long buffer would be copied whenever it grew, which overruns a
/// time slice and holds the memory twice.
#[derive(Debug, Default)]
pub(super) struct Records {
    width: usize,
    len: usize,
    /// A chunk holds two to this power of records.
    chunk_bits: u32,
    full: Vec<Vec<u64>>,
    last: Vec<u64>,
}

impl Records {
    #[inline]
    pub fn reset(&mut self, width: usize) {
        (self.width, self.len) = (width, 0);
        self.chunk_bits = CHUNK_WORDS
            .ilog2()
            .saturating_sub(width.next_power_of_two().ilog2());
        self.full.clear();
        self.last.clear();
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// `width` is that of the records. A caller that has it as a constant gets quicker code.
    #[inline(always)]
    pub fn get(&self, id: Id, width: usize) -> &[u64] {
        let chunk = self
            .full
            .get((id >> self.chunk_bits) as usize)
            .unwrap_or(&self.last);
        let place = id as usize & ((1 << self.chunk_bits) - 1);
        &chunk[place * width..][..width]
    }

    #[inline(always)]
    pub fn push(&mut self, record: &[u64]) {
        self.last.extend_from_slice(record);
        self.len += 1;
        if self.len.trailing_zeros() >= self.chunk_bits {
            self.begin_chunk();
        }
    }

    #[cold]
    fn begin_chunk(&mut self) {
        let next = Vec::with_capacity(self.last.len());
        self.full.push(std::mem::replace(&mut self.last, next));
    }

    pub fn bytes(&self) -> usize {
        self.len * self.width * size_of::<u64>()
    }
}
