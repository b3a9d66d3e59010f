//! Depth-first search.

use super::policy::{KeepsFrontier, Policy};
use crate::search::engine::{Frontier, Id, Next, Space, Tree};
use crate::search::store::Preference;
use crate::search::{Cost, Invalid, Search};

/// The strategy of [`Search::depth_first`].
#[derive(Clone, Copy, Debug)]
pub struct DepthFirst {
    limit: Option<usize>,
}

impl Search<DepthFirst> {
    /// Takes the newest state first, and siblings in the order given. Finds some plan in a finite
    /// space, often a long one; in an endless space it may never come back from a branch.
    pub fn depth_first() -> Self {
        Self::using(DepthFirst { limit: None })
    }
}

impl<K, F> Search<DepthFirst, K, F> {
    /// Finds a plan of at most `steps` steps, if there is one.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// let tree = FnProblem::new(1, |&n: &u32| [((), 2 * n, 1), ((), 2 * n + 1, 1)], |&n| n == 12);
    /// assert_eq!(Search::depth_first().depth_limit(3).run(&tree)?.states(), [1, 3, 6, 12]);
    /// assert_eq!(Search::depth_first().depth_limit(2).run(&tree), Err(NoPlan::GaveUp));
    /// # Ok::<(), NoPlan>(())
    /// ```
    pub fn depth_limit(mut self, steps: usize) -> Self {
        self.strategy.limit = Some(steps);
        self
    }
}

pub struct Stack {
    limit: Option<usize>,
    ids: Vec<Id>,
    /// Where the latest siblings begin, if they still need turning over.
    siblings: Option<usize>,
    /// The least depth at which each state has been reached. Kept only under a limit.
    depths: Vec<u32>,
}

impl KeepsFrontier for DepthFirst {}

impl<State, C: Cost> Policy<State, C> for DepthFirst {
    type Open = Stack;
    const IS_BLIND: bool = true;

    fn open(&self) -> Stack {
        Stack {
            limit: self.limit,
            ids: Vec::new(),
            siblings: Some(0),
            depths: Vec::new(),
        }
    }

    fn preference(&self) -> Preference {
        if self.limit.is_some() {
            Preference::Shortest
        } else {
            Preference::First
        }
    }

    fn frontier<'a, S: Space>(&'a self, open: &'a mut Stack) -> impl Frontier<S> {
        open
    }

    fn waiting(open: &Stack, tree: &Tree) -> Vec<Id> {
        tree.still_open(open.ids.iter().rev().copied())
    }

    fn bytes(open: &Stack) -> usize {
        size_of_val(&open.ids[..]) + size_of_val(&open.depths[..])
    }

    fn was_complete(&self, open: &Stack, _: &Tree) -> bool {
        open.depths
            .iter()
            .all(|&depth| Some(depth as usize) != self.limit)
    }
}

impl<S: Space> Frontier<S> for Stack {
    fn start(&mut self, _: &mut S, _: &mut Tree, id: Id) -> Result<(), Invalid> {
        self.ids.push(id);
        self.depths.extend(self.limit.map(|_| 0));
        Ok(())
    }

    fn take(&mut self, _: &mut S, tree: &mut Tree) -> Result<Next, Invalid> {
        if let Some(first) = self.siblings.take() {
            self.ids[first..].reverse();
        }
        let next = std::iter::from_fn(|| self.ids.pop()).find(|&id| tree.close(id));
        Ok(next.map_or(Next::Empty, Next::State))
    }

    fn expand(&mut self, space: &mut S, tree: &mut Tree, parent: Id) -> Result<(), Invalid> {
        let depth = self.depths.get(parent as usize).map(|depth| depth + 1);
        if let (Some(depth), Some(limit)) = (depth, self.limit)
            && depth as usize > limit
        {
            // The loop counted an expansion that does not happen.
            tree.stats.expanded -= 1;
            return Ok(());
        }
        self.siblings = Some(self.ids.len());
        space.expand(parent, |id, _, _| {
            tree.stats.generated += 1;
            if tree.add(id, parent) {
                self.depths.extend(depth);
            } else {
                match depth {
                    // Reached sooner, a state has more steps left, so it needs another look.
                    Some(depth) if depth < self.depths[id as usize] => {
                        self.depths[id as usize] = depth;
                    }
                    None if !tree.is_closed(id) => {}
                    _ => return Ok(()),
                }
                tree.stats.reopened += u64::from(tree.reparent(id, parent));
            }
            self.ids.push(id);
            Ok(())
        })
    }
}
