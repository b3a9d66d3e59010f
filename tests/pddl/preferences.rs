//! PDDL 3's goal preferences, in and out.

use search_core::Situation;
use search_core::pddl::{self, ErrorKind, Source, Verdict, WarningKind};
use search_core::prelude::*;

use crate::{best, judged, read, read_files, solve, task};

const SHOP: &str = "(:requirements :preferences :action-costs) (:types item)
    (:predicates (has ?i - item) (home))
    (:functions (price ?i - item) (total-cost) (purse) (greed))
    (:action buy :parameters (?i - item)
      :precondition (and (not (has ?i)) (>= (purse) (price ?i)))
      :effect (and (has ?i) (not (home)) (decrease (purse) (price ?i))
                   (increase (total-cost) (price ?i))))
    (:action return :effect (and (home) (increase (total-cost) 1)))";

fn list(goal: &str, metric: &str) -> String {
    format!(
        "(:objects tea jam ham - item)
         (:init (home) (= (purse) 9) (= (greed) 6) (= (total-cost) 0)
                (= (price tea) 2) (= (price jam) 4) (= (price ham) 7))
         (:goal {goal}) {metric}"
    )
}

const EACH: &str = "(and (home) (preference t (has tea)) (preference j (has jam))
    (preference h (has ham)) (preference (has ham)))";

#[test]
fn a_preference_is_worth_its_weight_in_the_metric() {
    let metric = "(:metric minimize (+ (total-cost) (* 5 (is-violated t))
        (* (is-violated j) 3) (* 20 (is-violated h))))";
    assert_eq!(solve(SHOP, &list(EACH, metric)), Some(2 + 7 + 1 + 3));
    let verdict = judged(SHOP, &list(EACH, metric), "(buy tea) (return)").verdict;
    let (length, cost) = (2, Some(2 + 1 + 3 + 20));
    assert_eq!(verdict, Verdict::Valid { length, cost });
}

#[test]
fn net_benefit_is_maximized() {
    let metric = "(:metric maximize (- 30 (+ (total-cost) (* 2.5 (is-violated t))
        (* (greed) (is-violated j)))))";
    let score = best(&task(SHOP, &list(EACH, metric))).unwrap();
    assert_eq!((score.added, score.value), (Some(-7.0), Some(23.0)));
}

#[test]
fn a_forall_counts_each_violation() {
    let goal = "(forall (?i - item) (and (not (has ham)) (preference all (has ?i))
        (forall (?k - item) (preference pair (exists (?m - item) (and (= ?m ?k) (or (has ?i) (has ?m))))))))";
    let metric = |name| format!("(:metric minimize (+ (total-cost) (* 3 (is-violated {name}))))");
    let shop = task(SHOP, &list(goal, &metric("all")));
    assert_eq!(shop.wishes().len(), 3 + 9);
    assert_eq!(shop.solve().unwrap().cost(), 2 + 3 + 3);
    assert_eq!(solve(SHOP, &list(goal, &metric("pair"))), Some(2 + 4 + 3));
}

#[test]
fn a_preference_may_compare_decimals() {
    let goal = "(preference thrift (and (<= (purse) 7.5) (>= (* 0.1 (purse)) 0.7)))";
    let metric = "(:metric minimize (+ (total-cost) (* 10 (is-violated thrift))))";
    assert_eq!(solve(SHOP, &list(goal, metric)), Some(2));
}

#[test]
fn without_a_metric_preferences_are_worth_nothing() {
    assert_eq!(solve(SHOP, &list(EACH, "")), Some(0));
}

#[test]
fn a_metric_that_is_no_weighted_sum_is_still_scored() {
    for (formula, value) in [
        ("(* (is-violated t) (is-violated j) 7)", 7.0),
        ("(- 5 (is-violated t))", 4.0),
    ] {
        let problem = list(EACH, &format!("(:metric minimize {formula})"));
        let validation = judged(SHOP, &problem, "(return)");
        assert_eq!(validation.score.unwrap().value, Some(value));
        assert_eq!(validation.warnings[0].kind(), WarningKind::MetricIgnored);
        assert!(matches!(
            task(SHOP, &problem).solve(),
            Err(NoPlan::Invalid(_))
        ));
    }
}

#[test]
fn misplaced_and_unknown_preferences_are_refused() {
    use ErrorKind::{Invalid, Unsupported};
    for (goal, metric, kind, words) in [
        (
            EACH,
            "(:metric minimize (is-violated tt))",
            Invalid,
            "unknown preference `tt`",
        ),
        ("(> (is-violated t) 0)", "", Invalid, "only in the metric"),
        (
            "(not (preference t (home)))",
            "",
            Unsupported,
            "in this place",
        ),
        (
            "(preference t (preference u (home)))",
            "",
            Unsupported,
            "in this place",
        ),
        ("(preference t)", "", Invalid, "`preference` takes 2"),
    ] {
        let error = read(SHOP, &list(goal, metric)).unwrap_err();
        assert!(
            error.kind() == kind && error.to_string().contains(words),
            "{error}"
        );
    }
}

ops! {
    mod picnic {
        costs: f64;
        enum Food { Bread, Cheese, Wine }
        state { packed(Food); weight: f64; }
        op pack(food: Food) { pre: !packed(food), weight < 1.0; add: packed(food); set: weight += 0.5; cost: 0.25; }
    }
}

problem! {
    struct Picnic for picnic {
        init: weight = 0.0;
        goal: packed(Bread);
        prefer: packed(Cheese) worth 1.5, packed(Wine) worth 2, weight < 0.6 worth 0.125;
    }
}

ops! { mod lamp { state { lit; } op switch_on() { add: lit; } } }
problem! { struct Dusk for lamp { prefer: lit worth 3, !lit worth 1; } }

fn exported<C: PlanCost>(problem: &impl Planning<C>) -> Situation {
    let export = pddl::export(problem).unwrap();
    assert!(export.domain.contains(":preferences"), "{}", export.domain);
    Situation::new(read_files(&export.domain, &export.problem).unwrap()).unwrap()
}

#[test]
fn wishes_export_as_preferences_at_the_same_costs() {
    let picnic = Picnic::new().unwrap();
    assert_eq!(picnic.solve().unwrap().cost(), 0.5 + 1.5 + 0.125);
    assert_eq!(best(&exported(&picnic)).unwrap().value, Some(2.125));

    let dusk = Dusk::new().unwrap();
    assert_eq!(exported(&dusk).solve().unwrap().cost(), 2);
    let other = dusk
        .with_wishes([(lamp::lit(), 7), (lamp::lit(), 2)])
        .unwrap();
    assert_eq!(exported(&other).validate(&[]), Ok(9));
    let written = pddl::write_plan(&dusk, &dusk.solve().unwrap()).unwrap();
    assert_eq!(written, "(switch_on)\n; cost = 2 (general cost)\n");
    assert_eq!(
        pddl::read_plan(&dusk, &Source::new("plan", written))
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn preferences_that_were_read_export_again() {
    let metric = "(:metric minimize (+ (total-cost) (* 2.5 (is-violated all))))";
    let shop = task(
        SHOP,
        &list("(forall (?i - item) (preference all (has ?i)))", metric),
    );
    assert_eq!(best(&shop).unwrap().value, Some(7.0));
    assert_eq!(best(&exported(&shop)).unwrap().value, Some(7.0));
}
