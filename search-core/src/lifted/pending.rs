//! The entries that a `for` or an `any_order` has left, as lists that share their tails.

use smallvec::SmallVec;

use super::bound::{Bound, Tariff};
use crate::ground::Tuples;

/// A list. Equal lists have equal ids, and the empty one has 0.
pub(super) type List = u32;

#[derive(Clone, Debug, Default)]
pub(crate) struct Pending {
    /// The rest of a list, which part of the loop its first entry is, and that entry's bindings.
    cells: Tuples,
    /// The length of each list, and the sum of its entries' bounds.
    sizes: Vec<(u32, Bound)>,
}

impl Pending {
    /// Puts an entry in front. `owner` keeps apart the lists of different loops.
    pub(super) fn push(
        &mut self,
        rest: List,
        (owner, part): (u32, u32),
        bindings: &[u32],
        (bound, tariff): (Bound, Tariff),
    ) -> List {
        let mut cell = SmallVec::<[u32; 8]>::from_slice(&[rest, owner, part]);
        cell.extend_from_slice(bindings);
        let (id, is_new) = self.cells.insert(&cell);
        if is_new {
            let (length, others) = self.size(rest);
            self.sizes.push((length + 1, bound.plus(others, tariff)));
        }
        id + 1
    }

    /// The part and the bindings of the first entry, and the rest.
    #[inline]
    pub(super) fn split(&self, list: List) -> Option<(u32, &[u32], List)> {
        let cell = &self.cells.lists[list.checked_sub(1)?];
        Some((cell[2], &cell[3..], cell[0]))
    }

    #[inline]
    pub(super) fn size(&self, list: List) -> (u32, Bound) {
        (list.checked_sub(1)).map_or_else(Default::default, |id| self.sizes[id as usize])
    }

    pub(super) fn bytes(&self) -> usize {
        self.cells.bytes() + size_of_val(&*self.sizes)
    }
}
