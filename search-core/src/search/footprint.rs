//! Guesses the heap memory of a value from the way in which it hashes itself.

use std::hash::{Hash, Hasher};

/// What holds a buffer: a pointer, a length and a capacity.
const HANDLE: usize = size_of::<Vec<u8>>();

/// Whether a state is slow to copy and to hash.
pub(super) const fn is_heavy<State>() -> bool {
    std::mem::needs_drop::<State>() || size_of::<State>() > 32
}

/// A string or a vector of numbers hashes its buffer in one piece. Other collections hash number
/// after number.
#[inline]
pub(super) fn heap_bytes<T: Hash>(value: &T) -> usize {
    if !std::mem::needs_drop::<T>() {
        return 0;
    }
    let mut tally = Tally::default();
    value.hash(&mut tally);
    // The value's own bytes are not on the heap.
    let loose = tally.loose.saturating_sub(size_of::<T>());
    match tally.buffers {
        0 => allocation(tally.loose),
        buffers => buffers + loose,
    }
}

/// What a common allocator sets aside for a request.
#[inline]
fn allocation(bytes: usize) -> usize {
    (bytes + size_of::<usize>()).next_multiple_of(16).max(32)
}

#[derive(Default)]
struct Tally {
    buffers: usize,
    /// The numbers, and the handles of the buffers.
    loose: usize,
}

macro_rules! count_numbers {
    ($($method:ident: $number:ty),*) => {$(
        #[inline]
        fn $method(&mut self, _: $number) {
            self.loose += size_of::<$number>();
        }
    )*};
}

impl Hasher for Tally {
    count_numbers!(write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64);
    count_numbers!(write_u128: u128, write_usize: usize);

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.buffers += if bytes.is_empty() {
            0
        } else {
            allocation(bytes.len())
        };
        self.loose += HANDLE;
    }

    fn finish(&self) -> u64 {
        (self.buffers + self.loose) as u64
    }
}
