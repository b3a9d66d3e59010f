use search_core::pattern::{Facts, Query};
use search_core::prelude::*;

use crate::patterns::{counting, sexp};
use crate::problems::Round;

fn answers(query: &str, facts: &Facts) -> Vec<String> {
    let query: Query = query.parse().unwrap();
    query.matches(facts).map(|m| m.to_string()).collect()
}

#[test]
fn patterns_share_their_variables() {
    let facts: Facts = "(on a b) (on b c) (on a b) (clear a) (size a 1) (size b 2)"
        .parse()
        .unwrap();
    assert_eq!(facts.len(), 5);
    assert_eq!(
        answers("(on ?x ?y) (on ?y ?z)", &facts),
        ["x = a, y = b, z = c"]
    );
    assert_eq!(answers("(on ?x ?_) (?not (clear ?x))", &facts), ["x = b"]);
    assert_eq!(
        answers("(?or (clear ?x) (on ?x c))", &facts),
        ["x = a", "x = b"]
    );
    assert_eq!(
        answers("(size ?x ?n) (?if greater ?n 1)", &facts),
        ["x = b, n = 2"]
    );
    assert_eq!(answers("(?relation a ?rest+)", &facts).len(), 2);
}

#[test]
fn a_state_is_a_set_of_facts() {
    let facts = Facts::of_state(&Round::new().unwrap().start());
    assert_eq!(
        answers("(van (?x ?y)) (fuel ?n)", &facts),
        ["x = 0, y = 0, n = 1"]
    );
    assert_eq!(
        answers("(near ?p) (waiting ?it ?p)", &facts),
        [r#"p = (1 2), it = "two words""#]
    );
    assert_eq!(answers("(waiting box ?p)", &facts), ["p = (0 0)"]);
}

#[test]
fn a_join_tries_only_the_facts_that_fit() {
    let (syntax, work) = counting();
    let fact = |n| {
        [
            format!("(node {n})"),
            format!("(edge (from {n}) {})", n + 1),
        ]
    };
    let facts: Facts = (0..1000).flat_map(fact).map(|text| sexp(&text)).collect();
    let query = syntax
        .query("(node ?x) (edge (from (?if seen) ?x) ?y)")
        .unwrap();
    assert_eq!((query.matches(&facts).count(), work()), (1000, 1000));
    // The first two patterns alone have a million answers.
    let hopeless = syntax
        .query("(node ?x) (node ?y) (?if seen) (missing)")
        .unwrap();
    assert_eq!(hopeless.matches(&facts).count(), 0);
    assert!(work() <= 1000);
}
