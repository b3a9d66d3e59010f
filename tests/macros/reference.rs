//! The programs of the language reference.

use search_core::prelude::*;

ops! {
    pub mod blocks {
        enum Block { A, B, C }

        state {
            on(Block, Block);
            on_table(Block);
            clear(Block);
        }

        /// Lift a block from the table onto another block.
        op stack(block: Block, to: Block) {
            pre: on_table(block), clear(block), clear(to), block != to;
            add: on(block, to);
            del: on_table(block), clear(to);
        }

        op unstack(block: Block, from: Block) {
            pre: on(block, from), clear(block);
            add: on_table(block), clear(from);
            del: on(block, from);
        }

        op shift(block: Block, from: Block, to: Block) {
            pre: on(block, from), clear(block), clear(to), block != to;
            add: on(block, to), clear(from);
            del: on(block, from), clear(to);
        }
    }
}

problem! {
    pub struct Sussman for blocks {
        init: on(C, A), on_table(A), on_table(B), clear(C), clear(B);
        goal: on(A, B), on(B, C);
    }
}

ops! {
    pub mod river {
        enum Bank { Left, Right }
        enum Cargo { Fox, Chicken, Grain }

        state {
            man_at(Bank);
            at(Cargo, Bank);
            eats(Cargo, Cargo);
        }

        never left_alone(a: Cargo, b: Cargo, bank: Bank):
            eats(a, b), at(a, bank), at(b, bank), !man_at(bank);

        op row(from: Bank, to: Bank) {
            pre: man_at(from), from != to;
            add: man_at(to);
            del: man_at(from);
        }

        op carry(cargo: Cargo, from: Bank, to: Bank) {
            pre: man_at(from), at(cargo, from), from != to;
            add: man_at(to), at(cargo, to);
            del: man_at(from), at(cargo, from);
        }
    }
}

problem! {
    pub struct Crossing for river {
        init: eats(Fox, Chicken), eats(Chicken, Grain), man_at(Left),
              for cargo in Cargo::ALL { at(cargo, Left) };
        goal: for cargo in Cargo::ALL { at(cargo, Right) };
    }
}

ops! {
    pub mod tower {
        type Block = usize;

        state {
            spare(Block);
            size(Block): i64;
            height: i64;
            target: i64;
        }

        never too_tall: height > target;

        op place(block: Block) {
            pre: spare(block);
            del: spare(block);
            set: height += size(block);
        }
    }
}

problem! {
    pub struct Tower(sizes: &[i64], wanted: i64) for tower {
        objects { Block: 0..sizes.len(); }
        init: height = 0, target = wanted,
              for (i, s) in sizes.iter().enumerate() { spare(i), size(i) = *s };
        goal: height == wanted;
    }
}

ops! {
    pub mod courier {
        type Place = (i32, i32);
        type Parcel = String;

        state {
            van: Place;                 // exactly one value at a time
            address(Parcel): Place;
            road(Place, Place);
            station(Place);
            waiting(Parcel, Place);
            loaded(Parcel);
            delivered(Parcel);
            weight(Parcel): i64;
            fuel: i64;
        }

        derive served(p: Place): station(p) || any(q: Place) { road(q, p), served(q) };

        never overloaded: sum(p: Parcel if loaded(p)) { weight(p) } > 100;

        op drive(from: Place, to: Place) {
            let km = { distance(from, to) };
            pre: van == from, road(from, to), served(to), fuel >= km;
            set: van = to, fuel -= km;
            cost: km;
        }

        op refuel(at: Place, cans: 1..=3) {
            pre: van == at, station(at);
            set: fuel = min(fuel + 10 * cans, 40);
            cost: 2 + cans;
        }

        op load(parcel: Parcel, at: Place) {
            pre: van == at, waiting(parcel, at), { !parcel.starts_with("hold") },
                 count(p: Parcel) { loaded(p) } < 4;
            add: loaded(parcel);
            del: waiting(parcel, at);
        }

        op unload(at: Place) {
            pre: van == at;
            for p: Parcel if loaded(p), address(p) == at {
                add: delivered(p);
                del: loaded(p);
            }
        }
    }
}

fn distance(a: &(i32, i32), b: &(i32, i32)) -> i64 {
    i64::from((a.0 - b.0).abs() + (a.1 - b.1).abs())
}

