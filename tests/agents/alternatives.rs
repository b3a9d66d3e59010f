//! Listing and counting plans. The library's own tests compare both with brute force.

use search_core::prelude::*;

ops! { mod town {
    state { x: i64; y: i64; }
    op east() { set: x += 1; }
    op north() { set: y += 1; }
} }
problem! { struct Walk(side: i64) for town { init: x = 0, y = 0; goal: x == side, y == side; } }

ops! { mod ruler {
    costs: f64;
    state { at: i64; }
    op third() { pre: at < 6; set: at += 1; cost: 1.0 / 3.0; }
    op whole() { pre: at < 4; set: at += 3; cost: 1.0; }
    op dearer() { pre: at < 4; set: at += 3; cost: 1.000001; }
} }
problem! { struct Measure for ruler { init: at = 0; goal: at == 6; } }

ops! { mod camp {
    state { wood: i64; lamp; hut; }
    op gather() { set: wood += 1; cost: 0; }
    op light() { pre: !lamp; add: lamp; cost: 0; }
    op douse() { pre: lamp; del: lamp; cost: 0; }
    op build() { pre: wood >= 2; add: hut; }
} }
problem! { struct Shelter for camp { init: wood = 0; goal: hut; } }
problem! { struct Stormy for camp { init: wood = 0; events: at 5 { !lamp }; goal: hut; } }

ops! { mod chores {
    state { swept; }
    op sweep() { add: swept; }
    task tidy() { method by_hand { sweep(); } }
} }
problem! { struct Tidy for chores { tasks: tidy(); } }

ops! { mod toll {
    state { gates: i64; }
    op cheap() { pre: gates < 3; set: gates += 1; }
    op dear() { pre: gates < 3; set: gates += 1; cost: 9_000_000_000_000_000_000; }
} }
problem! { struct Gates for toll { init: gates = 0; goal: gates == 3; } }

fn count<C: PlanCost>(problem: &impl Planning<C>) -> String {
    let (_, count) = Planner::optimal().count_cheapest(problem).unwrap();
    count.to_string()
}

#[test]
fn a_count_is_exact_beyond_any_integer_type() {
    let count = |side| Planner::optimal().count_cheapest(&Walk::new(side).unwrap());
    let [none, small, large] = [0, 40, 100].map(|side| count(side).unwrap().1);
    // The central binomial coefficients.
    assert_eq!((none.to_u128(), none.log10()), (Some(1), 0.0));
    assert_eq!(small.to_u128(), Some(107_507_208_733_336_176_461_620));
    let digits = "90548514656103281165404177077484163874504589675413336841320";
    assert_eq!((large.to_u128(), &*large.to_string()), (None, digits));
    assert!((large.log10() - 58.956_881).abs() < 1e-5 && small < large);
}

#[test]
fn rounding_breaks_no_tie() {
    // Six thirds, two wholes, or a whole in one of four places.
    assert_eq!(count(&Measure::new().unwrap()), "6");
}

#[test]
fn free_steps_without_end_pad_no_cheapest_plan() {
    let shelter = Shelter::new().unwrap();
    assert_eq!(count(&shelter), "1");
    let plans = Planner::optimal().alternatives(&shelter);
    // A third log, or the lamp at one of three times.
    let lengths = Vec::from_iter(plans.take(6).map(|plan| plan.len()));
    assert_eq!(lengths, [3, 4, 4, 4, 4, 5]);
}

#[test]
fn a_cost_that_overflows_ends_the_list_and_spoils_no_count() {
    let gates = Gates::new().unwrap();
    assert_eq!(count(&gates), "1");
    let mut plans = Planner::optimal().alternatives(&gates);
    assert_eq!(plans.by_ref().count(), 7);
    assert_eq!(
        plans.ending(),
        Some(&Ending::Invalid(Invalid::CostOverflow))
    );
}

#[test]
fn no_plan_is_proved_though_the_numbers_never_end() {
    let nowhere = Walk::new(-1).unwrap();
    let verdict = Planner::optimal().count_cheapest(&nowhere);
    assert_eq!(verdict.unwrap_err(), NoPlan::Unsolvable);
    let mut plans = Planner::optimal().alternatives(&nowhere);
    assert_eq!(
        (plans.next(), plans.ending()),
        (None, Some(&Ending::Exhausted))
    );
}

#[test]
fn limits_stop_both() {
    let (walk, cancel) = (Walk::new(2000).unwrap(), Cancel::new());
    cancel.cancel();
    for (planner, limit) in [
        (Planner::blind().expansion_limit(500), Limit::Expansions),
        (Planner::blind().memory_limit(200_000), Limit::Memory),
        (Planner::optimal().cancel_on(&cancel), Limit::Cancelled),
    ] {
        assert_eq!(
            planner.count_cheapest(&walk).unwrap_err(),
            NoPlan::Stopped(limit)
        );
        let mut plans = planner.alternatives(&walk);
        assert_eq!(
            (plans.next(), plans.ending()),
            (None, Some(&Ending::Stopped(limit)))
        );
    }
    // Few states, and more plans than memory can keep apart.
    let planner = Planner::optimal().memory_limit(400_000);
    let mut plans = planner.alternatives(&Walk::new(15).unwrap());
    assert!(plans.by_ref().count() > 100);
    assert_eq!(plans.ending(), Some(&Ending::Stopped(Limit::Memory)));
}

#[test]
fn tasks_and_events_are_refused() {
    let refusal = |what| {
        Invalid::message(format!(
            "it has {what}, so its plans cannot be listed or counted"
        ))
    };
    let verdict = Planner::optimal().count_cheapest(&Tidy::new().unwrap());
    assert_eq!(verdict.unwrap_err(), NoPlan::Invalid(refusal("tasks")));
    let mut plans = Planner::optimal().alternatives(&Stormy::new().unwrap());
    assert_eq!(
        (plans.next(), plans.ending()),
        (None, Some(&Ending::Invalid(refusal("events"))))
    );
}
