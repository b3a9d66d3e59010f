//! A van delivers parcels along a road, within limits of load and fuel.
//!
//! This domain uses most of the language: object-valued state (`van`), a recursive `derive`, a `sum`
//! under a `never`, an integer parameter, a quantified effect, and Rust blocks for what is easier
//! said in Rust.

use search_core::prelude::*;

ops! {
    pub mod courier {
        type Place = (i32, i32);
        type Parcel = String;

        state {
            van: Place;
            address(Parcel): Place;
            road(Place, Place);
            station(Place);
            waiting(Parcel, Place);
            loaded(Parcel);
            delivered(Parcel);
            weight(Parcel): i64;
            fuel: i64;
        }

        /// The van goes only where a road leads from a station.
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

const STOPS: [(i32, i32); 4] = [(0, 0), (4, 0), (7, 0), (12, 0)];

pub struct Order {
    parcel: &'static str,
    from: usize,
    to: usize,
    kilos: i64,
}

/// The anvil and the safe are too heavy to travel together.
const ORDERS: [Order; 3] = [
    Order {
        parcel: "anvil",
        from: 0,
        to: 2,
        kilos: 70,
    },
    Order {
        parcel: "books",
        from: 0,
        to: 3,
        kilos: 20,
    },
    Order {
        parcel: "safe",
        from: 1,
        to: 3,
        kilos: 60,
    },
];

problem! {
    pub struct Round(orders: &[Order]) for courier {
        objects {
            Place: STOPS;
            Parcel: orders.iter().map(|order| order.parcel);
        }
        init: van = STOPS[0], station(STOPS[0]), fuel = 5,
              for pair in STOPS.windows(2) { road(pair[0], pair[1]), road(pair[1], pair[0]) },
              for order in orders {
                  waiting(order.parcel, STOPS[order.from]),
                  address(order.parcel) = STOPS[order.to],
                  weight(order.parcel) = order.kilos
              };
        goal: all(parcel: Parcel) { delivered(parcel) };
    }
}

/// The road from left to right. A parcel is its initial, a capital once it is delivered.
fn picture(problem: &Round, state: &State) -> String {
    let initials = |is_there: &dyn Fn(&Order) -> bool| -> String {
        ORDERS
            .iter()
            .filter(|order| is_there(order))
            .map(|order| &order.parcel[..1])
            .collect()
    };
    let stop = |(number, &place)| {
        let waiting =
            initials(&|order| problem.holds(state, courier::waiting(order.parcel, place)));
        let delivered = initials(&|order| {
            order.to == number && problem.holds(state, courier::delivered(order.parcel))
        });
        let load = initials(&|order| problem.holds(state, courier::loaded(order.parcel)));
        let van = if problem.value(state, courier::van()) == Some(place) {
            format!("[{load:2}]")
        } else {
            String::new()
        };
        format!(
            "{:_<9}",
            format!("|{waiting}{}{van}", delivered.to_uppercase())
        )
    };
    let fuel = problem.value(state, courier::fuel()).unwrap_or_default();
    format!(
        "{}  fuel {fuel:>2}",
        STOPS.iter().enumerate().map(stop).collect::<String>()
    )
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let problem = Round::new(&ORDERS)?;
    let plan = problem.solve()?;
    println!("{}", picture(&problem, &problem.start()));
    for (_, action, after) in plan.steps() {
        println!("{}  {action}", picture(&problem, after));
    }
    println!("The cheapest round costs {}.", plan.cost());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cheapest_round_costs_27() {
        // The van takes the anvil 7 km, goes 3 back for the safe and 8 on: 18 km, for which it
        // needs two cans (4). It loads three times and unloads twice.
        let problem = Round::new(&ORDERS).unwrap();
        assert_eq!(problem.solve().unwrap().cost(), 18 + 4 + 3 + 2);
        assert_eq!(Search::uniform_cost().run(&problem).unwrap().cost(), 27);
    }
}
