//! A survival game: a hungry villager among trees, deer, bushes, fires, beds and one shop.

use std::sync::Arc;

use fastrand::Rng;
use search_core::prelude::*;

use crate::Agent;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Entity {
    pub index: u32,
    pub generation: u32,
}

pub type Point = (f32, f32);

#[derive(Clone, Copy, Debug)]
pub struct Thing {
    pub id: Entity,
    pub kind: usize,
    pub position: Point,
}

const ME: Entity = Entity {
    index: u32::MAX,
    generation: 0,
};

fn navmesh(a: Point, b: Point, mud: f32) -> i64 {
    let slowness = if a.0.min(b.0) < 50.0 { mud } else { 1.0 };
    ((a.0 - b.0).hypot(a.1 - b.1) * slowness).ceil() as i64
}

/// A square world, with a grid by which its nearest things are found.
pub struct Map {
    pub things: Vec<Thing>,
    pub mud: f32,
    pub side: f32,
    cells: Vec<Vec<u32>>,
    across: usize,
}

impl Map {
    pub fn new(things: Vec<Thing>, mud: f32, side: f32) -> Self {
        let across = (things.len() as f32 / 3.0).sqrt().ceil() as usize;
        let mut map = Self {
            things,
            mud,
            side,
            cells: vec![Vec::new(); across * across],
            across,
        };
        for at in 0..map.things.len() {
            let (x, y) = map.cell(map.things[at].position);
            map.cells[y * across + x].push(at as u32);
        }
        map
    }

    pub fn random(count: usize, side: f32, rng: &mut Rng) -> Self {
        let thing = |index: usize| Thing {
            id: Entity {
                index: index as u32,
                generation: 0,
            },
            kind: if index < 6 {
                index
            } else {
                [0, 0, 0, 0, 0, 1, 1, 2, 3, 5][index % 10]
            },
            position: (side * rng.f32(), side * rng.f32()),
        };
        Self::new((0..count).map(thing).collect(), 1.0, side)
    }

    fn cell(&self, (x, y): Point) -> (usize, usize) {
        let index = |at: f32| ((at / self.side * self.across as f32) as usize).min(self.across - 1);
        (index(x), index(y))
    }

    fn position(&self, entity: Entity, me: Point) -> Point {
        self.things
            .get(entity.index as usize)
            .map_or(me, |thing| thing.position)
    }

    /// The eight nearest things in the cells around a point.
    fn nearest(&self, entity: Entity, me: Point) -> impl Iterator<Item = Entity> {
        let here = self.position(entity, me);
        let (x, y) = self.cell(here);
        let around = |at: usize| at.saturating_sub(1)..(at + 2).min(self.across);
        let mut found = Vec::with_capacity(48);
        for row in around(y) {
            for &at in around(x).flat_map(|column| &self.cells[row * self.across + column]) {
                let (across, down) = (
                    self.things[at as usize].position.0 - here.0,
                    self.things[at as usize].position.1 - here.1,
                );
                found.extend(
                    (at != entity.index).then_some(((across * across + down * down).to_bits(), at)),
                );
            }
        }
        if found.len() > 8 {
            found.select_nth_unstable(8);
        }
        found
            .into_iter()
            .take(8)
            .map(|(_, at)| self.things[at as usize].id)
    }

    pub fn closest(&self, to: Point, kind: Option<usize>) -> Thing {
        let distance = |thing: &&Thing| {
            (thing.position.0 - to.0)
                .hypot(thing.position.1 - to.1)
                .to_bits()
        };
        let things = self
            .things
            .iter()
            .filter(|it| kind.is_none_or(|kind| it.kind == kind));
        *things
            .min_by_key(distance)
            .expect("there is a thing of each kind")
    }
}

#[derive(Clone, Copy)]
pub struct Villager {
    pub position: Point,
    hunger: i64,
    stamina: i64,
    wood: i64,
    coins: i64,
    spear: bool,
}

impl Villager {
    pub fn random(side: f32, rng: &mut Rng) -> Self {
        Self {
            position: (side * rng.f32(), side * rng.f32()),
            hunger: rng.i64(600..900),
            stamina: rng.i64(0..1000),
            wood: rng.i64(0..3),
            coins: rng.i64(0..9),
            spear: rng.bool(),
        }
    }
}

