//! Every state of a search, as a tree of changes. A store moves along it from one to another.

use crate::lifted::{Change, Store};

/// A state in the tree. That of the start is 0.
pub(super) type Version = u32;

#[derive(Clone, Copy, Default)]
struct Node {
    parent: Version,
    depth: u32,
    /// Where its changes end. They begin where those of the version before it do.
    end: u32,
}

pub(super) struct Versions {
    nodes: Vec<Node>,
    changes: Vec<Change>,
    /// The store is in this state, apart from its trail.
    current: Version,
}

impl Versions {
    pub fn new(store: &mut Store) -> Self {
        store.trail.clear();
        Self {
            nodes: vec![Node::default()],
            changes: Vec::new(),
            current: 0,
        }
    }

    /// The store's state, which becomes a version if it has changed.
    pub fn commit(&mut self, store: &mut Store) -> Version {
        if !store.trail.is_empty() {
            self.changes.append(&mut store.trail);
            self.nodes.push(Node {
                parent: self.current,
                depth: self.nodes[self.current as usize].depth + 1,
                end: self.changes.len() as u32,
            });
            self.current = self.nodes.len() as Version - 1;
        }
        self.current
    }

    pub fn parent(&self, version: Version) -> Version {
        self.nodes[version as usize].parent
    }

    /// Puts the store in another state, and gives the number of changes that this took.
    pub fn visit(&mut self, target: Version, store: &mut Store) -> usize {
        let mut count = store.trail.len();
        store.undo(0);
        for &change in self.between(self.current, target) {
            store.toggle(change);
            count += 1;
        }
        self.current = target;
        count
    }

    /// The changes that lead from one state to another. Changes commute, so they are in no order.
    pub fn between(&self, mut one: Version, mut other: Version) -> impl Iterator<Item = &Change> {
        let hops = std::iter::from_fn(move || {
            (one != other).then_some(())?;
            if self.nodes[one as usize].depth < self.nodes[other as usize].depth {
                std::mem::swap(&mut one, &mut other);
            }
            let (node, first) = (self.nodes[one as usize], self.nodes[one as usize - 1].end);
            one = node.parent;
            Some(&self.changes[first as usize..node.end as usize])
        });
        hops.flatten()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nodes) + size_of_val(&*self.changes)
    }
}
