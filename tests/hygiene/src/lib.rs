//! Generated code must compile without a warning here, under the strictest lints and with the
//! prelude's names taken.

#![forbid(unsafe_code, missing_docs)]
#![deny(
    warnings,
    clippy::all,
    clippy::pedantic,
    clippy::nursery,
    rust_2018_idioms
)]
#![deny(
    unused_qualifications,
    unused_results,
    missing_debug_implementations,
    missing_copy_implementations
)]

#[allow(dead_code, non_camel_case_types, unused_macros)]
mod impostors {
    macro_rules! structs {
        ($($name:ident)*) => { $(#[derive(Debug, Clone, Copy)] pub struct $name;)* };
    }
    structs!(Result Option Vec Box Ok Err Some None Clone Copy Debug Default Eq PartialEq Hash Into From Iterator IntoIterator);
    structs!(Problem Planning State Goal Situation ProblemError Send Sync Fn FnMut);
    pub mod core {}
    pub mod std {}
    pub mod search_core {}
}

#[allow(unused_imports, clippy::wildcard_imports)]
use impostors::*;

/// An object type with no `serde` traits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Badge(pub u8);

planning::ops! {
    /// A domain with one of everything.
    pub mod kitchen {
        enum Hand { Left, Right }
        enum Side { Left, Right, None }
        type Dish = String;
        type Shelf = (u8, u8);

        state {
            /// A fact with a doctest, which runs from the function and the variant.
            ///
            /// ```
            /// assert_eq!(search_hygiene::kitchen::dirty("pan").to_string(), r#"dirty("pan")"#);
            /// ```
            dirty(Dish);
            stored(dish: Dish, shelf: Shelf);
            tired(Hand);
            facing: Side;
            home(Dish): Shelf;
            water: i64 = 0;
        }

        derive tidy: all(dish: Dish) { stored(dish, home(dish)) };

        never flooded: water > 10;

        op wash(dish: Dish, hand: Hand, litres: 1..=2) {
            let used = { litres * 2 };
            pre: dirty(dish), !tired(hand), { !dish.is_empty() }, facing != None;
            add: tired(hand);
            del: dirty(dish);
            set: water += used;
            cost: if tidy { 1 } else { used };
        }

        op store(dish: Dish, shelf: Shelf) {
            pre: !dirty(dish), home(dish) == shelf;
            add: stored(dish, shelf);
        }

        op rest() {
            for hand: Hand { del: tired(hand); }
        }
    }

    pub mod gate {
        type Badge = Badge;
        type Word = &'static str;
        state { shown(Badge); said(Word); }
        op show(badge: Badge) { add: shown(badge); }
        op say(word: Word) { add: said(word); }
    }

    pub mod empty {}

    // Each `allow` silences a warning that would fail the build.
    #[allow(unused)]
    pub mod sloppy {
        state { spare; }
        op idle(n: 0..2) {}
    }

    pub mod careless {
        state { #[allow(dead_code)] spare; done; }
        #[allow(deprecated)]
        op idle() {}
        #[allow(unused_variables)]
        op finish(n: 0..2) { add: done; }
    }
}

planning::problem! {
    pub struct WashingUp(dishes: &[&str], limit: i64) for kitchen {
        objects { Dish: dishes; Shelf: [(0, 0), (0, 1)]; }
        init: facing = Left, water = 0, if limit < 0 { tired(&Hand::Left) }, for dish in dishes { dirty(dish), home(dish) = (0, 1) };
        goal: tidy, water <= limit + 1, -water < 1, facing != None,
              count(hand: Hand if hand != Left) { tired(hand) } < 2 || any(n: 1..3) { water == abs(n) },
              for dish in dishes { home(dish) == (0, 1), stored(dish, home(dish)) };
    }

    pub struct Gate for gate {
        let word = "please";
        objects { Badge: [Badge(1)]; Word: [word]; }
        init: match word.len() { 0 => said(word), 1 => { let badge = Badge(1); shown(badge) } _ => {} }
        goal: shown(Badge(1));
    }

    pub struct Nothing for empty {}

    #[allow(deprecated)]
    pub struct Hopeless for sloppy { goal: spare; }
}
