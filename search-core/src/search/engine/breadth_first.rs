//! First in, first out.

use super::{Frontier, Id, Next, Space, Tree};
use crate::search::Invalid;
use std::ops::Range;

/// Ids count up in the order of discovery, so the queue is only a cursor.
#[derive(Debug, Default)]
pub struct BreadthFirst {
    taken: Id,
    tested: Id,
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
        space.expand(
            parent,
            #[inline(always)]
            move |id, _, _| {
                tree.stats.generated += 1;
                tree.add(id, parent);
                Ok(())
            },
        )
    }
}
