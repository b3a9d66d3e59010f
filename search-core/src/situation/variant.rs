//! A grounding for the states that have certain edits.
//!
//! Many variants may be able to hold a state, but only one is the state's own, and plans begin in
//! that. It depends on the state and the goal alone, so what was planned before changes no plan.

use std::sync::{Arc, OnceLock};

use super::edits::{Edits, Entries};
use super::latitude::{Group, Groups};
use super::world::World;
use crate::ground::{Content, Grounding, Meter, ProblemError, Reader, Request, Slot, key};
use crate::model::eval::Violation;
use crate::model::{Condition, GroundAtom, Value, Wish};
use crate::task::sieve::Sieve;
use crate::task::{OpId, Scratch};

/// Letting groups vary may multiply a problem's steps by this, and add this many. Beyond that,
/// every edit is a constant.
const GROWTH: (usize, usize) = (2, 256);

#[derive(Debug)]
pub(crate) struct Variant {
    pub grounding: Arc<Grounding>,
    /// The edited atoms that are constants here.
    pinned: Arc<Entries>,
    /// The atoms that vary although no operator writes them. If there are none, all were refused.
    groups: Groups,
    /// The entries for written atoms that it was ground from. It holds all that they lead to.
    seeds: Entries,
    /// The violations that may last.
    pub(super) lasting: Vec<Violation>,
    /// The slots that steps may give a value which the first layout cannot hold.
    pub(super) spilling: Vec<u32>,
    /// Made for the first `Search`.
    sieve: OnceLock<Option<Sieve>>,
}

/// What makes a variant a start's own.
pub(super) struct Wanted<'a> {
    edits: &'a Edits,
    lasting: &'a [Violation],
    groups: Groups,
    pinned: usize,
}

impl<'a> Wanted<'a> {
    #[inline]
    pub fn new(edits: &'a Edits, lasting: &'a [Violation]) -> Self {
        let (mut groups, mut pinned) = (Groups::new(), edits.fixed.len());
        // What is a reason for a violation depends on which facts are unchanging.
        if pinned > 0 && lasting.is_empty() {
            for group in edits.world.groups(&edits.fixed).flatten() {
                pinned -= 1;
                if let Err(at) = groups.binary_search(&group) {
                    groups.insert(at, group);
                }
            }
        }
        Self {
            edits,
            lasting,
            groups,
            pinned,
        }
    }

    #[inline]
    pub fn is(&self, variant: &Variant) -> bool {
        let moving = &self.edits.moving;
        let is_here = |(atom, seed): (&GroundAtom, &Value)| {
            (moving.get(atom)).is_some_and(|value| value == seed || seed.word().is_some())
        };
        (variant.groups.is_empty()
            || variant.groups == self.groups && variant.pinned.len() == self.pinned)
            && variant.lasting == self.lasting
            && variant.holds(self.edits)
            && variant.seeds.iter().all(is_here)
    }

    /// Grounds it, with rules for what a goal and its wishes read.
    pub async fn ground(
        &self,
        goal: (&Condition, &[Wish]),
        meter: &Meter,
    ) -> Result<Variant, ProblemError> {
        let Edits { world, fixed, .. } = self.edits;
        if !self.groups.is_empty() {
            let entries = fixed.iter().zip(world.groups(fixed));
            let pinned = entries.filter(|(_, group)| group.is_none());
            let pinned = pinned.map(|((atom, &value), _)| (atom.clone(), value));
            let most_steps = GROWTH.0 * world.first().grounding.reached_steps + GROWTH.1;
            let pinned = Arc::new(pinned.collect());
            match (self.ground_with(&self.groups, pinned, goal, most_steps, meter)).await {
                Ok(variant) if !variant.lacks_values() => return Ok(variant),
                Err(stopped @ ProblemError::Stopped(_)) => return Err(stopped),
                _ => {}
            }
        }
        (self.ground_with(&[], Arc::clone(fixed), goal, usize::MAX, meter)).await
    }

