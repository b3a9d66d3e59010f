use search_core::prelude::*;

ops! {
    mod camp {
        state { axe; fire; fed; raining; wood: i64; fish: i64; }
        never wet_fire: fire, raining, wood > 8;
        op find_axe() { add: axe; cost: 4; }
        op gather() { pre: wood < 6; set: wood += 1; cost: 2; }
        op chop() { pre: axe, wood < 6; set: wood += 3; }
        op catch() { pre: fish < 2; set: fish += 1; cost: 3; }
        op light() { pre: wood >= 4 || wood >= 2 && !raining; add: fire; set: wood -= 2; }
        op eat() { pre: fire, fish >= 1; add: fed; set: fish -= 1; }
    }
}

problem! { struct Camp for camp { init: wood = 0, fish = 0; goal: fed, wood >= 3; } }

#[test]
fn a_warm_replan_allocates_only_its_result() {
    let problem = Camp::new().unwrap();
    let mut now = problem.start();
    let mut tick = |number: i64| {
        problem
            .set(&mut now, camp::raining(), number % 2 == 0)
            .unwrap();
        problem.set(&mut now, camp::axe(), number % 3 == 0).unwrap();
        problem
            .set_value(&mut now, camp::wood(), number % 5)
            .unwrap();
        assert!(
            !problem
                .starting_at(&now)
                .unwrap()
                .solve()
                .unwrap()
                .is_empty()
        );
    };
    (0..3000).for_each(&mut tick);
    let counted = allocation_counter::measure(|| (0..30).for_each(&mut tick));
    // The plan's actions and its states.
    assert_eq!(counted.count_total, 2 * 30);
}
