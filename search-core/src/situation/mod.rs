//! A ground problem with a start and a goal, both of which can be changed cheaply.

mod goal;
mod kept;
mod moves;
mod named;
mod state;
mod world;

use std::sync::Arc;

pub(crate) use goal::Goal;
pub(crate) use kept::{Kept, lock};
pub use named::NamedStep;
pub use state::State;

use crate::ground::{Meter, ProblemError};
use crate::model::{Condition, Domain, GroundAtom, Instance, Value};
use crate::search::Limits;
use crate::task::{Failure, Packed};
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
    /// Ground for a task that `start` fits.
    pub(crate) goal: Arc<Goal>,
    /// The start may break constraints.
    recovering: bool,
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

    /// Grounds a problem.
    ///
    /// # Errors
    /// Those of [`new`](Self::new), and [`ProblemError::Stopped`].
    ///
    /// # Panics
    /// As [`new`](Self::new) does.
    pub fn within(instance: Instance, limits: &Limits) -> Result<Self, ProblemError> {
        Self::build(instance, limits, false)
    }

    fn build(instance: Instance, limits: &Limits, recovering: bool) -> Result<Self, ProblemError> {
        let (world, goal) = World::new(instance, &Meter::new(limits.watch()))?;
        Self::checked(State::initial(Arc::new(world)), goal, recovering)
    }

    /// The current start and goal as a problem of their own, in a variant of the domain.
    pub(crate) fn rebuilt(
        &self,
        domain: &Arc<Domain>,
        limits: &Limits,
    ) -> Result<Self, ProblemError> {
        Self::build(
            Instance {
                domain: Arc::clone(domain),
                ..self.to_instance()
            },
            limits,
            self.recovering,
        )
    }

    /// The start, as a state of the goal's task.
    #[inline]
    pub(crate) fn packed_start(&self) -> Packed {
        self.start
            .pack(&self.goal.grounding)
            .expect("a situation's start has been evaluated")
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
        &self.goal.condition
    }

    /// The problem with its current start and goal.
    #[must_use]
    pub fn to_instance(&self) -> Instance {
        instance_with(&self.start, self.goal())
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

    /// A copy with another goal, which has no free variables.
    ///
    /// # Errors
    /// Refuses a goal that reads a value that was never given.
    ///
    /// # Panics
    /// May panic on an id or an arity that does not fit this problem.
    pub fn with_condition(&self, goal: Condition) -> Result<Self, ProblemError> {
        let goal = self.start.world.goal_for(&self.start, &goal)?;
        Self::checked(self.start.clone(), goal, self.recovering)
    }

    /// A copy with another start.
    pub(crate) fn restarted(&self, start: &State, recovering: bool) -> Result<Self, ProblemError> {
        Self::checked(start.clone(), self.goal_for(start)?, recovering)
    }

    fn check_owns(&self, state: &State) -> Result<(), ProblemError> {
        Arc::ptr_eq(&self.start.world, &state.world)
            .then_some(())
            .ok_or(ProblemError::ForeignState)
    }

    /// The goal without repairs, ground for a task that `state` fits.
    #[inline]
    fn goal_for(&self, state: &State) -> Result<Arc<Goal>, ProblemError> {
        self.check_owns(state)?;
        if self.goal.repairs.is_empty() && state.fits(&self.goal.grounding) {
            return Ok(Arc::clone(&self.goal));
        }
        state.world.goal_for(state, self.goal())
    }

    /// Makes the checks that building this problem afresh would make.
    #[inline]
    fn checked(start: State, mut goal: Arc<Goal>, recovering: bool) -> Result<Self, ProblemError> {
        let task = &goal.grounding.task;
        if !(goal.needs.is_empty() && task.rules.is_empty() && task.constraints.is_empty()) {
            let repairs = violations(&start, &goal)?;
            match repairs[..] {
                [] => {}
                [first, ..] if !recovering => {
                    return Err(ProblemError::Violated {
                        constraint: goal.grounding.violation_name(first),
                    });
                }
                _ => goal = start.world.repairing(&goal, &repairs)?,
            }
        }
        Ok(Self {
            start,
            goal,
            recovering,
        })
    }
}

/// The violations in `start`, once it is known to give every value that may be read.
fn violations(start: &State, goal: &Goal) -> Result<Vec<u32>, ProblemError> {
    let grounding = &goal.grounding;
    let packed = start.pack(grounding);
    let pressing = goal.needs.iter().filter(|need| {
        !packed
            .as_ref()
            .is_ok_and(|packed| goal.is_spared(need, packed))
    });
    if !start.gives(pressing.map(|need| &need.atom)) {
        // The task serves other starts too. Only a grounding for this one can tell what it reads.
        World::new(instance_with(start, &goal.condition), &Meter::default())?;
    }
    let unevaluable = |place, failure: Failure| ProblemError::Unevaluable {
        place,
        reason: failure.to_string(),
    };
    let packed = packed.map_err(|failure| unevaluable("a derived fact".to_owned(), failure))?;
    let mut found = Vec::new();
    for (violation, index) in grounding.task.constraints.violations.iter().zip(0..) {
        let place = || format!("`never {}`", grounding.violation_name(index));
        if violation
            .holds(&grounding.task.vars, &packed)
            .map_err(|failure| unevaluable(place(), failure))?
        {
            found.push(index);
        }
    }
    Ok(found)
}

fn instance_with(start: &State, goal: &Condition) -> Instance {
    let instance = start.instance();
    Instance {
        name: instance.name.clone(),
        domain: Arc::clone(&instance.domain),
        members: instance.members.clone(),
        init: start.entries(),
        goal: goal.clone(),
        host: Arc::clone(&instance.host),
    }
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
