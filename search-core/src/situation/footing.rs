//! A problem's first grounding, which a light problem makes only when something needs it.

use std::ops::Deref;
use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use super::GroundGoal;
use super::edits::Edits;
use super::sketch::Answer;
use super::variant::{Variant, Wanted};
use super::world::World;
use crate::ground::{
    CallRecord, Given, Grounding, Layout, Leniency, Meter, ProblemError, Request, finish,
};
use crate::job::Control;
use crate::model::{Condition, Domain, Instance};
use crate::pace::{QUANTUM, apart};
use crate::search::Limits;

#[derive(Debug)]
pub(super) struct Footing {
    pub given: Given,
    pub first: Arc<Variant>,
    /// The problem's own goal.
    pub goal: Arc<GroundGoal>,
}

impl Footing {
    /// Grounds a problem, and refuses it if it reads a value that it does not give.
    pub async fn new(
        instance: &Arc<Instance>,
        leniency: &Leniency,
        calls: &CallRecord,
        meter: &Meter,
    ) -> Result<Self, ProblemError> {
        let given = Given::new(instance, &meter.pace).await?;
        let request = Request {
            seeds: &[],
            goal: None,
            wishes: &[],
            lasting: &[],
            leniency,
            calls,
            most_steps: usize::MAX,
        };
        let grounding = Grounding::new(instance, &given, Layout::default(), &request, meter);
        let first = Arc::new(Variant::first(grounding.await?));
        let goal = GroundGoal::new(&first, &instance.goal, &instance.wishes, meter)?
            .expect("its rules were asked for");
        goal.first_need()?;
        let goal = Arc::new(goal);
        Ok(Self { given, first, goal })
    }

    /// Stands in for a grounding that failed after `new` had returned. States can still be read and
    /// edited, and whatever needs the steps gives the error.
    #[cold]
    fn refusing(instance: &Instance, error: ProblemError) -> Self {
        let mut domain = Domain::new(&instance.domain.name);
        domain.types.clone_from(&instance.domain.types);
        domain.symbols.clone_from(&instance.domain.symbols);
        domain.costs = instance.domain.costs;
        let mut bare = instance.restated(instance.init.clone(), Condition::TRUE);
        bare.domain = Arc::new(domain);
        let meter = &Meter::with_grace(&Limits::new().memory_limit(usize::MAX), None);
        let (bare, leniency, calls) = (Arc::new(bare), Leniency::default(), CallRecord::default());
        let footing = finish(meter, apart(Self::new(&bare, &leniency, &calls, meter)));
        let mut footing = footing.expect("a start that has been checked needs no grounding");
        let goal = Arc::get_mut(&mut footing.goal).expect("it is not shared yet");
        goal.refusal = Some(error);
        footing
    }
}

impl World {
    #[inline]
    pub fn footing(&self) -> &Footing {
        self.footing.get().unwrap_or_else(|| self.ground_now())
    }

    #[inline]
    pub fn is_ground(&self) -> bool {
        self.footing.get().is_some()
    }

    /// Fails if the problem could not be ground.
    #[inline]
    pub fn check_footing(&self) -> Result<(), ProblemError> {
        self.footing().goal.refusal.clone().map_or(Ok(()), Err)
    }

    #[cold]
    fn ground_now(&self) -> &Footing {
        self.footing.get_or_init(|| {
            let meter = &Meter::with_grace(&self.limits, None);
            self.settled(finish(meter, self.grounding(meter)))
        })
    }

