//! Costs at both ends of their range.

use search_core::prelude::*;

use crate::{EXACT, complete};

ops! {
    mod roads {
        type Town = u32;
        type Lamp = u32;
        state { at(Town); road(Town, Town); toll(Town, Town): i64; lit(Lamp); }
        op drive(from: Town, to: Town) {
            pre: at(from), road(from, to);
            add: at(to);
            del: at(from);
            cost: toll(from, to);
        }
        op light(lamp: Lamp) { pre: !lit(lamp); add: lit(lamp); cost: 0; }
        op dim(lamp: Lamp) { pre: lit(lamp); del: lit(lamp); cost: 0; }
    }
}

problem! {
    /// The lamps make free cycles, and enough states that a blind search alone does not finish.
    struct Trip(roads: &[(u32, u32, i64)], lamps: u32) for roads {
        objects { Town: 0..10; Lamp: 0..lamps; }
        init: at(0), for (from, to, toll) in roads { road(from, to), toll(from, to) = *toll };
        goal: at(9);
    }
}

const DEAR: i64 = i64::MAX;

#[test]
fn the_greatest_cost_is_stated_exactly() {
    for lamps in [0, 9] {
        let trip = Trip::new(&[(0, 1, DEAR), (1, 2, DEAR), (2, 9, 1)], lamps).unwrap();
        for planner in complete() {
            assert_eq!(planner.run(&trip).map(|plan| plan.cost()), Ok(u64::MAX));
        }
    }
}

#[test]
fn a_cost_past_the_greatest_is_an_error() {
    for lamps in [0, 9] {
        let trip = Trip::new(&[(0, 1, DEAR), (1, 2, DEAR), (2, 9, 2)], lamps).unwrap();
        for planner in complete().chain([Planner::means_ends()]) {
            assert_eq!(
                planner.run(&trip),
                Err(NoPlan::Invalid(Invalid::CostOverflow))
            );
        }
    }
}

#[test]
fn an_overflow_on_the_way_not_taken_spoils_nothing() {
    let roads = [
        (0, 1, DEAR),
        (1, 2, 5),
        (2, 9, DEAR),
        (2, 3, 1),
        (3, 9, 1),
        (8, 0, 1),
    ];
    for lamps in [0, 9] {
        let trip = Trip::new(&roads, lamps).unwrap();
        for planner in EXACT {
            assert_eq!(
                planner.run(&trip).map(|plan| plan.cost()),
                Ok(DEAR as u64 + 7)
            );
        }
        let mut earlier = trip.start();
        trip.set(&mut earlier, roads::at(0), false).unwrap();
        trip.set(&mut earlier, roads::at(8), true).unwrap();
        let again = trip.starting_at(&earlier).unwrap().solve();
        assert_eq!(again.map(|plan| plan.cost()), Ok(DEAR as u64 + 8));
    }
}

#[test]
fn free_cycles_hide_neither_a_plan_nor_the_lack_of_one() {
    let ring = [
        (0, 1, 0),
        (1, 2, 0),
        (2, 0, 0),
        (2, 3, 4),
        (3, 9, 0),
        (0, 9, 5),
    ];
    for planner in EXACT {
        assert_eq!(
            planner
                .run(&Trip::new(&ring, 9).unwrap())
                .map(|plan| plan.cost()),
            Ok(4)
        );
        assert_eq!(
            planner.run(&Trip::new(&ring[..4], 9).unwrap()),
            Err(NoPlan::Unsolvable)
        );
    }
}
