//! The types that the macros generate.

use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::hash::Hash;

use search_core::prelude::*;

use crate::reference::blocks::Block::*;
use crate::reference::{Round, Sussman, blocks, courier, tower};

#[test]
fn they_have_the_traits_that_a_program_needs() {
    fn value<T: Clone + Debug + Display + Eq + Hash + Send + Sync + 'static>(value: T) -> T {
        value
    }
    fn copied<T: Copy>(value: T) -> [T; 2] {
        [value, value]
    }
    assert_eq!(copied(value(blocks::on(A, B))), [blocks::Fact::On(A, B); 2]);
    assert_eq!(
        copied(value(tower::Action::Place { block: 1 }))[1].to_string(),
        "place(1)"
    );
    assert_eq!(
        value(courier::loaded("a")).clone(),
        courier::Fact::Loaded("a".into())
    );

    let problem = Sussman::new().unwrap();
    let copy = problem.clone();
    assert_eq!(
        std::thread::spawn(move || copy.solve()).join().unwrap(),
        problem.solve()
    );
    assert!(format!("{problem:?}").contains("on(C, A)"));
}

#[test]
fn debug_is_what_a_derive_gives() {
    #[derive(Debug)]
    #[allow(dead_code)]
    enum Derived {
        Load { parcel: String, at: (i32, i32) },
        Waiting(String, (i32, i32)),
    }
    let (parcel, at) = (String::from("a \"b\""), (10, -2));
    let ours = (
        courier::Action::Load {
            parcel: parcel.clone(),
            at,
        },
        courier::waiting(&parcel, at),
    );
    let derived = (
        Derived::Load {
            parcel: parcel.clone(),
            at,
        },
        Derived::Waiting(parcel, at),
    );
    assert_eq!(
        format!("{ours:?} {ours:#?} {ours:x?}"),
        format!("{derived:?} {derived:#?} {derived:x?}")
    );
}

#[test]
fn display_is_the_macros_syntax() {
    assert_eq!(format!("{:>12}|", blocks::on(A, B)), "    on(A, B)|");
    assert_eq!(
        courier::Action::Refuel {
            at: (0, 1),
            cans: 2
        }
        .to_string(),
        "refuel((0, 1), 2)"
    );
    assert_eq!(
        format!("{} {:?}", courier::fuel(), courier::address("x")),
        "fuel address(\"x\")"
    );
}

#[test]
fn equal_values_are_those_with_equal_parts() {
    let actions = || {
        let refuels = [1, 2].map(|cans| courier::Action::Refuel { at: (0, 0), cans });
        let loads = ["a", "b"].map(|parcel| courier::Action::Load {
            parcel: parcel.into(),
            at: (0, 0),
        });
        refuels
            .into_iter()
            .chain(loads)
            .chain([courier::Action::Unload { at: (0, 0) }])
    };
    for (i, one) in actions().enumerate() {
        for (j, other) in actions().enumerate() {
            assert_eq!(one == other, i == j);
        }
    }
    assert_eq!(actions().chain(actions()).collect::<HashSet<_>>().len(), 5);
}

#[test]
fn an_action_becomes_its_step_and_back() {
    let problem = Round::new(&[0, 5], &[("book", 0, 5, 1)], 10).unwrap();
    let mut count = 0;
    problem.successors(&problem.start(), |action, _, _| {
        let step = problem.step(&action).unwrap();
        assert_eq!(
            problem.situation().instance().step_name(&step),
            action.to_string()
        );
        count += 1;
    });
    // One drive, three refuellings, one load and one unloading.
    assert_eq!(count, 6);
}

#[test]
fn the_users_attributes_carry_over() {
    ops! {
        mod marked {
            #[derive(Debug, Default, Clone)]
            #[repr(u8)]
            enum Gear { Low, #[default] High }
            enum Nothing {}
            state { engaged(Gear); impossible(Nothing); }
            op engage(gear: Gear) { pre: all(n: Nothing) { impossible(n) }; add: engaged(gear); }
        }
    }
    assert_eq!(marked::Gear::default() as u8, 1);
    assert_eq!(marked::Gear::ALL, [marked::Gear::Low, marked::Gear::High]);
}

#[test]
fn a_large_domain_is_compiled_in_parts() {
    macro_rules! large {
        ($($name:ident)*) => {
            ops! {
                mod large {
                    type Label = String;
                    state { $($name(Label);)* }
                    $(op $name(label: Label) { add: $name(label); })*
                }
            }
        };
    }
    large! {
        a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9
        c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2 d3 d4 d5 d6 d7 d8 d9
        e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9
        g0 g1 g2 g3 g4 g5 g6 g7 g8 g9 h0 h1 h2 h3 h4 h5 h6 h7 h8 h9
        i0 i1 i2 i3 i4 i5 i6 i7 i8 i9 j0 j1 j2 j3 j4 j5 j6 j7 j8 j9
        k0 k1 k2 k3 k4 k5 k6 k7 k8 k9
    }
    problem! { struct Large for large { objects { Label: ["x"]; } goal: a0("x"), k9("x"); } }

    let problem = Large::new().unwrap();
    let plan = problem.solve().unwrap();
    let actions: HashSet<_> = plan.actions().iter().cloned().collect();
    let expected = [
        large::Action::A0 { label: "x".into() },
        large::Action::K9 { label: "x".into() },
    ];
    assert_eq!(actions, expected.into());
    assert_eq!(problem.facts(plan.end()), [large::a0("x"), large::k9("x")]);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Tile(u8);

#[test]
fn they_are_copy_if_the_users_types_are_and_goals_compare() {
    ops! {
        mod floor {
            type Tile = Tile;
            type Name = String;
            state { on(Name): Tile; lit(Tile); }
            op light(tile: Tile) { pre: any(name: Name) { on(name) == tile }; add: lit(tile); }
        }
    }
    let (action, fact) = (floor::Action::Light { tile: Tile(1) }, floor::lit(Tile(1)));
    assert_eq!([(action, fact)], [(action, fact)]);

    let name = String::from("a");
    let states = [
        floor::on("a"),
        floor::on(["a"].first().unwrap()),
        floor::on(&name),
        floor::on(name),
    ];
    let goals = states.clone().map(|state| state.is(Tile(1)).and(fact));
    assert_eq!(std::collections::HashSet::from(states).len(), 1);
    assert_ne!(goals[0], floor::on("a").is(Tile(2)).and(fact));
    assert_eq!(std::collections::HashSet::from(goals).len(), 1);
}
