//! Runs the command as a user does.

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

const DOMAIN: &str = "(define (domain roads)
    (:predicates (in ?t) (road ?a ?b)) (:functions (toll ?a ?b) (total-cost))
    (:action drive :parameters (?a ?b) :precondition (and (in ?a) (road ?a ?b))
      :effect (and (not (in ?a)) (in ?b) (increase (total-cost) (toll ?a ?b)))))";
const PROBLEM: &str = "(define (problem trip) (:domain roads) (:objects ash elm yew)
    (:init (in ash) (road ash yew) (= (toll ash yew) 9)
      (road ash elm) (= (toll ash elm) 3) (road elm yew) (= (toll elm yew) 4))
    (:goal (in yew)) (:metric minimize (total-cost)))";
const BEST: &str = "(drive ash elm)\n(drive elm yew)\n; cost = 7 (general cost)\n";

/// One dear step reaches the goal. Whether the free ones can is a search without end.
const ENDLESS: &str = "(define (domain roads) (:predicates (done)) (:functions (x) (y))
    (:action pay :precondition (> (y) 0) :effect (and (done) (increase (total-cost) 9)))
    (:action right :effect (increase (x) 1))
    (:action up :precondition (> (y) 0) :effect (increase (y) 1))
    (:action root :precondition (and (> (x) 0) (= (* (x) (x)) (* 2 (y) (y)))) :effect (done)))";
const COUNTERS: &str = "(define (problem count) (:domain roads) (:init (= (x) 0) (= (y) 1))
    (:goal (done)) (:metric minimize (total-cost)))";

/// A folder with the files `d` and `p`.
struct Task(TempDir);

impl Task {
    fn new(domain: &str, problem: &str) -> Self {
        let task = Self(TempDir::new().unwrap());
        task.write("d", domain);
        task.write("p", problem);
        task
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.0.path().join(file), text).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap_or_default()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_search-plan"));
        command.current_dir(self.0.path()).args(line.split(' '));
        command
    }

    /// Checks the exit status, and gives standard output and standard error.
    #[track_caller]
    fn run(&self, line: &str, status: i32) -> (String, String) {
        texts(self.command(line).output().unwrap(), status)
    }

    #[track_caller]
    fn json(&self, line: &str, status: i32) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"), status).0).unwrap()
    }
}

#[track_caller]
fn texts(output: Output, status: i32) -> (String, String) {
    let [out, err] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
    assert_eq!(output.status.code(), Some(status), "{out}{err}");
    (out, err)
}

#[test]
fn the_plan_alone_goes_to_standard_output_and_the_file() {
    let task = Task::new(DOMAIN, PROBLEM);
    for mode in ["", " --optimal", " --anytime", " --threads 2"] {
        task.write("plan", "stale");
        let (out, err) = task.run(&format!("solve d p --plan-file plan{mode}"), 0);
        assert_eq!((&*out, &*task.read("plan")), (BEST, BEST));
        assert!(
            err.starts_with("solved: 2 steps, cost 7 (optimal)\n"),
            "{err}"
        );
    }
    assert_eq!(fs::read_dir(task.0.path()).unwrap().count(), 3);
    assert_eq!(
        task.run("validate d p plan", 0).0,
        "valid: 2 steps, cost 7\n"
    );
}

#[test]
fn a_fast_plan_is_valid_and_claims_no_proof() {
    let task = Task::new(DOMAIN, PROBLEM);
    for threads in [1, 2] {
        let solved = task.json(
            &format!("solve d p --fast --plan-file plan --threads {threads}"),
            0,
        );
        assert_eq!(solved["optimal"], false);
        assert_eq!(task.json("validate d p plan", 0)["cost"], solved["cost"]);
    }
}

#[test]
fn json_holds_the_result_and_keeps_names_as_text() {
    let task = Task::new(DOMAIN, &PROBLEM.replace("elm", "e\"l\\m"));
    let report = task.json("solve d p", 0);
    assert_eq!(
        report["plan"],
        json!(["(drive ash e\"l\\m)", "(drive e\"l\\m yew)"])
    );
    assert_eq!(
        (&report["status"], &report["cost"]),
        (&json!("solved"), &json!(7))
    );
    assert_eq!(task.json("check d p", 0)["ground_actions"], 3);
}

