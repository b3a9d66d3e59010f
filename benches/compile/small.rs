//! A small program that prints how long it takes to build and solve two problems.

use std::time::Instant;

use search_core::prelude::*;

ops! {
    mod house {
        type Room = u32;
        state { robot: Room; clean(Room); }

        op walk(from: Room, to: Room) {
            pre: robot == from, from != to;
            set: robot = to;
            cost: { i64::from(from.abs_diff(*to)) };
        }

        op sweep(room: Room) { pre: robot == room; add: clean(room); }
    }
}

problem! {
    struct Chores(rooms: u32) for house {
        objects { Room: 0..rooms; }
        init: robot = 2;
        goal: all(room: Room) { clean(room) };
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (name, planner, rooms) in [
        ("optimal", Planner::optimal(), 14),
        ("fast", Planner::fast(), 150),
    ] {
        let start = Instant::now();
        planner.run(&Chores::new(rooms)?)?;
        println!("  {name}, {rooms} rooms: {:.1?}", start.elapsed());
    }
    Ok(())
}