/// The same life, with the given ways to walk.
macro_rules! colony {
    ($domain:ident { $($walking:tt)* }) => {
        ops! {
            pub mod $domain {
                type Ent = Entity;
                state {
                    at: Ent;
                    tree(Ent); deer(Ent); bush(Ent); fire(Ent); shop(Ent); bed(Ent);
                    hunger: i64; stamina: i64; wood: i64; meat: i64 = 0; meal: i64 = 0; coins: i64; spear;
                }
                $($walking)*
                op chop(e: Ent) { pre: at == e, tree(e), stamina >= 100; set: wood += 1, stamina -= 100; cost: 20; }
                op carve() { pre: wood >= 2, !spear; add: spear; set: wood -= 2; cost: 15; }
                op hunt(e: Ent) { pre: at == e, deer(e), spear, stamina >= 250; del: deer(e); set: meat += 1, stamina -= 250; cost: 30; }
                op cook(e: Ent) { pre: at == e, fire(e), meat >= 1, wood >= 1; set: meat -= 1, wood -= 1, meal += 1; cost: 10; }
                op forage(e: Ent) { pre: at == e, bush(e); del: bush(e); set: hunger -= 150; cost: 40; }
                op sell(e: Ent) { pre: at == e, shop(e), wood >= 1; set: wood -= 1, coins += 2; cost: 5; }
                op buy(e: Ent) { pre: at == e, shop(e), coins >= 8; set: coins -= 8, meal += 1; cost: 5; }
                op eat() { pre: meal >= 1; set: meal -= 1, hunger = max(hunger - 700, 0); cost: 5; }
                op sleep(e: Ent) { pre: at == e, bed(e); set: stamina = 1000; cost: 60; }
            }
        }
    };
}

colony!(anywhere {
    given map: Map;
    given me: Point;
    op walk(from: Ent, to: Ent) {
        pre: at == from, from != to;
        set: at = to;
        cost: { navmesh(map.position(*from, *me), map.position(*to, *me), map.mud) };
    }
});

colony!(nearby {
    given map: Map;
    given me: Point;
    op walk(from: Ent, to: Ent in { map.nearest(*from, *me) }) {
        pre: at == from;
        set: at = to;
        cost: { navmesh(map.position(*from, *me), map.position(*to, *me), map.mud) };
    }
});

colony!(tabled {
    state { distance(Ent, Ent): i64; }
    op walk(from: Ent, to: Ent) { pre: at == from, from != to; set: at = to; cost: distance(from, to); }
});

/// A problem for one request.
macro_rules! request {
    ($name:ident for $domain:ident) => {
        problem! {
            pub struct $name(map: &Arc<Map>, things: &[Thing], me: &Villager) for $domain {
                given { map: map; me: me.position; }
                objects { Ent: things.iter().map(|thing| thing.id).chain([ME]); }
                init: at = ME, hunger = me.hunger, stamina = me.stamina, wood = me.wood, coins = me.coins,
                    if me.spear { spear },
                    for t in things {
                        match t.kind { 0 => tree(t.id), 1 => deer(t.id), 2 => bush(t.id), 3 => fire(t.id), 4 => shop(t.id), _ => bed(t.id) }
                    };
                goal: hunger <= 200;
            }
        }
    };
}

request!(Anywhere for anywhere);
request!(Nearby for nearby);

problem! {
    /// One problem for everyone, with a table of all distances.
    pub struct Tabled(map: &Map) for tabled {
        objects { Ent: map.things.iter().map(|thing| thing.id); }
        init: at = map.things[0].id, hunger = 0, stamina = 1000, wood = 0, coins = 0,
            for t in &map.things {
                match t.kind { 0 => tree(t.id), 1 => deer(t.id), 2 => bush(t.id), 3 => fire(t.id), 4 => shop(t.id), _ => bed(t.id) }
                for u in &map.things { distance(t.id, u.id) = navmesh(t.position, u.position, map.mud) }
            };
        goal: hunger <= 200;
    }
}

/// A copy of a shared problem that starts where a villager is.
macro_rules! sensed {
    ($name:ident in $domain:ident) => {
        impl $name {
            pub fn sensed(&self, me: &Villager, at: Entity) -> Result<Self, ProblemError> {
                let mut now = self.start();
                self.set_value(&mut now, $domain::at(), at)?;
                self.set_value(&mut now, $domain::hunger(), me.hunger)?;
                self.set_value(&mut now, $domain::stamina(), me.stamina)?;
                self.set_value(&mut now, $domain::wood(), me.wood)?;
                self.set_value(&mut now, $domain::coins(), me.coins)?;
                self.set(&mut now, $domain::spear(), me.spear)?;
                self.starting_at(&now)
            }
        }
    };
}

