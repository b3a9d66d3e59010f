//! What a villager can do, and wants.

use search_core::prelude::*;

ops! {
    pub mod life {
        enum Place { Home, Field, Forest, Lake, Market }

        state {
            at: Place;
            open(Place);
            fed;
            rested;
            warm;
            food: i64;
            wood: i64;
            coins: i64;
        }

        op walk(to: Place) { pre: at != to, open(to); set: at = to; cost: 3; }

        op harvest() { pre: at == Field, open(Field), food < 4; set: food += 2; cost: 2; }
        op fish() { pre: at == Lake, open(Lake), food < 4; set: food += 1; cost: 3; }
        op chop() { pre: at == Forest, open(Forest), wood < 4; set: wood += 2; cost: 2; }

        op sell_food() { pre: at == Market, open(Market), food >= 1, coins < 9; set: food -= 1, coins += 1; }
        op sell_wood() { pre: at == Market, open(Market), wood >= 1, coins < 9; set: wood -= 1, coins += 2; }
        op buy_food() { pre: at == Market, open(Market), coins >= 2, food < 4; set: food += 1, coins -= 2; }
        op buy_wood() { pre: at == Market, open(Market), coins >= 3, wood < 4; set: wood += 1, coins -= 3; }

        op eat() { pre: food >= 1; add: fed; set: food -= 1; }
        op light_fire() { pre: at == Home, wood >= 1; add: warm; set: wood -= 1; }
        op sleep() { pre: at == Home, warm; add: rested; cost: 2; }
    }
}

problem! {
    pub struct Life for life {
        init: at = Home, food = 0, wood = 0, coins = 0, for place in Place::ALL { open(place) };
    }
}

/// One copy of the problem for each want, the most pressing first.
pub fn wants(life: &Life) -> Result<Vec<Life>, ProblemError> {
    let goals = [
        life::fed().into(),
        life::warm().into(),
        life::rested().into(),
        life::coins().at_least(6),
    ];
    goals
        .into_iter()
        .map(|goal: Goal<_>| life.with_goal(goal))
        .collect()
}
