//! Endless spaces, many objects and long plans.

use search_core::prelude::*;

use crate::complete;
use crate::problems::{Corridor, Endless, Far, Field, Switches};

/// The result, and the most that was allocated at once.
fn measured<T>(run: impl FnOnce() -> T) -> (T, usize) {
    let mut result = None;
    let peak = allocation_counter::measure(|| result = Some(run())).bytes_max;
    (result.unwrap(), peak as usize)
}

/// Allocation runs ahead of use, since a vector doubles and may be copied as it does.
fn is_near(peak: usize, limit: usize) -> bool {
    peak < 4 * limit
}

#[test]
fn an_endless_space_ends_at_the_memory_limit() {
    const LIMIT: usize = 1 << 20;
    let problem = Endless::new().unwrap();
    for planner in complete() {
        let (result, peak) = measured(|| planner.memory_limit(LIMIT).run(&problem));
        assert_eq!(result, Err(NoPlan::Stopped(Limit::Memory)));
        assert!(is_near(peak, LIMIT), "{peak}");
    }
}

#[test]
fn the_limit_holds_within_one_expansion() {
    // The successors of the start alone would take 50 MB.
    const LIMIT: usize = 10 << 20;
    let problem = Switches::new(20_000, 3).unwrap();
    let (result, peak) = measured(|| Planner::blind().memory_limit(LIMIT).run(&problem));
    assert_eq!(result, Err(NoPlan::Stopped(Limit::Memory)));
    assert!(is_near(peak, LIMIT), "{peak}");
    for planner in [Planner::optimal(), Planner::fast(), Planner::means_ends()] {
        let plan = planner.memory_limit(2 * LIMIT).run(&problem).unwrap();
        assert_eq!(plan.len(), 3);
    }
}

#[test]
fn an_expansion_in_parts_counts_once_and_misses_nothing() {
    let plan = Planner::blind()
        .expansion_limit(1)
        .run(&Switches::new(5_000, 1).unwrap())
        .unwrap();
    assert_eq!(
        (plan.len(), plan.stats().expanded, plan.stats().generated),
        (1, 1, 5_000)
    );
}

#[test]
fn a_long_plan_among_many_facts_takes_linear_memory() {
    // Its states would take 100 MB.
    let problem = Corridor::new(40_000).unwrap();
    let (plan, peak) = measured(|| Planner::fast().run(&problem).unwrap());
    assert_eq!(problem.check(plan.start(), plan.actions()), Ok(39_999));
    assert!(problem.is_goal(plan.end()));
    assert!(peak < 50 << 20, "{peak}");

    let (rationale, peak) = measured(|| problem.why_this(plan.actions()).unwrap());
    assert_eq!(rationale.links().len(), 39_999);
    assert!(peak < 50 << 20, "{peak}");
}

#[test]
fn states_asked_for_later_are_those_of_the_steps() {
    let problem = Corridor::new(1_500).unwrap();
    let plan = problem.solve().unwrap();
    assert_eq!(plan.states().len(), 1_500);
    for (before, action, after) in plan.clone().steps() {
        assert_eq!(problem.apply(before, action).as_ref(), Ok(after));
    }
}

#[test]
fn a_variable_with_many_values_gets_no_table_of_their_square() {
    let problem = Field::new(100).unwrap();
    let (plan, peak) = measured(|| problem.solve().unwrap());
    assert_eq!(plan.len(), 3 * 99);
    assert!(peak < 30 << 20, "{peak}");
}

#[test]
fn a_plan_of_many_steps_is_found_and_checked() {
    let problem = Far::new(100_000).unwrap();
    for planner in [Planner::fast(), Planner::means_ends()] {
        let plan = planner.run(&problem).unwrap();
        assert_eq!(problem.validate(plan.actions()), Ok(100_000));
    }
}

ops! {
    mod crowd {
        type Guest = u32;
        state { seated(Guest, Guest, Guest, Guest); }
        op seat(a: Guest, b: Guest, c: Guest, d: Guest) { add: seated(a, b, c, d); }
    }
}

problem! { struct Party for crowd { objects { Guest: 0..1000; } goal: seated(0, 1, 2, 3); } }

#[test]
fn a_million_million_bindings_are_refused_at_once() {
    let (result, peak) = measured(Party::new);
    assert!(matches!(result, Err(ProblemError::TooLarge { place, .. }) if place.contains("seat")));
    assert!(peak < 1 << 20, "{peak}");
}