sensed!(Tabled in tabled);
sensed!(Anywhere in anywhere);

/// A villager who sees the nearest thing of each kind.
pub struct Nearest {
    map: Arc<Map>,
    near: Vec<Thing>,
    me: Villager,
}

impl Agent for Nearest {
    const NAME: &str = "Villager (survival)";

    fn random(rng: &mut Rng) -> Self {
        let (map, me) = (
            Arc::new(Map::random(100, 100.0, rng)),
            Villager::random(100.0, rng),
        );
        let near = (0..6)
            .map(|kind| map.closest(me.position, Some(kind)))
            .collect();
        Self { map, near, me }
    }

    fn planned(&self) -> Option<u64> {
        let problem = Anywhere::new(&self.map, &self.near, &self.me).expect("it is sound");
        problem.solve().ok().map(|plan| plan.cost())
    }

    fn by_hand(&self) -> Option<u64> {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        struct S {
            at: u8,
            hunger: i16,
            stamina: i16,
            wood: i8,
            meat: i8,
            meal: i8,
            coins: i8,
            spear: bool,
            deer: bool,
            bush: bool,
        }
        let Self { map, near, me } = self;
        let start = S {
            at: 6,
            hunger: me.hunger as i16,
            stamina: me.stamina as i16,
            wood: me.wood as i8,
            meat: 0,
            meal: 0,
            coins: me.coins as i8,
            spear: me.spear,
            deer: true,
            bush: true,
        };
        let position = |at: u8| near.get(at as usize).map_or(me.position, |it| it.position);
        let successors = |&s: &S| {
            let walk = |to| {
                (
                    to,
                    S { at: to, ..s },
                    navmesh(position(s.at), position(to), map.mud),
                )
            };
            let mut next: Vec<(u8, S, i64)> = (0..6).filter(|&to| to != s.at).map(walk).collect();
            if s.at == 0 && s.stamina >= 100 {
                next.push((
                    10,
                    S {
                        wood: s.wood + 1,
                        stamina: s.stamina - 100,
                        ..s
                    },
                    20,
                ));
            }
            if s.wood >= 2 && !s.spear {
                next.push((
                    11,
                    S {
                        wood: s.wood - 2,
                        spear: true,
                        ..s
                    },
                    15,
                ));
            }
            if s.at == 1 && s.deer && s.spear && s.stamina >= 250 {
                next.push((
                    12,
                    S {
                        deer: false,
                        meat: s.meat + 1,
                        stamina: s.stamina - 250,
                        ..s
                    },
                    30,
                ));
            }
            if s.at == 3 && s.meat >= 1 && s.wood >= 1 {
                next.push((
                    13,
                    S {
                        meat: s.meat - 1,
                        wood: s.wood - 1,
                        meal: s.meal + 1,
                        ..s
                    },
                    10,
                ));
            }
            if s.at == 2 && s.bush {
                next.push((
                    14,
                    S {
                        bush: false,
                        hunger: s.hunger - 150,
                        ..s
                    },
                    40,
                ));
            }
            if s.at == 4 && s.wood >= 1 {
                next.push((
                    15,
                    S {
                        wood: s.wood - 1,
                        coins: s.coins + 2,
                        ..s
                    },
                    5,
                ));
            }
            if s.at == 4 && s.coins >= 8 {
                next.push((
                    16,
                    S {
                        coins: s.coins - 8,
                        meal: s.meal + 1,
                        ..s
                    },
                    5,
                ));
            }
            if s.meal >= 1 {
                next.push((
                    17,
                    S {
                        meal: s.meal - 1,
                        hunger: (s.hunger - 700).max(0),
                        ..s
                    },
                    5,
                ));
            }
            if s.at == 5 {
                next.push((18, S { stamina: 1000, ..s }, 60));
            }
            next
        };
        let space = FnProblem::new(start, successors, |s: &S| s.hunger <= 200);
        Search::uniform_cost()
            .run(&space)
            .ok()
            .map(|plan| plan.cost() as u64)
    }
}