#[test]
fn an_unsolvable_task_leaves_the_plan_file_alone() {
    let task = Task::new(DOMAIN, &PROBLEM.replace("(in yew)", "(road yew ash)"));
    task.write("plan", "old");
    for mode in ["--optimal", "--fast", "--anytime"] {
        let (out, err) = task.run(&format!("solve d p --plan-file plan {mode}"), 1);
        assert!(out.is_empty() && err.starts_with("unsolvable"), "{err}");
        assert!(err.contains("road(yew, ash)"), "{err}");
    }
    assert_eq!(task.read("plan"), "old");
}

#[test]
fn alternatives_come_cheapest_first_and_the_first_is_saved() {
    let task = Task::new(DOMAIN, PROBLEM);
    let (out, err) = task.run("solve d p --alternatives 5 --plan-file plan", 0);
    assert_eq!(
        out,
        format!("{BEST}\n(drive ash yew)\n; cost = 9 (general cost)\n")
    );
    assert!(
        err.contains("2 plans, up to cost 9; there are no more"),
        "{err}"
    );
    assert_eq!(task.read("plan"), BEST);
    let report = task.json("solve d p --alternatives 2", 0);
    let direct = json!({"plan": ["(drive ash yew)"], "cost": 9, "length": 1});
    assert_eq!(
        (&report["alternatives"][1], &report["cost"]),
        (&direct, &json!(7))
    );
    assert_eq!(report["exhausted"], false);
    task.run("solve d p --alternatives 0", 2);
    task.run("solve d p --alternatives 2 --fast", 2);
}

#[test]
fn the_cheapest_plans_are_counted() {
    let task = Task::new(DOMAIN, &PROBLEM.replace("yew) 9", "yew) 7"));
    assert_eq!(task.json("solve d p --count", 0)["cheapest_plans"], 2);
    let (out, _) = task.run("solve d p --count", 0);
    assert!(out.ends_with("; cheapest plans = 2\n"), "{out}");
    task.write("plan", &out);
    assert_eq!(task.json("validate d p plan", 0)["cost"], 7);
    task.write("closed", &PROBLEM.replace("(in yew)", "(road yew ash)"));
    for mode in ["--count", "--alternatives 3"] {
        assert_eq!(
            task.json(&format!("solve d closed {mode}"), 1)["status"],
            "unsolvable"
        );
    }
}

/// The goal plainly has no plan. Whether its part `(done)` has one is a search without end.
fn slow_to_explain() -> Task {
    let more = "(:action flip :precondition (b) :effect (and (a) (not (b))))\n(:action right";
    let domain = ENDLESS.replace("(:action right", more);
    let domain = domain.replace("(:predicates (done))", "(:predicates (done) (a) (b))");
    let domain = domain.replace("pay :precondition (> (y) 0)", "pay :precondition (< (y) 0)");
    let problem = COUNTERS.replace("(:init", "(:init (b)");
    Task::new(&domain, &problem.replace("(done)", "(and (done) (a) (b))"))
}

#[test]
fn an_explanation_can_be_declined() {
    let report = slow_to_explain().json("solve d p --no-explanation", 1);
    assert_eq!(report["status"], "unsolvable");
    assert_eq!(report.get("why_not"), None);
}

#[test]
fn validate_names_the_failing_step() {
    let task = Task::new(DOMAIN, PROBLEM);
    for (plan, words) in [
        (
            "(drive ash elm) (drive ash yew)",
            "step 2: `drive(ash, yew)` needs `in(ash)`",
        ),
        ("(drive ash elm)", "the goal needs `in(yew)`"),
        ("(drvie ash elm)", "did you mean `drive`?"),
    ] {
        task.write("plan", plan);
        let (out, _) = task.run("validate d p plan", 1);
        assert!(out.starts_with("invalid: ") && out.contains(words), "{out}");
    }
    task.write("plan", "(drive ash");
    task.run("validate d p plan", 2);
}

#[test]
fn validate_refuses_simultaneous_steps_that_interfere() {
    let task = Task::new(DOMAIN, PROBLEM);
    task.write("plan", "1: (drive ash elm)\n1: (drive elm yew)");
    let report = task.json("validate d p plan", 1);
    assert_eq!(
        (&report["step"], &report["location"]["line"]),
        (&json!(2), &json!(2))
    );
    assert!(
        report["message"]
            .as_str()
            .unwrap()
            .ends_with("at the same time")
    );
}

