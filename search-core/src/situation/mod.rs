//! A ground problem with a start and a goal, both of which can be changed cheaply.

mod edits;
mod footing;
mod goal;
mod latitude;
mod moves;
mod named;
mod run;
mod scheduling;
mod sketch;
mod space;
mod state;
mod tasks;
#[cfg(test)]
mod tests;
mod transfer;
mod variant;
mod wishes;
mod world;

use std::sync::Arc;

pub(crate) use goal::GroundGoal;
pub use named::NamedStep;
pub(crate) use run::{Run, WORK_PER_EXPANSION};
pub(crate) use scheduling::Scheduling;
pub(crate) use sketch::{Found, Sketch};
pub use state::State;
pub(crate) use variant::Variant;

use crate::ground::{Leniency, Meter, ProblemError};
use crate::lifted::Root;
use crate::model::eval::Violation;
use crate::model::{Condition, Domain, GroundAtom, Instance, Value, Wish};
use crate::search::{Limits, Watch};
use crate::task::Packed;
use footing::Aim;
use variant::Wanted;
use world::World;

/// A planning problem without the user's types: what a `problem!` struct wraps, and what a PDDL
/// task becomes. It is cheap to clone, and clones share their grounding.
///
/// ```
/// # use search_core::prelude::*;
/// # ops! { mod mine { state { gold: i64; } op dig() { set: gold += 10; } } }
/// # problem! { struct Rush for mine { init: gold = 0; goal: gold >= 500; } }
/// let untyped = search_core::Situation::new(Rush::new()?.situation().to_instance())?;
/// assert_eq!(untyped.solve()?.actions()[0].to_string(), "dig");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Situation {
    start: State,
    /// Ground for the start's own variant.
    pub(crate) goal: Aim,
    /// The start may break constraints.
    recovering: bool,
    tasks: Option<Arc<Root>>,
}

impl Situation {
    /// Grounds a problem, within the default limits.
    ///
    /// # Errors
    /// Refuses a start that gives a value twice, lacks one that is read, or breaks a `never`, and
    /// a problem that is too large.
    ///
    /// # Panics
    /// May panic on an id or an arity that does not fit the domain. Neither macros nor PDDL make one.
    pub fn new(instance: Instance) -> Result<Self, ProblemError> {
        Self::within(instance, &Limits::new())
    }

    /// Grounds a problem. Each later grounding, after an edit, keeps to the same limits.
    ///
    /// # Errors
    /// Those of [`new`](Self::new), and [`ProblemError::Stopped`].
    ///
    /// # Panics
    /// As [`new`](Self::new) does.
    pub fn within(instance: Instance, limits: &Limits) -> Result<Self, ProblemError> {
        Self::within_rest(instance, limits, None)
    }

    /// Likewise, when this grounding has only the `rest` of the limits.
    pub(crate) fn within_rest(
        instance: Instance,
        limits: &Limits,
        rest: Option<&Watch>,
    ) -> Result<Self, ProblemError> {
        Self::on(World::unground(instance, limits, Leniency::default(), None).ground(rest)?)
    }

    /// Grounds a problem, with pauses.
    pub(crate) async fn in_slices(
        instance: Instance,
        sketch: Option<Sketch>,
        meter: &Meter,
    ) -> Result<Self, ProblemError> {
        let world = World::unground(instance, &Limits::new(), Leniency::default(), sketch);
        Self::on(world.grounded(meter).await?)
    }

    /// The own start and goal of a problem that is ground.
    fn on(world: World) -> Result<Self, ProblemError> {
        let goal = Arc::clone(&world.footing().goal);
        Self::checked(State::initial(world), goal, false, None)
    }

    /// The current start and goal as a problem of their own, perhaps an easier one.
    pub(crate) fn rebuilt(
        &self,
        domain: &Arc<Domain>,
        leniency: Leniency,
        caller: &Watch,
    ) -> Result<Self, ProblemError> {
        let mut instance = self.to_instance();
        instance.domain = Arc::clone(domain);
        let world = World::unground(instance, &self.start.world().limits, leniency, None);
        let world = world.ground(Some(caller))?;
        let goal = Arc::clone(&world.footing().goal);
        Self::checked(State::initial(world), goal, self.recovering, Some(caller))
    }

    /// The start, as a state of the goal's task.
    #[inline]
    pub(crate) fn packed_start(&self) -> Packed {
        self.start.pack(&self.goal.variant)
    }

    /// The violations that the start has.
    pub(crate) fn violations(&self) -> &[Violation] {
        self.goal.ground().map_or(&[], |goal| &goal.variant.lasting)
    }

    /// The problem as it was first built.
    pub fn instance(&self) -> &Instance {
        self.start.instance()
    }

    /// Where plans begin.
    pub fn start_state(&self) -> &State {
        &self.start
    }

    /// What plans achieve.
    pub fn goal(&self) -> &Condition {
        self.goal.condition()
    }

    /// The problem with its current start, goal and wishes.
    #[must_use]
    pub fn to_instance(&self) -> Instance {
        let mut instance = instance_with(&self.start, self.goal(), self.wishes());
        instance.tasks = self.tasks.as_ref().map(|root| Arc::clone(&root.method));
        if self.goal.is_replaced {
            instance.deadlines.clear();
        }
        instance
    }

    /// The number of ground steps.
    pub fn step_count(&self) -> usize {
        self.goal.grounding.step_count()
    }

    /// Changes what an atom holds in `state`. No constraint is checked.
    ///
    /// # Errors
    /// Refuses a derived fact, a value of the wrong kind, and another problem's state.
    ///
    /// # Panics
    /// May panic on an id or an arity that does not fit this problem.
    pub fn write(
        &self,
        state: &mut State,
        atom: &GroundAtom,
        value: Value,
    ) -> Result<(), ProblemError> {
        self.check_owns(state)?;
        state.write(atom, value)
    }

