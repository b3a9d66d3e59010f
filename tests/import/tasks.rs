//! HDDL.

use search_core::pddl::Source;
use search_core::prelude::*;

use crate::Outcome;

ops! { pub mod kitchen from "tests/import/files/kitchen.hddl"; }

use kitchen::{Method, Task};

problem! {
    struct Dinner for kitchen {
        objects { Dish: ["soup", "pie"]; TaskObject: ["unused"]; }
        init: hot("soup");
        tasks: bring_out("soup"), bring_out("pie");
    }
}

#[test]
fn tasks_and_methods_are_typed() -> Outcome {
    let dinner = Dinner::new()?;
    let plan = dinner.solve()?;
    assert_eq!(plan.cost(), 3);
    assert!(
        dinner
            .tree(&plan)
            .methods()
            .eq(&[Method::AsItIs, Method::Warmed])
    );
    let dessert = dinner.with_tasks([Task::BringOut { d: "pie".into() }])?;
    assert_eq!(dessert.solve()?.cost(), 2);
    Ok(())
}

#[test]
fn a_problem_file_brings_its_own_tasks() -> Outcome {
    let text =
        "(define (problem p) (:objects pie - dish) (:htn :subtasks (bring-out pie)) (:init))";
    let lunch = kitchen::Problem::read(&Source::new("p", text))?;
    assert_eq!(
        lunch.tree(&lunch.solve()?).to_string(),
        "bring-out(pie): warmed\n  heat(pie)\n  serve(pie)"
    );
    Ok(())
}
