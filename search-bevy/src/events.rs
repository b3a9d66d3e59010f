//! What observers can hear of an agent.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;

use crate::{AgentError, AgentProblem, Outcome};

/// An agent has been given a [`Doing`](crate::Doing).
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use search_bevy::prelude::*;
/// # ops! { mod camp { state { fed; } op eat() { add: fed; } } }
/// # problem! { struct Lunch for camp { goal: fed; } }
/// # let mut app = bevy_app::App::new();
/// app.add_observer(|started: On<ActionStarted<Lunch>>| {
///     println!("{} begins to {}", started.entity, started.action);
/// });
/// ```
#[derive(EntityEvent, Clone, Debug)]
pub struct ActionStarted<P: AgentProblem> {
    /// The agent.
    pub entity: Entity,
    /// What it is to do.
    pub action: P::Action,
}

/// An action is over. One follows each [`ActionStarted`], before the agent's next.
#[derive(EntityEvent, Clone, Debug)]
pub struct ActionEnded<P: AgentProblem> {
    /// The agent, which may have been despawned.
    pub entity: Entity,
    /// What it was doing.
    pub action: P::Action,
    /// How that ended.
    pub outcome: Outcome,
}

/// An agent has become [idle](crate::Status::Idle).
#[derive(EntityEvent, Clone, Debug)]
pub struct AgentIdle<P: AgentProblem> {
    /// The agent.
    pub entity: Entity,
    pub(crate) problem: PhantomData<P>,
}

/// An agent has become [stuck](crate::Status::Stuck).
#[derive(EntityEvent, Clone, Debug)]
pub struct AgentStuck<P: AgentProblem> {
    /// The agent.
    pub entity: Entity,
    /// Why it has no plan.
    pub error: AgentError,
    pub(crate) problem: PhantomData<P>,
}
