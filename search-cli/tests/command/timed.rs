//! Timed tasks.

use super::*;

fn night() -> Task {
    Task::new(
        include_str!("../../../tests/pddl/timed/domain.pddl"),
        include_str!("../../../tests/pddl/timed/problem.pddl"),
    )
}

#[test]
fn schedules_are_neither_listed_nor_counted() {
    for mode in ["--count", "--alternatives 2"] {
        let (_, err) = night().run(&format!("solve d p {mode}"), 2);
        assert!(err.contains("cannot be listed or counted"), "{err}");
    }
}

#[test]
fn every_mode_writes_a_timed_plan_that_is_valid() {
    let task = night();
    for mode in ["--optimal", "--fast", "--anytime"] {
        let solved = task.json(
            &format!("solve d p {mode} --plan-file plan --report page"),
            0,
        );
        let valid = task.json("validate d p plan", 0);
        for field in ["makespan", "cost", "metric", "length"] {
            assert!(
                solved[field].is_number() && solved[field] == valid[field],
                "{field}"
            );
        }
        assert!(task.read("page").contains("on the critical path"));
        if mode != "--fast" {
            assert_eq!(
                (&solved["cost"], &solved["optimal"]),
                (&json!(9.001), &json!(true))
            );
            assert!(
                task.read("plan")
                    .ends_with("; makespan = 6.501\n; cost = 9.001\n")
            );
            let lists =
                ["plan", "starts", "durations"].map(|list| solved[list].as_array().unwrap());
            let strike = lists[0]
                .iter()
                .position(|step| step.as_str().unwrap().starts_with("(strike"));
            assert_eq!(
                [1, 2].map(|list| &lists[list][strike.unwrap()]),
                [1.501, 5.0]
            );
        }
    }
}

#[test]
fn an_invalid_timed_plan_is_refused_with_its_time() {
    let task = night();
    task.write("plan", include_str!("../../../tests/pddl/timed/night.plan"));
    let valid = "valid: 3 steps, makespan 6.501, cost 9.001, metric 9.001\n";
    assert_eq!(task.run("validate d p plan", 0).0, valid);
    task.write("plan", &task.read("plan").replace("3.503", "6"));
    let (said, _) = task.run("validate d p plan", 1);
    assert!(
        said.starts_with("invalid: at time 6.501") && said.contains("light(m1)"),
        "{said}"
    );
}
