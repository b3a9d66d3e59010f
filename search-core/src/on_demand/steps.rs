//! Ground steps, as masks and offsets over the words of a state.

use search_model::real::decode;

use super::slots::Slots;
use super::{Declined, Outcome};
use crate::model::{Arithmetic, ObjectId, StepRef};
use crate::task::{Extra, Scratch, Test, When, Write, copy_state};

/// A run of the items of some list.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Run {
    pub start: u32,
    pub end: u32,
}

impl Run {
    /// The items of `list` from `start` on.
    #[inline]
    pub fn since<T>(start: usize, list: &[T]) -> Self {
        Self {
            start: start as u32,
            end: list.len() as u32,
        }
    }

    #[inline]
    pub fn of<T>(self, list: &[T]) -> &[T] {
        &list[self.start as usize..self.end as usize]
    }

    #[inline]
    pub fn ids(self) -> std::ops::Range<u32> {
        self.start..self.end
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// That some bits of a word, as a number, lie in a range. It serves for facts and for numbers.
#[derive(Clone, Copy)]
pub(super) struct Check {
    pub word: u32,
    pub mask: u64,
    pub least: u64,
    pub span: u64,
}

/// Keeps some bits of a word, and adds to them.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub word: u32,
    pub is_real: bool,
    pub keep: u64,
    pub add: i64,
}

/// Where the operator and the arguments of a step begin in [`Steps::labels`].
pub(super) type Label = u32;

/// A step. A goal or a violation is one that changes nothing.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// A copy of the first of its checks, which most often decides.
    pub first: Option<Check>,
    pub checks: Run,
    pub changes: Run,
    /// Its position in [`Steps::extras`], if checks and changes cannot say all.
    pub extra: Option<u32>,
    /// Unless the extra has the cost.
    pub cost: f64,
    /// Where it takes the actor, if anywhere.
    pub to: Option<ObjectId>,
    /// The stop at that place, once a search has been there.
    pub stop: Option<u32>,
    pub label: Label,
    /// It has only part of its precondition. Its blocks are run once that has been met.
    pub is_pending: bool,
}

#[derive(Default)]
pub(super) struct Steps {
    pub all: Vec<Step>,
    pub checks: Vec<Check>,
    pub changes: Vec<Change>,
    pub extras: Vec<Extra>,
    /// For each step, its operator, the number of its arguments, and those.
    pub labels: Vec<u32>,
    pub has_real_costs: bool,
    /// Some condition could fail to evaluate, where the planners would report that.
    pub may_fail: bool,
    /// The operators whose blocks have been run, one bit for each of the first.
    pub called: u128,
}

/// The step that is being put together.
#[derive(Default)]
pub(super) struct Draft {
    /// The parts of the junctions being built.
    pub parts: Vec<Test>,
    /// The conditions of the `if`s around the present effect that depend on the state.
    pub guards: Vec<Test>,
    pub writes: Vec<Write>,
    pub whens: Vec<When>,
    pub leaves: bool,
    pub to: Option<ObjectId>,
    pub scratch: Scratch,
}

/// Sums of integers up to this, over as many steps as a search can take, are exact in an `f64`.
const MOST_WHOLE_COST: i64 = 1 << 28;
/// Likewise, such sums are finite.
const MOST_REAL_COST: f64 = 1e280;

impl Steps {
    pub fn reset(&mut self, has_real_costs: bool) {
        self.all.clear();
        self.checks.clear();
        self.changes.clear();
        self.extras.clear();
        self.labels.clear();
        (self.has_real_costs, self.may_fail, self.called) = (has_real_costs, false, 0);
    }

    #[inline]
    pub fn push(&mut self, step: Step) -> u32 {
        self.all.push(step);
        self.all.len() as u32 - 1
    }

    #[inline]
    pub fn named(&self, label: Label) -> StepRef<'_> {
        let label = &self.labels[label as usize..];
        StepRef {
            operator: label[0],
            args: &label[2..][..label[1] as usize],
        }
    }

    /// A cost, given as an integer or as the word of an `f64`.
    #[inline]
    pub fn cost(&self, word: i64) -> Outcome<f64> {
        match word {
            0.. if self.has_real_costs => Some(decode(word))
                .filter(|&it| it <= MOST_REAL_COST)
                .ok_or(Declined),
            0..=MOST_WHOLE_COST => Ok(word as f64),
            _ => Err(Declined),
        }
    }

    #[inline(always)]
    pub fn passes_checks(&self, step: &Step, state: &[u64]) -> bool {
        let passes =
            |it: &Check| (state[it.word as usize] & it.mask).wrapping_sub(it.least) <= it.span;
        step.first.as_ref().is_none_or(|first| {
            passes(first)
                && (step.checks.start + 1..step.checks.end)
                    .all(|at| passes(&self.checks[at as usize]))
        })
    }

    /// Whether the condition of a step holds.
    #[inline(always)]
    pub fn admits(&self, step: u32, slots: &Slots, state: &[u64]) -> Outcome<bool> {
        let step = &self.all[step as usize];
        match (self.passes_checks(step, state), step.extra) {
            (true, Some(extra)) => {
                (self.extras[extra as usize].test.holds(&slots.vars, state)).or(Err(Declined))
            }
            (passes, _) => Ok(passes),
        }
    }

    /// Takes a step that has passed its checks, and gives its cost if it applies.
    #[inline(always)]
    pub fn take(
        &self,
        step: &Step,
        slots: &Slots,
        (before, after): (&[u64], &mut [u64]),
        scratch: &mut Scratch,
    ) -> Outcome<Option<f64>> {
        copy_state(before, after);
        let mut cost = step.cost;
        if let Some(extra) = step.extra {
            let extra = &self.extras[extra as usize];
            match extra.take_alone(&slots.vars, before, after, scratch) {
                Ok(Some(word)) if extra.cost.is_some() => cost = self.cost(word as i64)?,
                Ok(Some(_)) => {}
                Ok(None) => return Ok(None),
                Err(_) => return Err(Declined),
            }
        }
        for change in step.changes.of(&self.changes) {
            let word = &mut after[change.word as usize];
            let kept = (*word & change.keep) as i64;
            let sum = match change.is_real {
                true => Arithmetic::RealAdd.apply(kept, change.add).ok(),
                false => kept.checked_add(change.add),
            };
            *word = sum.ok_or(Declined)? as u64;
        }
        Ok(Some(cost))
    }

    pub fn bytes(&self) -> usize {
        /// With what it owns.
        const EXTRA_BYTES: usize = 256;
        size_of_val(&*self.all)
            + size_of_val(&*self.checks)
            + size_of_val(&*self.changes)
            + size_of_val(&*self.labels)
            + EXTRA_BYTES * self.extras.len()
    }
}
