//! Problems that the tests share.

use search_core::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dock {
    pub number: u8,
}

ops! {
    pub mod post {
        type Place = (i32, i32);
        type Parcel = String;
        type Gate = super::Dock;

        state {
            van: Place;
            road(Place, Place);
            waiting(Parcel, Place);
            loaded(Parcel);
            open(Gate);
            fuel: i64;
        }

        derive near(p: Place): any(q: Place) { van == q, road(q, p) };

        never overloaded: count(p: Parcel) { loaded(p) } > 2;

        op drive(from: Place, to: Place) {
            pre: van == from, road(from, to), fuel >= 1;
            set: van = to, fuel -= 1;
        }

        op refuel(cans: 1..=2) {
            pre: fuel == 0;
            set: fuel += cans;
            cost: 3;
        }

        op load(parcel: Parcel, at: Place) {
            pre: van == at, waiting(parcel, at);
            add: loaded(parcel);
            del: waiting(parcel, at);
        }

        op unlock(gate: Gate) {
            pre: !open(gate);
            add: open(gate);
        }
    }
}

/// A name with all that could be taken for markup.
pub const AWKWARD: &str = "</script><b a=\"1\">&amp; \\N 箱 'é'";

problem! {
    pub struct Round for post {
        objects {
            Place: [(0, 0), (1, 2), (-3, 4)];
            Parcel: ["two words", "box", AWKWARD].map(String::from);
            Gate: [Dock { number: 7 }];
        }
        init: van = (0, 0), fuel = 1, road((0, 0), (1, 2)), road((1, 2), (-3, 4)),
              waiting("two words", (1, 2)), waiting("box", (0, 0)), waiting(AWKWARD, (-3, 4));
        goal: loaded("two words"), loaded(AWKWARD);
    }
}