problem! {
    /// A depot at the origin, on a two-way road that runs east through `stops`.
    pub struct Round(stops: &[i32], parcels: &[(&str, i32, i32, i64)], fuel: i64) for courier {
        objects {
            Place: stops.iter().map(|&x| (x, 0));
            Parcel: parcels.iter().map(|parcel| parcel.0);
        }
        init: van = (0, 0), station((0, 0)), fuel = fuel,
              for pair in stops.windows(2) {
                  road((pair[0], 0), (pair[1], 0)), road((pair[1], 0), (pair[0], 0))
              },
              for &(name, from, to, kilos) in parcels {
                  waiting(name, (from, 0)), address(name) = (to, 0), weight(name) = kilos
              };
        goal: all(p: Parcel) { delivered(p) };
    }
}

#[test]
fn sussman_takes_three_moves() {
    use blocks::{Action, Block::*};

    let plan = Sussman::new().unwrap().solve().unwrap();
    let moves = [
        Action::Unstack { block: C, from: A },
        Action::Stack { block: B, to: C },
        Action::Stack { block: A, to: B },
    ];
    assert_eq!(plan.actions(), moves);
    assert_eq!(
        plan.to_string(),
        "1. unstack(C, A)\n2. stack(B, C)\n3. stack(A, B)"
    );
}

#[test]
fn the_river_takes_seven_crossings() {
    let problem = Crossing::new().unwrap();
    assert_eq!(problem.solve().unwrap().cost(), 7);
    assert_eq!(Search::breadth_first().run(&problem).unwrap().len(), 7);
}

#[test]
fn the_tower_places_blocks_0_and_3() {
    let mut placed = Tower::new(&[5, 2, 3, 4], 9)
        .unwrap()
        .solve()
        .unwrap()
        .into_actions();
    placed.sort_by_key(|&tower::Action::Place { block }| block);
    assert_eq!(placed, [0, 3].map(|block| tower::Action::Place { block }));
    assert_eq!(
        Tower::new(&[2, 4, 6], 5).unwrap().solve(),
        Err(NoPlan::Unsolvable)
    );
}

#[test]
fn the_courier_refuels_just_enough() {
    // Two cans (4), load (1), drive 15 km, unload (1).
    let plan = Round::new(&[0, 5, 15], &[("book", 0, 15, 1)], 0)
        .unwrap()
        .solve()
        .unwrap();
    assert_eq!(plan.cost(), 21);
    assert!(plan.actions().contains(&courier::Action::Refuel {
        at: (0, 0),
        cans: 2
    }));
}

#[test]
fn the_courier_goes_twice_with_a_heavy_load() {
    // Each parcel is loaded and unloaded (4), and the van goes out, back and out (15).
    let heavy = Round::new(&[0, 5], &[("anvil", 0, 5, 60), ("safe", 0, 5, 60)], 40);
    assert_eq!(heavy.unwrap().solve().unwrap().cost(), 19);
    // Two loads, one trip and one unloading.
    let light = Round::new(&[0, 5], &[("anvil", 0, 5, 60), ("safe", 0, 5, 40)], 40);
    assert_eq!(light.unwrap().solve().unwrap().cost(), 8);
}

#[test]
fn the_courier_leaves_a_held_parcel() {
    let problem = Round::new(&[0, 5], &[("hold me", 0, 5, 1)], 40).unwrap();
    assert_eq!(problem.solve(), Err(NoPlan::Unsolvable));
}

#[test]
fn the_courier_plans_again() -> Result<(), Box<dyn std::error::Error>> {
    let (depot, a, b) = ((0, 0), (5, 0), (15, 0));
    let problem = Round::new(&[0, 5, 15], &[("book", 0, 5, 1), ("lamp", 0, 15, 1)], 0)?;
    let mut now = problem.start();
    assert!(problem.holds(&now, courier::served(b)));
    problem.set(&mut now, courier::road(a, b), false)?;
    problem.set_value(&mut now, courier::fuel(), 7)?;
    problem.set_value(&mut now, courier::van(), depot)?;
    assert!(!problem.holds(&now, courier::served(b)));
    assert_eq!(problem.value(&now, courier::fuel()), Some(7));
    assert_eq!(problem.value(&now, courier::address("lamp")), Some(b));
    assert_eq!(problem.facts(&now).len(), 6);
    assert_eq!(problem.starting_at(&now)?.solve(), Err(NoPlan::Unsolvable));

    let parcel = String::from("book");
    let today = problem.starting_at(&now)?.with_goal(
        courier::delivered(parcel)
            .and(!courier::station(a))
            .and(courier::fuel().at_least(5)),
    )?;
    let plan = today.solve()?;
    // One can (3), load (1), drive 5 km, unload (1).
    assert_eq!(plan.cost(), 10);
    today.check(&now, plan.actions())?;
    assert_eq!(problem.apply(&now, &plan.actions()[0])?, plan.states()[1]);
    Ok(())
}
