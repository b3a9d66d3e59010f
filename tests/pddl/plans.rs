//! Plan files.

use search_core::pddl::ErrorKind::{Invalid, Syntax};

use super::*;

#[test]
fn a_written_plan_reads_back() {
    let task = Situation::new(read(ROOMS, HOUSE).unwrap()).unwrap();
    let plan = task.solve().unwrap();
    let text = pddl::write_plan(&task, &plan).unwrap();
    let expected = "(walk hall study)\n(walk study attic)\n; cost = 2 (unit cost)\n";
    assert_eq!(text, expected);
    let actions = pddl::read_plan(&task, &Source::new("plan", text)).unwrap();
    assert_eq!(actions, plan.actions());
}

#[test]
fn other_planners_layouts_are_read() {
    let instance = read(ROOMS, HOUSE).unwrap();
    for plan in [
        "\u{feff}(WALK Hall STUDY)\r\n( walk study attic )",
        "(walk hall study)(walk study attic);done",
        "0: (walk hall study) [1]\n1: (walk study attic) [1]",
        "0.001:(walk hall study)[1.000]\n1.002 : (walk study attic)",
        "1. (walk hall study)\n2. (walk study attic)",
    ] {
        assert_eq!(replay(&instance, plan), Ok(2), "{plan}");
    }
}

#[test]
fn a_step_that_the_task_lacks_is_named() {
    let instance = read(ROOMS, HOUSE).unwrap();
    for (second, kind, words) in [
        (
            "(wlak study attic)",
            Invalid,
            "step 2: unknown action `wlak`",
        ),
        ("(walk study atic)", Invalid, "did you mean `attic`?"),
        ("(walk study)", Invalid, "takes 2 arguments, not 1"),
        ("(walk study crate)", Invalid, "but `crate` does not"),
        ("walk study attic", Syntax, "expected a step"),
        ("0: (walk study attic)", Syntax, "starts before"),
    ] {
        let plan = Source::new("plan", format!("1: (walk hall study)\n{second}"));
        let error = pddl::read_steps(&instance, &plan).unwrap_err();
        assert_eq!((error.kind(), error.location().unwrap().line), (kind, 2));
        assert!(error.to_string().contains(words), "{error}");
    }
}
