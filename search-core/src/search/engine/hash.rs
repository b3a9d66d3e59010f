//! The hash of a state. It decides only where the state is filed, and never a result.

use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

/// 2^64 divided by the golden ratio.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Spreads every bit of `word` over the whole result.
#[inline]
pub(crate) fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * u128::from(GOLDEN);
    (product >> 64) as u64 ^ product as u64
}

/// The last step is Fibonacci hashing, which spreads indices and coordinates more evenly than
/// chance would. So most of them find their first slot free, and the processor can foresee that.
#[inline(always)]
pub(crate) fn hash_state(state: &impl Hash) -> u32 {
    let mut packer = Packer::default();
    state.hash(&mut packer);
    (packer.finish() >> 32) as u32
}

/// Packs small fields into words, so that a state of 64 bits takes one multiplication in all.
#[derive(Default)]
struct Packer {
    earlier_words: u64,
    word: u64,
    bits: u32,
}

impl Packer {
    #[inline(always)]
    fn put(&mut self, field: u64, bits: u32) {
        if self.bits + bits > u64::BITS {
            *self = Self {
                earlier_words: mix(self.earlier_words ^ self.word),
                ..Self::default()
            };
        }
        self.word |= field << self.bits;
        self.bits += bits;
    }
}

macro_rules! put_fields {
    ($($method:ident: $field:ty),*) => {$(
        #[inline(always)]
        fn $method(&mut self, field: $field) {
            self.put(field as u64, <$field>::BITS);
        }
    )*};
}

impl Hasher for Packer {
    put_fields!(write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64, write_usize: usize);

    #[inline(always)]
    fn write_u128(&mut self, field: u128) {
        self.write_u64((field >> 64) as u64);
        self.write_u64(field as u64);
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        let mut hasher = FxHasher::default();
        hasher.write(bytes);
        self.write_u64(hasher.finish());
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        (self.earlier_words ^ self.word).wrapping_mul(GOLDEN)
    }
}
