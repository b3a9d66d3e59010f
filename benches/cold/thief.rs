//! A stealth game: a thief on a floor of 24 by 24 tiles, who needs a key and a code for the safe,
//! and then leaves. The rival is Dijkstra's algorithm over the tile and a bit mask.

use std::sync::Arc;

use fastrand::Rng;
use search_core::prelude::*;

use crate::Agent;

const SIDE: u16 = 24;

pub struct Floor {
    /// What it costs to enter each tile, by how well it is lit, or 0 for a wall.
    light: Vec<u8>,
}

impl Floor {
    fn around(&self, tile: u16) -> impl Iterator<Item = u16> {
        let (x, y) = (tile % SIDE, tile / SIDE);
        let sides = [
            (x > 0, -1),
            (x + 1 < SIDE, 1),
            (y > 0, -(SIDE as i16)),
            (y + 1 < SIDE, SIDE as i16),
        ];
        let inside = sides
            .into_iter()
            .filter_map(move |(is_inside, by)| is_inside.then_some(tile.wrapping_add_signed(by)));
        inside.filter(|&next| self.light[next as usize] > 0)
    }
}

ops! {
    mod heist {
        type Tile = u16;
        given floor: Floor;
        state {
            at: Tile; desk(Tile); guard(Tile); fuse_box(Tile); safe(Tile);
            has_code; has_key; alarm_off; has_jewel;
        }
        op sneak(from: Tile, to: Tile in { floor.around(*from) }) {
            pre: at == from;
            set: at = to;
            cost: { i64::from(floor.light[*to as usize]) };
        }
        op read_code() { pre: desk(at); add: has_code; cost: 4; }
        op lift_key() { pre: guard(at); add: has_key; cost: 6; }
        op cut_alarm() { pre: fuse_box(at); add: alarm_off; cost: 8; }
        op open_safe() { pre: safe(at), has_code, has_key; add: has_jewel; cost: 2; }
        op drill_safe() { pre: safe(at), alarm_off; add: has_jewel; cost: 40; }
    }
}

problem! {
    struct Heist(thief: &Thief) for heist {
        let [door, desk, guard, fuse_box, safe] = thief.sights;
        given { floor: &thief.floor; }
        objects { Tile: (0..SIDE * SIDE).filter(|&tile| thief.floor.light[tile as usize] > 0); }
        init: at = door, desk(desk), guard(guard), fuse_box(fuse_box), safe(safe);
        goal: has_jewel, at == door;
    }
}

pub struct Thief {
    floor: Arc<Floor>,
    /// The door, the desk, the guard, the fuse box and the safe.
    sights: [u16; 5],
}

impl Agent for Thief {
    const NAME: &str = "Thief (stealth)";

    fn random(rng: &mut Rng) -> Self {
        let mut light: Vec<u8> = (0..SIDE * SIDE)
            .map(|_| [0, 1, 1, 1, 2, 5][rng.usize(..6)])
            .collect();
        let sights = [(); 5].map(|()| rng.u16(..SIDE * SIDE));
        sights.iter().for_each(|&tile| light[tile as usize] = 1);
        let floor = Arc::new(Floor { light });
        Self { floor, sights }
    }

    fn planned(&self) -> Option<u64> {
        let problem = Heist::new(self).expect("it is sound");
        problem.solve().ok().map(|plan| plan.cost())
    }

    fn by_hand(&self) -> Option<u64> {
        const CODE: u8 = 1;
        const KEY: u8 = 2;
        const QUIET: u8 = 4;
        const JEWEL: u8 = 8;
        let ([door, desk, guard, fuse_box, safe], floor) = (self.sights, &*self.floor);
        let successors = |&(tile, has): &(u16, u8)| {
            let deeds = [
                (tile == desk, CODE, 4),
                (tile == guard, KEY, 6),
                (tile == fuse_box, QUIET, 8),
                (tile == safe && has & (CODE | KEY) == CODE | KEY, JEWEL, 2),
                (tile == safe && has & QUIET != 0, JEWEL, 40),
            ];
            let deeds = deeds
                .into_iter()
                .filter(|deed| deed.0)
                .map(move |(_, gain, cost)| ((tile, has | gain), cost));
            let steps = floor
                .around(tile)
                .map(move |to| ((to, has), u32::from(floor.light[to as usize])));
            steps.chain(deeds)
        };
        let is_done = |&(tile, has): &(u16, u8)| tile == door && has & JEWEL != 0;
        pathfinding::prelude::dijkstra(&(door, 0), successors, is_done).map(|(_, cost)| cost.into())
    }
}