    async fn ground_with(
        &self,
        groups: &[Group],
        pinned: Arc<Entries>,
        (goal, wishes): (&Condition, &[Wish]),
        most_steps: usize,
        meter: &Meter,
    ) -> Result<Variant, ProblemError> {
        let Edits { world, moving, .. } = self.edits;
        let layout = world.first().grounding.layout.clone();
        let mut seeds: Vec<_> = moving.clone().into_iter().collect();
        groups
            .iter()
            .for_each(|group| world.list(group, &mut seeds));
        let request = Request {
            seeds: &seeds,
            goal: Some(goal),
            wishes,
            lasting: self.lasting,
            leniency: &world.leniency,
            calls: &world.calls,
            most_steps,
        };
        let edited = (!pinned.is_empty()).then(|| world.given().edited(pinned.iter()));
        let given = edited.as_ref().unwrap_or(world.given());
        let grounding = Grounding::new(&world.instance, given, layout, &request, meter).await?;
        Ok(Variant {
            spilling: spilling(world, &grounding),
            grounding: Arc::new(grounding),
            pinned,
            groups: groups.into(),
            seeds: moving.clone(),
            lasting: self.lasting.to_vec(),
            sieve: OnceLock::new(),
        })
    }
}

impl Variant {
    /// The problem as it was built.
    pub(super) fn first(grounding: Grounding) -> Self {
        Self {
            grounding: Arc::new(grounding),
            pinned: Arc::default(),
            groups: Groups::new(),
            seeds: Entries::new(),
            lasting: Vec::new(),
            spilling: Vec::new(),
            sieve: OnceLock::new(),
        }
    }

    #[inline]
    pub(super) fn sieve(&self) -> Option<&Sieve> {
        (self.sieve.get_or_init(|| Sieve::new(&self.grounding.task))).as_ref()
    }

    /// Replaces `ops` with the operators that may apply, in order. Their plain preconditions hold.
    #[inline]
    pub(super) fn list_candidates(
        &self,
        state: &[u64],
        scratch: &mut Scratch,
        ops: &mut Vec<OpId>,
    ) {
        if let Some(Some(sieve)) = self.sieve.get() {
            ops.clear();
            sieve.for_each_candidate(state, |op| ops.push(op));
        } else {
            self.grounding.task.candidates(state, scratch, ops);
            ops.sort_unstable();
        }
    }

    /// Whether its task is right for the states that have these edits.
    #[inline]
    pub(super) fn holds(&self, edits: &Edits) -> bool {
        if edits.is_empty() {
            return self.pinned.is_empty();
        }
        let has_room = |(atom, &value): (&GroundAtom, &Value)| {
            let atom = key(atom.symbol, &atom.args);
            self.grounding.layout.place(&atom, value).is_some()
        };
        let holds_fixed = if self.groups.is_empty() {
            // This is quick if they are one allocation.
            self.pinned == edits.fixed
        } else {
            (self.pinned.iter()).all(|(atom, value)| edits.fixed.get(atom) == Some(value))
                && (edits.fixed.iter())
                    .all(|edit| self.pinned.contains_key(edit.0) || has_room(edit))
        };
        holds_fixed && edits.moving.iter().all(has_room)
    }

    /// The edits that have a place in its states.
    #[inline]
    pub(super) fn varying<'e>(
        &self,
        edits: &'e Edits,
    ) -> impl Iterator<Item = (&'e GroundAtom, &'e Value)> {
        let fixed = (!self.groups.is_empty()).then(|| edits.fixed.iter());
        fixed.unwrap_or_default().chain(&edits.moving)
    }

    /// Whether it differs in any way from the problem as it was built.
    #[inline]
    pub fn is_edited(&self) -> bool {
        !(self.pinned.is_empty() && self.groups.is_empty() && self.seeds.is_empty())
    }

    fn lacks_values(&self) -> bool {
        let mut readers = self.grounding.needs.iter().map(|need| need.reader);
        readers.any(|reader| matches!(reader, Reader::Step(_) | Reader::Constraint(_)))
    }
}

fn spilling(world: &World, grounding: &Grounding) -> Vec<u32> {
    let (first, layout) = (&world.first().grounding.layout, &grounding.layout);
    let values = |slot: &Slot| match &slot.content {
        Content::Object { values } => values.len(),
        _ => 0,
    };
    let spills = |&slot: &u32| match first.slots.get(slot as usize) {
        Some(old) => values(&layout.slots[slot as usize]) > values(old),
        None => grounding.is_written(layout.atoms.lists[slot][0]),
    };
    (0..layout.slots.len() as u32).filter(spills).collect()
}
