//! One agent's way from a reading of the world to a decision.
//!
//! The user's system and observers run in the middle of it, and may despawn or replace anything.
//! So the agent is looked up anew after each of them.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use search_core::NoPlan;

use crate::agent::{Need, lock};
use crate::budget::{Progress, Turn};
use crate::mind::{Answer, Mind};
use crate::plugin::Reader;
use crate::reading::targets;
use crate::{ActionStarted, AgentIdle, AgentStuck};
use crate::{Agent, AgentError, AgentProblem, Doing, Outcome, Status};

pub(crate) struct AgentTurn<P: AgentProblem> {
    entity: Entity,
    mind: Arc<Mutex<Mind<P>>>,
    reader: Reader<P>,
    /// How often it has read the world.
    readings: u32,
    /// It has checked an answer from an earlier frame against a new reading. Doing so every time
    /// would never end for a problem that takes several frames to ground.
    has_confirmed: bool,
    /// Entities that were gone before its last reading, so that the problem names them on purpose.
    known_gone: Vec<Entity>,
}

impl<P: AgentProblem> Agent<P> {
    pub(crate) fn hear(&mut self, action: &P::Action, outcome: Outcome) {
        lock(&self.mind).hear(action, outcome);
        self.await_reading();
    }

    fn await_reading(&mut self) {
        self.need = self.need.max(Need::Reading);
        self.status = Status::Thinking;
    }
}

impl<P: AgentProblem> AgentTurn<P> {
    pub fn new(entity: Entity, agent: &Agent<P>, reader: &Reader<P>) -> Self {
        Self {
            entity,
            mind: Arc::clone(&agent.mind),
            reader: Arc::clone(reader),
            readings: 0,
            has_confirmed: false,
            known_gone: Vec::new(),
        }
    }

    /// The agent that this turn is for, if it is still there.
    fn agent<'w>(&self, world: &'w mut World) -> Option<Mut<'w, Agent<P>>> {
        (world.get_mut::<Agent<P>>(self.entity)).filter(|it| Arc::ptr_eq(&it.mind, &self.mind))
    }

    /// That agent, if it may decide now. If it may not, it will start over once it may.
    fn free_agent<'w>(&self, world: &'w mut World) -> Option<Mut<'w, Agent<P>>> {
        let entity = world.get_entity(self.entity).ok()?;
        let doing = entity.get::<Doing<P>>();
        let is_held = entity.contains::<Disabled>()
            || doing.is_some_and(|doing| doing.is_committed || doing.outcome.is_some());
        let mut agent = self.agent(world)?;
        if is_held {
            agent.bypass_change_detection().review();
        }
        (!is_held).then_some(agent)
    }

    /// Makes the answer the agent's own, and tells the world what has changed.
    fn act(&self, world: &mut World, answer: Answer<P::Action>) -> Option<()> {
        let (entity, problem) = (self.entity, PhantomData::<P>);
        if let Some(doing) = world.get::<Doing<P>>(entity) {
            if matches!(&answer, Ok(Some(action)) if action == doing.action()) {
                return Some(());
            }
            let mut acting = world.get_entity_mut(entity).ok()?;
            acting.get_mut::<Doing<P>>()?.is_superseded = true;
            acting.remove::<Doing<P>>();
            world.flush();
            // The observers of that end may have despawned what the new plan needs.
            let watched = &world.get::<Agent<P>>(entity)?.watched;
            if (watched.iter()).any(|&it| !world.entities().contains_spawned(it)) {
                self.agent(world)?.await_reading();
                return Some(());
            }
        }
        let mut agent = self.agent(world)?;
        let status = match answer {
            Ok(Some(_)) => Status::Acting,
            Ok(None) => Status::Idle,
            Err(_) => Status::Stuck,
        };
        let is_news = std::mem::replace(&mut agent.status, status) != status;
        agent.error = answer.as_ref().err().cloned();
        match answer {
            Ok(Some(action)) => {
                (world.get_entity_mut(entity).ok()?).insert(Doing::<P>::new(action.clone()));
                world.trigger(ActionStarted::<P> { entity, action });
            }
            Ok(None) if is_news => world.trigger(AgentIdle { entity, problem }),
            Err(error) if is_news => {
                // Having no plan is part of a game. The rest are mistakes, which nobody may be observing.
                if !matches!(
                    error,
                    AgentError::NoPlan(NoPlan::Unsolvable | NoPlan::GaveUp)
                ) {
                    log::warn!("the agent {entity} is stuck: {error}");
                }
                world.trigger(AgentStuck {
                    entity,
                    error,
                    problem,
                });
            }
            _ => {}
        }
        world.flush();
        Some(())
    }
}

impl<P: AgentProblem> Turn for AgentTurn<P> {
    fn prepare(&mut self, world: &mut World, frame: u64) -> bool {
        let Some(mut agent) = self.free_agent(world) else {
            return false;
        };
        let agent = agent.bypass_change_detection();
        // A reading can set a search back, so the gaps between reviews double until it has ended.
        let gap = 2_u64.saturating_pow(self.readings);
        let is_due = match agent.need {
            _ if self.readings == 0 => true,
            Need::Nothing => false,
            Need::Review => frame.saturating_sub(agent.read_in) >= gap,
            Need::Reading | Need::Restart => true,
        };
        if is_due {
            if agent.need == Need::Restart {
                *lock(&self.mind) = Mind::new(agent.planner.as_ref());
                // Tasks that are done again at once are news again.
                if agent.status != Status::Acting {
                    (agent.status, agent.error) = (Status::Thinking, None);
                }
            }
            (agent.need, agent.read_in) = (Need::Nothing, frame);
            self.readings += 1;
            let reading = (self.reader)(world, self.entity);
            lock(&self.mind).read(reading.map_err(|error| AgentError::Reading(error.into())));
        }
        true
    }

    fn think(&self, slice: Option<Duration>) {
        lock(&self.mind).think(slice);
    }

    fn conclude(&mut self, world: &mut World, frame: u64) -> Progress {
        let mut mind = lock(&self.mind);
        let Some(answer) = mind.answer.take() else {
            return Progress::Paused;
        };
        let (plan, goal) = match answer {
            Ok(Some(_)) => (mind.follower.remaining().to_vec(), mind.follower.goal()),
            _ => (Vec::new(), None),
        };
        let goal = goal.unwrap_or(0);
        let goal = (mind.goals.get(goal).cloned()).map(|problem| (goal, problem));
        drop(mind);

        let mut watched: Vec<_> = plan.iter().flat_map(targets).collect();
        watched.sort_unstable();
        watched.dedup();
        let known = self.known_gone.len();
        for gone in watched.extract_if(.., |it| !world.entities().contains_spawned(*it)) {
            if !self.known_gone.contains(&gone) {
                self.known_gone.push(gone);
            }
        }

        let Some(mut agent) = self.free_agent(world) else {
            return Progress::Dropped;
        };
        if agent.need >= Need::Reading {
            // It has come about since the reading, perhaps by the user's system itself.
            return Progress::Dropped;
        }
        let is_old = agent.read_in != frame && !std::mem::replace(&mut self.has_confirmed, true);
        if is_old || self.known_gone.len() > known {
            agent.bypass_change_detection().need = Need::Reading;
            return Progress::Outdated;
        }
        (agent.plan, agent.goal, agent.watched) = (plan, goal, watched);
        self.act(world, answer);
        Progress::Decided
    }
}
