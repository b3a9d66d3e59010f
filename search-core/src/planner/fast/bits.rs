//! Sets of small numbers, in slices of words.

#[inline]
pub(super) fn has(set: &[u64], item: u32) -> bool {
    set[item as usize / 64] >> (item % 64) & 1 != 0
}

/// Returns whether the item is new.
#[inline]
pub(super) fn insert(set: &mut [u64], item: u32) -> bool {
    let is_new = !has(set, item);
    set[item as usize / 64] |= 1 << (item % 64);
    is_new
}

/// Returns whether the item was there.
#[inline]
pub(super) fn remove(set: &mut [u64], item: u32) -> bool {
    let was_there = has(set, item);
    set[item as usize / 64] &= !(1 << (item % 64));
    was_there
}