    fn grounding<'a>(
        &'a self,
        meter: &'a Meter,
    ) -> impl Future<Output = Result<Footing, ProblemError>> + Send + 'a {
        apart(Footing::new(
            &self.instance,
            &self.leniency,
            &self.calls,
            meter,
        ))
    }

    fn settled(&self, outcome: Result<Footing, ProblemError>) -> Footing {
        outcome.unwrap_or_else(|error| Footing::refusing(&self.instance, error))
    }

    /// Grounds it in the slices of a run, and under that run's limits too.
    pub async fn ground_for(&self, control: &Control) {
        if self.is_ground() {
            return;
        }
        // The clock runs between slices, so only the run's own limit on time applies.
        let meter = Meter::with_grace(&Limits::new().memory_limit(self.limits.memory), None);
        let mut grounding = pin!(self.grounding(&meter));
        let outcome = loop {
            if let Poll::Ready(outcome) = meter.pace.resume(grounding.as_mut()) {
                break outcome;
            }
            control.grounding_work.fetch_add(QUANTUM, Relaxed);
            control.pace.set_bytes(meter.pace.bytes());
            control.pace.pause().await;
        };
        control.pace.set_bytes(0);
        self.footing.get_or_init(|| self.settled(outcome));
    }
}

/// A situation's goal, ground for its start.
#[derive(Clone)]
pub(crate) struct Aim {
    held: Held,
    /// It was set after the problem was built, though it may equal the problem's own.
    pub(super) is_replaced: bool,
}

#[derive(Clone)]
enum Held {
    Ground(Arc<GroundGoal>),
    /// The problem's own goal, for its own start. To look at it grounds the problem.
    Own(Arc<World>),
    /// Likewise for another goal.
    Pending(Arc<Pending>),
}

struct Pending {
    world: Arc<World>,
    condition: Condition,
    answer: OnceLock<Answer>,
    ground: OnceLock<Arc<GroundGoal>>,
}

impl Pending {
    #[cold]
    fn ground(&self) -> Arc<GroundGoal> {
        let (world, edits) = (&self.world, &Edits::of(Arc::clone(&self.world)));
        let goal = world.goal_for(&Wanted::new(edits, &[]), &self.condition, &[], None);
        goal.unwrap_or_else(|error| Footing::refusing(&world.instance, error).goal)
    }
}

impl Aim {
    #[inline]
    fn of(held: Held) -> Self {
        let is_replaced = false;
        Self { held, is_replaced }
    }

    pub(super) fn own(world: &Arc<World>) -> Self {
        Self::of(Held::Own(Arc::clone(world)))
    }

    pub(super) fn pending(world: &Arc<World>, condition: Condition) -> Self {
        Self::of(Held::Pending(Arc::new(Pending {
            world: Arc::clone(world),
            condition,
            answer: OnceLock::new(),
            ground: OnceLock::new(),
        })))
    }

    #[inline]
    pub(super) fn condition(&self) -> &Condition {
        match &self.held {
            Held::Ground(goal) => &goal.condition,
            Held::Own(world) => &world.instance.goal,
            Held::Pending(pending) => &pending.condition,
        }
    }

    /// What a search on demand for it, from the problem's own start, came to.
    #[inline]
    pub(super) fn answer<'a>(&'a self, for_own: &'a OnceLock<Answer>) -> &'a OnceLock<Answer> {
        match &self.held {
            Held::Ground(goal) => &goal.answer,
            Held::Own(_) => for_own,
            Held::Pending(pending) => &pending.answer,
        }
    }

    /// The ground goal, if it was made for this situation.
    #[inline]
    pub(super) fn ground(&self) -> Option<&Arc<GroundGoal>> {
        match &self.held {
            Held::Ground(goal) => Some(goal),
            Held::Own(_) | Held::Pending(_) => None,
        }
    }
}

impl From<Arc<GroundGoal>> for Aim {
    #[inline]
    fn from(goal: Arc<GroundGoal>) -> Self {
        Self::of(Held::Ground(goal))
    }
}

impl Deref for Aim {
    type Target = Arc<GroundGoal>;

    #[inline]
    fn deref(&self) -> &Arc<GroundGoal> {
        match &self.held {
            Held::Ground(goal) => goal,
            Held::Own(world) => &world.footing().goal,
            Held::Pending(pending) => pending.ground.get_or_init(|| pending.ground()),
        }
    }
}
