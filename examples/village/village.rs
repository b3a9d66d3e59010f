//! The world: villagers who think when they are idle, as far as the frame's budget goes.

use std::error::Error;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use fastrand::Rng;
use search_core::prelude::*;

use crate::life::life::Action;
use crate::life::{Body, Errand, Want};
use crate::map::{BRIDGES, Kind, Map, RIVER, SIZE, Spot, Thing, distance};

const CELLS_PER_FRAME: f32 = 0.9;
const FRAMES_PER_TASK: u32 = 8;
const FRAMES_PER_SEASON: u64 = 150;
/// A new bush or tree grows whenever there are fewer than this many of its kind.
const PLANTS: usize = 12;
const STOCK: u32 = 40;

pub struct Villager {
    pub body: Body,
    pub want: Option<Want>,
    /// It is made for the first errand, and switched to each later one.
    follower: Option<Follower<Errand>>,
    pub position: (f32, f32),
    /// The action under way, and the frames that it still takes once the villager is in place.
    doing: Option<(Action, u32)>,
    /// The points that a walk has still to pass, from the last.
    path: Vec<Spot>,
}

pub struct Village {
    /// Each problem keeps the map that it was built with, so a change makes a copy.
    pub map: Arc<Map>,
    rng: Rng,
    pub villagers: Vec<Villager>,
    pub frame: u64,
    pub actions_done: u64,
    /// Whose turn it is to think, so that a tight budget is shared fairly.
    next_thinker: usize,
}

impl Village {
    pub fn new(size: usize) -> Self {
        let (mut rng, huts) = (Rng::with_seed(7), [Spot(14, 5), Spot(30, 14), Spot(62, 16)]);
        let building = |spot, kind| Thing {
            spot,
            kind,
            stock: u32::MAX,
        };
        let mut things = huts.map(|spot| building(spot, Kind::Hut)).to_vec();
        things.push(building(Spot(58, 6), Kind::Market));
        let villager = |_| {
            let (at, hunger, chill) = (huts[rng.usize(..huts.len())], rng.f64(), rng.f64());
            Villager {
                body: Body {
                    at,
                    hunger,
                    chill,
                    food: 0,
                    wood: 0,
                    coins: rng.i64(2..8),
                },
                want: None,
                follower: None,
                position: at.point(),
                doing: None,
                path: Vec::new(),
            }
        };
        let villagers = (0..size).map(villager).collect();
        let map = Arc::new(Map {
            things,
            flooded: None,
        });
        let mut village = Self {
            map,
            rng,
            villagers,
            frame: 0,
            actions_done: 0,
            next_thinker: 0,
        };
        (0..PLANTS).for_each(|_| village.grow());
        village
    }

    pub fn searches(&self) -> u64 {
        let followers = self
            .villagers
            .iter()
            .flat_map(|villager| &villager.follower);
        followers.map(Follower::searches).sum()
    }

    fn grow(&mut self) {
        for kind in [Kind::Bush, Kind::Tree] {
            let spot = Spot(self.rng.u8(..SIZE.0), self.rng.u8(..SIZE.1));
            let count = self.map.things.iter().filter(|it| it.kind == kind).count();
            if count < PLANTS && spot.0 != RIVER && !self.map.has(spot) {
                (Arc::make_mut(&mut self.map).things).push(Thing {
                    spot,
                    kind,
                    stock: STOCK,
                });
            }
        }
    }

    /// Moves the world on by a frame: plants grow, the river rises, needs return, and work gets done.
    pub fn live(&mut self) {
        self.frame += 1;
        self.grow();
        if self.frame.is_multiple_of(FRAMES_PER_SEASON) {
            Arc::make_mut(&mut self.map).flooded = BRIDGES.get(self.rng.usize(..3)).copied();
        }
        for villager in &mut self.villagers {
            let body = &mut villager.body;
            body.hunger = (body.hunger + 0.003 * self.rng.f64()).min(1.0);
            body.chill = (body.chill + 0.002 * self.rng.f64()).min(1.0);
            if let Some(action) = villager.work() {
                self.actions_done +=
                    u64::from(carry_out(action, &mut villager.body, &mut self.map));
            }
        }
    }

    /// Lets idle villagers choose their next actions, until the budget is spent.
    pub fn think(&mut self, budget: Duration) -> Result<(), Box<dyn Error>> {
        let (began, size) = (Instant::now(), self.villagers.len());
        for _ in 0..size {
            let Some(left) = budget.checked_sub(began.elapsed()) else {
                break;
            };
            self.villagers[self.next_thinker].think(&self.map, left)?;
            self.next_thinker = (self.next_thinker + 1) % size;
        }
        Ok(())
    }
}

