//! First in, first out.

use super::frontier_loop::BLOCK;
use super::{Frontier, Id, Next, Space, Tree};
use crate::search::Invalid;
use std::ops::Range;

/// Ids count up in the order of discovery, so the queue is only a cursor.
#[derive(Debug, Default)]
pub struct BreadthFirst {
    taken: Id,
    tested: Id,
    /// The states that the space has prepared.
    block: Range<Id>,
    /// Tests a state when it is taken. Testing it when it is found gives the same plan, and
    /// saves expanding most of the last level.
    pub tests_late: bool,
}

impl BreadthFirst {
    pub fn waiting(&self, tree: &Tree) -> Range<Id> {
        self.taken..tree.len() as Id
    }
}

impl<S: Space> Frontier<S> for BreadthFirst {
    fn start(&mut self, _: &mut S, _: &mut Tree, _: Id) -> Result<(), Invalid> {
        Ok(())
    }

    #[inline(always)]
    fn take(&mut self, space: &mut S, tree: &mut Tree) -> Result<Next, Invalid> {
        let stored = tree.len() as Id;
        while !self.tests_late && self.tested < stored {
            self.tested += 1;
            if space.is_goal(self.tested - 1)? {
                return Ok(Next::Goal(self.tested - 1));
            }
        }
        let id = self.taken;
        if id == stored {
            return Ok(Next::Empty);
        }
        self.taken += 1;
        Ok(if self.tests_late {
            Next::State(id)
        } else {
            Next::Expand(id)
        })
    }

    #[inline(always)]
    fn expand(&mut self, space: &mut S, tree: &mut Tree, parent: Id) -> Result<(), Invalid> {
        if parent >= self.block.end && space.looks_ahead() && !self.tests_late {
            let block = parent..self.tested.min(parent + BLOCK as Id);
            if let Some(repeats) = space.prepare(block.clone(), false, |_, _, _| false) {
                tree.stats.generated += repeats;
                self.block = block;
            }
        }
        let is_prepared = parent < self.block.end;
        let place = is_prepared.then(|| (parent - self.block.start) as usize);
        space.expand_at(
            parent,
            place,
            #[inline(always)]
            move |id, _, _| {
                tree.stats.generated += 1;
                tree.add(id, parent);
                Ok(())
            },
        )
    }
}
