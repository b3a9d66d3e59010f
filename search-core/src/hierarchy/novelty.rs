//! How promising a line is, where the hierarchy leaves much open.
//!
//! A loop of tasks is a search like any other. Its progress is counted in goals, in the problem's
//! own tasks and in changes that cannot be undone. Between two such gains, a turn of the loop is
//! novel if it makes some fact true for the first time, as in best-first width search (Lipovetzky
//! and Geffner, 2017). Each turn that is not novel sets its line back by one gain.

use rustc_hash::FxHashSet;

use super::Errand;
use super::versions::{Version, Versions};
use crate::lifted::{Change, Store};
use crate::support::hash;

/// A turn of a loop is judged by no more than this many of its changes.
const MOST_CHANGES_JUDGED: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Standing {
    /// Falls with every gain.
    left: u32,
    /// The turns since the last gain that were not novel.
    stale: u32,
    /// The state in which the entry's loop was last judged.
    pub anchor: Version,
}

impl Default for Standing {
    fn default() -> Self {
        Self {
            left: u32::MAX,
            stale: 0,
            anchor: 0,
        }
    }
}

impl Standing {
    /// The lesser is the more promising.
    pub fn rank(self) -> u64 {
        u64::from(self.left) + u64::from(self.stale)
    }

    pub fn since(self, anchor: Version) -> Self {
        Self { anchor, ..self }
    }

    /// That of a caller, after a task that went from one standing to another.
    pub fn after(self, begun: Self, ended: Self) -> Self {
        let stale = match ended.left < begun.left {
            true => ended.stale,
            false => self.stale + ended.stale.saturating_sub(begun.stale),
        };
        let left = ended.left;
        Self {
            left,
            stale,
            ..self
        }
    }
}

pub(super) struct Novelty {
    pub is_wanted: bool,
    /// Whether each symbol's facts are only ever added, or only ever deleted.
    is_one_way: Vec<bool>,
    /// For each version, how many such changes lead to it.
    irreversible: Vec<u32>,
    seen: FxHashSet<u64>,
}

impl Novelty {
    pub fn new(errand: Errand<'_>, is_wanted: bool) -> Self {
        let mut ways = vec![[false; 2]; errand.library.instance.domain.symbols.len()];
        if is_wanted {
            for outcome in errand.library.analysis().of_operators.iter().flatten() {
                ways[outcome.symbol as usize][usize::from(outcome.truth)] = true;
            }
        }
        Self {
            is_wanted,
            is_one_way: ways.iter().map(|ways| ways[0] != ways[1]).collect(),
            irreversible: vec![0],
            seen: FxHashSet::default(),
        }
    }

    /// Counts the gains in the store's state, which is `version`.
    pub fn measure(
        &mut self,
        standing: &mut Standing,
        unfinished: u32,
        (versions, version): (&Versions, Version),
        store: &Store,
    ) {
        for next in self.irreversible.len() as Version..=version {
            let is_one_way =
                |it: &&Change| self.is_one_way.get(store.symbol(it.cell) as usize) == Some(&true);
            let parent = versions.parent(next);
            let own = versions.between(parent, next).filter(is_one_way).count() as u32;
            self.irreversible
                .push(self.irreversible[parent as usize] + own);
        }
        let unmet: u32 = store.unmet.iter().map(|word| word.count_ones()).sum();
        let left =
            (u32::MAX / 2 + unfinished + unmet).saturating_sub(self.irreversible[version as usize]);
        if left < std::mem::replace(&mut standing.left, left) {
            standing.stale = 0;
        }
    }

    /// Judges a turn of an entry's loop by its next call and its changes, and gives the work done.
    pub fn judge<'c>(
        &mut self,
        standing: &mut Standing,
        (entry, call): (u32, u128),
        changes: impl Iterator<Item = &'c Change>,
        store: &Store,
    ) -> usize {
        let partition = u64::from(entry) << 32 | u64::from(standing.left);
        let mut is_first =
            |what: u64, value: u64| self.seen.insert(hash([partition, what, value].into_iter()));
        let (mut is_novel, mut work) = (is_first(u64::MAX, call as u64), 16);
        for change in changes.take(MOST_CHANGES_JUDGED) {
            if let Some(value) = store.get(change.cell) {
                is_novel |= is_first(change.cell.into(), value as u64);
                work += 16;
            }
        }
        standing.stale += u32::from(!is_novel);
        work
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.irreversible) + self.seen.capacity() * size_of::<u64>()
    }
}
