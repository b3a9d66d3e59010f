//! Durative actions and timed initial literals, as they are read.

use search_core::model::{Condition, Number, Value};
use search_core::pddl::{self, ErrorKind, Source, Verdict};

use super::{judged, read};

const KILN: &str = "(:predicates (hot) (raw ?p) (fired ?p) (at ?p)) (:functions (gas) (size ?p))
    (:durative-action fire :parameters (?p) :duration (= ?duration (/ (size ?p) 4))
      :condition (and (at start (raw ?p)) (at start (at ?p)) (over all (hot)))
      :effect (and (at start (not (raw ?p))) (at end (fired ?p))
                   (at end (increase (gas) (* 2 ?duration)))))";
const POT: &str = "(:objects pot) (:goal (fired pot))
    (:init (raw pot) (at pot) (= (size pot) 10) (= (gas) 0) (at 9 (not (hot))) (at 1.5 (hot)))";

#[test]
fn each_part_goes_to_its_moment() {
    let task = read(KILN, POT).unwrap();
    let [fire] = &task.domain.operators[..] else {
        panic!("there is one action")
    };
    let timing = fire.timing.as_ref().unwrap();
    assert!(fire.effects.is_empty() && timing.pre == Condition::TRUE && !fire.is_cost_written);
    let effects = [&timing.at_start, &timing.at_end].map(|snap| snap.effects.len());
    assert_eq!(effects, [1, 2]);
    assert_ne!(timing.during, Condition::TRUE);
    let events = task.events.iter().map(|e| (e.time, e.writes[0].1));
    let wanted = [(1_500_000, true), (9_000_000, false)];
    assert!(events.eq(wanted.map(|(time, truth)| (time, Value::Truth(truth)))));
}

#[test]
fn a_timed_fluent_is_scaled_like_its_function() {
    let task = read(
        KILN,
        &POT.replace("(at 9 (not (hot)))", "(at 9 (= (size pot) 0.25))"),
    );
    let task = task.unwrap();
    let (atom, value) = &task.events[1].writes[0];
    assert_eq!(task.entry_name(atom, *value), "size(pot) = 0.25");
}

#[test]
fn the_metric_prices_the_makespan_and_the_steps() {
    let priced = |metric: &str| {
        let domain = read(KILN, &format!("{POT} (:metric {metric})"))
            .unwrap()
            .domain;
        let weight = domain.makespan_weight.map_or(1.0, |weight| weight.get());
        let is_priced = domain.unpriced_metric.is_none();
        (weight, domain.operators[0].is_cost_written, is_priced)
    };
    assert_eq!(priced("minimize (total-time)"), (1.0, false, true));
    assert_eq!(priced("minimize (gas)"), (0.0, true, true));
    assert_eq!(
        priced("minimize (+ (gas) (* 0.5 total-time))"),
        (0.5, true, true)
    );
    assert_eq!(priced("maximize (total-time)"), (1.0, false, false));
    assert_eq!(
        priced("minimize (* (gas) (total-time))"),
        (1.0, false, false)
    );
}

#[test]
fn a_durative_domain_is_read_alone() {
    let text = format!(
        "(define (domain d) {})",
        KILN.replace("(/ (size ?p) 4)", "2.5")
    );
    let domain = pddl::read_domain(&Source::new("d", text)).unwrap().domain;
    let timing = domain.operators[0].timing.as_ref().unwrap();
    assert_eq!(timing.duration, Number::Constant(2_500_000));
}

#[test]
fn what_cannot_be_read_is_named() {
    use ErrorKind::{Invalid, Syntax, Unsupported};
    let growth = "(at end (increase (gas) (* 2 ?duration)))";
    for (old, new, kind, words) in [
        (
            "(= ?duration",
            "(<= ?duration",
            Unsupported,
            "duration inequalities",
        ),
        (
            growth,
            "(increase (gas) (* #t 2))",
            Unsupported,
            "continuous effects",
        ),
        (growth, "(increase (gas) 2)", Syntax, "does not say when"),
        ("(over all (hot))", "(hot)", Syntax, "does not say when"),
        (
            growth,
            "(when (at end (hot)) (at start (hot)))",
            Invalid,
            "cannot depend",
        ),
        (
            growth,
            "(when (over all (hot)) (at end (hot)))",
            Unsupported,
            "`over all`",
        ),
        (
            ":duration (= ?duration (/ (size ?p) 4))",
            "",
            Syntax,
            "no `:duration`",
        ),
        (
            "(at 9 (not",
            "(at 1.5 (not",
            Invalid,
            "two values for one time",
        ),
        ("(at 9 (not", "(at -9 (not", Invalid, "between 0 and"),
    ] {
        let error = read(&KILN.replace(old, new), &POT.replace(old, new)).unwrap_err();
        assert_eq!(
            (error.kind(), error.location().is_some()),
            (kind, true),
            "{error}"
        );
        assert!(error.message().contains(words), "{error}");
    }
}

