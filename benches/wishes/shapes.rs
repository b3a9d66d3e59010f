//! Problems with wishes that are shaped unlike the day's jobs.

use fastrand::Rng;
use search_core::prelude::*;

ops! {
    pub mod meadow {
        costs: f64;
        type Cell = (i32, i32);
        state { at: Cell; next(Cell, Cell); herb(Cell); picked(Cell); energy: f64; }
        never spent: energy < 0.0;

        op walk(from: Cell, to: Cell) {
            pre: at == from, next(from, to);
            set: at = to, energy -= 0.7;
            cost: 0.1;
        }
        op pick(cell: Cell) {
            pre: at == cell, herb(cell);
            add: picked(cell);
            set: energy -= 1.5;
            cost: 0.25;
        }
    }
}

problem! {
    /// Many steps lie between two wishes, and the walk must end at home.
    pub struct Forage(side: i32, herbs: &[((i32, i32), f64)], energy: f64) for meadow {
        let cells: Vec<_> = (0..side * side).map(|at| (at / side, at % side)).collect();
        objects { Cell: &cells; }
        init: at = (0, 0), energy = energy,
              for &(cell, _) in herbs { herb(cell) },
              for &(x, y) in &cells {
                  if x > 0 { next((x, y), (x - 1, y)), next((x - 1, y), (x, y)) },
                  if y > 0 { next((x, y), (x, y - 1)), next((x, y - 1), (x, y)) }
              };
        goal: at == (0, 0);
        prefer: for &(cell, worth) in herbs { picked(cell) worth worth };
    }
}

pub fn forage(side: i32, count: usize, energy: f64) -> Result<Forage, ProblemError> {
    let mut rng = Rng::with_seed(1);
    let cells = rng.choose_multiple(0..side * side, count).into_iter();
    let herb = |at| ((at / side, at % side), 1.0 + 9.0 * rng.f64());
    Forage::new(side, &cells.map(herb).collect::<Vec<_>>(), energy)
}

ops! {
    pub mod haulage {
        type Town = usize;
        type Van = usize;
        type Parcel = usize;
        state {
            road(Town, Town); length(Town, Town): i64;
            parked(Van, Town); room(Van): i64;
            lies(Parcel, Town); aboard(Parcel, Van);
        }

        op drive(van: Van, from: Town, to: Town) {
            pre: parked(van, from), road(from, to);
            add: parked(van, to);
            del: parked(van, from);
            cost: length(from, to);
        }
        op load(parcel: Parcel, van: Van, town: Town) {
            pre: parked(van, town), lies(parcel, town), room(van) > 0;
            add: aboard(parcel, van);
            del: lies(parcel, town);
            set: room(van) -= 1;
        }
        op unload(parcel: Parcel, van: Van, town: Town) {
            pre: parked(van, town), aboard(parcel, van);
            add: lies(parcel, town);
            del: aboard(parcel, van);
            set: room(van) += 1;
        }
    }
}

problem! {
    /// No budget: a parcel pays only if it shares the driving with others.
    pub struct Haul(side: usize, parcels: usize) for haulage {
        let mut rng = Rng::with_seed(2);
        let towns = side * side;
        objects { Town: 0..towns; Van: 0..2; Parcel: 0..parcels; }
        init: parked(0, 0), parked(1, towns - 1), room(0) = 4, room(1) = 4,
              for parcel in 0..parcels { lies(parcel, rng.usize(..towns)) },
              for a in 0..towns { for b in [a + 1, a + side] {
                  if b < towns && (b == a + side || b % side > 0) {
                      let miles = rng.i64(5..15);
                      road(a, b), road(b, a), length(a, b) = miles, length(b, a) = miles
                  }
              } };
        prefer: for parcel in 0..parcels { lies(parcel, rng.usize(..towns)) worth rng.u32(10..50) };
    }
}

ops! {
    pub mod yard {
        type Crate = usize;
        state { on(Crate, Crate); grounded(Crate); clear(Crate); }

        op stack(top: Crate, base: Crate) {
            pre: grounded(top), clear(top), clear(base), top != base;
            add: on(top, base);
            del: grounded(top), clear(base);
        }
        op unstack(top: Crate, base: Crate) {
            pre: on(top, base), clear(top);
            add: grounded(top), clear(base);
            del: on(top, base);
        }
    }
}

problem! {
    /// The wishes exclude each other, and meeting one can undo another.
    pub struct Restack(crates: usize, wishes: usize) for yard {
        let mut rng = Rng::with_seed(3);
        objects { Crate: 0..crates; }
        init: for at in 0..crates {
            if at % 4 == 0 { grounded(at) } else { on(at, at - 1) },
            if at % 4 == 3 || at + 1 == crates { clear(at) }
        };
        prefer: for _ in 0..wishes {
            let top = rng.usize(..crates);
            on(top, (top + rng.usize(1..crates)) % crates) worth rng.u32(1..20)
        };
    }
}

ops! {
    pub mod smithy {
        type Ware = usize;
        state {
            hours: i64; ore: i64 = 0; wood: i64 = 0; iron: i64 = 0; pickaxe;
            iron_for(Ware): i64; wood_for(Ware): i64; made(Ware);
        }

        op chop() { pre: hours >= 2; set: hours -= 2, wood += 3; }
        op dig() { pre: hours >= 4; set: hours -= 4, ore += 1; }
        op mine() { pre: pickaxe, hours >= 3; set: hours -= 3, ore += 2; }
        op smelt() { pre: ore >= 2, wood >= 1, hours >= 1; set: hours -= 1, ore -= 2, wood -= 1, iron += 1; }
        op forge_pickaxe() { pre: !pickaxe, iron >= 1, wood >= 2; add: pickaxe; set: iron -= 1, wood -= 2; }
        op forge(ware: Ware) {
            pre: !made(ware), iron >= iron_for(ware), wood >= wood_for(ware), hours >= 1;
            add: made(ware);
            set: hours -= 1, iron -= iron_for(ware), wood -= wood_for(ware);
        }
    }
}

problem! {
    /// Each wish takes a long chain of steps on numbers, and a tool pays only for several.
    pub struct Orders(wares: usize, hours: i64) for smithy {
        let mut rng = Rng::with_seed(4);
        objects { Ware: 0..wares; }
        init: hours = hours,
              for ware in 0..wares { iron_for(ware) = rng.i64(1..5), wood_for(ware) = rng.i64(0..6) };
        prefer: for ware in 0..wares { made(ware) worth rng.u32(20..100) };
    }
}

ops! {
    pub mod auction {
        type Lot = usize;
        state { purse: i64; price(Lot): i64; bought(Lot); }

        op buy(lot: Lot) {
            pre: !bought(lot), purse >= price(lot);
            add: bought(lot);
            set: purse -= price(lot);
            cost: 0;
        }
    }
}

problem! {
    /// A knapsack problem, with money for about a third of the lots.
    pub struct Sale(lots: usize) for auction {
        let mut rng = Rng::with_seed(5);
        objects { Lot: 0..lots; }
        init: purse = 17 * lots as i64, for lot in 0..lots { price(lot) = rng.i64(1..100) };
        prefer: for lot in 0..lots { bought(lot) worth rng.u32(1..100) };
    }
}
