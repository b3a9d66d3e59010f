//! A situation's ground task as the space of a [`Search`](crate::Search).

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use search_model::costs::Price;

use super::moves::Buffers;
use super::{GroundGoal, Situation, State};
use crate::ground::Grounding;
use crate::model::{Costs, StepRef};
use crate::search::engine::{Id, PackedStore};
use crate::search::{Invalid, PackedSpace};
use crate::task::sieve::{self, Sieve};
use crate::task::{Failure, OpId, Scratch, Task, copy_state};

/// A search checks its limits after successors of about this many words.
const MOST_WORDS_AT_ONCE: usize = 1 << 12;
/// Larger buffers are freed, not kept for the next run.
const MOST_BYTES_KEPT: usize = 1 << 16;

struct Space {
    goal: Arc<GroundGoal>,
    /// Some state that has been reached, which is overwritten to lend another.
    lent: State,
    /// Whether the problem's costs are `f64`s.
    is_real: bool,
    /// Whether the sieve's masks give its steps, and the task's units are those costs.
    uses_masks: bool,
    /// Missing only while it is dropped.
    buffers: Option<Box<Buffers>>,
    /// How many of the listed operators an unfinished expansion has tried.
    done: usize,
    /// Its first step that had no result.
    fault: Option<(OpId, Failure)>,
}

// A run that a panic has passed through refuses to go on.
impl UnwindSafe for Space {}
impl RefUnwindSafe for Space {}

impl Situation {
    /// See [`Problem::packed`](crate::Problem::packed).
    #[doc(hidden)]
    pub fn space(&self, is_real: bool) -> Option<Box<dyn PackedSpace<State>>> {
        let goal = &*self.goal;
        if self.is_lifted() || goal.refusal.is_some() || !goal.variant.holds(&self.start.edits) {
            return None;
        }
        let (start, mut buffers) = (self.packed_start(), goal.spares.take().unwrap_or_default());
        buffers.store.reset(start.len());
        buffers.store.keep_sparse();
        buffers.store.insert(&start);
        let has_masks = |sieve: &Sieve| sieve.has_masks_for(&goal.grounding.task, &start);
        let counts_units = !is_real && goal.grounding.instance().domain.costs != Costs::Real;
        Some(Box::new(Space {
            goal: Arc::clone(goal),
            lent: self.start.clone(),
            is_real,
            uses_masks: goal.variant.sieve().is_some_and(has_masks) && counts_units,
            buffers: Some(buffers),
            done: 0,
            fault: None,
        }))
    }

    /// A step that its [`space`](Self::space) has named.
    #[doc(hidden)]
    #[inline]
    pub fn ground_step(&self, op: OpId) -> StepRef<'_> {
        self.goal.grounding.step(op)
    }
}

/// Takes a step, and gives its cost as the bits of the problem's own type. `after` comes in as a copy
/// of `before`.
#[inline(always)]
fn step(
    (grounding, is_real): (&Grounding, bool),
    op: OpId,
    (before, after): (&[u64], &mut [u64]),
    scratch: &mut Scratch,
) -> Result<Option<u64>, Failure> {
    let Some(units) = grounding.task.step(op, before, after, scratch)? else {
        return Ok(None);
    };
    Ok(Some(match grounding.price(op, units, before)? {
        Price::Units(units) if !is_real => units,
        price if is_real => grounding.instance().domain.costs.value(price).to_bits(),
        price => price.units(),
    }))
}

/// Returns false, and finds nothing, if the sieve's masks do not serve this state.
#[inline(never)]
fn expand_by_masks<const WORDS: usize>(
    (sieve, task): (&Sieve, &Task),
    store: &mut PackedStore,
    id: Id,
    found: &mut Vec<(Id, u64)>,
) -> bool {
    let Ok(before) = <[u64; WORDS]>::try_from(store.get(id)) else {
        return false;
    };
    if store.has_left_caches() {
        sieve.for_each_successor(before, |_, after| store.prefetch(&after));
    }
    let costs = &task.ops.costs[..];
    if sieve.is_settled() {
        return sieve.for_each_successor(
            before,
            #[inline(always)]
            |op, after| found.push((store.insert_array(after), costs[op as usize])),
        );
    }
    let mut has_failed = false;
    let is_served = sieve.for_each_successor(before, |op, after| {
        match sieve::applies(task, op, &before, &after) {
            Ok(true) if !has_failed => found.push((store.insert_array(after), costs[op as usize])),
            Ok(_) => {}
            Err(_) => has_failed = true,
        }
    });
    if has_failed {
        // The slow way meets the states that were stored here first, and in the same order.
        found.clear();
    }
    is_served && !has_failed
}

impl Space {
    #[inline]
    fn words(&self, id: Id) -> &[u64] {
        self.buffers
            .as_ref()
            .map_or(&[], |buffers| buffers.store.get(id))
    }

