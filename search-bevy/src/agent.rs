//! The component that makes an entity plan.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use search_core::{FollowError, NoPlan, Planner, ProblemError};

use crate::mind::Mind;
use crate::{AgentProblem, Doing};

/// Half a second, at 60 frames a second.
const FRAMES_BETWEEN_REVIEWS: u32 = 30;

/// Makes its entity pursue the problems of type `P` that the [plugin](crate::PlanningPlugin)'s
/// system reads for it.
///
/// It reads the world whenever it needs an action, and now and then in between, which is called a
/// *review*. It keeps its plan for as long as that works. Removing or replacing it, or despawning
/// its entity, is safe at any moment, and interrupts its action.
///
/// ```
/// # use search_bevy::prelude::*;
/// # ops! { mod camp { state { fed; } op eat() { add: fed; } } }
/// # problem! { struct Lunch for camp { goal: fed; } }
/// let agent = Agent::<Lunch>::new().planner(Planner::fast()).review_every(10);
/// assert_eq!(agent.status(), Status::Thinking);
/// ```
#[derive(Component)]
#[component(on_discard = interrupt::<P>)]
pub struct Agent<P: AgentProblem> {
    /// Its turn in the queue holds the only other reference.
    pub(crate) mind: Arc<Mutex<Mind<P>>>,
    pub(crate) planner: Option<Planner>,
    pub(crate) frames_between_reviews: Option<u32>,
    /// The frame in which it last read the world.
    pub(crate) read_in: u64,
    pub(crate) need: Need,
    pub(crate) status: Status,
    pub(crate) error: Option<AgentError>,
    pub(crate) plan: Vec<P::Action>,
    pub(crate) goal: Option<(usize, P)>,
    /// The living entities that the plan names.
    pub(crate) watched: Vec<Entity>,
}

/// Why an agent should read the world, from the least pressing reason to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    Nothing,
    Review,
    /// Nothing that it concludes from its last reading may be acted on.
    Reading,
    Restart,
}

/// What an [`Agent`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// It needs an action, and is planning or waiting for its turn to.
    Thinking,
    /// It has a [`Doing`].
    Acting,
    /// Its goals hold, its tasks are done, and no wish is worth pursuing.
    Idle,
    /// It has no plan, for the reason that [`Agent::error`] gives. It tries again at each review.
    Stuck,
}

/// Why an [`Agent`] is stuck.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AgentError {
    /// The plugin's system failed, or could not be run.
    #[error("the world could not be read: {0}")]
    Reading(Arc<BevyError>),
    /// The problem could not be ground, or no plan can start from its state.
    #[error(transparent)]
    Problem(ProblemError),
    /// No plan was found.
    #[error(transparent)]
    NoPlan(NoPlan),
}

impl From<FollowError> for AgentError {
    fn from(error: FollowError) -> Self {
        match error {
            FollowError::Problem(error) => Self::Problem(error),
            FollowError::NoPlan(verdict) => Self::NoPlan(verdict),
            other => Self::NoPlan(search_core::Invalid::message(other).into()),
        }
    }
}

impl<P: AgentProblem> Agent<P> {
    /// An agent that plans as a [`Follower`](search_core::Follower) does, and reviews every 30 frames.
    #[must_use]
    pub fn new() -> Self {
        Self {
            mind: Arc::new(Mutex::new(Mind::new(None))),
            planner: None,
            frames_between_reviews: Some(FRAMES_BETWEEN_REVIEWS),
            read_in: 0,
            need: Need::Reading,
            status: Status::Thinking,
            error: None,
            plan: Vec::new(),
            goal: None,
            watched: Vec::new(),
        }
    }

    /// Plans with this planner, such as `Planner::in_order()` for methods that are priorities.
    #[must_use]
    pub fn planner(mut self, planner: Planner) -> Self {
        (self.planner, self.need) = (Some(planner), Need::Restart);
        self
    }

    /// Reviews when so many frames have passed since it last read the world. With `None`, it
    /// reviews only when it is [told to](Self::review), or when an entity in its plan is despawned.
    #[must_use]
    pub fn review_every(mut self, frames: impl Into<Option<u32>>) -> Self {
        self.frames_between_reviews = frames.into();
        self
    }

    /// Asks for a review, because something has changed. Its action goes on if it is still the one to take.
    pub fn review(&mut self) {
        self.need = self.need.max(Need::Review);
    }

    /// Asks for a review that forgets its plan, its search and its place in its tasks. So it finds
    /// any better plan that has come up, and begins its tasks again.
    pub fn restart(&mut self) {
        self.need = Need::Restart;
    }

    /// What it is about.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether it is planning or waiting for its turn to, be that for an action or for a review.
    pub fn is_planning(&self) -> bool {
        Arc::strong_count(&self.mind) > 1
    }

    /// Why it is stuck.
    pub fn error(&self) -> Option<&AgentError> {
        self.error.as_ref()
    }

    /// Its plan as of its last decision, beginning with the action that it chose then.
    pub fn plan(&self) -> &[P::Action] {
        &self.plan
    }

    /// The position, in its reading, of the problem that this plan is for.
    pub fn goal(&self) -> Option<usize> {
        (self.goal.as_ref().map(|goal| goal.0)).filter(|_| !self.plan.is_empty())
    }

    /// That problem, or with no plan the first of its reading. Its `why_not` explains a stuck agent.
    pub fn problem(&self) -> Option<&P> {
        self.goal.as_ref().map(|goal| &goal.1)
    }
}

/// A panic in a user's Rust block has been reported already, and should not be a second time.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn interrupt<P: AgentProblem>(mut world: DeferredWorld, context: HookContext) {
    (world.commands().entity(context.entity)).try_remove::<Doing<P>>();
}

impl<P: AgentProblem> Default for Agent<P> {
    fn default() -> Self {
        Self::new()
    }
}

impl<P: AgentProblem> fmt::Debug for Agent<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agent")
            .field("status", &self.status)
            .field("plan", &self.plan)
            .field("error", &self.error)
            .finish_non_exhaustive()
    }
}
