//! What a state holds that the layout of its problem has no room for.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::world::World;
use crate::model::{GroundAtom, Value};

pub(super) type Entries = BTreeMap<GroundAtom, Value>;

/// A problem with some edits. A state shares this with those that follow from it, as far as it can.
#[derive(Clone, Debug)]
pub(super) struct Edits {
    pub world: Arc<World>,
    /// The atoms that no operator writes, where they differ from the problem as it was built.
    pub fixed: Arc<Entries>,
    /// The atoms that operators write, where they hold what no step from the first start leads to.
    pub moving: Entries,
    /// A hash of all the entries, so that hashing a state need not go through them.
    pub fingerprint: u64,
}

impl Edits {
    /// None at all.
    pub fn of(world: Arc<World>) -> Self {
        Self {
            world,
            fixed: Arc::default(),
            moving: Entries::new(),
            fingerprint: 0,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.fixed.is_empty() && self.moving.is_empty()
    }

    #[inline]
    pub fn get(&self, atom: &GroundAtom) -> Option<Value> {
        (self.moving.get(atom).or_else(|| self.fixed.get(atom))).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&GroundAtom, &Value)> {
        self.fixed.iter().chain(&self.moving)
    }

    /// Gives an atom an entry, or takes it away.
    pub fn set(&mut self, atom: &GroundAtom, value: Option<Value>) {
        let entries = match self.world.first().grounding.is_written(atom.symbol) {
            true => &mut self.moving,
            false => Arc::make_mut(&mut self.fixed),
        };
        let old = match value {
            Some(value) => entries.insert(atom.clone(), value),
            None => entries.remove(atom),
        };
        for value in old.into_iter().chain(value) {
            self.fingerprint ^= FxBuildHasher.hash_one((atom, value));
        }
    }

    /// The same, with other entries for what operators write.
    pub fn with_moving(&self, moving: Entries) -> Self {
        let changes = self.moving.iter().chain(&moving);
        let hashes = changes.map(|(atom, &value)| FxBuildHasher.hash_one((atom, value)));
        Self {
            world: Arc::clone(&self.world),
            fixed: Arc::clone(&self.fixed),
            fingerprint: hashes.fold(self.fingerprint, |all, hash| all ^ hash),
            moving,
        }
    }
}