    /// A copy with another goal, which has no free variables. It has no deadlines.
    ///
    /// # Errors
    /// Refuses a goal that reads a value that was never given.
    ///
    /// # Panics
    /// May panic on an id or an arity that does not fit this problem.
    pub fn with_condition(&self, goal: Condition) -> Result<Self, ProblemError> {
        let mut copy = match self.may_wait_with(&goal) {
            true => Self {
                goal: Aim::pending(self.start.world(), goal),
                ..self.clone()
            },
            false => self.redirected(&goal, None)?,
        };
        copy.goal.is_replaced = true;
        Ok(copy)
    }

    /// A copy with another goal and the same deadlines, ground within a caller's limits too.
    pub(crate) fn redirected(
        &self,
        goal: &Condition,
        caller: Option<&Watch>,
    ) -> Result<Self, ProblemError> {
        let wanted = Wanted::new(&self.start.edits, &[]);
        let goal = self
            .start
            .world()
            .goal_for(&wanted, goal, self.wishes(), caller)?;
        Ok(Self::checked(self.start.clone(), goal, self.recovering, caller)?.with_demands_of(self))
    }

    /// A copy with another start, ground within a caller's limits too.
    pub(crate) fn restarted(
        &self,
        start: &State,
        recovering: bool,
        caller: Option<&Watch>,
    ) -> Result<Self, ProblemError> {
        self.check_owns(start)?;
        if self.goal.ground().is_none() {
            if start.is_initial() {
                return Ok(Self {
                    recovering,
                    ..self.clone()
                });
            }
            self.goal.refusal.clone().map_or(Ok(()), Err)?;
        }
        let variant = &self.goal.variant;
        let goal =
            match start.edits.is_empty() && !variant.is_edited() && variant.lasting.is_empty() {
                true => Arc::clone(&self.goal),
                false => (start.world()).goal_for(
                    &Wanted::new(&start.edits, &[]),
                    self.goal(),
                    self.wishes(),
                    caller,
                )?,
            };
        Ok(Self::checked(start.clone(), goal, recovering, caller)?.with_demands_of(self))
    }

    /// Gives it the tasks and the deadlines of another copy of its problem.
    #[inline]
    fn with_demands_of(mut self, other: &Self) -> Self {
        self.tasks.clone_from(&other.tasks);
        self.goal.is_replaced = other.goal.is_replaced;
        self
    }

    /// Whether `state` is its start, and of the same problem.
    pub(crate) fn starts_at(&self, state: &State) -> bool {
        self.check_owns(state).is_ok() && self.start == *state
    }

    pub(crate) fn check_owns(&self, state: &State) -> Result<(), ProblemError> {
        Arc::ptr_eq(self.start.world(), state.world())
            .then_some(())
            .ok_or(ProblemError::ForeignState)
    }

    /// Makes the checks that building this problem afresh would make.
    #[inline]
    fn checked(
        start: State,
        mut goal: Arc<GroundGoal>,
        recovering: bool,
        caller: Option<&Watch>,
    ) -> Result<Self, ProblemError> {
        if !(goal.needs.is_empty() && goal.grounding.task.constraints.is_empty()) {
            let broken = violations(&start, &goal, caller)?;
            match &broken[..] {
                [] => {}
                [first, ..] if !recovering => {
                    let constraint = start.instance().violation_name(first);
                    return Err(ProblemError::Violated { constraint });
                }
                _ => {
                    let wanted = Wanted::new(&start.edits, &broken);
                    goal = start.world().goal_for(
                        &wanted,
                        &goal.condition,
                        &goal.wishes.written,
                        caller,
                    )?;
                }
            }
        }
        Ok(Self {
            tasks: start.world().tasks.clone(),
            start,
            goal: goal.into(),
            recovering,
        })
    }
}

/// The violations in `start`, once it is known to give every value that may be read.
fn violations(
    start: &State,
    goal: &GroundGoal,
    caller: Option<&Watch>,
) -> Result<Vec<Violation>, ProblemError> {
    let (grounding, packed) = (&goal.grounding, start.pack(&goal.variant));
    let pressing = (goal.needs.iter()).filter(|need| !goal.is_spared(need, &packed));
    if !start.gives(pressing.map(|need| &need.atom)) {
        // The task serves other starts too. Only a grounding for this one can tell what it reads.
        let (instance, world) = (
            instance_with(start, &goal.condition, &goal.wishes.written),
            start.world(),
        );
        World::unground(instance, &world.limits, world.leniency.clone(), None).ground(caller)?;
    }
    let (task, mut found) = (&grounding.task, Vec::new());
    for (test, at) in task.constraints.violations.iter().zip(0..) {
        let unevaluable = |failure| ProblemError::Unevaluable {
            place: format!(
                "`never {}`",
                start.instance().violation_name(&grounding.violation(at))
            ),
            reason: task.rules.cause(failure, &task.vars, &packed).to_string(),
        };
        if test.holds(&task.vars, &packed).map_err(unevaluable)? {
            found.push(grounding.violation(at));
        }
    }
    Ok(found)
}

fn instance_with(start: &State, goal: &Condition, wishes: &[Wish]) -> Instance {
    let mut instance = start.instance().restated(start.entries(), goal.clone());
    instance.wishes = wishes.to_vec();
    instance
}

impl std::fmt::Debug for Situation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let goal = self.instance().condition_name(self.goal(), &[], &[]);
        f.debug_struct(&self.instance().name)
            .field("start", &self.start)
            .field("goal", &format_args!("{goal}"))
            .finish()
    }
}
