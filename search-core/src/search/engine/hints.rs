//! Safe wrappers for what only some processors offer. None changes a result.

#![allow(unsafe_code)]

/// Starts loading `items[index]` into the cache. The index may be out of range.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    // SAFETY: SSE is enabled, and a prefetch neither faults nor changes memory at any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    let _ = address;
}

/// A bit for each of `lanes`, set where its bits under `mask` equal `value`.
#[inline(always)]
pub(super) fn lanes_equal(lanes: &[u32; 4], mask: u32, value: u32) -> u32 {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: SSE2 is enabled, and the unaligned load reads exactly the 16 bytes of `lanes`.
    unsafe {
        use std::arch::x86_64::*;
        let masked = _mm_and_si128(
            _mm_loadu_si128(lanes.as_ptr().cast()),
            _mm_set1_epi32(mask as i32),
        );
        let equal = _mm_cmpeq_epi32(masked, _mm_set1_epi32(value as i32));
        _mm_movemask_ps(_mm_castsi128_ps(equal)) as u32
    }
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
    (0..4)
        .map(|lane| u32::from(lanes[lane] & mask == value) << lane)
        .sum()
}
