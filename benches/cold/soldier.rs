//! A shooter: a soldier with thirteen flags and no map. The rival is A* over a bit mask.

use fastrand::Rng;
use search_core::prelude::*;

use crate::Agent;

ops! {
    mod soldier {
        state {
            armed; loaded; has_ammo; has_grenade; enemy_seen; enemy_near; lined_up; enemy_dead;
            in_cover; has_medkit; healthy; door_open; reported;
        }
        op scout() { pre: !enemy_seen; add: enemy_seen; del: in_cover; cost: 3; }
        op open_door() { pre: !door_open; add: door_open; }
        op fetch_gun() { pre: door_open, !armed; add: armed; del: in_cover; cost: 2; }
        op fetch_ammo() { pre: door_open; add: has_ammo; del: in_cover; cost: 2; }
        op fetch_grenade() { pre: door_open; add: has_grenade; del: in_cover; cost: 5; }
        op fetch_medkit() { add: has_medkit; del: in_cover; cost: 3; }
        op reload() { pre: armed, has_ammo; add: loaded; del: has_ammo; }
        op approach() { pre: enemy_seen; add: enemy_near; del: in_cover; cost: 2; }
        op aim() { pre: enemy_seen, loaded; add: lined_up; }
        op shoot() { pre: lined_up, loaded; add: enemy_dead; del: loaded, lined_up; }
        op throw_grenade() { pre: has_grenade, enemy_seen, in_cover; add: enemy_dead; del: has_grenade; cost: 2; }
        op brawl() { pre: enemy_near, healthy; add: enemy_dead; del: healthy; cost: 4; }
        op take_cover() { pre: !enemy_near; add: in_cover; del: lined_up; }
        op retreat() { pre: enemy_near; del: enemy_near; cost: 2; }
        op heal() { pre: has_medkit, in_cover; add: healthy; del: has_medkit; cost: 2; }
        op report() { pre: enemy_dead, in_cover; add: reported; }
    }
}

problem! {
    struct Fight(senses: u16) for soldier {
        let is = |flag: u16| senses & flag != 0;
        init: if is(ARMED) { armed }, if is(LOADED) { loaded }, if is(AMMO) { has_ammo },
            if is(GRENADE) { has_grenade }, if is(SEEN) { enemy_seen }, if is(NEAR) { enemy_near },
            if is(COVER) { in_cover }, if is(MEDKIT) { has_medkit }, if is(HEALTHY) { healthy },
            if is(DOOR) { door_open };
        goal: reported, healthy;
    }
}

const ARMED: u16 = 1;
const LOADED: u16 = 1 << 1;
const AMMO: u16 = 1 << 2;
const GRENADE: u16 = 1 << 3;
const SEEN: u16 = 1 << 4;
const NEAR: u16 = 1 << 5;
const COVER: u16 = 1 << 6;
const MEDKIT: u16 = 1 << 7;
const HEALTHY: u16 = 1 << 8;
const DOOR: u16 = 1 << 9;
const LINED_UP: u16 = 1 << 10;
const DEAD: u16 = 1 << 11;
const REPORTED: u16 = 1 << 12;

/// What each action needs, forbids, adds and deletes, and its cost.
const ACTIONS: [[u16; 5]; 16] = [
    [0, SEEN, SEEN, COVER, 3],
    [0, DOOR, DOOR, 0, 1],
    [DOOR, ARMED, ARMED, COVER, 2],
    [DOOR, 0, AMMO, COVER, 2],
    [DOOR, 0, GRENADE, COVER, 5],
    [0, 0, MEDKIT, COVER, 3],
    [ARMED | AMMO, 0, LOADED, AMMO, 1],
    [SEEN, 0, NEAR, COVER, 2],
    [SEEN | LOADED, 0, LINED_UP, 0, 1],
    [LINED_UP | LOADED, 0, DEAD, LOADED | LINED_UP, 1],
    [GRENADE | SEEN | COVER, 0, DEAD, GRENADE, 2],
    [NEAR | HEALTHY, 0, DEAD, HEALTHY, 4],
    [0, NEAR, COVER, LINED_UP, 1],
    [NEAR, 0, 0, NEAR, 2],
    [MEDKIT | COVER, 0, HEALTHY, MEDKIT, 2],
    [DEAD | COVER, 0, REPORTED, 0, 1],
];

pub struct Soldier(u16);

impl Agent for Soldier {
    const NAME: &str = "Soldier (shooter)";

    fn random(rng: &mut Rng) -> Self {
        Self(rng.u16(..LINED_UP))
    }

    fn planned(&self) -> Option<u64> {
        let problem = Fight::new(self.0).expect("it is sound");
        problem.solve().ok().map(|plan| plan.cost())
    }

    fn by_hand(&self) -> Option<u64> {
        let successors = |&state: &u16| {
            let applies = move |action: &&[u16; 5]| state & (action[0] | action[1]) == action[0];
            let take =
                move |action: &[u16; 5]| (state & !action[3] | action[2], u32::from(action[4]));
            ACTIONS.iter().filter(applies).map(take)
        };
        let unmet = |state: &u16| (!state & (REPORTED | HEALTHY)).count_ones();
        let found = pathfinding::prelude::astar(&self.0, successors, unmet, |it| unmet(it) == 0);
        found.map(|(_, cost)| cost.into())
    }
}
