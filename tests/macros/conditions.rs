//! Preconditions, derived facts and constraints.

use std::sync::atomic::{AtomicUsize, Ordering};

use search_core::prelude::*;

use crate::{cheapest, moves};

#[test]
fn connectives_bind_as_in_rust() {
    ops! {
        mod logic {
            state { a; b; c; done; }
            op and_first() { pre: a || b && c; add: done; }
            op comma_last() { pre: a || b, c; add: done; }
            op not_first() { pre: !a && b; add: done; }
            op brackets() { pre: !(a, b) && (true || false) && !!c; add: done; }
        }
    }
    problem! { struct Table(x: bool, y: bool, z: bool) for logic { init: if x { a }, if y { b }, if z { c }; } }

    for [a, b, c] in (0..8).map(|row| [row & 1 != 0, row & 2 != 0, row & 4 != 0]) {
        let truths = [
            ("and_first", a || b && c),
            ("comma_last", (a || b) && c),
            ("not_first", !a && b),
            ("brackets", !(a && b) && c),
        ];
        let expected: Vec<_> = truths
            .iter()
            .filter(|(_, holds)| *holds)
            .map(|(name, _)| *name)
            .collect();
        assert_eq!(moves(&Table::new(a, b, c).unwrap()), expected);
    }
}

#[test]
fn quantifiers_agree_with_iterators() {
    ops! {
        mod lamps {
            type Lamp = u32;
            state { lit(Lamp); red(Lamp); done; }
            op every() { pre: all(x: Lamp if red(x)) { lit(x) }; add: done; }
            op some() { pre: any(x: Lamp if !red(x)) { lit(x) }; add: done; }
            op pair() { pre: any(x: Lamp, y: Lamp if x != y, red(x)) { lit(x), lit(y) }; add: done; }
            op two() { pre: count(x: Lamp if red(x)) { lit(x) } == 2; add: done; }
            op square() { pre: any(n: 0..3) { count(x: Lamp) { lit(x) } == n * n }; add: done; }
        }
    }
    problem! {
        struct Lamps(on: u32) for lamps {
            objects { Lamp: 0..4; }
            init: red(0), red(1), for x in 0..4 { if on >> x & 1 == 1 { lit(x) } };
        }
    }

    for on in 0..16_u32 {
        let truths = [
            ("every", on & 3 == 3),
            ("some", on & 12 != 0),
            ("pair", on & 3 != 0 && on.count_ones() > 1),
            ("two", on & 3 == 3),
            ("square", [0, 1, 4].contains(&on.count_ones())),
        ];
        let expected: Vec<_> = truths
            .iter()
            .filter(|(_, holds)| *holds)
            .map(|(name, _)| *name)
            .collect();
        assert_eq!(moves(&Lamps::new(on).unwrap()), expected, "{on:04b}");
    }
}

#[test]
fn an_inner_variable_hides_an_outer_one() {
    ops! {
        mod shadows {
            enum Thing { P, Q }
            state { marked(Thing); done; }
            op go(x: Thing) {
                let outer = marked(x);
                pre: any(x: Thing) { !marked(x), outer, { *x == Q } };
                add: done;
            }
        }
    }
    problem! { struct Shadows for shadows { init: marked(P); } }
    assert_eq!(moves(&Shadows::new().unwrap()), ["go(P)"]);
}

#[test]
fn a_derived_fact_is_a_least_fixpoint() {
    ops! {
        mod grid {
            type Node = u8;
            state { source(Node); wire(Node, Node); }
            derive live(n: Node): source(n) || any(m: Node if wire(m, n)) { live(m) };
            derive dark: all(n: Node if !source(n)) { !live(n) };
            op cut(from: Node, to: Node) { pre: wire(from, to); del: wire(from, to); }
        }
    }
    problem! {
        struct Blackout for grid {
            objects { Node: 0..4; }
            init: source(0), wire(0, 1), wire(0, 2), wire(1, 2), wire(2, 3), wire(3, 1);
            goal: dark;
        }
    }
    // The ring 1 2 3 does not keep itself alive.
    assert_eq!(cheapest(Blackout::new()), Some(2));
}

#[test]
fn a_constraint_closes_states_and_refuses_a_start() {
    ops! {
        mod line {
            state { at: i64; }
            never in_a_pit(pit: 2..=3): at == 2 * pit;
            op step(length: 1..=2) { pre: at < 8; set: at += length; }
        }
    }
    problem! { struct Walk(from: i64) for line { init: at = from; goal: at == 8; } }

    // 0 1 3 5 7 8, where 0 2 4 6 8 would be shorter.
    assert_eq!(cheapest(Walk::new(0)), Some(5));
    assert_eq!(
        Walk::new(6).unwrap_err(),
        ProblemError::Violated {
            constraint: "in_a_pit(3)".into()
        }
    );
}

#[test]
fn a_block_runs_only_where_its_guard_holds() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    fn quotient(a: u32, b: u32) -> i64 {
        CALLS.fetch_add(1, Ordering::Relaxed);
        i64::from(a / b)
    }
    ops! {
        mod division {
            type N = u32;
            state { offered(N, N); done; }
            op divide(a: N, b: N) {
                pre: offered(a, b), { quotient(*a, *b) > 2 };
                add: done;
                cost: { quotient(*a, *b) };
            }
        }
    }
    problem! { struct Division for division { objects { N: 0..100; } init: offered(9, 3), offered(4, 2), offered(8, 1); goal: done; } }

    assert_eq!(cheapest(Division::new()), Some(3));
    assert!(CALLS.load(Ordering::Relaxed) < 100);
}

#[test]
fn an_unmet_precondition_is_named_in_the_users_words() {
    use crate::reference::{
        Sussman,
        blocks::{Action, Block::*},
    };
    let problem = Sussman::new().unwrap();
    let error = problem
        .apply(&problem.start(), &Action::Stack { block: A, to: B })
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("stack(A, B)") && error.contains("clear(A)"),
        "{error}"
    );
}
