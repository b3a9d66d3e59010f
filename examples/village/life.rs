//! What a villager can do, and wants.

use std::sync::Arc;

use search_core::prelude::*;

use crate::map::{Kind, Map, Spot};

ops! {
    pub mod life {
        costs: f64;
        type Place = Spot;
        given map: Map;

        state {
            at: Place;
            bush(Place); tree(Place); hut(Place); market(Place);
            hunger: f64; chill: f64;
            food: i64; wood: i64; coins: i64;
        }

        op walk(from: Place, to: Place in { map.sights(*from) }) {
            pre: at == from;
            set: at = to;
            cost: { map.path(*from, *to).0 };
        }

        op pick() { pre: bush(at), food < 3; set: food += 1; cost: 8; }
        op chop() { pre: tree(at), wood < 3; set: wood += 1; cost: 10; }
        op sell_wood() { pre: market(at), wood >= 1; set: wood -= 1, coins += 2; cost: 2; }
        op buy_food() { pre: market(at), coins >= 2; set: food += 1, coins -= 2; cost: 2; }
        op eat() { pre: food >= 1; set: food -= 1, hunger = max(hunger - 0.5, 0.0); cost: 4; }
        op light_fire() { pre: hut(at), wood >= 1; set: wood -= 1, chill = 0.0; cost: 6; }
    }
}

/// What a villager has and feels. A need runs from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    pub at: Spot,
    pub hunger: f64,
    pub chill: f64,
    pub food: i64,
    pub wood: i64,
    pub coins: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    Food,
    Warmth,
    Coins,
}

impl Body {
    /// The most pressing want, if there is any.
    pub fn want(&self) -> Option<Want> {
        let wants = [
            (self.hunger > 0.6, Want::Food),
            (self.chill > 0.7, Want::Warmth),
            (self.coins < 4, Want::Coins),
        ];
        wants
            .into_iter()
            .find_map(|(is_pressing, want)| is_pressing.then_some(want))
    }
}

problem! {
    /// One villager's errand, in the world as it is now.
    pub struct Errand(map: &Arc<Map>, body: &Body, want: Want) for life {
        let things = map.things.iter();
        given { map: map; }
        // What stood where the villager stands may be gone.
        objects { Place: things.map(|thing| thing.spot).chain((!map.has(body.at)).then_some(body.at)); }
        init: at = body.at, hunger = body.hunger, chill = body.chill,
            food = body.food, wood = body.wood, coins = body.coins,
            for thing in &map.things {
                match thing.kind {
                    Kind::Bush => bush(thing.spot),
                    Kind::Tree => tree(thing.spot),
                    Kind::Hut => hut(thing.spot),
                    Kind::Market => market(thing.spot),
                }
            };
        goal: match want {
            Want::Food => hunger <= 0.3,
            Want::Warmth => chill <= 0.3,
            Want::Coins => coins >= 4,
        };
    }
}
