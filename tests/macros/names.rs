//! Names that could collide with Rust's, the library's or each other.

use search_core::prelude::*;

use crate::{cheapest, moves};

#[test]
fn keywords_and_builtins_may_be_names() {
    ops! {
        mod cargo {
            enum Box { Red }
            enum Vec { Van }
            state { in(Box, Vec); r#type(Box); count: i64; sum(Box): i64; all; max(Box): i64; state; }
            op move(box: Box, in: Vec) {
                pre: type(box), !in(box, in), count(b: Box) { r#type(b) } > count, max(box) > max(sum(box), 0);
                add: in(box, in), all, state;
                set: count += { i64::from(*r#box == Red) };
            }
        }
    }
    problem! {
        struct Move for cargo {
            init: type(Red), count = 0, sum(Red) = 1, max(Red) = 2;
            goal: in(Red, Van), all, count == 1, max(Red) > max(sum(Red), count);
        }
    }
    let plan = Move::new().unwrap().solve().unwrap();
    assert_eq!(
        plan.actions(),
        [cargo::Action::Move {
            r#box: cargo::Box::Red,
            r#in: cargo::Vec::Van
        }]
    );
    assert_eq!(
        format!("{0} {0:?}", plan.actions()[0]),
        "move(Red, Van) Move { box: Red, in: Van }"
    );
    assert_eq!(
        cargo::r#in(cargo::Box::Red, cargo::Vec::Van).to_string(),
        "in(Red, Van)"
    );
}

#[test]
fn enums_may_share_a_variant() {
    ops! {
        mod sides {
            enum Hand { Left, Right }
            enum Bank { Middle, Right, Left }
            state { on(Bank); using: Hand; raised(Hand); }
            op wave(hand: Hand) { pre: on(Left), Right != hand, using == Hand::Left; add: raised(hand); set: using = Right; }
        }
    }
    problem! {
        struct Wave(east: bool) for sides {
            init: on(if east { Right } else { Left }), on(Middle), using = Left;
            goal: raised(Left), Right == using, for side in [Left, Right] { on(side) || !on(side) }, !raised(Hand::Right);
        }
    }
    assert_eq!(cheapest(Wave::new(false)), Some(1));
    assert_eq!(cheapest(Wave::new(true)), None);
}

#[test]
fn a_variant_may_be_called_none() {
    ops! {
        mod tools {
            enum Tool { None, Axe }
            state { holding: Tool; }
            op put_down() { pre: holding != None, { "x".parse::<u8>().ok().eq(&None) }; set: holding = None; }
        }
    }
    problem! {
        struct Tidy(tool: Option<Tool>) for tools {
            init: if let Some(tool) = tool { holding = tool } else { holding = None };
            goal: holding == None, { tool.ne(&None) };
        }
    }
    assert_eq!(cheapest(Tidy::new(Some(tools::Tool::Axe))), Some(1));
    assert_eq!(cheapest(Tidy::new(None)), None);
}

#[test]
fn an_option_may_be_an_object() {
    ops! {
        mod slots {
            type Slot = Option<u8>;
            state { chosen: Slot; }
            op choose(slot: Slot) { set: chosen = slot; }
        }
    }
    problem! { struct Choose for slots { objects { Slot: [None, Some(1)]; } init: chosen = None; goal: chosen == Some(1); } }
    assert_eq!(
        Choose::new().unwrap().solve().unwrap().to_string(),
        "1. choose(Some(1))"
    );
}

#[test]
fn a_variant_may_be_named_like_a_type_or_a_problem() {
    struct Route(u8);
    ops! {
        mod plant {
            #[allow(clippy::enum_variant_names)]
            enum Key { Key, Route, Factory, String }
            enum Factory {}
            state { output(Key); error; value; }
            op make(key: Key) { pre: key != Key, !error; add: output(key), value; }
        }
    }
    problem! {
        struct Factory(route: Route, name: String) for plant {
            init: if route.0 == 0 || name.is_empty() { error };
            goal: output(Route), output(Factory), output(Key::String);
        }
    }
    assert_eq!(cheapest(Factory::new(Route(1), "x".into())), Some(3));
}

const STRIDE: i64 = 3;

mod elsewhere {
    search_core::ops! {
        pub(crate) mod walk {
            state { at: i64; }
            op stride() { pre: at < 20; set: at += { super::stride() }; }
        }
    }

    fn stride() -> i64 {
        super::STRIDE
    }
}

#[test]
fn a_domain_is_named_by_any_path() {
    use elsewhere::walk as renamed;
    problem! {
        struct Absolute for crate::names::elsewhere::walk { init: at = 0; goal: at == 2 * STRIDE; }
        struct Relative for self::elsewhere::walk { init: at = 0; goal: at == STRIDE; }
        struct Renamed for renamed { init: at = 0; goal: at == 1; }
    }
    assert_eq!(
        [
            cheapest(Absolute::new()),
            cheapest(Relative::new()),
            cheapest(Renamed::new())
        ],
        [Some(2), Some(1), None]
    );
}

#[test]
fn cfg_removes_a_declaration() {
    ops! {
        #[cfg(not(test))]
        mod gated {}

        #[cfg(test)]
        mod gated {
            enum Door { #[cfg(not(test))] Secret, Front }
            state { #[cfg(any())] open; open(Door); }
            #[cfg(any())]
            op force() { add: no_such_fact; }
            #[cfg(test)]
            op unlock(door: Door) { add: open(door); }
        }
    }
    problem! { #[cfg(test)] struct Gated for gated {} }
    assert_eq!(moves(&Gated::new().unwrap()), ["unlock(Front)"]);
}

#[test]
fn a_macro_may_write_the_macros() {
    macro_rules! counter {
        ($module:ident, $problem:ident, $path:path, $ty:ty, [$($step:ident = $by:expr),*], $limit:literal, $target:expr) => {
            ops! {
                mod $module {
                    type Label = $ty;
                    state { n: i64; tagged(Label); }
                    $(op $step(label: Label) { pre: n < $limit, { *label > 0 }; add: tagged(label); set: n += 2 * $by; })*
                }
            }
            problem! {
                struct $problem(start: i64) for $path {
                    objects { Label: 0..2; }
                    init: n = start;
                    goal: n == 2 * $target, n + 1 > $target * 2;
                }
            }
        };
    }
    counter!(
        counting,
        Counting,
        counting,
        u8,
        [small = 1, large = 1 + 2],
        50,
        3 + 4
    );
    // 14 = 6 + 6 + 2.
    assert_eq!(cheapest(Counting::new(0)), Some(3));
}

#[test]
fn a_fragment_inside_rust_is_one_operand() {
    macro_rules! doubled {
        ($sum:expr, $negative:expr, $range:expr) => {{
            ops! {
                mod twice {
                    type Slot = i64;
                    state { n: i64; m: i64; }
                    op step(_k: $range) { set: n += { 2 * $sum }, m += { $negative.abs() }; }
                }
            }
            problem! {
                struct Twice for twice {
                    objects { Slot: $range.map(|slot| slot * $sum); }
                    init: n = 2 * $sum, m = $negative.abs() - $sum;
                    goal: n == i64::abs(4 * $sum), m == { 10 - $sum };
                }
            }
            Twice::new().unwrap()
        }};
    }
    let twice = doubled!(1 + 2, -5_i64, 0..1);
    assert_eq!(twice.start().to_string(), "{n = 6, m = 2}");
    assert_eq!(twice.solve().unwrap().end().to_string(), "{n = 12, m = 7}");
}

struct Recipe {
    name: &'static str,
}

#[test]
fn a_path_reaches_the_type_that_a_domain_hides() {
    ops! {
        mod book {
            type Recipe = String;
            state { cooked(Recipe); }
            op cook(recipe: Recipe) { add: cooked(recipe); }
        }
    }
    problem! {
        struct Dinner(recipes: &[self::Recipe], wanted: Recipe) for book {
            objects { Recipe: recipes.iter().map(|recipe| recipe.name); }
            goal: cooked(wanted);
        }
    }
    assert_eq!(
        cheapest(Dinner::new(&[Recipe { name: "soup" }], "soup".into())),
        Some(1)
    );
}
