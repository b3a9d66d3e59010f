//! Reading and editing states, and goals built at run time.

use search_core::prelude::*;

use crate::cheapest;
use crate::reference::blocks::{Block::*, clear, on, on_table};
use crate::reference::{Crossing, Round, Sussman, blocks, courier, river};

fn round() -> Round {
    Round::new(&[0, 5], &[("book", 0, 5, 1)], 10).unwrap()
}

#[test]
fn facts_come_back_in_order() {
    let problem = Sussman::new().unwrap();
    assert_eq!(
        problem.facts(&problem.start()),
        [on(C, A), on_table(A), on_table(B), clear(B), clear(C)]
    );
}

#[test]
fn goals_combine() {
    let problem = Sussman::new().unwrap();
    let cost = |goal: Goal<blocks::Fact>| cheapest(problem.with_goal(goal));
    assert_eq!(cheapest(problem.with_goal(on(A, B))), Some(2));
    assert_eq!(cost(on(A, B).or(on(B, C))), Some(1));
    assert_eq!(cost(!on(C, A).or(on_table(C))), Some(1));
    assert_eq!(cost(!!on(A, B).and(on(B, A))), None);
    assert_eq!(cost(Goal::all([A, B, C].map(on_table))), Some(1));
    assert_eq!(
        cost(Goal::any([A, B].map(|top| on(top, C).and(clear(A))))),
        Some(2)
    );
    assert_eq!(
        (
            cost(Goal::all(std::iter::empty::<blocks::Fact>())),
            cost(Goal::any(std::iter::empty::<blocks::Fact>()))
        ),
        (Some(0), None)
    );

    let problem = round();
    let cost = |goal: Goal<courier::Fact>| cheapest(problem.with_goal(&goal));
    assert_eq!(cost(courier::van().is((5, 0))), Some(5));
    assert_eq!(cost(courier::fuel().is(30)), Some(4));
    assert_eq!(cost(courier::fuel().at_most(0)), Some(10));
    assert_eq!(cost(!courier::fuel().at_least(10)), Some(5));
}

#[test]
fn a_goal_prints_as_the_macros_spell_it() {
    let goal = (!courier::loaded("a").or(courier::van().is((1, 2))))
        .and(courier::fuel().at_most(3))
        .and(courier::fuel().is(2));
    assert_eq!(
        goal.to_string(),
        r#"!(loaded("a") || van == (1, 2)) && fuel <= 3 && fuel == 2"#
    );
}

#[test]
fn a_long_goal_is_fine_and_a_deep_one_is_refused() {
    let problem = Sussman::new().unwrap();
    let long = (0..10_000).fold(Goal::from(clear(A)), |goal, _| goal.and(clear(B)));
    assert_eq!(cheapest(problem.with_goal(long)), Some(1));
    let deep = (0..100_000).fold(Goal::from(clear(A)), |goal, _| {
        goal.and(clear(B)).or(clear(C))
    });
    assert_eq!(
        problem.with_goal(deep).unwrap_err(),
        ProblemError::TooDeep { limit: 128 }
    );
}

#[test]
fn an_unlisted_object_is_refused_or_absent() {
    let problem = round();
    let mut now = problem.start();
    let unknown = Err(ProblemError::UnknownObject {
        type_name: "Place".into(),
        object: "(9, 9)".into(),
    });
    assert_eq!(
        problem.set(&mut now, courier::station((9, 9)), true),
        unknown
    );
    assert_eq!(problem.set_value(&mut now, courier::van(), (9, 9)), unknown);
    assert_eq!(
        problem.with_goal(courier::van().is((9, 9))).map(drop),
        unknown
    );
    assert!(!problem.holds(&now, courier::station((9, 9))));
    assert_eq!(problem.value(&now, courier::weight("piano")), None);
    assert!(
        problem
            .apply(&now, &courier::Action::Unload { at: (9, 9) })
            .is_err()
    );
    assert_eq!(now, problem.start());
}

#[test]
fn a_derived_fact_cannot_be_set() {
    let problem = round();
    let refusal = problem.set(&mut problem.start(), courier::served((0, 0)), false);
    assert_eq!(
        refusal,
        Err(ProblemError::Derived {
            name: "served((0, 0))".into()
        })
    );
}

#[test]
fn another_problems_state_is_read_by_its_own_objects() {
    let (problem, other) = (
        round(),
        Round::new(&[7, 0], &[("lamp", 7, 0, 2)], 0).unwrap(),
    );
    let mut foreign = other.start();
    assert_eq!(problem.facts(&foreign), other.facts(&foreign));
    assert_eq!(problem.value(&foreign, courier::van()), Some((0, 0)));
    assert_eq!(
        problem.set_value(&mut foreign, courier::fuel(), 1),
        Err(ProblemError::ForeignState)
    );

    let blocks = Sussman::new().unwrap().start();
    assert!(problem.facts(&blocks).is_empty() && !problem.holds(&blocks, courier::station((0, 0))));
}

#[test]
fn a_broken_constraint_is_refused_or_recovered_from() {
    use river::Bank::*;
    let problem = Crossing::new().unwrap();
    let mut now = problem.start();
    problem.set(&mut now, river::man_at(Left), false).unwrap();
    problem.set(&mut now, river::man_at(Right), true).unwrap();
    assert!(matches!(
        problem.starting_at(&now),
        Err(ProblemError::Violated { .. })
    ));
    // He rows back, and starts afresh.
    assert_eq!(
        problem
            .recovering_from(&now)
            .unwrap()
            .solve()
            .unwrap()
            .len(),
        8
    );
}

#[test]
fn a_restored_plan_has_the_states_of_the_first() {
    let round = round();
    let plan = round.solve().unwrap();
    let restored = round.restore(plan.actions().to_vec()).unwrap();
    assert!(plan.len() > 1);
    assert_eq!(
        (restored.end(), restored.states()),
        (plan.end(), plan.states())
    );
}
