//! Problems that are too large or too hard to finish, each in its own way.

use search_core::prelude::*;

use crate::common::shuffled_piles;

ops! {
    mod counters {
        state { x: i64; y: i64; }
        op right() { set: x += 2; }
        op left() { set: x -= 2; }
        op up() { set: y += 2; cost: 2; }
        op down() { set: y -= 2; cost: 3; }
    }
}

problem! {
    /// Every state has even coordinates.
    pub struct Endless for counters { init: x = 0, y = 0; goal: x + y == 1; }
}

problem! {
    pub struct Far(steps: i64) for counters { init: x = 0, y = 0; goal: x >= 2 * steps; }
}

ops! {
    mod switches {
        type Switch = u32;
        state { lit(Switch); }
        op flip(switch: Switch) { pre: !lit(switch); add: lit(switch); }
    }
}

problem! {
    pub struct Switches(count: u32, wanted: u32) for switches {
        objects { Switch: 0..count; }
        init: ;
        goal: for switch in count - wanted..count { lit(switch) };
    }
}

ops! {
    mod corridor {
        type Room = u32;
        state { at(Room); door(Room, Room); }
        op walk(from: Room, to: Room) { pre: at(from), door(from, to); add: at(to); del: at(from); }
    }
}

problem! {
    pub struct Corridor(rooms: u32) for corridor {
        objects { Room: 0..rooms; }
        init: at(0), for room in 1..rooms { door(room - 1, room), door(room, room - 1) };
        goal: at(rooms - 1);
    }
}

problem! {
    /// Open ground, crossed by a wall with a gap at the far end.
    pub struct Field(side: u32) for corridor {
        objects { Room: 0..side * side; }
        init: at(0), for room in 0..side * side {
            if room % side > 0 { door(room - 1, room), door(room, room - 1) },
            if room >= side && (room / side != side / 2 || room % side == side - 1) {
                door(room - side, room), door(room, room - side)
            }
        };
        goal: at(side * side - side);
    }
}

ops! {
    mod haulage {
        type Town = u32;
        type Van = u32;
        type Box = u32;
        state {
            place(Van): Town;
            lies(Box, Town);
            aboard(Box, Van);
            home(Box): Town;
            weight(Box): i64;
            fuel(Van): i64;
        }
        derive delivered(item: Box): any(town: Town) { home(item) == town, lies(item, town) };
        never overloaded(van: Van): sum(item: Box if aboard(item, van)) { weight(item) } > 10;

        op drive(van: Van, from: Town, to: Town) {
            let km = { i64::from(from.abs_diff(*to)) };
            pre: place(van) == from, from != to, fuel(van) >= km;
            set: place(van) = to, fuel(van) -= km;
            cost: km;
        }
        op refuel(van: Van) { set: fuel(van) = 100; }
        op load(van: Van, item: Box, town: Town) {
            pre: place(van) == town, lies(item, town), !delivered(item);
            add: aboard(item, van);
            del: lies(item, town);
        }
        op tip(van: Van, town: Town) {
            pre: place(van) == town;
            for item: Box if aboard(item, van) { add: lies(item, town); del: aboard(item, van); }
        }
    }
}

problem! {
    pub struct Haulage(size: u32) for haulage {
        objects { Town: 0..size; Van: 0..size / 10; Box: 0..size; }
        init: for van in 0..size / 10 { place(van) = van, fuel(van) = 100 },
              for item in 0..size {
                  lies(item, item), home(item) = (7 * item + 3) % size, weight(item) = i64::from(item % 7 + 1)
              };
        goal: all(item: Box) { delivered(item) };
    }
}

ops! {
    mod tiles {
        type Tile = u8;
        type Cell = u8;
        state { at(Tile, Cell); blank(Cell); beside(Cell, Cell); }
        op slide(tile: Tile, from: Cell, to: Cell) {
            pre: at(tile, from), blank(to), beside(from, to);
            add: at(tile, to), blank(from);
            del: at(tile, from), blank(to);
        }
    }
}

problem! {
    /// Two tiles are swapped, so there is no plan.
    pub struct Tiles(side: u8) for tiles {
        objects { Tile: 1..side * side; Cell: 0..side * side; }
        init: blank(0), at(1, 2), at(2, 1), for tile in 3..side * side { at(tile, tile) },
              for cell in 0..side * side {
                  if cell % side > 0 { beside(cell, cell - 1), beside(cell - 1, cell) },
                  if cell >= side { beside(cell, cell - side), beside(cell - side, cell) }
              };
        goal: for tile in 1..side * side { at(tile, tile) };
    }
}

pub type Build = fn() -> Result<search_core::Situation, ProblemError>;

pub fn untyped(problem: impl Planning) -> search_core::Situation {
    problem.situation().clone()
}

/// Each with a memory limit in mebibytes that leaves room for the problem, but not for every search.
pub const ALL: [(&str, (&str, Build)); 11] = [
    ("endless", ("100", || Endless::new().map(untyped))),
    ("tiles", ("100", || Tiles::new(5).map(untyped))),
    ("blocks", ("300", || shuffled_piles(100).map(untyped))),
    ("haulage", ("100", || Haulage::new(30).map(untyped))),
    ("haulage-large", ("400", || Haulage::new(150).map(untyped))),
    ("far", ("100", || Far::new(1_000_000).map(untyped))),
    (
        "corridor",
        ("1100", || Corridor::new(1_000_000).map(untyped)),
    ),
    ("field", ("160", || Field::new(300).map(untyped))),
    (
        "few-switches",
        ("700", || Switches::new(1_000_000, 3).map(untyped)),
    ),
    (
        "switches",
        ("1000", || Switches::new(1_000_000, 1_000_000).map(untyped)),
    ),
    (
        "some-switches",
        ("100", || Switches::new(10_000, 10_000).map(untyped)),
    ),
];
