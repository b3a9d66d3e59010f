//! A plan for tasks is stored with its decomposition.

use planning::StoredPlan;
use planning::prelude::*;

ops! {
    mod camp {
        type Name = String;
        state { fed(Name); }
        op feed(who: Name) { add: fed(who); }
        task serve(who: Name) {
            method proudly { cost: 5; feed(who); }
            method quietly { achieve fed(who); }
        }
    }
}

problem! {
    struct Supper for camp {
        objects { Name: ["Ann", "Bo"]; }
        tasks: any_order { serve("Ann"), serve("Bo") };
    }
}

#[test]
fn the_methods_outlive_the_program() {
    let supper = Supper::new().unwrap();
    let plan = Planner::in_order().run(&supper).unwrap();
    let text = serde_json::to_string(&plan).unwrap();
    let read = |text: &str| serde_json::from_str::<StoredPlan<camp::Action>>(text).unwrap();
    assert_eq!(supper.restore_stored(read(&text)), Ok(plan.clone()));
    assert_eq!(
        (
            plan.cost(),
            supper.restore(read(&text).into_actions()).unwrap().cost()
        ),
        (12, 2)
    );

    for (right, wrong) in [
        ("{\"task\":[0,0,", "{\"task\":[0,7,"),
        ("\"step\",", ""),
        ("{\"turn\":0}", "{\"turn\":9}"),
    ] {
        assert!(text.contains(right), "{text}");
        let restored = supper.restore_stored(read(&text.replacen(right, wrong, 1)));
        assert!(
            matches!(restored, Err(CheckError::Undecomposed { .. })),
            "{wrong}"
        );
    }
    let task = serde_json::to_string(supper.tree(&plan).tasks().next().unwrap()).unwrap();
    assert_eq!(task, r#"{"Serve":{"who":"Ann"}}"#);
}
