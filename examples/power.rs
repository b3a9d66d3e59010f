//! Restoring power after a fault, by opening and closing switches.
//!
//! A tree has fallen on the line at the farm, and the breaker by West has tripped:
//!
//! ```text
//! West -/- Mill --- Farm --- School --- Clinic -/- Town --- East
//!                              /
//!                            North
//! ```
//!
//! Which places have power is not stated but derived, by following closed switches from a
//! substation. The rules of safety are constraints on that, so they hold after every step, and the
//! planner finds by itself that a switch must be opened before its neighbour is closed.

use grid::Place::{self, *};
use search_core::prelude::*;

ops! {
    pub mod grid {
        enum Place { West, Mill, Farm, School, Clinic, Town, East, North }

        state {
            switch(Place, Place);
            closed(Place, Place);
            minutes(Place, Place): i64;
            substation(Place);
            capacity(Place): i64;
            demand(Place): i64;
            faulty(Place);
        }

        derive feeds(source: Place, place: Place):
            substation(source),
            place == source || any(next: Place if closed(next, place) || closed(place, next)) { feeds(source, next) };

        derive lit(place: Place): any(source: Place) { feeds(source, place) };

        never live_fault(place: Place): faulty(place), lit(place);

        never joined(one: Place, other: Place): substation(other), one != other, feeds(one, other);

        never overloaded(source: Place):
            substation(source), sum(place: Place if feeds(source, place)) { demand(place) } > capacity(source);

        op open(a: Place, b: Place) {
            pre: closed(a, b);
            del: closed(a, b);
            cost: minutes(a, b);
        }

        op close(a: Place, b: Place) {
            pre: switch(a, b), !closed(a, b);
            add: closed(a, b);
            cost: minutes(a, b);
        }
    }
}

/// Each switch, whether it starts closed, and the minutes that it takes: 1 by radio, more by van.
const SWITCHES: [(Place, Place, bool, i64); 7] = [
    (West, Mill, false, 1),
    (Mill, Farm, true, 15),
    (Farm, School, true, 15),
    (School, Clinic, true, 1),
    (Clinic, Town, false, 1),
    (Town, East, true, 1),
    (School, North, false, 25),
];

problem! {
    pub struct Outage(east_capacity: i64) for grid {
        init: faulty(Farm),
              for (a, b, is_closed, time) in SWITCHES { switch(a, b), minutes(a, b) = time, if is_closed { closed(a, b) } },
              for (place, kilowatts) in [(West, 900), (North, 400), (East, east_capacity)] {
                  substation(place), capacity(place) = kilowatts, demand(place) = 0
              },
              demand(Mill) = 500, demand(Farm) = 50, demand(School) = 200, demand(Clinic) = 300, demand(Town) = 600;
        goal: all(place: Place if !faulty(place)) { lit(place) };
    }
}

/// The line from west to east and then the spur, with the places that have power in capitals.
fn picture(problem: &Outage, state: &State) -> String {
    let name = |place| {
        let name = format!("{place:?}");
        if problem.holds(state, grid::lit(place)) {
            name.to_uppercase()
        } else {
            name.to_lowercase()
        }
    };
    let stretch = |(a, b, _, _)| {
        format!(
            " {} {}",
            if problem.holds(state, grid::closed(a, b)) {
                "---"
            } else {
                "-/-"
            },
            name(b)
        )
    };
    let [line @ .., spur] = SWITCHES.map(stretch);
    format!("{}{}   ({}{spur})", name(West), line.concat(), name(School))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for east_capacity in [1200, 1000] {
        let problem = Outage::new(east_capacity)?;
        let plan = problem.solve()?;
        println!(
            "If East can supply {east_capacity} kW, it takes {} minutes:",
            plan.cost()
        );
        println!("{:22}{}", "", picture(&problem, &problem.start()));
        for (_, action, after) in plan.steps() {
            println!("{action:22}{}", picture(&problem, after));
        }
        println!();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quickest_restoration_depends_on_the_spare_capacity() {
        let minutes = |east_capacity| {
            Outage::new(east_capacity)
                .unwrap()
                .solve()
                .map(|plan| plan.cost())
        };
        // Cut off the farm on both sides, and close the switches at West and at the town.
        assert_eq!(minutes(1200), Ok(15 + 15 + 1 + 1));
        // East cannot take the school as well, so it is split off and fed from North.
        assert_eq!(minutes(1000), Ok(32 + 1 + 25));
        // Neither East nor North can take the clinic.
        assert_eq!(minutes(800), Err(NoPlan::Unsolvable));
    }
}