impl Villager {
    fn think(&mut self, map: &Arc<Map>, time: Duration) -> Result<(), Box<dyn Error>> {
        self.want = self.want.or(self.body.want());
        let (Some(want), None) = (self.want, &self.doing) else {
            return Ok(());
        };
        // Each decision reads the world anew. The follower keeps its plan if that still works.
        let errand = Errand::new(map, &self.body, want)?;
        let follower = self.follower.get_or_insert_with(|| Follower::new(&errand));
        follower.switch_to(&errand);
        match follower.next_action_within(&errand.start(), time) {
            Poll::Ready(Ok(Some(Action::Walk { from, to }))) => {
                self.path = [to].into_iter().chain(map.path(from, to).1).collect();
                self.doing = Some((Action::Walk { from, to }, 1));
            }
            Poll::Ready(Ok(Some(action))) => self.doing = Some((action, FRAMES_PER_TASK)),
            // The want is met, or cannot be just now.
            Poll::Ready(
                Ok(None) | Err(FollowError::NoPlan(NoPlan::Unsolvable | NoPlan::GaveUp)),
            ) => self.want = None,
            Poll::Ready(Err(error)) => return Err(error.into()),
            Poll::Pending => {}
        }
        Ok(())
    }

    /// Goes on with its action for a frame, and gives that action once its time is up.
    fn work(&mut self) -> Option<Action> {
        if let Some(next) = self.path.last().map(|spot| spot.point()) {
            let (x, y) = self.position;
            let part = (CELLS_PER_FRAME / distance(self.position, next)).min(1.0);
            self.position = (x + part * (next.0 - x), y + part * (next.1 - y));
            self.path.pop_if(|_| part == 1.0);
            return None;
        }
        self.doing.as_mut()?.1 -= 1;
        self.doing
            .take_if(|(_, frames_left)| *frames_left == 0)
            .map(|(action, _)| action)
    }
}

/// Says whether anything came of it. Someone else may have taken the last berry meanwhile.
fn carry_out(action: Action, body: &mut Body, map: &mut Arc<Map>) -> bool {
    let mut take = |kind| {
        let things = &mut Arc::make_mut(map).things;
        let found = things
            .iter_mut()
            .find(|it| (it.spot, it.kind) == (body.at, kind));
        let is_there = found.map(|thing| thing.stock -= 1).is_some();
        things.retain(|thing| thing.stock > 0);
        is_there
    };
    match action {
        Action::Walk { to, .. } => body.at = to,
        Action::Pick if take(Kind::Bush) => body.food += 1,
        Action::Chop if take(Kind::Tree) => body.wood += 1,
        Action::Pick | Action::Chop => return false,
        Action::SellWood => (body.wood, body.coins) = (body.wood - 1, body.coins + 2),
        Action::BuyFood => (body.food, body.coins) = (body.food + 1, body.coins - 2),
        Action::Eat => (body.food, body.hunger) = (body.food - 1, (body.hunger - 0.5).max(0.0)),
        Action::LightFire => (body.wood, body.chill) = (body.wood - 1, 0.0),
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn villagers_keep_fed_while_plants_come_and_go() -> Result<(), Box<dyn Error>> {
        let mut village = Village::new(40);
        let first = Arc::clone(&village.map);
        let (frames, mut fed) = (6 * FRAMES_PER_SEASON, 0);
        for _ in 0..frames {
            village.live();
            village.think(Duration::MAX)?;
            fed += (village.villagers.iter())
                .filter(|it| it.body.hunger < 0.8)
                .count() as u64;
        }
        assert!(fed > 40 * frames * 9 / 10, "{fed}");
        assert!(first.things.iter().any(|it| !village.map.has(it.spot)));
        assert!(
            2 * village.searches() < village.actions_done,
            "plans are kept"
        );
        Ok(())
    }

    #[test]
    fn when_a_bridge_floods_the_hungry_stay_on_their_bank() -> Result<(), Box<dyn Error>> {
        let (at, across, along) = (Spot(44, 4), Spot(48, 4), Spot(30, 4));
        let things = [across, along].map(|spot| Thing {
            spot,
            kind: Kind::Bush,
            stock: 1,
        });
        let body = Body {
            at,
            hunger: 0.7,
            chill: 0.0,
            food: 0,
            wood: 0,
            coins: 0,
        };
        for (flooded, to, cost) in [(None, across, 16.0), (Some(4), along, 26.0)] {
            let map = Arc::new(Map {
                things: things.to_vec(),
                flooded,
            });
            let plan = Errand::new(&map, &body, Want::Food)?.solve()?;
            assert_eq!(
                plan.actions(),
                [Action::Walk { from: at, to }, Action::Pick, Action::Eat]
            );
            assert_eq!(plan.cost(), cost);
        }
        Ok(())
    }
}