#[test]
fn a_later_value_replaces_an_earlier_with_a_warning() {
    let task = read(
        KILN,
        &POT.replace("(= (gas) 0)", "(= (gas) 0.5) (= (gas) 3)"),
    )
    .unwrap();
    let kinds = pddl::warnings(&task).iter().map(pddl::Warning::kind);
    assert!(kinds.eq([pddl::WarningKind::ValueReplaced]));
    let mut entries = task.init.iter();
    assert!(entries.any(|(atom, value)| task.entry_name(atom, *value) == "gas = 3"));
}

/// The metric's value after a valid plan, or why the plan is not known to be valid.
fn worth(domain: &str, problem: &str, plan: &str) -> Result<f64, String> {
    let validation = judged(domain, problem, plan);
    match validation.verdict {
        Verdict::Valid { .. } => Ok(validation.score.unwrap().value.unwrap()),
        Verdict::Invalid(why) => Err(format!("invalid: {}", why.message())),
        Verdict::Undecided(why) => Err(format!("undecided: {}", why.message())),
    }
}

#[test]
fn a_timed_plan_is_judged_and_scored() {
    let problem = format!("{POT} (:metric minimize (+ (gas) (total-time)))");
    assert_eq!(worth(KILN, &problem, "1.5: (fire pot) [2.5]"), Ok(9.0));
    for (plan, words) in [
        ("7: (fire pot) [2.5]", "at time 9"),
        ("2: (fire pot) [2]", "must last 2.5"),
        ("2: (fire pot)", "step 1: it has no duration"),
        ("(fire pot)", "step 1: it has no time"),
        ("-2: (fire pot) [2.5]", "negative"),
    ] {
        let why = worth(KILN, &problem, plan).unwrap_err();
        assert!(why.starts_with("invalid") && why.contains(words), "{why}");
    }
}

#[test]
fn the_end_sees_the_duration_and_the_conditions_of_the_start() {
    let domain = "(:predicates (dark) (woke)) (:functions (charge))
        (:action drain :effect (and (assign (charge) 0) (not (dark))))
        (:durative-action fill :duration (= ?duration (/ (- 10 (charge)) 3))
          :effect (and (at end (increase (charge) (* 3 ?duration)))
                       (when (at start (dark)) (at end (woke)))))";
    let problem = "(:init (dark) (= (charge) 2)) (:goal (woke)) (:metric maximize (charge))";
    let worth = |plan| worth(domain, problem, plan);
    assert_eq!(worth("0: (fill) [2.666667] 1: (drain)"), Ok(8.000001));
    assert!(
        worth("0: (drain) 1: (fill) [3.333333]")
            .unwrap_err()
            .contains("woke")
    );
    let twice = worth("0: (fill) [2.666667] 1: (fill) [2.666667]").unwrap_err();
    assert!(twice.starts_with("undecided"), "{twice}");
}

#[test]
fn times_that_differ_only_by_rounding_are_one() {
    let domain = "(:predicates (here) (out) (wet))
        (:durative-action fly :duration (= ?duration 1.290179) :effect (at end (here)))
        (:durative-action leave :duration (= ?duration 1) :condition (over all (here)) :effect (at end (out)))
        (:durative-action blink :duration (= ?duration 0.000001) :effect (and (at start (wet)) (at end (not (wet)))))";
    let problem = "(:goal (and (out) (not (wet)))) (:metric minimize (total-time))";
    let is_valid = |start| {
        let plan = format!("0: (blink) [0.000001] 3.410071: (fly) [1.290179] {start}: (leave) [1]");
        worth(domain, problem, &plan).is_ok()
    };
    assert_eq!(
        ["4.700250", "4.700249", "4.7002"].map(is_valid),
        [true, true, false]
    );
}
