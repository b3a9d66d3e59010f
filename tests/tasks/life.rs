//! A villager's evening, which several tests share.

use search_core::prelude::*;

ops! {
    pub mod life {
        enum Place { Home, Forest, Market }
        state { at: Place; sells_food(Place); has_bow; meat; meal; fed; coins: i64; }

        op walk(from: Place, to: Place) { pre: at == from; set: at = to; }
        op hunt() { pre: at == Forest, has_bow; add: meat; cost: 3; }
        op cook() { pre: at == Home, meat; add: meal; del: meat; }
        op buy() { pre: sells_food(at), coins >= 5; add: meal; set: coins -= 5; }
        op eat() { pre: meal; add: fed; del: meal; }

        task dine() {
            method by_hunting { pre: has_bow; go(Forest); hunt(); go(Home); cook(); eat(); }
            method by_buying(shop: Place) { pre: sells_food(shop); go(shop); achieve meal; eat(); }
        }
        task go(to: Place) {
            method stay { pre: at == to; }
            method step(from: Place) { pre: at == from, from != to; walk(from, to); }
        }
    }
}

problem! {
    pub struct Evening(has_a_bow: bool, purse: i64) for life {
        init: at = Home, sells_food(Market), coins = purse, if has_a_bow { has_bow };
        tasks: dine(), go(Home);
    }
}

pub fn names(actions: &[impl ToString]) -> String {
    Vec::from_iter(actions.iter().map(ToString::to_string)).join(" ")
}
