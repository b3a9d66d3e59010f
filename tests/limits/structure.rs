//! Ordinary problems that are out of reach unless the planner sees their structure. Each has a limit
//! on expansions far below its number of states.

use search_core::prelude::*;

ops! {
    mod depot {
        type Cell = (i32, i32);
        type Crate = u8;
        state { van: Cell; spot(Crate): Cell; aboard(Crate); road(Cell, Cell); dock(Cell); mud(Cell): i64; }
        derive busy: any(c: Crate) { aboard(c) };
        derive shipped(c: Crate): !aboard(c), dock(spot(c));
        never bogged: busy, mud(van) > 5;

        op drive(to: Cell) { pre: road(van, to); set: van = to; cost: 1 + mud(van); }
        op load(c: Crate) { pre: !busy, spot(c) == van; add: aboard(c); }
        op unload(c: Crate) { pre: aboard(c); del: aboard(c); set: spot(c) = van; }
    }
}

fn cells(side: i32) -> impl Iterator<Item = (i32, i32)> + Clone {
    (0..side).flat_map(move |x| (0..side).map(move |y| (x, y)))
}

problem! {
    struct Yard(side: i32, crates: &[(i32, i32)], mud_at_dock: i64) for depot {
        objects { Cell: cells(side); Crate: 0..crates.len() as u8; }
        init: van = (0, 0), dock((0, 0)),
              for (c, cell) in (0..).zip(crates) { spot(c) = cell },
              for a in cells(side) {
                  mud(a) = if a == (0, 0) { mud_at_dock } else { 0 },
                  for b in cells(side) { if (a.0 - b.0).abs() + (a.1 - b.1).abs() == 1 { road(a, b) } }
              };
        goal: all(c: Crate) { shipped(c) };
    }
}

#[test]
fn state_as_an_argument_means_what_the_validator_says() {
    let yard = Yard::new(5, &[(4, 1), (2, 3)], 2).unwrap();
    assert_eq!(yard.situation().step_count(), 25 + 2 + 2);
    // Each crate takes a round trip, a load, an unload and a start in the mud.
    let cheapest = 2 * (2 * 5 + 2 + 2);
    let plan = Planner::optimal()
        .expansion_limit(20_000)
        .run(&yard)
        .unwrap();
    assert_eq!(
        (plan.cost(), yard.validate(plan.actions())),
        (cheapest, Ok(cheapest))
    );
    assert_eq!(yard.check(&yard.start(), plan.actions()), Ok(cheapest));
    assert_eq!(
        yard.why_this(plan.actions()).unwrap().stages().len(),
        plan.len()
    );

    let mut random = fastrand::Rng::with_seed(1);
    let (mut state, mut walk) = (yard.start(), Vec::new());
    for _ in 0..200 {
        let mut moves = Vec::new();
        yard.successors(&state, |action, next, _| moves.push((action, next)));
        let (action, next) = moves.swap_remove(random.usize(..moves.len()));
        assert_eq!(yard.apply(&state, &action).as_ref(), Ok(&next));
        walk.push(action);
        state = next;
    }
    let anywhere = yard
        .with_goal(depot::aboard(0).or(!depot::aboard(0)))
        .unwrap();
    assert_eq!(
        anywhere.validate(&walk),
        anywhere.check(&yard.start(), &walk)
    );
    assert!(anywhere.validate(&walk).is_ok());
}

#[test]
fn many_errands_are_run_in_turn() {
    let crates = [(9, 1), (2, 9), (7, 7), (5, 0), (0, 6), (9, 9)];
    let yard = Yard::new(10, &crates, 0).unwrap();
    let plan = Planner::fast().expansion_limit(20_000).run(&yard).unwrap();
    assert_eq!(yard.validate(plan.actions()), Ok(plan.cost()));
}

ops! {
    mod forge {
        type Tier = usize;
        state { wood: i64; ore(Tier): i64; bars(Tier): i64; tool(Tier); below(Tier, Tier); }
        op chop() { set: wood += 1; }
        op mine(tier: Tier) { set: ore(tier) += 1; cost: 3; }
        op smelt(tier: Tier) {
            pre: ore(tier) >= 2, wood >= 1, all(lower: Tier if below(lower, tier)) { tool(lower) };
            set: ore(tier) -= 2, wood -= 1, bars(tier) += 1;
            cost: 5;
        }
        op make(tier: Tier) { pre: bars(tier) >= 3; set: bars(tier) -= 3; add: tool(tier); cost: 2; }
    }
}

problem! {
    struct Tools(tiers: usize) for forge {
        objects { Tier: 0..tiers; }
        init: wood = 0, for tier in 0..tiers { ore(tier) = 0, bars(tier) = 0, if tier > 0 { below(tier - 1, tier) } };
        goal: tool(tiers - 1);
    }
}

#[test]
fn gathering_is_tried_in_one_order() {
    let plan = Planner::optimal()
        .expansion_limit(50_000)
        .run(&Tools::new(4).unwrap());
    assert_eq!(
        plan.map(|plan| plan.cost()),
        Ok(4 * (6 * 3 + 3 + 3 * 5 + 2))
    );
}

ops! {
    mod canteen {
        type Meal = u8;
        type Guest = u8;
        state { ready(Meal); plain(Meal); fussy(Guest); fed(Guest); }
        op serve(meal: Meal, guest: Guest) {
            pre: ready(meal), !fed(guest), !fussy(guest) || plain(meal);
            add: fed(guest);
            del: ready(meal);
        }
    }
}

problem! {
    /// The first meals are the plain ones, and the last guests the fussy ones.
    struct Lunch(count: u8) for canteen {
        objects { Meal: 0..count; Guest: 0..count; }
        init: for at in 0..count { ready(at), if at < count / 2 { plain(at) } else { fussy(at) } };
        goal: all(guest: Guest) { fed(guest) };
    }
}

#[test]
fn goals_that_run_short_are_served_first() {
    let plan = Planner::fast()
        .expansion_limit(20_000)
        .run(&Lunch::new(24).unwrap());
    assert_eq!(plan.map(|plan| plan.len()), Ok(24));
}

ops! {
    mod bank {
        state { savings: i64; days: i64; }
        op save() { pre: savings < 50; set: savings += 5; }
        op wait() { set: days += 1; }
    }
}

problem! { struct Fortune for bank { init: savings = 0, days = 0; goal: savings >= 100, days >= 1; } }

#[test]
fn a_number_that_stays_too_low_ends_an_endless_search() {
    for planner in [Planner::optimal(), Planner::fast()] {
        let result = planner
            .expansion_limit(100_000)
            .run(&Fortune::new().unwrap());
        assert_eq!(result, Err(NoPlan::Unsolvable));
    }
}