#[test]
fn validate_judges_a_plan_whatever_the_metric() {
    let task = Task::new(DOMAIN, &PROBLEM.replace("minimize", "maximize"));
    task.write("plan", BEST);
    let (out, err) = task.run("validate d p plan", 0);
    assert_eq!(out, "valid: 2 steps, cost 7, metric 7\n");
    assert!(
        err.starts_with("warning: p:4:31: the metric cannot be optimised"),
        "{err}"
    );
    assert_eq!(task.json("validate d p plan", 0)["metric"], 7);
    task.write("plan", "(drive elm yew)");
    assert_eq!(task.json("validate d p plan", 1)["step"], 1);
}

#[test]
fn only_fast_takes_a_metric_that_steps_can_improve() {
    let task = Task::new(DOMAIN, &PROBLEM.replace("minimize", "maximize"));
    for line in ["solve d p", "solve d p --anytime"] {
        let message = "the metric cannot be optimised, since `drive` can improve it";
        assert_eq!(task.json(line, 2)["message"], message);
    }
    let solved = task.json("solve d p --fast --plan-file plan", 0);
    assert_eq!(solved["optimal"], false);
    assert_eq!(
        solved["metric"],
        task.json("validate d p plan", 0)["metric"]
    );
}

#[test]
fn a_decimal_metric_is_reported_as_it_was_written() {
    let metric = "maximize (- 10 (* 0.1 (total-cost)))";
    let task = Task::new(DOMAIN, &PROBLEM.replace("minimize (total-cost)", metric));
    let (out, err) = task.run("solve d p", 0);
    assert!(out.ends_with("; cost = -0.7 (general cost)\n"), "{out}");
    assert!(
        err.starts_with("solved: 2 steps, cost -0.7, metric 9.3 (optimal)"),
        "{err}"
    );
    let json = task.json("solve d p", 0);
    assert_eq!(
        (&json["cost"], &json["metric"]),
        (&json!(-0.7), &json!(9.3))
    );
    assert_eq!(
        Task::new(DOMAIN, PROBLEM)
            .json("solve d p", 0)
            .get("metric"),
        None
    );
}

#[test]
fn a_warning_goes_to_standard_error_and_into_the_json() {
    let task = Task::new(DOMAIN, &PROBLEM.replace("roads", "lanes"));
    task.write("plan", BEST);
    let message = "the problem is for the domain `lanes`, but the domain file defines `roads`";
    for line in ["solve d p", "check d p", "validate d p plan"] {
        let (out, err) = task.run(line, 0);
        assert!(
            !out.contains("lanes") && err.starts_with(&format!("warning: p:1:33: {message}")),
            "{err}"
        );
        let location = json!({"file": "p", "line": 1, "column": 33});
        assert_eq!(
            task.json(line, 0)["warnings"],
            json!([{"message": message, "location": location}])
        );
    }
    assert!(task.run("repl d p", 0).1.contains(message));
}

#[test]
fn a_shortage_is_told_in_the_tasks_own_decimals() {
    let task = Task::new(
        "(define (domain shop) (:predicates (has ?i)) (:functions (cash) (price ?i))
          (:action buy :parameters (?i) :precondition (>= (cash) (price ?i))
            :effect (and (has ?i) (decrease (cash) (price ?i)))))",
        "(define (problem tea) (:domain shop) (:objects bun tea)
          (:init (= (cash) 3) (= (price bun) 1.25) (= (price tea) 2.1))
          (:goal (and (has bun) (has tea))))",
    );
    let why = "`cash` is short by 0.35: the goal needs 3.35, for `buy(bun)` and `buy(tea)`, \
               and only 3 can be had";
    assert_eq!(task.json("solve d p", 1)["why_not"], why);
    assert!(task.run("solve d p", 1).1.contains(why));
}

#[test]
fn a_value_that_is_missing_closes_its_road_and_is_named_if_no_other_is_left() {
    let task = Task::new(DOMAIN, &PROBLEM.replace("(= (toll ash elm) 3)", ""));
    assert_eq!(task.json("solve d p", 0)["cost"], 9);
    task.write(
        "closed",
        &PROBLEM
            .replace("(= (toll ash elm) 3)", "")
            .replace("(= (toll ash yew) 9)", ""),
    );
    let why = task.json("solve d closed", 1)["why_not"].to_string();
    assert!(
        why.contains("`toll(ash, ") && why.contains("has no value"),
        "{why}"
    );
}

