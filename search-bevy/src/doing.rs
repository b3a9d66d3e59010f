//! The action under way.

use std::fmt;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

use crate::{ActionEnded, Agent, AgentProblem};

/// The action that an [`Agent`] is carrying out. The [crate's page](crate) has an example.
///
/// The plugin inserts one for each action, and removes it once it has been reported on, or is
/// interrupted. So `Added<Doing<P>>` finds the actions that have just begun. A report changes no
/// state of the problem: the agent goes by what it reads from the world afterwards.
#[derive(Component)]
#[component(storage = "SparseSet", on_discard = end::<P>)]
pub struct Doing<P: AgentProblem> {
    action: P::Action,
    pub(crate) outcome: Option<Outcome>,
    pub(crate) is_committed: bool,
    /// The agent has chosen what to do instead, so this end calls for no new reading.
    pub(crate) is_superseded: bool,
}

/// How an action ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// It was reported as [finished](Doing::finish).
    Finished,
    /// It was reported as [failed](Doing::fail).
    Failed,
    /// An entity among its arguments was despawned.
    TargetGone,
    /// A review chose otherwise, or the agent or its `Doing` was removed.
    Interrupted,
}

impl<P: AgentProblem> Doing<P> {
    pub(crate) fn new(action: P::Action) -> Self {
        Self {
            action,
            outcome: None,
            is_committed: false,
            is_superseded: false,
        }
    }

    /// The action, as the domain's `Action` enum.
    pub fn action(&self) -> &P::Action {
        &self.action
    }

    /// Reports that the action is done. Only the first report counts.
    pub fn finish(&mut self) {
        self.outcome.get_or_insert(Outcome::Finished);
    }

    /// Reports that the action cannot be done. It is given again unless the next reading shows why.
    pub fn fail(&mut self) {
        self.outcome.get_or_insert(Outcome::Failed);
    }

    /// Puts off all reviews until the action has ended, so that none interrupts it.
    pub fn commit(&mut self) {
        self.is_committed = true;
    }

    /// What has been reported, if anything.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }
}

/// Every way in which an action can end comes through here.
fn end<P: AgentProblem>(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(doing) = world.get::<Doing<P>>(entity) else {
        return;
    };
    let action = doing.action.clone();
    let outcome = doing.outcome.unwrap_or(Outcome::Interrupted);
    if !doing.is_superseded
        && let Some(mut agent) = world.get_mut::<Agent<P>>(entity)
    {
        agent.hear(&action, outcome);
    }
    world.trigger(ActionEnded::<P> {
        entity,
        action,
        outcome,
    });
}

impl<P: AgentProblem> fmt::Debug for Doing<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Doing")
            .field("action", &self.action)
            .field("outcome", &self.outcome)
            .finish_non_exhaustive()
    }
}
