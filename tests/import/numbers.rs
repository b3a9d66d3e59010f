//! Decimals and costs keep PDDL's meaning when the data comes from Rust.

use search_core::pddl::Source;
use search_core::prelude::*;

use crate::Outcome;

ops! { pub mod tank from "tests/import/files/tank.pddl"; }

problem! {
    struct Fill(each: f64, wanted: f64) for tank {
        init: level = 0, flow = each, price = 0.25;
        goal: level == wanted;
    }
}

#[test]
fn three_tenths_are_three_steps_of_a_tenth() -> Outcome {
    let fill = Fill::new(0.1, 0.3)?;
    let plan = fill.solve()?;
    assert_eq!((plan.len(), plan.cost()), (3, 0.75));
    assert_eq!(fill.value(plan.end(), tank::level()), Some(0.3));
    assert_eq!(fill.validate(plan.actions())?, 0.75);
    assert_eq!(fill.check(&fill.start(), plan.actions())?, 0.75);
    assert_eq!(Search::uniform_cost().run(&fill)?.cost(), 0.75);
    Ok(())
}

#[test]
fn edits_and_later_goals_are_in_the_same_units() -> Outcome {
    let fill = Fill::new(0.1, 0.3)?;
    let mut now = fill.start();
    fill.set_value(&mut now, tank::level(), 0.2)?;
    assert_eq!(fill.starting_at(&now)?.solve()?.len(), 1);
    let refusal = fill.set_value(&mut now, tank::level(), 0.25);
    assert!(matches!(refusal, Err(ProblemError::BetweenUnits { .. })));

    let steps = |goal| Ok::<_, Box<dyn std::error::Error>>(fill.with_goal(goal)?.solve()?.len());
    assert_eq!(steps(tank::level().is(0.7))?, 7);
    assert_eq!(steps(tank::level().at_least(0.41))?, 5);
    assert_eq!(steps(!tank::level().at_most(0.39))?, 4);
    assert!(matches!(
        fill.with_goal(tank::total_cost().at_most(9)),
        Err(ProblemError::Pddl { .. })
    ));
    Ok(())
}

#[test]
fn wishes_are_weighed_against_the_costs() -> Outcome {
    problem! {
        struct Chores(value: f64) for tank {
            init: level = 0, flow = 1, price = 0.5;
            prefer: painted worth value, level >= 2 worth 3;
        }
    }
    assert_eq!(Chores::new(1.75)?.solve()?.cost(), 1.0 + 1.75);
    assert_eq!(Chores::new(2.25)?.solve()?.cost(), 1.0 + 2.0);
    assert!(matches!(
        Chores::new(-1.0),
        Err(ProblemError::BadWorth { .. })
    ));
    let later = Chores::new(1.75)?.with_wishes([(tank::painted(), 1.5)])?;
    assert_eq!(later.solve()?.cost(), 1.5);
    Ok(())
}

#[test]
fn a_problem_file_brings_its_own_metric() -> Outcome {
    let text = "(define (problem p) (:init (= (level) 0) (= (flow) 1.5) (= (price) 7))
        (:goal (>= (level) 4)) (:metric minimize (/ (level) 4)))";
    assert_eq!(
        tank::Problem::read(&Source::new("p", text))?
            .solve()?
            .cost(),
        4.5 / 4.0
    );
    Ok(())
}

#[test]
fn rust_data_can_have_a_metric_too() -> Outcome {
    problem! {
        struct Thrifty for tank {
            init: level = 0, flow = 1.5, price = 7;
            goal: level >= 4;
            minimize: level / 4 + total_time / 2;
        }
    }
    problem! {
        struct Proud for tank {
            init: level = 0, flow = 1, price = 7;
            prefer: painted worth 5;
            maximize: 10 - 3 * total_cost;
        }
    }
    assert_eq!(Thrifty::new()?.solve()?.cost(), 4.5 / 4.0 + 1.5);
    assert_eq!(Proud::new()?.solve()?.cost(), 5.0);
    Ok(())
}

#[test]
fn what_pddl_cannot_say_is_refused() {
    problem! { struct Near for tank { init: level = 0, flow = 1, price = 1; goal: abs(level - 3) < 1; } }
    problem! { struct Torn for tank { init: for value in [1, 2] { level = value }; } }
    assert!(matches!(Near::new(), Err(ProblemError::Pddl { .. })));
    assert!(matches!(Torn::new(), Err(ProblemError::GivenTwice { .. })));
}

#[test]
fn a_follower_moves_to_a_problem_with_other_units() -> Outcome {
    let (coarse, fine) = (Fill::new(0.5, 1.0)?, Fill::new(0.125, 0.375)?);
    let mut follower = Follower::new(&coarse);
    assert_eq!(
        follower.next_action(&coarse.start())?,
        Some(tank::Action::Pour)
    );
    follower.switch_to(&fine);
    let (mut now, mut steps) = (fine.start(), 0);
    while let Some(action) = follower.next_action(&now)? {
        (now, steps) = (fine.apply(&now, &action)?, steps + 1);
    }
    assert_eq!((steps, fine.value(&now, tank::level())), (3, Some(0.375)));

    let mut choosy = Follower::prioritized([coarse.with_goal(tank::level().at_least(2))?, coarse]);
    choosy.switch_to(&fine);
    assert!(
        choosy
            .next_action(&fine.start())
            .unwrap_err()
            .to_string()
            .contains("other units")
    );
    Ok(())
}
