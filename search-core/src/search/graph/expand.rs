//! Makes the successors of a state, and files those that are new or have a better path.

use super::block::{Block, Successor};
use super::nodes::Node;
use super::slots::{BadIndex, Found};
use super::{Graph, Order};
use crate::search::cost::BadCost;
use crate::search::engine::Id;
use crate::search::rules::Ruling;
use crate::search::strategy::{Context, Estimate};
use crate::search::{Cost, Invalid, Observer, Problem};
use std::mem::{needs_drop, replace};

/// Having no destructor, it is free to keep in a hot loop.
#[derive(Clone, Copy)]
pub(super) enum Fault {
    Cost(BadCost),
    Index(BadIndex),
}

/// The filing of one state's successors, or of a start.
pub(super) struct Expansion<'a, P: Problem, F: Order<P::Cost>, H, R> {
    graph: &'a mut Graph<P::State, P::Action, P::Cost, F::Label>,
    order: &'a mut F,
    heuristic: &'a H,
    problem: &'a P,
    rules: &'a R,
    parent: Id,
    label: F::Label,
    /// The parent's state, if a stand-in has its place in the list.
    absent: Option<&'a P::State>,
    /// The id of the first state that it finds.
    first_new: Id,
}

impl<State: Clone + Eq, Action: Clone, C: Cost, Label: Copy + Default>
    Graph<State, Action, C, Label>
{
    /// Whether states are cheap enough to make for a block, where some are made in vain.
    const IS_PREPARABLE: bool = !needs_drop::<State>() && size_of::<State>() <= 64;

    /// Whether an order should name its next states in advance, through [`Self::prepare`]. It hangs
    /// on the count of states alone, since it changes the order of ties.
    #[inline(always)]
    pub(super) fn looks_ahead(&self) -> bool {
        Self::IS_PREPARABLE && self.nodes.is_large()
    }

    #[inline(always)]
    pub(super) fn expansion<'a, 'c: 'a, P, F: Order<C, Label = Label>, H, R, O>(
        &'a mut self,
        order: &'a mut F,
        heuristic: &'a H,
        context: &Context<'c, P, R, O>,
    ) -> Expansion<'a, P, F, H, R>
    where
        P: Problem<State = State, Action = Action, Cost = C>,
    {
        let first_new = self.nodes.len() as Id;
        Expansion {
            graph: self,
            order,
            heuristic,
            problem: context.problem,
            rules: context.rules,
            parent: first_new,
            label: Label::default(),
            absent: None,
            first_new,
        }
    }

    #[inline(always)]
    pub(super) fn expand<P, R: Ruling<State>, O: Observer<State, Action, C>>(
        &mut self,
        order: &mut impl Order<C, Label = Label>,
        heuristic: &impl Estimate<State, C>,
        context: &mut Context<'_, P, R, O>,
        parent: Id,
        place: Option<usize>,
    ) -> Result<(), Invalid>
    where
        P: Problem<State = State, Action = Action, Cost = C>,
    {
        match place {
            Some(place) if Self::IS_PREPARABLE => {
                self.expand_prepared(order, heuristic, context, parent, place)
            }
            _ if self.nodes.is_large() => {
                self.expand_in_batch(order, heuristic, context, parent)?
            }
            _ => self.expand_at_once(order, heuristic, context, parent)?,
        }
        self.outcome()
    }

    #[inline(always)]
    pub(super) fn outcome(&self) -> Result<(), Invalid> {
        if let Some(fault) = &self.fault {
            return Err(fault.to_invalid());
        }
        Ok(())
    }

    #[inline(always)]
    fn expand_at_once<P, R: Ruling<State>, O: Observer<State, Action, C>>(
        &mut self,
        order: &mut impl Order<C, Label = Label>,
        heuristic: &impl Estimate<State, C>,
        context: &mut Context<'_, P, R, O>,
        parent: Id,
    ) -> Result<(), Invalid>
    where
        P: Problem<State = State, Action = Action, Cost = C>,
    {
        // With the parent out of the list, each successor can go straight into it.
        let stored = &mut self.nodes.list[parent as usize].state;
        let from = if needs_drop::<State>() {
            let stand_in = self.stand_in.take().unwrap_or_else(|| stored.clone());
            replace(stored, stand_in)
        } else {
            stored.clone()
        };
        let mut expansion = self.expansion(order, heuristic, context).of(parent);
        expansion.absent = needs_drop::<State>().then_some(&from);
        let mut generated = 0;
        let listed = context.successors(
            &from,
            #[inline(always)]
            |place, action, state, cost| {
                generated = if R::PRUNES { generated + 1 } else { place + 1 };
                let hash = expansion.graph.nodes.hash(&state, expansion.rules);
                expansion.reach::<false>(Some(action), (state, hash), cost);
            },
        );
        self.stats.generated += u64::from(generated);
        if needs_drop::<State>() {
            self.stand_in = Some(replace(&mut self.nodes.list[parent as usize].state, from));
        }
        listed
    }

    #[inline(never)]
    fn expand_in_batch<P, R: Ruling<State>, O: Observer<State, Action, C>>(
        &mut self,
        order: &mut impl Order<C, Label = Label>,
        heuristic: &impl Estimate<State, C>,
        context: &mut Context<'_, P, R, O>,
        parent: Id,
    ) -> Result<(), Invalid>
    where
        P: Problem<State = State, Action = Action, Cost = C>,
    {
        let (mut batch, nodes, rules) =
            (std::mem::take(&mut self.batch), &self.nodes, context.rules);
        context.successors(
            nodes.state(parent),
            #[inline(always)]
            |place, action, state, cost| {
                let hash = nodes.hash(&state, rules);
                nodes.prefetch(&state, hash, rules);
                batch.push(Successor {
                    state,
                    action,
                    cost,
                    hash,
                    place,
                });
            },
        )?;
        self.stats.generated += batch.len() as u64;
        let mut expansion = self.expansion(order, heuristic, context).of(parent);
        for new in batch.drain(..) {
            if context.guard.cuts(new.place, context.problem, &new.state) {
                break;
            }
            expansion.reach::<true>(Some(new.action), (new.state, new.hash), new.cost);
        }
        self.batch = batch;
        Ok(())
    }

    /// Makes and sifts the successors of a block of states, each with its label. It stops before a
    /// state that needs its own turn: one with a fault or, if it `may_hold_goal`, a goal. Returns how
    /// many it has prepared, which must be expanded in their order if at all.
    #[inline(never)]
    pub(super) fn prepare<F: Order<C, Label = Label>, P, R: Ruling<State>, O>(
        &mut self,
        context: &mut Context<'_, P, R, O>,
        parents: impl Iterator<Item = Id>,
        label_at: impl Fn(usize) -> Label,
        may_hold_goal: bool,
    ) -> usize
    where
        P: Problem<State = State, Action = Action, Cost = C>,
        O: Observer<State, Action, C>,
    {
        if O::PRESENT || !Self::IS_PREPARABLE {
            return 0;
        }
        let (nodes, rules) = (&self.nodes, context.rules);
        let block: &mut Block<_, _> = self.block.get_or_insert_default();
        block.made.clear();
        block.ends.clear();
        for (place, id) in (0..).zip(parents) {
            let from = nodes.state(id);
            if block.is_full()
                || may_hold_goal && !matches!(context.problem.try_is_goal(from), Ok(false))
            {
                break;
            }
            let listed = context.successors(
                from,
                #[inline(always)]
                |_, _, state, cost| {
                    let hash = nodes.hash(&state, rules);
                    nodes.prefetch(&state, hash, rules);
                    block.made.push(Successor {
                        state,
                        action: (),
                        cost,
                        hash,
                        place,
                    });
                },
            );
            if listed.is_err() || context.guard.cut().is_some() {
                break;
            }
            block.ends.push(block.made.len() as u32);
        }
        (block.made).truncate(block.ends.last().map_or(0, |&end| end as usize));
        block.sift(nodes, rules, |place, step, old| {
            let new = F::extend(label_at(place), step);
            F::is_better(new, old) | F::is_ceiling(new)
        });
        block.ends.len()
    }

    #[inline(never)]
    fn expand_prepared<P, R: Ruling<State>, O>(
        &mut self,
        order: &mut impl Order<C, Label = Label>,
        heuristic: &impl Estimate<State, C>,
        context: &mut Context<'_, P, R, O>,
        parent: Id,
        place: usize,
    ) where
        P: Problem<State = State, Action = Action, Cost = C>,
    {
        let mut block = self.block.take().expect("a place is one in a block");
        self.stats.generated += block.count_of(place);
        let mut expansion = self.expansion(order, heuristic, context).of(parent);
        while let Some(new) = block.next_of(place) {
            expansion.reach::<true>(None, (new.state.clone(), new.hash), new.cost);
        }
        self.block = Some(block);
    }
}

