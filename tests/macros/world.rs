//! `given`, and candidates from Rust.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use search_core::prelude::*;

use super::{after, cheapest, moves};

/// Things at 0, 1, 2 and so on along a line.
#[derive(Default)]
pub struct Line {
    listed: AtomicUsize,
    measured: AtomicUsize,
}

impl Line {
    /// With a repeat, and with things that no problem has.
    fn near(&self, thing: i64) -> impl Iterator<Item = i64> {
        self.listed.fetch_add(1, Relaxed);
        [thing + 2, thing - 1, thing + 1, thing + 2, -7].into_iter()
    }

    fn length(&self, from: i64, to: i64) -> f32 {
        self.measured.fetch_add(1, Relaxed);
        (from - to).abs() as f32 + 0.5
    }
}

ops! {
    pub mod npc {
        costs: f64;
        type Thing = i64;
        given map: Line;

        state { at: Thing; tree(Thing); wood: i64 = 0; }

        op walk(from: Thing, to: Thing in { map.near(*from) }) {
            pre: at == from;
            set: at = to;
            cost: { map.length(*from, *to) };
        }
        op chop() { pre: tree(at); set: wood += 1; cost: 20; }
    }
}

problem! {
    struct Errand(map: &Arc<Line>, things: i64, trees: &[i64]) for npc {
        given { map: map; }
        objects { Thing: 0..things; }
        init: at = 0, for t in trees { tree(t) };
        goal: wood >= 3;
    }
    struct Owning(map: Line) for npc {
        given { map }
        objects { Thing: [map.listed.load(Relaxed) as i64]; }
        init: at = 0, tree(0);
        goal: wood >= 1;
    }
    struct Sharing(map: Arc<Line>) for npc {
        given { map: map; }
        objects { Thing: [0]; }
        init: at = 0, tree(0);
        goal: wood >= 1;
    }
}

#[test]
fn a_given_is_a_value_an_arc_or_a_reference_to_one() {
    let map = Arc::default();
    let errand = Errand::new(&map, 9, &[5]).unwrap();
    let plan = errand.solve().unwrap();
    assert_eq!(plan.cost(), 66.5);
    assert_eq!(errand.validate(plan.actions()), Ok(66.5));
    let owning = Owning::new(Line::default()).unwrap();
    assert_eq!(owning.solve().unwrap().cost(), 20.0);
    let sharing = Sharing::new(Arc::clone(&map)).unwrap();
    assert_eq!(sharing.solve().unwrap().cost(), 20.0);
    drop((errand, plan, sharing));
    assert_eq!(Arc::strong_count(&map), 1);
}

#[test]
fn candidates_are_a_condition_that_skips_strangers_and_repeats() {
    let errand = Errand::new(&Arc::default(), 9, &[5]).unwrap();
    let mut found = Vec::new();
    errand.successors(&errand.start(), |action, _, _| {
        found.push(action.to_string())
    });
    assert_eq!(found, ["walk(0, 1)", "walk(0, 2)"]);
    let leap = npc::Action::Walk { from: 0, to: 5 };
    let refusal = errand.apply(&errand.start(), &leap).unwrap_err();
    assert!(refusal.to_string().contains("5 in { map"), "{refusal}");
}

#[test]
fn blocks_run_once_and_only_for_the_candidates() {
    let map = Arc::<Line>::default();
    let errand = Errand::new(&map, 2000, &[5]).unwrap();
    for planner in [Planner::optimal(), Planner::fast(), Planner::blind()] {
        planner.run(&errand).unwrap();
    }
    let mut now = errand.start();
    errand.set(&mut now, npc::tree(1), true).unwrap();
    assert_eq!(
        errand.starting_at(&now).unwrap().solve().unwrap().cost(),
        61.5
    );
    assert_eq!(map.listed.load(Relaxed), 2000);
    assert_eq!(map.measured.load(Relaxed), 3 * 2000 - 4);
}

ops! {
    mod lamps {
        type Lamp = String;
        enum Switch { Left, Right }
        given wires: [(&'static str, &'static str)];
        given lit: Vec<i64>;

        state { lit(Lamp); pressed(Switch); level: i64 = 0; given; }

        derive glows(a: Lamp, b: Lamp in { next(wires, a) }): lit(a), lit(b);
        never glare(a: Lamp, b: Lamp in { next(wires, a) }): glows(a, b), given;

        op spread(a: Lamp) {
            pre: any(b: Lamp in { next(wires, a) } if !lit(b)) { true };
            for b: Lamp in { next(wires, a) } { add: lit(b); }
            cost: count(b: Lamp in { next(wires, a) }) { !lit(b) };
        }
        op dim(n: 1..=5 in { lit }) { pre: level == 0; set: level = n; }
        op press(s: Switch in { [Right] }) {
            pre: all(n: 1..=5 in { 2..=3 }) { level >= n };
            add: pressed(s), given;
        }
    }
}

fn next<'a>(wires: &'a [(&str, &'static str)], a: &'a str) -> impl Iterator<Item = &'static str> {
    wires.iter().filter(move |it| it.0 == a).map(|it| it.1)
}

problem! {
    struct Lights(wanted: &[&str], press: bool) for lamps {
        given { wires: Arc::<[_]>::from([("a", "b"), ("a", "c"), ("b", "c"), ("c", "z")]); lit: vec![9, 4, 2, 4]; }
        objects { Lamp: ["a", "b", "c"]; }
        goal: all(l: Lamp in { wanted }) { lit(l) }, if press { pressed(Right) },
              level <= sum(n: 1..=5 in { [2, 2, 3, 8] }) { n };
    }
}

#[test]
fn every_kind_of_variable_takes_candidates() {
    let lights = Lights::new(&[], false).unwrap();
    assert_eq!(
        moves(&lights),
        [r#"spread("a")"#, r#"spread("b")"#, "dim(2)", "dim(4)"]
    );
    let spread = lamps::Action::Spread { a: "a".into() };
    assert_eq!(after(&lights, spread), r#"{lit("b"), lit("c"), level = 0}"#);
    assert_eq!(cheapest(Lights::new(&["c", "z", "c"], false)), Some(1));
    assert_eq!(cheapest(Lights::new(&["c"], true)), Some(3));
    assert_eq!(cheapest(Lights::new(&["b"], false)), Some(2));
    assert_eq!(cheapest(Lights::new(&["b"], true)), None);
    assert_eq!(cheapest(Lights::new(&["a"], false)), None);
}
