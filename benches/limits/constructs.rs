//! Problems that strain the planners for time, tasks and wishes, and the search on demand.

use search_core::prelude::*;

use crate::problems::{Build, untyped};

/// A number below `bound` that looks random.
fn scatter(seed: u32, bound: u32) -> u32 {
    fastrand::Rng::with_seed(seed.into()).u32(..bound)
}

ops! {
    mod shop {
        type Part = u32;
        type Machine = u32;
        state { stage(Part): i64 = 0; free(Machine); open; turn(Part, Machine): i64; hours(Part, Machine): i64; }
        op work(part: Part, machine: Machine) {
            pre: stage(part) == turn(part, machine);
            during: open;
            set: stage(part) += 1;
            uses: free(machine);
            duration: hours(part, machine);
        }
    }
}

problem! {
    /// Each part visits each machine, and the shop closes every night.
    struct Shop(parts: u32, machines: u32, nights: u32) for shop {
        objects { Part: 0..parts; Machine: 0..machines; }
        init: open, for machine in 0..machines {
            free(machine),
            for part in 0..parts {
                turn(part, machine) = i64::from((machine + scatter(part, machines)) % machines),
                hours(part, machine) = i64::from(1 + scatter(part * machines + machine, 30))
            }
        };
        events: for night in 1..=nights { at 100 * night - 20 { !open }, at 100 * night { open } };
        goal: for part in 0..parts { stage(part) >= i64::from(machines) };
    }
}

ops! {
    mod drift {
        state { x: i64 = 0; y: i64 = 0; flag; }
        op right() { set: x += 2; }
        op up() { set: y += 2; }
        op raise() { pre: x * y == 999_983; add: flag; }
        task roam() {
            method stop { raise(); }
            method east { right(); roam(); }
            method north { roam(); up(); }
        }
        task settle() { method somehow { achieve x * y >= 40; raise(); } }
    }
}

problem! {
    /// No product of even numbers is odd.
    struct Drift(has_gap: bool) for drift { tasks: if has_gap { settle() } else { roam() }; }
}

ops! {
    mod rounds {
        type Site = u32;
        state { at: Site; done(Site); light: i64; }
        op walk(from: Site, to: Site) {
            let way = { i64::from(1 + scatter(*from, 99).abs_diff(scatter(*to, 99)) + (from % 97).abs_diff(to % 97)) };
            pre: at == from, light >= way;
            set: at = to, light -= way;
            cost: 0;
        }
        op work() { pre: !done(at); add: done(at); cost: 0; }
        task consider(site: Site) {
            method pass {}
            method call { walk(at, site); work(); }
        }
    }
}

problem! {
    struct Round(sites: u32) for rounds {
        objects { Site: 0..sites; }
        init: at = 0, light = 800;
        prefer: for site in 0..sites { done(site) worth 1 + scatter(!site, 30) };
    }
}

ops! {
    mod auction {
        type Lot = u32;
        state { won(Lot); purse: i64; }
        op bid(lot: Lot) {
            let price = { i64::from(1 + scatter(*lot, 50)) };
            pre: !won(lot), purse >= price;
            add: won(lot);
            set: purse -= price;
        }
    }
}

problem! {
    struct Auction(lots: u32) for auction {
        objects { Lot: 0..lots; }
        init: purse = 8 * i64::from(lots);
        prefer: for lot in 0..lots { won(lot) worth 2 + scatter(!lot, 90) };
    }
}

ops! {
    mod wilds {
        type Cell = u32;
        given side: u32;
        state { at: Cell; bush(Cell); berries: i64 = 0; }
        op walk(from: Cell, to: Cell in { [from + 1, from + side, from.wrapping_sub(1), from.wrapping_sub(*side)] }) {
            pre: at == from;
            set: at = to;
            cost: { i64::from(1 + scatter(*to, 9)) };
        }
        op pick() { pre: bush(at); del: bush(at); set: berries += 1; }
    }
}

problem! {
    /// `new` leaves it unground.
    struct Wilds(side: u32) for wilds {
        given { side }
        objects { Cell: 0..side * side; }
        init: at = 0, for cell in 0..side * side { if scatter(!cell, 40) == 0 { bush(cell) } };
        goal: berries >= 60;
    }
}

fn round_by_tasks(sites: u32) -> Result<Round, ProblemError> {
    Round::new(sites)?.with_tasks((0..sites).map(|site| rounds::Task::Consider { site }))
}

/// Each with a memory limit in mebibytes, as in `problems`.
pub const ALL: [(&str, (&str, Build)); 10] = [
    ("shop", ("100", || Shop::new(20, 10, 0).map(untyped))),
    (
        "shop-nights",
        ("100", || Shop::new(20, 10, 30).map(untyped)),
    ),
    (
        "shop-large",
        ("200", || Shop::new(1000, 20, 0).map(untyped)),
    ),
    ("recursion", ("100", || Drift::new(false).map(untyped))),
    ("achieve", ("100", || Drift::new(true).map(untyped))),
    ("round", ("100", || Round::new(300).map(untyped))),
    (
        "round-by-tasks",
        ("100", || round_by_tasks(300).map(untyped)),
    ),
    ("auction", ("200", || Auction::new(50_000).map(untyped))),
    ("wilds", ("100", || Wilds::new(100).map(untyped))),
    ("wilds-large", ("300", || Wilds::new(700).map(untyped))),
];