impl Fault {
    #[cold]
    fn to_invalid(self) -> Invalid {
        match self {
            Self::Cost(fault) => fault.into(),
            Self::Index(fault) => fault.into(),
        }
    }
}

impl<P, F, H, R> Expansion<'_, P, F, H, R>
where
    P: Problem,
    F: Order<P::Cost>,
    H: Estimate<P::State, P::Cost>,
    R: Ruling<P::State>,
{
    const KEEPS_ARRIVALS: bool = super::keeps_arrivals::<P::State>(H::INFORMED);

    #[inline(always)]
    fn of(self, parent: Id) -> Self {
        Self {
            label: self.graph.nodes.list[parent as usize].label,
            parent,
            ..self
        }
    }

    /// A repeated start is ignored.
    #[inline]
    pub fn add_start(&mut self, state: P::State) {
        let hash = self.graph.nodes.hash(&state, self.rules);
        match (self.graph.nodes).find::<false>((&state, hash), None, self.rules) {
            Found::Known(_) => {}
            Found::New(place) => {
                if Self::KEEPS_ARRIVALS {
                    self.graph.arrivals.add_start();
                }
                self.graph.heap_bytes += self.problem.heap_bytes(&state);
                let node = Node::new(state, self.label, self.parent);
                let id = self.graph.nodes.add((place, hash), node, self.rules);
                self.enqueue(id, self.label);
            }
            Found::Bad(fault) => self.graph.fault = Some(Fault::Index(fault)),
        }
    }

    /// Takes a step to a state. A large search needs no action.
    #[inline(always)]
    fn reach<const IS_LARGE: bool>(
        &mut self,
        action: Option<P::Action>,
        (state, hash): (P::State, u32),
        step: P::Cost,
    ) {
        let (action, parent) = (action.filter(|_| Self::KEEPS_ARRIVALS), self.parent);
        let label = F::extend(self.label, step);
        let absent = self.absent.map(|state| (parent, state));
        let found = (self.graph.nodes).find::<IS_LARGE>((&state, hash), absent, self.rules);
        let id = match found {
            Found::Known(id) if F::KEEPS_FIRST => {
                if let (true, Some(action)) = (id >= self.first_new, action) {
                    self.graph.arrivals.offer(id, parent, action, step);
                }
                return;
            }
            Found::Known(id) => {
                let graph = &mut *self.graph;
                let node = &mut graph.nodes.list[id as usize];
                if !F::is_better(label, node.label) {
                    if !F::is_ceiling(label) {
                        return;
                    }
                    std::hint::cold_path();
                    if !node.is_overflowed() || F::overflows(self.label, step) {
                        return;
                    }
                }
                graph.stats.reopened += u64::from(node.relink(parent, label));
                match action {
                    Some(action) => graph.arrivals.replace(id, parent, action, step),
                    None if Self::KEEPS_ARRIVALS => graph.arrivals.forget(id),
                    None => {}
                }
                id
            }
            Found::New(place) => {
                self.graph.heap_bytes += self.problem.heap_bytes(&state);
                let node = Node::new(state, label, parent);
                let id = self.graph.nodes.add((place, hash), node, self.rules);
                if let Some(action) = action {
                    self.graph.arrivals.push(id, parent, action, step);
                }
                if F::is_ceiling(label) {
                    std::hint::cold_path();
                    // A path whose cost overflows is set aside, since any other is cheaper.
                    if F::overflows(self.label, step) {
                        self.graph.has_overflowed = true;
                        return self.graph.nodes.list[id as usize].mark_overflowed();
                    }
                }
                id
            }
            Found::Bad(fault) => {
                std::hint::cold_path();
                return self.graph.fault = Some(Fault::Index(fault));
            }
        };
        self.enqueue(id, label);
    }

    #[inline(always)]
    fn enqueue(&mut self, id: Id, label: F::Label) {
        // A fault is left to show itself when its state's turn comes, if that ever does.
        let is_suspect = |state: &P::State| !matches!(self.problem.try_is_goal(state), Ok(false));
        let node = &mut self.graph.nodes.list[id as usize];
        self.graph.stats.evaluated += u64::from(H::INFORMED);
        match self.order.rank(self.heuristic, &node.state, is_suspect) {
            Ok(Some(rank)) => self.order.enqueue::<P::State, H>(id, label, rank),
            // Closing a dead end voids any older entry.
            Ok(None) => _ = node.close(),
            Err(fault) => self.graph.fault = Some(Fault::Cost(fault)),
        }
    }
}
