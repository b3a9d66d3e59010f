//! Steps that share a time stamp.

use search_core::pddl::{ErrorKind, Verdict};

use super::*;

const DOMAIN: &str = "(:types lamp fan) (:predicates (on ?x) (wired ?x ?y) (armed) (rung))
    (:functions (n) (m))
    (:derived (fed ?x) (or (on ?x) (exists (?y) (and (wired ?y ?x) (fed ?y)))))
    (:derived (hums ?x - fan) (on ?x))
    (:action start :parameters (?x) :effect (on ?x))
    (:action stop :parameters (?x) :effect (not (on ?x)))
    (:action wire :parameters (?x ?y) :effect (wired ?x ?y))
    (:action see :parameters (?x) :precondition (or (and) (on ?x)))
    (:action see-lamps :precondition (forall (?x - lamp) (not (on ?x))))
    (:action see-loops :precondition (forall (?x) (not (wired ?x ?x))))
    (:action see-fed :parameters (?x) :precondition (not (fed ?x)))
    (:action listen :precondition (forall (?x) (not (hums ?x))))
    (:action stop-lamps :effect (forall (?x - lamp) (not (on ?x))))
    (:action cut :parameters (?x) :effect (forall (?y) (when (wired ?x ?y) (not (on ?y)))))
    (:action arm :effect (armed))
    (:action trip :effect (when (armed) (rung)))
    (:action hush :effect (not (rung)))
    (:action raise :effect (increase (n) 2))
    (:action lower :effect (decrease (n) 1))
    (:action reset :effect (assign (n) 0))
    (:action double :effect (scale-up (n) 2))
    (:action copy :effect (assign (m) (n)))
    (:action pay :effect (increase (total-cost) (n)))";
const PROBLEM: &str = "(:objects a b - lamp f - fan) (:init (= (n) 1) (= (m) 1))
    (:goal (and)) (:metric minimize (total-cost))";

/// Why the steps cannot be taken at once after `earlier`, in whichever order they are written.
fn obstacle(earlier: &str, [one, other]: [&str; 2]) -> Option<String> {
    let [first, second] = [[one, other], [other, one]].map(|[one, other]| {
        let plan = format!("1: ({one})\n{earlier}\n1.0: ({other})");
        match judged(DOMAIN, PROBLEM, &plan).verdict {
            Verdict::Valid { .. } => None,
            Verdict::Invalid(why) => Some(why.message().to_owned()),
            Verdict::Undecided(why) => panic!("{why}"),
        }
    });
    assert_eq!(first.is_some(), second.is_some(), "{one} and {other}");
    first
}

#[test]
fn steps_that_leave_each_other_alone_may_share_a_time() {
    for pair in [
        ["start a", "stop b"],
        ["start a", "start a"],
        ["stop a", "stop-lamps"],
        ["see a", "see a"],
        ["see-lamps", "start f"],
        ["see-loops", "wire a b"],
        ["listen", "start a"],
        ["stop-lamps", "start f"],
        ["trip", "hush"],
        ["cut a", "start b"],
        ["raise", "lower"],
        ["pay", "pay"],
    ] {
        assert_eq!(obstacle("", pair), None, "{pair:?}");
    }
}

#[test]
fn steps_that_interfere_may_not() {
    for (earlier, pair, words) in [
        ("", ["start a", "stop a"], "changes `on(a)`"),
        ("", ["start a", "see a"], "reads `on(a)`"),
        ("", ["see-lamps", "start b"], "reads `on(b)`"),
        ("", ["see-loops", "wire b b"], "reads `wired(b, b)`"),
        ("", ["see-fed a", "start f"], "reads `on(f)`"),
        ("", ["listen", "start f"], "reads `on(f)`"),
        ("", ["stop-lamps", "start b"], "changes `on(b)`"),
        ("", ["trip", "arm"], "reads `armed`"),
        ("0: (arm)", ["trip", "hush"], "changes `rung`"),
        ("0: (wire a b)", ["cut a", "start b"], "changes `on(b)`"),
        ("", ["raise", "reset"], "changes `n`"),
        ("", ["reset", "reset"], "changes `n`"),
        ("", ["double", "double"], "changes `n`"),
        ("", ["copy", "raise"], "reads `n`"),
        ("", ["pay", "lower"], "reads `n`"),
    ] {
        let why = obstacle(earlier, pair).unwrap_or_default();
        assert!(
            why.contains(words) && why.ends_with("at the same time"),
            "{pair:?}: {why}"
        );
    }
}

#[test]
fn the_error_names_both_steps() {
    let plan = Source::new("plan", "1: (walk hall study)\n1: (walk study attic)");
    let task = Situation::new(read(ROOMS, HOUSE).unwrap()).unwrap();
    let error = pddl::read_plan(&task, &plan).unwrap_err();
    assert_eq!(pddl::read_steps(task.instance(), &plan), Err(error.clone()));
    assert_eq!((error.kind(), error.step()), (ErrorKind::Invalid, Some(2)));
    let message = "step 2: `walk(study, attic)` changes `in(study)`, \
                   which `walk(hall, study)` changes at the same time";
    assert_eq!(error.message(), message);
}

ops! {
    mod alarm {
        state { level: i64; rung; }
        op trip(at: 1..=3) { if level == at { add: rung; } }
        op hush() { del: rung; }
        op raise() { pre: level < 3; set: level += 1; }
    }
}

problem! { struct Night for alarm { init: level = 1; goal: rung; } }

#[test]
fn a_problem_of_your_own_is_judged_from_its_current_start() {
    let night = Night::new().unwrap();
    let raised = night.apply(&night.start(), &alarm::Action::Raise).unwrap();
    let later = night.starting_at(&raised).unwrap();
    let plan = Source::new("plan", "0: (trip int2) 0: (hush)");
    assert_eq!(pddl::read_plan(&night, &plan).unwrap().len(), 2);
    assert_eq!(pddl::read_plan(&later, &plan).unwrap_err().step(), Some(2));
}

#[test]
fn a_schedule_keeps_a_step_apart_from_a_write_to_whatever_it_mentions() {
    for action in [
        ":precondition (calm) :effect (done)",
        ":effect (and (done) (forall (?x) (when (alarm) (seen ?x))))",
    ] {
        let domain = format!(
            "(:predicates (alarm) (done) (calm) (seen ?x))
            (:derived (calm) (or (not (done)) (alarm)))
            (:action finish {action})"
        );
        // The alarm is never on, so to switch it off changes nothing.
        let problem = "(:objects a) (:init (at 0 (not (alarm)))) (:goal (done))";
        let task = search_core::Situation::new(read(&domain, problem).unwrap()).unwrap();
        for planner in [search_core::Planner::blind(), search_core::Planner::fast()] {
            let schedule = planner.schedule(&task).unwrap();
            assert!(schedule.makespan() > 0, "{action}");
            assert_eq!(task.check_schedule(&schedule), Ok(schedule.cost()));
        }
    }
}