#[test]
fn bad_input_and_usage_give_status_2() {
    let task = Task::new(DOMAIN, PROBLEM);
    task.write("typo", &PROBLEM.replace("(in yew)", "(in yeww)"));
    for (line, words) in [
        ("solve d typo", "typo:4:16: unknown object `yeww`"),
        ("solve d missing", "cannot read missing"),
        ("validate d p missing", "cannot read missing"),
        ("solve d p --fast --optimal", "cannot be used with"),
        ("solve d p --time-limit soon", "seconds"),
        ("solve d p --time-limit=-1", "seconds"),
        ("solve d p --memory-limit lots", "512M"),
        ("solve d p --threads 0", "--threads"),
        ("solve d p --plan-file no/where", "cannot write no/where"),
        ("solve d p --plan-file .", "is a directory"),
        ("solve d p --plan-file ./p", "one of the task's files"),
    ] {
        let (out, err) = task.run(line, 2);
        assert!(out.is_empty() && err.contains(words), "{line}: {err}");
    }
    let place = json!({"file": "typo", "line": 4, "column": 16});
    assert_eq!(task.json("solve d typo", 2)["location"], place);
}

#[test]
fn limits_stop_the_search() {
    let task = Task::new(ENDLESS, COUNTERS);
    for (limit, words) in [
        ("--time-limit 0.1", "time"),
        ("--memory-limit 1M", "memory"),
    ] {
        let (out, err) = task.run(&format!("solve d p {limit}"), 3);
        assert!(out.is_empty() && err.contains(words), "{err}");
    }
    let kept = task.json("solve d p --anytime --memory-limit 2M", 0);
    assert_eq!(
        (&kept["cost"], &kept["optimal"]),
        (&json!(9), &json!(false))
    );
}

#[test]
fn limits_stop_the_grounding() {
    let domain = "(define (domain d) (:predicates (p ?a ?b ?c ?d))
        (:action a :parameters (?a ?b ?c ?d) :effect (p ?a ?b ?c ?d)))";
    let objects: String = (0..100).map(|n| format!("o{n} ")).collect();
    let problem = format!("(define (problem p) (:objects {objects}) (:goal (p o1 o2 o3 o4)))");
    let task = Task::new(domain, &problem);
    for limit in ["--time-limit 0.1", "--memory-limit 1M"] {
        let report = task.json(&format!("solve d p {limit}"), 3);
        assert!(report["stats"].is_null(), "{report}");
    }
}

#[test]
fn an_overflowing_cost_does_not_make_a_plan_invalid() {
    let task = Task::new(DOMAIN, "");
    let tolls = |toll: i64| {
        let road = |(a, b)| format!("(road {a} {b}) (= (toll {a} {b}) {toll})");
        let roads = [("a", "b"), ("b", "a"), ("b", "c")].map(road).concat();
        let rest = "(:goal (in c)) (:metric minimize (total-cost))";
        task.write(
            "p",
            &format!("(define (problem p) (:objects a b c) (:init (in a) {roads}) {rest})"),
        );
    };
    tolls(i64::MAX);
    assert_eq!(task.json("solve d p", 0)["cost"], u64::MAX - 1);
    task.write("plan", "(drive a b) (drive b a) (drive a b) (drive b c)");
    let (out, err) = task.run("validate d p plan", 0);
    assert!(
        out == "valid: 4 steps\n" && err.contains("overflows"),
        "{out}{err}"
    );
    tolls(0);
    assert_eq!(task.json("solve d p", 0)["length"], 2);
    assert_eq!(task.json("validate d p plan", 0)["cost"], 0);
}

#[test]
fn a_validation_that_is_too_long_gives_no_verdict() {
    for (objects, status) in [(30, "stopped"), (100, "gave-up")] {
        let objects: String = (0..objects).map(|n| format!("o{n} ")).collect();
        let goal = "(forall (?a ?b ?c ?d ?e ?f) (or (= ?a ?f) (not (= ?f ?a))))";
        let problem = format!("(define (problem p) (:objects {objects}) (:goal {goal}))");
        let task = Task::new("(define (domain d))", &problem);
        task.write("plan", "");
        let limit = if status == "stopped" { 0.1 } else { 30.0 };
        let report = task.json(&format!("validate d p plan --time-limit {limit}"), 3);
        assert_eq!(report["status"], status);
    }
}

#[cfg(unix)]
#[path = "command/unix.rs"]
mod unix;

#[path = "command/timed.rs"]
mod timed;
#[path = "command/tools.rs"]
mod tools;

#[path = "command/format_1.rs"]
mod format_1;

#[path = "command/hierarchical.rs"]
mod hierarchical;
