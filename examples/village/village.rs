//! The world: villagers who think when they are idle, as far as the frame's budget goes.

use std::error::Error;
use std::task::Poll;
use std::time::{Duration, Instant};

use fastrand::Rng;
use search_core::prelude::*;

use crate::life::life::{self, Action, Place};
use crate::life::{Life, wants};

/// The map is this many cells wide and high.
pub const SIZE: (f32, f32) = (76.0, 20.0);
const CELLS_PER_FRAME: f32 = 0.9;
const FRAMES_PER_TASK: u32 = 8;
const FRAMES_PER_SEASON: u64 = 150;

pub fn centre(place: Place) -> (f32, f32) {
    match place {
        Place::Home => (38.0, 10.0),
        Place::Field => (11.0, 3.0),
        Place::Forest => (65.0, 3.0),
        Place::Lake => (11.0, 16.0),
        Place::Market => (65.0, 16.0),
    }
}

pub struct Villager {
    state: State,
    follower: Follower<Life>,
    pub position: (f32, f32),
    /// How far from the middle of a place this one likes to stand.
    nook: (f32, f32),
    /// The action under way, and the frames that it still takes once the villager is in place.
    doing: Option<(Action, u32)>,
}

impl Villager {
    /// The position of the want that is being pursued.
    pub fn want(&self) -> Option<usize> {
        self.follower.goal()
    }
}

pub struct Village {
    life: Life,
    rng: Rng,
    pub villagers: Vec<Villager>,
    pub closed: Option<Place>,
    pub frame: u64,
    pub actions_done: u64,
    /// Whose turn it is to think, so that a tight budget is shared fairly.
    next_thinker: usize,
}

impl Village {
    pub fn new(size: usize) -> Result<Self, ProblemError> {
        // One problem serves everyone. Its copies share the grounding and the planner's tables.
        let (life, mut rng) = (Life::new()?, Rng::with_seed(7));
        let wants = wants(&life)?;
        let mut villagers = Vec::new();
        for _ in 0..size {
            let mut state = life.start();
            for need in [life::fed(), life::warm(), life::rested()] {
                life.set(&mut state, need, rng.bool())?;
            }
            life.set_value(&mut state, life::coins(), rng.i64(0..6))?;
            let nook = (9.0 * (rng.f32() - rng.f32()), 3.0 * (rng.f32() - rng.f32()));
            let position = (
                centre(Place::Home).0 + nook.0,
                centre(Place::Home).1 + nook.1,
            );
            villagers.push(Villager {
                state,
                follower: Follower::prioritized(wants.clone()),
                position,
                nook,
                doing: None,
            });
        }
        Ok(Self {
            life,
            rng,
            villagers,
            closed: None,
            frame: 0,
            actions_done: 0,
            next_thinker: 0,
        })
    }

    pub fn searches(&self) -> u64 {
        self.villagers
            .iter()
            .map(|villager| villager.follower.searches())
            .sum()
    }

    /// Moves the world on by a frame: seasons turn, needs return, and work gets done.
    pub fn live(&mut self) -> Result<(), ProblemError> {
        self.frame += 1;
        let new_season = self.frame.is_multiple_of(FRAMES_PER_SEASON);
        if new_season {
            self.closed =
                self.rng
                    .choice([Place::Field, Place::Forest, Place::Lake, Place::Market]);
        }
        let life = &self.life;
        for Villager {
            state,
            position,
            nook,
            doing,
            ..
        } in &mut self.villagers
        {
            for place in Place::ALL.into_iter().filter(|_| new_season) {
                life.set(state, life::open(place), self.closed != Some(place))?;
            }
            match self.rng.u32(..700) {
                0 | 1 => life.set(state, life::fed(), false)?,
                2 => life.set(state, life::warm(), false)?,
                3 => life.set(state, life::rested(), false)?,
                4 => life.set_value(state, life::coins(), 0)?,
                _ => {}
            }
            let Some((action, frames_left)) = doing else {
                continue;
            };
            if let Action::Walk { to } = *action {
                let (across, down) = (
                    centre(to).0 + nook.0 - position.0,
                    centre(to).1 + nook.1 - position.1,
                );
                let part = (CELLS_PER_FRAME / across.hypot(2.0 * down)).min(1.0);
                *position = (position.0 + part * across, position.1 + part * down);
                *frames_left = u32::from(part < 1.0) + 1;
            }
            *frames_left -= 1;
            if *frames_left == 0 {
                // The world may have changed since this began. If so, nothing comes of it.
                if let Ok(next) = life.apply(state, action) {
                    *state = next;
                    self.actions_done += 1;
                }
                *doing = None;
            }
        }
        Ok(())
    }

    /// Lets idle villagers choose their next actions, until the budget is spent.
    pub fn think(&mut self, budget: Duration) -> Result<(), Box<dyn Error>> {
        let (began, size) = (Instant::now(), self.villagers.len());
        for _ in 0..size {
            let villager = &mut self.villagers[self.next_thinker];
            if villager.doing.is_none() {
                let Some(left) = budget.checked_sub(began.elapsed()) else {
                    break;
                };
                match villager.follower.next_action_within(&villager.state, left) {
                    Poll::Ready(Ok(action)) => {
                        villager.doing = action.map(|action| (action, FRAMES_PER_TASK))
                    }
                    // Nothing that is lacking can be had this season, or the search goes on next frame.
                    Poll::Ready(Err(FollowError::NoPlan(NoPlan::Unsolvable | NoPlan::GaveUp)))
                    | Poll::Pending => {}
                    Poll::Ready(Err(error)) => return Err(error.into()),
                }
            }
            self.next_thinker = (self.next_thinker + 1) % size;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn villagers_keep_fed_through_the_seasons() -> Result<(), Box<dyn Error>> {
        let mut village = Village::new(20)?;
        let (frames, mut fed) = (4 * FRAMES_PER_SEASON, 0);
        for _ in 0..frames {
            village.live()?;
            village.think(Duration::MAX)?;
            fed += village
                .villagers
                .iter()
                .filter(|villager| village.life.holds(&villager.state, life::fed()))
                .count() as u64;
        }
        assert!(fed > 20 * frames * 3 / 4, "{fed}");
        assert!(village.actions_done > 200, "{}", village.actions_done);
        Ok(())
    }

    #[test]
    fn when_the_field_floods_the_hungry_go_fishing() -> Result<(), Box<dyn Error>> {
        let life = Life::new()?;
        let (mut follower, mut now) = (Follower::prioritized(wants(&life)?), life.start());
        assert_eq!(
            follower.next_action(&now)?,
            Some(Action::Walk { to: Place::Field })
        );
        life.set(&mut now, life::open(Place::Field), false)?;
        follower.next_action(&now)?;
        assert_eq!(
            follower.remaining(),
            [Action::Walk { to: Place::Lake }, Action::Fish, Action::Eat]
        );
        Ok(())
    }
}
