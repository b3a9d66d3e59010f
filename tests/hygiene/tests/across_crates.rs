//! Uses the domains of another crate, and stores their actions, facts and plans.

use planning::prelude::*;
use search_hygiene::{Gate, Hopeless, Nothing, WashingUp, kitchen};
use serde_json::json;

problem! {
    struct OnePan for search_hygiene::kitchen {
        objects { Dish: ["pan"]; Shelf: [(2, 3)]; }
        init: dirty("pan"), home("pan") = (2, 3), facing = Right, water = 0, tired(Left);
        goal: tidy;
    }
}

#[test]
fn every_problem_is_solved() {
    // Three washes (2 each), a rest, and three dishes put away.
    assert_eq!(
        WashingUp::new(&["cup", "pan", "pot"], 5)
            .unwrap()
            .solve()
            .unwrap()
            .cost(),
        10
    );
    assert_eq!(
        Gate::new().unwrap().solve().unwrap().to_string(),
        "1. show(Badge(1))"
    );
    assert!(Nothing::new().unwrap().solve().unwrap().is_empty());
    assert_eq!(Hopeless::new().unwrap().solve(), Err(NoPlan::Unsolvable));
}

#[test]
fn a_fact_is_stored_by_name() {
    let (fact, stored) = (
        kitchen::stored("pan", (2, 3)),
        json!({ "Stored": ["pan", [2, 3]] }),
    );
    assert_eq!(serde_json::to_value(&fact).unwrap(), stored);
    assert_eq!(
        serde_json::from_value::<kitchen::Fact>(stored).unwrap(),
        fact
    );
}

#[test]
fn a_plan_is_stored_by_name_and_checked_when_it_is_read() {
    let plan = OnePan::new().unwrap().solve().unwrap();
    let text = serde_json::to_string(&plan).unwrap();
    assert_eq!(
        text,
        r#"[{"Wash":{"dish":"pan","hand":"Right","litres":1}},{"Store":{"dish":"pan","shelf":[2,3]}}]"#
    );

    let problem = OnePan::new().unwrap();
    let read = |text: &str| serde_json::from_str::<Vec<kitchen::Action>>(text);
    let restore = |text: &str| problem.restore(read(text).unwrap());
    assert_eq!(restore(&text), Ok(plan));
    assert!(matches!(
        restore(&text.replace("Right", "Left")),
        Err(CheckError::Step { index: 0, .. })
    ));
    assert!(matches!(
        restore(&text.replace("2,3", "9,9")),
        Err(CheckError::Step { index: 1, .. })
    ));
    assert!(matches!(restore("[]"), Err(CheckError::GoalUnmet { .. })));
    assert!(
        read(&text.replace("Wash", "Rinse"))
            .unwrap_err()
            .to_string()
            .contains("Rinse")
    );
}
