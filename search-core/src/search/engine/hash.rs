//! The hash of a state. It decides only where the state is filed, and never a result.

use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

/// 2^64 divided by the golden ratio.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
/// The best of a million random multipliers at leaving no two in one slot, in a quarter-full table,
/// of the numbers from zero up, or of the cells of a square with 8, 16 or 32 bits a coordinate.
const SPREADER: u64 = 0x3d13_325c_f66b_328f;
/// An odd number with well-mixed bits: the fraction of the square root of 3.
const STIRRER: u64 = 0xbb67_ae85_84ca_a73b;

/// Spreads every bit of `word` over the whole result.
#[inline]
pub(crate) fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * u128::from(GOLDEN);
    (product >> 64) as u64 ^ product as u64
}

/// The last step is a plain product, which spreads indices and coordinates more evenly than
/// chance would. So most of them find their first slot free, and the processor can foresee that.
#[inline(always)]
pub(crate) fn hash_state(state: &impl Hash) -> u32 {
    let mut packer = Packer::default();
    state.hash(&mut packer);
    (packer.finish() >> 32) as u32
}

/// Packs the first fields into a word, so that a state of 64 bits takes one multiplication in all.
/// Later fields go to two lanes in turn, so that neither waits for the other.
#[derive(Default)]
struct Packer {
    word: u64,
    bits: u32,
    other_lane: Option<u64>,
}

impl Packer {
    #[inline(always)]
    fn put(&mut self, field: u64, bits: u32) {
        if self.bits + bits <= u64::BITS {
            self.word |= field << self.bits;
            self.bits += bits;
            return;
        }
        let lane = self.other_lane.replace(self.word).unwrap_or(0);
        // A product never carries high bits down, which only a wide field needs.
        let lane = if bits == u64::BITS {
            mix(lane)
        } else {
            lane.wrapping_mul(STIRRER)
        };
        (self.word, self.bits) = (lane.wrapping_add(field), u64::BITS);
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
        (self.other_lane.map_or(0, mix) ^ self.word).wrapping_mul(SPREADER)
    }
}
