//! What all copies of a problem share: its first grounding, and the goals that were used last.
//!
//! Those are only a cache. Nothing that is planned depends on what it holds, and nothing is ground
//! while it is locked.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashSet;

use super::edits::{Edits, Entries};
use super::footing::Footing;
use super::latitude::{Group, Latitude};
use super::sketch::Sketch;
use super::variant::{Variant, Wanted};
use super::{GroundGoal, tasks};
use crate::ground::{CallRecord, Given, Leniency, Meter, ProblemError, finish};
use crate::lifted::{Library, Root};
use crate::model::{Condition, GroundAtom, Instance, SymbolKind, Value, Wish};
use crate::pace::apart;
use crate::search::{Limits, Watch};
use crate::support::lock;

/// How many goals keep their ground forms and their tables.
const GOALS_KEPT: usize = 128;
/// Their groundings may take this many bytes, or this many times those of the first.
const MOST_KEPT: (usize, usize) = (64 << 20, 3);

#[derive(Debug)]
pub(super) struct World {
    pub instance: Arc<Instance>,
    pub footing: OnceLock<Footing>,
    pub sketch: OnceLock<Option<Sketch>>,
    pub leniency: Leniency,
    pub calls: CallRecord,
    /// Each later grounding has them anew.
    pub limits: Limits,
    latitude: OnceLock<Latitude>,
    pub tasks: Option<Arc<Root>>,
    /// What planning with tasks runs on.
    pub library: OnceLock<Library>,
    /// The most recently used is in front.
    goals: Mutex<VecDeque<Arc<GroundGoal>>>,
}

impl World {
    pub fn unground(
        instance: Instance,
        limits: &Limits,
        mut leniency: Leniency,
        sketch: Option<Sketch>,
    ) -> Self {
        if instance.tasks.is_some() {
            leniency.skips_operators = tasks::stays_lifted(&instance);
        }
        Self {
            tasks: instance.tasks.clone().map(Root::new),
            instance: Arc::new(instance),
            footing: OnceLock::new(),
            sketch: sketch.map_or_else(OnceLock::new, |sketch| Some(sketch).into()),
            leniency,
            calls: CallRecord::default(),
            limits: limits.clone(),
            latitude: OnceLock::new(),
            library: OnceLock::new(),
            goals: Mutex::default(),
        }
    }

    /// Grounds it, and refuses it if it reads a value that it does not give.
    pub async fn grounded(mut self, meter: &Meter) -> Result<Self, ProblemError> {
        if self.tasks.is_some() {
            tasks::refuse_time(&self.instance)?;
        }
        let footing = Footing::new(&self.instance, &self.leniency, &self.calls, meter);
        self.footing = apart(footing).await?.into();
        Ok(self)
    }

    /// Runs [`grounded`](Self::grounded) to its end, within a caller's limits too.
    pub fn ground(self, caller: Option<&Watch>) -> Result<Self, ProblemError> {
        let meter = &Meter::with_grace(&self.limits, caller);
        finish(meter, self.grounded(meter))
    }

    #[inline]
    pub fn given(&self) -> &Given {
        &self.footing().given
    }

    #[inline]
    pub fn first(&self) -> &Arc<Variant> {
        &self.footing().first
    }

    /// What an atom holds in the problem as it was built.
    pub fn initial(&self, atom: &[u32]) -> Option<Value> {
        let is_fact = self.instance.domain.symbol(atom[0]).kind == SymbolKind::Fact;
        self.given()
            .get(atom)
            .or(is_fact.then_some(Value::Truth(false)))
    }

    fn latitude(&self) -> &Latitude {
        (self.latitude).get_or_init(|| Latitude::new(&self.instance, self.given()))
    }

