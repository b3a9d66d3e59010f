use search_core::prelude::*;

ops! { mod fleet from "pddl/fleet.pddl"; }

problem! {
    struct Day(van: fleet::Van, yard: fleet::Place) for fleet {
        objects { Van: [&van]; Place: [&yard]; }
        init: at(yard, yard);
    }
}

fn main() {
    let _ = fleet::loaded(fleet::Vehicle::from("v1"));
}
