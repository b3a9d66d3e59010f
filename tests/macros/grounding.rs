//! What grounding must keep, and what it must refuse.

use search_core::prelude::*;

ops! {
    mod guild {
        state { gold: i64; members: i64; feasted; }
        derive rich: gold / members >= 10;
        op recruit() { pre: members < 2; set: members += 1; }
        op feast() { pre: members > 0, rich; add: feasted; }
    }
}

problem! { struct Guild for guild { init: gold = 15, members = 0; goal: feasted; } }

#[test]
fn a_guard_protects_a_derived_fact_that_divides() {
    let guild = Guild::new().unwrap();
    let plan = guild.solve().unwrap();
    assert_eq!(
        plan.actions(),
        [guild::Action::Recruit, guild::Action::Feast]
    );
    assert!(guild.holds(plan.end(), guild::rich()));
}

ops! {
    mod crowd {
        type Person = u32;
        state { awake(Person); met; }
        op meet(a: Person, b: Person, c: Person, d: Person) {
            pre: awake(a), awake(b), awake(c), awake(d);
            add: met;
        }
    }
}

problem! {
    struct Crowd for crowd {
        objects { Person: 0..1000; }
        init: for person in 0..1000 { awake(person) };
    }
}

#[test]
fn an_operator_with_a_million_million_bindings_is_refused_without_trying_them() {
    let error = Crowd::new().unwrap_err().to_string();
    assert!(
        error.starts_with("the operator `meet` takes the problem past the limit of 2000000000"),
        "{error}"
    );
}

ops! {
    mod idle {
        state { count: i64; allowed; done; }
        op work() {
            add: done;
            set: count += 1;
            if 6 / count > 1 { if allowed { del: done; } }
        }
    }
}

problem! { struct Idle for idle { init: count = 0; goal: done; } }

#[test]
fn a_condition_that_fails_is_an_error_even_if_its_effects_cannot_happen() {
    let error = Idle::new().unwrap().solve().unwrap_err();
    assert_eq!(
        error.to_string(),
        "the problem is invalid: in `work`, a number is divided by zero"
    );
}

ops! {
    mod depot {
        state { open; loaded; weight: i64; }
        derive heavy: loaded && weight > 9;
        op load() { pre: open; add: loaded; }
    }
}

problem! { struct Depot for depot { init: loaded; goal: loaded; } }

#[test]
fn a_goal_that_was_refused_does_not_spoil_later_plans() {
    let depot = Depot::new().unwrap();
    let refusal = depot.with_goal(depot::heavy()).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "`derive heavy` reads `weight`, which was never given a value"
    );
    let mut now = depot.start();
    depot.set(&mut now, depot::open(), true).unwrap();
    assert_eq!(depot.starting_at(&now).unwrap().solve().unwrap().len(), 0);
}

ops! {
    mod camp {
        state { raining; fire; wood: i64; }
        never wet_fire: fire, raining;
        op gather() { set: wood += 1; }
        op light() { pre: wood >= 2; add: fire; set: wood -= 2; }
    }
}

problem! { struct Wet for camp { init: raining, wood = 0; goal: fire; } }

#[test]
fn a_step_that_always_breaks_a_constraint_is_no_way_out_of_an_endless_space() {
    for planner in [Planner::optimal(), Planner::fast()] {
        let result = planner.expansion_limit(100_000).run(&Wet::new().unwrap());
        assert_eq!(result, Err(NoPlan::Unsolvable));
    }
}

ops! {
    mod stall {
        type Ware = u8;
        state { price(Ware): i64; banned; sold(Ware); }
        derive dear(ware: Ware): price(ware) > 5;
        op sell(ware: Ware) { pre: !(dear(ware) && banned); add: sold(ware); }
    }
}

problem! {
    struct Stall for stall { objects { Ware: 0..2; } init: price(0) = 3; goal: sold(1); }
}

#[test]
fn a_derived_fact_needs_its_values_even_where_it_cannot_decide() {
    assert_eq!(
        Stall::new().unwrap_err().to_string(),
        "`derive dear` reads `price(1)`, which was never given a value"
    );
}
