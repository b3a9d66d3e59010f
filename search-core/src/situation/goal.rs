//! A goal, ground for one task.

use std::sync::{Arc, OnceLock};

use super::Variant;
use super::moves::Buffers;
use super::sketch::Answer;
use crate::engines::{Cache, Request};
use crate::ground::{Grounding, Meter, Need, ProblemError, Reader, Wishes};
use crate::model::{Condition, Wish};
use crate::support::Spares;
use crate::task::Guard;

#[derive(Debug)]
pub(crate) struct GroundGoal {
    pub variant: Arc<Variant>,
    /// That of the variant.
    pub grounding: Arc<Grounding>,
    pub condition: Condition,
    /// The condition, and that the violations which may last are gone.
    pub guard: Guard,
    pub wishes: Wishes,
    /// The values that the task or the goal reads and that the problem does not give.
    pub needs: Vec<Need>,
    /// Whether some operator may make each fact true. Empty if there are no `needs`.
    pub attainable: Vec<bool>,
    /// Why the problem could not be ground, if this only stands in.
    pub(super) refusal: Option<ProblemError>,
    pub(super) answer: OnceLock<Answer>,
    cache: Cache,
    pub(super) spares: Spares<Buffers>,
}

impl GroundGoal {
    /// Gives `None` if the grounding lacks a rule that the condition or a wish needs.
    pub(super) fn new(
        variant: &Arc<Variant>,
        condition: &Condition,
        wishes: &[Wish],
        meter: &Meter,
    ) -> Result<Option<Self>, ProblemError> {
        let grounding = &variant.grounding;
        let Some((mut guard, mut needs)) = grounding.goal(condition, meter)? else {
            return Ok(None);
        };
        let Some(wishes) = grounding.wishes(wishes, &mut needs, meter)? else {
            return Ok(None);
        };
        let task = &grounding.task;
        if !task.constraints.lasting.is_empty() {
            guard.extend(task.constraints.repairs(&task.vars), &task.vars);
        }
        needs.extend_from_slice(&grounding.needs);
        let mut attainable = Vec::new();
        if !needs.is_empty() {
            let vars = &task.vars;
            attainable.extend((vars.facts.iter()).map(|fact| vars.vars[fact.var as usize].derived));
            for fact in task.ops.ids().flat_map(|op| task.ops.possible_effects(op)) {
                attainable[fact as usize] = true;
            }
        }
        Ok(Some(Self {
            grounding: Arc::clone(grounding),
            condition: condition.clone(),
            variant: Arc::clone(variant),
            guard,
            wishes,
            needs,
            attainable,
            refusal: None,
            answer: OnceLock::new(),
            cache: Cache::default(),
            spares: Spares::default(),
        }))
    }

    #[inline]
    pub(super) fn is_for(&self, condition: &Condition, wishes: &[Wish]) -> bool {
        self.condition == *condition && self.wishes.written == wishes
    }

    #[inline]
    pub fn request<'a>(&'a self, start: &'a [u64]) -> Request<'a> {
        Request {
            grounding: &self.grounding,
            start,
            condition: &self.condition,
            goal: &self.guard,
            wishes: &self.wishes,
            is_edited: self.variant.is_edited(),
            is_searched: false,
            refusal: self.refusal.as_ref(),
            cache: &self.cache,
        }
    }

    /// The error for the first of the `needs`, which is right if nothing has been edited.
    pub(super) fn first_need(&self) -> Result<(), ProblemError> {
        self.grounding.refuse_needs(&self.needs)
    }

    /// Whether it is plain that nothing reached from `start` has this need.
    pub(super) fn is_spared(&self, need: &Need, start: &[u64]) -> bool {
        let task = &self.grounding.task;
        let blocks = |&fact: &u32| !self.attainable[fact as usize] && !task.vars.holds(fact, start);
        matches!(need.reader, Reader::Step(op) if task.ops.pre[op].iter().any(blocks))
    }
}
