//! How each stored state was reached.

use super::Id;
use crate::search::Stats;

const CLOSED: u32 = 1 << 31;
const NO_PARENT: u32 = CLOSED - 1;
/// A table of 2^31 slots holds 2^30 states. This leaves room for the states that are stored between two checks of the limits.
pub const MAX_STATES: usize = (1 << 30) - (1 << 26);

/// The node table: a parent and a "closed" mark for each stored state, and the counts of work.
#[derive(Debug, Default)]
pub struct Tree {
    links: Vec<u32>,
    pub stats: Stats,
}

impl Tree {
    #[inline]
    pub fn clear(&mut self) {
        self.links.clear();
        self.stats = Stats::default();
    }

    #[inline]
    pub fn reserve(&mut self, states: usize) {
        self.links.reserve(states);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// Records the state `id` if it has just been stored for the first time, and says so.
    #[inline]
    pub fn add(&mut self, id: Id, parent: Id) -> bool {
        debug_assert!(id as usize <= self.len(), "a stored state was never added");
        let is_new = id as usize == self.len();
        if is_new {
            self.links.push(parent);
        }
        is_new
    }

    #[inline]
    pub fn add_root(&mut self, id: Id) -> bool {
        self.add(id, NO_PARENT)
    }

    /// Gives `id` a new parent and opens it. Returns whether it was closed.
    #[inline]
    pub fn reparent(&mut self, id: Id, parent: Id) -> bool {
        std::mem::replace(&mut self.links[id as usize], parent) & CLOSED != 0
    }

    /// Returns whether `id` was open.
    #[inline]
    pub fn close(&mut self, id: Id) -> bool {
        let link = &mut self.links[id as usize];
        std::mem::replace(link, *link | CLOSED) & CLOSED == 0
    }

    #[inline]
    pub fn is_closed(&self, id: Id) -> bool {
        self.links[id as usize] & CLOSED != 0
    }

    /// The open states among `entries`, each where it first appears.
    pub fn still_open(&self, entries: impl IntoIterator<Item = Id>) -> Vec<Id> {
        let mut listed = rustc_hash::FxHashSet::default();
        entries
            .into_iter()
            .filter(|&id| !self.is_closed(id) && listed.insert(id))
            .collect()
    }

    /// Whether no stored state has been left out.
    pub fn is_all_closed(&self) -> bool {
        self.links.iter().all(|link| link & CLOSED != 0)
    }

    #[inline]
    pub fn parent(&self, id: Id) -> Option<Id> {
        Some(self.links[id as usize] & !CLOSED).filter(|&parent| parent != NO_PARENT)
    }

    /// `id`, its parent, and so on back to a start.
    #[inline]
    pub fn ancestry(&self, id: Id) -> impl Iterator<Item = Id> + Clone {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    /// Replaces `path` with the states from a start to `id`.
    pub fn path_to(&self, id: Id, path: &mut Vec<Id>) {
        path.clear();
        path.extend(self.ancestry(id));
        path.reverse();
    }

    /// Exceeds every limit when the ids are about to run out, so add to it with saturation.
    #[inline]
    pub fn bytes(&self) -> usize {
        if self.len() > MAX_STATES {
            usize::MAX
        } else {
            size_of_val(&self.links[..])
        }
    }
}
