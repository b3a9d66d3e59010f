//! HDDL.

use super::{Task, texts};

const DOMAIN: &str = "(define (domain lamp) (:requirements :hierarchy) (:predicates (lit))
  (:task shine :parameters ())
  (:method slowly :parameters () :task (shine) :ordered-subtasks (and (wait) (switch)))
  (:method at-once :parameters () :task (shine) :subtasks (switch))
  (:action wait) (:action switch :precondition (not (lit)) :effect (lit)))";

fn task(htn: &str) -> Task {
    Task::new(
        DOMAIN,
        &format!("(define (problem dark) (:htn {htn}) (:init))"),
    )
}

fn run(task: &Task, arguments: &str, status: i32) -> (String, String) {
    texts(task.command(arguments).output().unwrap(), status)
}

#[test]
fn a_plan_has_its_decomposition_and_validates() {
    let task = task(":subtasks (shine)");
    let (out, err) = run(&task, "solve d p --plan-file best", 0);
    assert_eq!(
        out,
        "==>\n0 switch\nroot 1\n1 shine -> at-once 0\n<==\n; cost = 1 (unit cost)\n"
    );
    assert!(err.contains("(optimal)"), "{err}");
    assert_eq!(
        run(&task, "validate d p best", 0).0,
        "valid: 1 step, cost 1\n"
    );

    let (out, _) = run(&task, "solve d p --in-order --json", 0);
    let report: serde_json::Value = serde_json::from_str(&out).unwrap();
    assert_eq!(report["plan"], serde_json::json!(["(wait)", "(switch)"]));
    assert_eq!(
        (&report["decomposition"][4], &report["optimal"]),
        (&"2 shine -> slowly 0 1".into(), &false.into())
    );
}

#[test]
fn only_a_total_order_gives_proofs() {
    let (_, err) = run(
        &task(":ordered-subtasks (and (shine) (shine))"),
        "solve d p",
        1,
    );
    assert!(
        err.contains("`at-once` stops, since `switch` needs `!lit`"),
        "{err}"
    );
    run(&task(":subtasks (and (shine) (shine))"), "solve d p", 3);
    let (_, err) = run(
        &task(":subtasks (and (shine) (wait))"),
        "solve d p --threads 2",
        0,
    );
    assert!(err.contains("(not proved optimal)"), "{err}");
}