    /// See [`Latitude::groups`].
    pub fn groups<'a>(&'a self, edits: &'a Entries) -> impl Iterator<Item = Option<Group>> {
        self.latitude().groups(&self.instance, self.given(), edits)
    }

    /// See [`Latitude::list`].
    pub fn list(&self, group: &Group, seeds: &mut Vec<(GroundAtom, Value)>) {
        (self.latitude()).list(group, &self.instance, self.given(), seeds);
    }

    /// The first variant, or else a kept one, that is `wanted`.
    pub fn variant(&self, wanted: impl Fn(&Variant) -> bool) -> Option<Arc<Variant>> {
        self.check_footing().ok()?;
        if wanted(self.first()) {
            return Some(Arc::clone(self.first()));
        }
        let goals = lock(&self.goals);
        let mut variants = goals.iter().map(|goal| &goal.variant);
        variants.find(|variant| wanted(variant)).cloned()
    }

    /// The goal `condition`, ground for the wanted variant.
    pub fn goal_for(
        &self,
        wanted: &Wanted,
        condition: &Condition,
        wishes: &[Wish],
        caller: Option<&Watch>,
    ) -> Result<Arc<GroundGoal>, ProblemError> {
        self.check_footing()?;
        if let Some(goal) =
            self.recall(|goal| goal.is_for(condition, wishes) && wanted.is(&goal.variant))
        {
            return Ok(goal);
        }
        let meter = Meter::with_grace(&self.limits, caller);
        // Rules for another goal would slow this one, and could change its plan.
        let shared =
            self.variant(|variant| !variant.grounding.has_rules_for_goal && wanted.is(variant));
        if let Some(variant) = shared
            && let Some(goal) = GroundGoal::new(&variant, condition, wishes, &meter)?
        {
            return Ok(self.remember(goal));
        }
        meter.check().map_err(ProblemError::Stopped)?;
        let variant = Arc::new(finish(&meter, wanted.ground((condition, wishes), &meter))?);
        let goal = GroundGoal::new(&variant, condition, wishes, &meter)?
            .expect("its rules were asked for");
        Ok(self.remember(goal))
    }

    /// The goal `condition`, ground for any task that is right for states with these edits.
    pub fn any_goal_for(
        &self,
        edits: &Edits,
        condition: &Condition,
        wishes: &[Wish],
    ) -> Result<Arc<GroundGoal>, ProblemError> {
        self.check_footing()?;
        self.recall(|goal| goal.is_for(condition, wishes) && goal.variant.holds(edits))
            .map_or_else(
                || self.goal_for(&Wanted::new(edits, &[]), condition, wishes, None),
                Ok,
            )
    }

    #[inline]
    fn recall(&self, is_it: impl Fn(&GroundGoal) -> bool) -> Option<Arc<GroundGoal>> {
        let own = &self.footing().goal;
        if is_it(own) {
            return Some(Arc::clone(own));
        }
        let mut goals = lock(&self.goals);
        let at = goals.iter().position(|goal| is_it(goal))?;
        let goal = goals.remove(at)?;
        goals.push_front(Arc::clone(&goal));
        Some(goal)
    }

    fn remember(&self, goal: GroundGoal) -> Arc<GroundGoal> {
        let (goal, first) = (Arc::new(goal), &self.first().grounding);
        let mut room = MOST_KEPT.0.max(MOST_KEPT.1 * first.bytes());
        let mut counted = FxHashSet::default();
        let mut fits = |other: &&Arc<GroundGoal>| {
            let grounding = &other.grounding;
            if !Arc::ptr_eq(grounding, first) && counted.insert(Arc::as_ptr(grounding)) {
                room = room.saturating_sub(grounding.bytes());
            }
            room > 0
        };
        // These are freed once the lock has been let go.
        let _forgotten = {
            let mut goals = lock(&self.goals);
            goals.push_front(Arc::clone(&goal));
            let kept = goals.iter().take(GOALS_KEPT).take_while(&mut fits).count();
            goals.drain(kept.max(1)..).collect::<Vec<_>>()
        };
        goal
    }
}
