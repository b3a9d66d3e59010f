//! What a step changes.

use search_core::prelude::*;

use crate::{after, cheapest, moves};

ops! {
    mod depot {
        enum Bay { North, South, East }
        enum Crate { Tea, Tin }
        state {
            seen(Bay);
            open(Bay);
            crane: Bay;
            held: Crate;
            home(Crate): Bay;
            weight(Crate): i64;
            stock(Bay): i64;
        }
        op look() { pre: open(crane); add: seen(crane); del: open(home(held)); }
        op carry() { pre: crane != home(held); set: crane = home(held); cost: weight(held); }
        op drop() { set: stock(crane) += sum(c: Crate if c != held) { weight(c) } + stock(home(held)); }
        op swap() { set: home(Tea) = home(Tin), home(Tin) = home(Tea); }
        op stay() { let here = crane; pre: home(held) == here; add: seen(here); }
    }
}

problem! {
    struct Depot(at: Bay) for depot {
        init: crane = at, held = Tea, home(Tea) = South, home(Tin) = East, open(North), open(South),
              weight(Tea) = 3, weight(Tin) = 7, stock(North) = 1, stock(South) = 20, stock(East) = 300;
    }
}

#[test]
fn object_valued_state_serves_as_an_argument() {
    use depot::{Action, Bay::*, Crate::*};
    let problem = Depot::new(North).unwrap();
    let after = |action| problem.apply(&problem.start(), &action).unwrap();

    assert_eq!(
        problem.facts(&after(Action::Look)),
        [depot::seen(North), depot::open(North)]
    );
    assert_eq!(
        problem.value(&after(Action::Carry), depot::crane()),
        Some(South)
    );
    assert_eq!(problem.check(&problem.start(), &[Action::Carry]), Ok(3));
    assert_eq!(
        problem.value(&after(Action::Drop), depot::stock(North)),
        Some(28)
    );
    let swapped = after(Action::Swap);
    assert_eq!(
        [Tea, Tin].map(|c| problem.value(&swapped, depot::home(c))),
        [Some(East), Some(South)]
    );

    assert_eq!(moves(&problem), ["look", "carry", "drop", "swap"]);
    assert_eq!(
        moves(&Depot::new(South).unwrap()),
        ["look", "drop", "swap", "stay"]
    );
    assert_eq!(moves(&Depot::new(East).unwrap()), ["carry", "drop", "swap"]);
}

#[test]
fn effects_read_the_state_before_the_step() {
    ops! {
        mod pair {
            state { on; a: i64; b: i64; }
            op flip() {
                if on { del: on; } else { add: on; }
                set: a = b, b = a;
            }
        }
    }
    problem! { struct Pair for pair { init: a = 1, b = 2; } }
    assert_eq!(
        after(&Pair::new().unwrap(), pair::Action::Flip),
        "{on, a = 2, b = 1}"
    );
}

#[test]
fn an_add_beats_a_delete() {
    ops! {
        mod token {
            enum Spot { Here, There }
            state { at(Spot); }
            op go(from: Spot, to: Spot) { pre: at(from); add: at(to); del: at(from); }
        }
    }
    problem! { struct Token for token { init: at(Here); } }
    let stay = token::Action::Go {
        from: token::Spot::Here,
        to: token::Spot::Here,
    };
    assert_eq!(after(&Token::new().unwrap(), stay), "{at(Here)}");
}

#[test]
fn loops_and_branches_nest() {
    ops! {
        mod sorting {
            type N = i32;
            state { less(N, N); small: i64; even: i64; other: i64; }
            op sort() {
                for a: N {
                    for b: N if { a < b } { add: less(a, b); }
                    let value = { i64::from(*a) };
                    if value < 2 { set: small += value; } else if value % 2 == 0 { set: even += value; } else { set: other -= value; }
                }
                for n: 1..=3, m: -1..1 { set: other += 10 * n * m; }
            }
        }
    }
    problem! { struct Sorting for sorting { objects { N: [3, 1, 4]; } init: small = 0, even = 0, other = 0; } }
    let state = after(&Sorting::new().unwrap(), sorting::Action::Sort);
    assert_eq!(
        state,
        "{less(3, 4), less(1, 3), less(1, 4), small = 1, even = 4, other = -63}"
    );
}

#[test]
fn lights_out_matches_brute_force() {
    ops! {
        mod lights {
            type Cell = u32;
            state { lit(Cell); }
            op press(cell: Cell) {
                for other: Cell if { cell.abs_diff(*other) <= 1 } {
                    if lit(other) { del: lit(other); } else { add: lit(other); }
                }
            }
        }
    }
    problem! {
        struct Row(on: u32) for lights {
            objects { Cell: 0..5; }
            init: for cell in 0..5 { if on >> cell & 1 == 1 { lit(cell) } };
            goal: all(cell: Cell) { !lit(cell) };
        }
    }
    for on in 0..32 {
        let clears = |presses: &u32| (presses ^ presses << 1 ^ presses >> 1) & 31 == on;
        let fewest = (0..32)
            .filter(clears)
            .map(|presses| u64::from(presses.count_ones()))
            .min();
        assert_eq!(cheapest(Row::new(on)), fewest, "{on:05b}");
    }
}

#[test]
fn writes_that_disagree_name_the_step() {
    ops! {
        mod clash {
            state { n: i64; }
            op write(value: 1..=2) { set: n = 1, n = value; }
        }
    }
    problem! { struct Clash for clash { init: n = 0; goal: n == 5; } }
    let error = Clash::new().unwrap().solve().unwrap_err();
    assert!(
        matches!(&error, NoPlan::Invalid(why) if why.to_string().contains("write(2)")),
        "{error}"
    );
}