    #[inline(never)]
    fn expand_by_steps(
        &mut self,
        id: Id,
        is_hopeless: Option<&dyn Fn(&State) -> bool>,
        found: &mut Vec<(Id, u64)>,
    ) -> Result<bool, Invalid> {
        let Some(Buffers {
            scratch,
            ops,
            store,
        }) = self.buffers.as_deref_mut()
        else {
            return Ok(false);
        };
        let (goal, (before, batch)) = (&*self.goal, store.begin(id));
        if self.done == 0 {
            goal.variant.list_candidates(before, scratch, ops);
        }
        let end = (ops.len()).min(self.done + MOST_WORDS_AT_ONCE.div_ceil(before.len()));
        for &op in &ops[self.done..end] {
            let (after, lent) = (batch.push(before, 0), &mut self.lent);
            match step(
                (&goal.grounding, self.is_real),
                op,
                (before, after),
                scratch,
            ) {
                Ok(Some(cost)) => {
                    match is_hopeless.is_some_and(|test| test(lent.assign(&goal.variant, after))) {
                        true => batch.pop(),
                        false => batch.relabel(cost),
                    }
                }
                Ok(None) => batch.pop(),
                Err(failure @ Failure::NegativeCost) => {
                    return Err(goal.grounding.invalid(Some(op), failure));
                }
                Err(failure) => {
                    batch.pop();
                    self.fault.get_or_insert((op, failure));
                }
            }
        }
        self.done = if end < ops.len() { end } else { 0 };
        store.commit(|id, _, cost| {
            found.push((id, cost));
            Ok::<(), Invalid>(())
        })?;
        match self.fault.take_if(|_| self.done == 0) {
            Some((op, failure)) => Err(Invalid::SetAside(
                goal.grounding.fault_text(Some(op), failure),
            )),
            None => Ok(self.done > 0),
        }
    }
}

impl PackedSpace<State> for Space {
    fn expand(
        &mut self,
        id: Id,
        is_hopeless: Option<&dyn Fn(&State) -> bool>,
        found: &mut Vec<(Id, u64)>,
    ) -> Result<bool, Invalid> {
        if let (None, true) = (is_hopeless, self.uses_masks)
            && let (Some(sieve), Some(buffers)) = (self.goal.variant.sieve(), &mut self.buffers)
        {
            let (task, store) = (&self.goal.grounding.task, &mut buffers.store);
            let steps = (sieve, task);
            let is_done = match task.words {
                1 => expand_by_masks::<1>(steps, store, id, found),
                2 => expand_by_masks::<2>(steps, store, id, found),
                3 => expand_by_masks::<3>(steps, store, id, found),
                4 => expand_by_masks::<4>(steps, store, id, found),
                _ => false,
            };
            if is_done {
                return Ok(false);
            }
        }
        self.expand_by_steps(id, is_hopeless, found)
    }

    fn is_goal(&self, id: Id) -> Result<bool, Invalid> {
        // The start breaks no constraint but those that the guard names, and no step breaks another.
        let grounding = &self.goal.grounding;
        (grounding.task.satisfies(self.words(id), &self.goal.guard))
            .map_err(|cause| Invalid::SetAside(grounding.fault_text(None, cause)))
    }

    fn state(&self, id: Id) -> State {
        self.lent.unpack(&self.goal.variant, self.words(id))
    }

    fn lend(&mut self, id: Id) -> &State {
        let words = self
            .buffers
            .as_ref()
            .map_or(&[][..], |buffers| buffers.store.get(id));
        self.lent.assign(&self.goal.variant, words)
    }

    fn cheapest_step(&mut self, from: Id, to: Id) -> Option<(OpId, u64)> {
        let Buffers {
            scratch,
            ops,
            store,
        } = self.buffers.as_deref_mut()?;
        let (grounding, task) = (&*self.goal.grounding, &self.goal.grounding.task);
        let (before, after) = (store.get(from), store.get(to));
        self.goal.variant.list_candidates(before, scratch, ops);
        let mut next = crate::task::Packed::from_slice(before);
        let likely = ops
            .iter()
            .filter(|&&op| task.vars.all_hold(&task.ops.effects[op], after));
        let steps = likely.filter_map(|&op| {
            copy_state(before, &mut next);
            let cost = step((grounding, self.is_real), op, (before, &mut next), scratch).ok()??;
            next.iter().eq(after).then_some((op, cost))
        });
        // The bits of a cost sort as it does.
        steps.min_by_key(|&(_, cost)| cost)
    }

    fn grow_in_steps(&mut self) -> bool {
        (self.buffers.as_mut()).is_some_and(|buffers| buffers.store.grow_in_steps().is_some())
    }

    fn bytes(&self) -> usize {
        self.buffers
            .as_ref()
            .map_or(0, |buffers| buffers.store.bytes())
    }
}

impl Drop for Space {
    fn drop(&mut self) {
        if let Some(buffers) = self
            .buffers
            .take_if(|buffers| buffers.store.bytes() <= MOST_BYTES_KEPT)
        {
            self.goal.spares.give_back(buffers);
        }
    }
}
