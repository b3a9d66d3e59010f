//! First in, first out.

use super::block::BLOCK;
use super::nodes::{Node, Nodes};
use super::{Graph, Order, Rank};
use crate::search::cost::BadCost;
use crate::search::engine::{Id, Next};
use crate::search::rules::Ruling;
use crate::search::strategy::{Context, Estimate};
use crate::search::{Cost, Observer, Problem};
use std::ops::Range;

/// Ids count up in the order of discovery, so the queue is only a cursor.
#[derive(Default)]
pub struct ByDepth {
    taken: Id,
    /// The first state that may be a goal and has not been reported.
    suspect: Option<Id>,
    /// The states whose successors have been prepared.
    block: Range<Id>,
    /// Tests a state when it is taken. Testing it when it is found gives the same plan, and
    /// saves expanding most of the last level.
    pub tests_late: bool,
}

impl<C: Cost> Order<C> for ByDepth {
    type Label = ();
    const KEEPS_FIRST: bool = true;

    #[inline(always)]
    fn extend((): (), _: C) {}

    #[inline(always)]
    fn is_ceiling((): ()) -> bool {
        false
    }

    #[inline(always)]
    fn overflows((): (), _: C) -> bool {
        false
    }

    #[inline(always)]
    fn is_better((): (), (): ()) -> bool {
        false
    }

    #[inline(always)]
    fn rank<State, H>(
        &self,
        _: &H,
        state: &State,
        is_suspect: impl FnOnce(&State) -> bool,
    ) -> Result<Option<Rank<C>>, BadCost> {
        Ok(Some(Rank {
            estimate: C::ZERO,
            is_suspect: !self.tests_late && is_suspect(state),
        }))
    }

    #[inline(always)]
    fn enqueue<State, H>(&mut self, id: Id, (): (), rank: Rank<C>) {
        if rank.is_suspect {
            std::hint::cold_path();
            self.suspect.get_or_insert(id);
        }
    }

    #[inline(always)]
    fn take<State, H>(&mut self, list: &mut [Node<State, ()>]) -> Next {
        let (id, stored) = (self.taken, list.len() as Id);
        if let Some(suspect) = self.suspect {
            std::hint::cold_path();
            self.suspect = Some(suspect + 1).filter(|&next| next < stored);
            return Next::Goal(suspect);
        }
        if id == stored {
            return Next::Empty;
        }
        self.taken += 1;
        match self.tests_late {
            true => Next::State(id),
            false => Next::Expand(id),
        }
    }

    #[inline(always)]
    fn take_ahead<P: Problem<Cost = C>, H: Estimate<P::State, C>, R: Ruling<P::State>, O>(
        &mut self,
        graph: &mut Graph<P::State, P::Action, C, ()>,
        context: &mut Context<'_, P, R, O>,
    ) -> (Next, Option<usize>)
    where
        O: Observer<P::State, P::Action, C>,
    {
        let next = Order::<C>::take::<P::State, H>(self, &mut graph.nodes.list);
        let Next::Expand(id) = next else {
            return (next, None);
        };
        if id >= self.block.end {
            let parents = id..(graph.nodes.len() as Id).min(id + BLOCK as Id);
            self.block =
                id..id + graph.prepare::<Self, P, R, O>(context, parents, |_| (), false) as Id;
        }
        (
            next,
            (id < self.block.end).then(|| (id - self.block.start) as usize),
        )
    }

    fn waiting<State>(&self, nodes: &Nodes<State, ()>) -> Vec<Id> {
        (self.taken..nodes.len() as Id).collect()
    }

    #[inline]
    fn bytes(&self) -> usize {
        0
    }
}
