//! The plugin, and the systems that find the agents who need a turn.

use std::sync::{Arc, Mutex};

use bevy_app::{App, FixedLast, Plugin, PreUpdate};
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;

use crate::agent::{Need, lock};
use crate::budget::{Turns, take_turns};
use crate::reading::targets;
use crate::turn::AgentTurn;
use crate::{Agent, AgentProblem, Doing, Outcome, PlanningBudget, PlanningStats, Reading};

/// Runs the user's system for an agent.
pub(crate) type Reader<P> = Arc<dyn Fn(&mut World, Entity) -> Result<Reading<P>> + Send + Sync>;
type Registration<P> = Box<dyn FnOnce(&mut World) -> Reader<P> + Send>;

/// Plans for each [`Agent<P>`]. Add one for each problem type. The [crate's page](crate) has an example.
pub struct PlanningPlugin<P>(Mutex<Option<Registration<P>>>);

/// The plugins' systems in `PreUpdate`, in their order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlanningSystems {
    /// Ends the actions that were reported on, or whose targets are gone. It also runs in
    /// `FixedLast`, so that no fixed step sees an action that the step before has finished.
    EndActions,
    /// Finds the agents that need to read the world.
    Queue,
    /// Reads the world, plans and starts actions, for as long as the budget lasts.
    Plan,
}

impl<P: AgentProblem> PlanningPlugin<P> {
    /// `read` is a system that takes an agent's entity as `In<Entity>`, and returns a `Result` of its
    /// problem, or of another kind of [`Reading`]. An error leaves that agent stuck until its next review.
    pub fn new<R: Into<Reading<P>> + 'static, M>(
        read: impl IntoSystem<In<Entity>, Result<R>, M>,
    ) -> Self {
        let system = Box::new(IntoSystem::into_system(read));
        let register = |world: &mut World| -> Reader<P> {
            let id = world.register_boxed_system(system);
            Arc::new(move |world, agent| Ok(world.run_system_with(id, agent)??.into()))
        };
        Self(Mutex::new(Some(Box::new(register))))
    }
}

impl<P: AgentProblem> Plugin for PlanningPlugin<P> {
    fn build(&self, app: &mut App) {
        use PlanningSystems::{EndActions, Plan, Queue};
        if !app.world().contains_resource::<Turns>() {
            app.init_resource::<Turns>()
                .init_resource::<PlanningBudget>()
                .init_resource::<PlanningStats>()
                .configure_sets(PreUpdate, (EndActions, Queue, Plan).chain())
                .add_systems(PreUpdate, take_turns.in_set(Plan));
        }
        let register = lock(&self.0).take().expect("a plugin is built once");
        let reader = register(app.world_mut());
        let queue = move |agents: Agents<P>, entities: &Entities, turns: ResMut<Turns>| {
            queue_turns(&reader, agents, entities, turns);
        };
        app.add_systems(FixedLast, end_actions::<P>.in_set(EndActions))
            .add_systems(PreUpdate, end_actions::<P>.in_set(EndActions))
            .add_systems(PreUpdate, queue.in_set(Queue));
    }
}

fn end_actions<P: AgentProblem>(
    mut agents: Query<(Entity, &Agent<P>, &mut Doing<P>)>,
    entities: &Entities,
    mut commands: Commands,
) {
    for (entity, agent, mut doing) in &mut agents {
        let is_gone = |it: &&Entity| !entities.contains_spawned(**it);
        let mut gone = agent.watched.iter().filter(is_gone);
        if doing.outcome.is_none() && gone.any(|&it| targets(doing.action()).any(|own| own == it)) {
            doing.outcome = Some(Outcome::TargetGone);
        }
        if doing.outcome.is_some() {
            commands.entity(entity).try_remove::<Doing<P>>();
        }
    }
}

type Agents<'w, 's, P> = Query<'w, 's, (Entity, &'static mut Agent<P>, Option<&'static Doing<P>>)>;

fn queue_turns<P: AgentProblem>(
    reader: &Reader<P>,
    mut agents: Agents<P>,
    entities: &Entities,
    mut turns: ResMut<Turns>,
) {
    for (entity, mut agent, doing) in &mut agents {
        if doing.is_some_and(|doing| doing.is_committed) {
            continue;
        }
        // `Changed<Agent<P>>` should mean that it has decided something.
        let agent = agent.bypass_change_detection();
        let age = turns.frame.saturating_sub(agent.read_in);
        if (agent.frames_between_reviews).is_some_and(|frames| age >= frames.into())
            || (agent.watched.iter()).any(|&it| !entities.contains_spawned(it))
        {
            agent.review();
        }
        if agent.need != Need::Nothing && !agent.is_planning() {
            let turn = AgentTurn::new(entity, agent, reader);
            turns.queue.push_back(Box::new(turn));
        }
    }
}
