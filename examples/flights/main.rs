//! Cross North America in a small plane, which must land within every 1000 km.
//!
//! Always flying to the city nearest the destination gets there, but not by the shortest way.
//! Counting the distance already flown helps, a wider beam helps more, and A* is sure.
//!
//! Usage: `flights [FROM TO]`

mod atlas;

use atlas::City;
use search_core::prelude::*;
use std::process::ExitCode;

const RANGE_KM: f64 = 1000.0;

/// A state is a position in `cities`, and an action is the length of a leg.
struct Trip<'a> {
    cities: &'a [City],
    from: usize,
    to: usize,
}

type Route = Plan<usize, f64, f64>;

impl Problem for Trip<'_> {
    type State = usize;
    type Action = f64;
    type Cost = f64;

    fn start(&self) -> usize {
        self.from
    }

    fn is_goal(&self, city: &usize) -> bool {
        *city == self.to
    }

    fn successors(&self, &here: &usize, mut emit: impl FnMut(f64, usize, f64)) {
        for (there, city) in self.cities.iter().enumerate() {
            let km = self.cities[here].km_to(city);
            if there != here && km < RANGE_KM {
                emit(km, there, km);
            }
        }
    }
}

impl<'a> Trip<'a> {
    fn new(cities: &'a [City], from: &str, to: &str) -> Result<Self, String> {
        let find = |name: &str| {
            cities
                .iter()
                .position(|city| city.name.eq_ignore_ascii_case(name))
                .ok_or_else(|| {
                    let names: Vec<_> = cities.iter().map(|city| city.name).collect();
                    format!("there is no city called {name:?}; try {}", names.join(", "))
                })
        };
        Ok(Self {
            cities,
            from: find(from)?,
            to: find(to)?,
        })
    }

    /// The route that each search finds, with the best search last.
    fn routes(&self) -> [(&'static str, Result<Route, NoPlan>); 4] {
        let km_left = |&city: &usize| self.cities[city].km_to(&self.cities[self.to]);
        [
            (
                "beam of 1, distance left",
                Search::beam(1, km_left).run(self),
            ),
            (
                "beam of 1, flown + left",
                Search::beam(1, km_left).counting_cost().run(self),
            ),
            (
                "beam of 3, flown + left",
                Search::beam(3, km_left).counting_cost().run(self),
            ),
            ("A*", Search::a_star(km_left).run(self)),
        ]
    }

    fn summary(&self, route: &Route) -> String {
        let names: Vec<_> = route
            .states()
            .iter()
            .map(|&city| self.cities[city].name)
            .collect();
        format!("{:.1} km: {}", route.cost(), names.join(", "))
    }

    fn directions(&self, route: &Route) -> Vec<String> {
        let leg = |(&from, km, &to): (&usize, &f64, &usize)| {
            let (from, to) = (&self.cities[from], &self.cities[to]);
            format!(
                "From {} fly {km:.0} km {} to {}.",
                from.name,
                from.heading_to(to),
                to.name
            )
        };
        route.steps().map(leg).collect()
    }
}

fn show(from: &str, to: &str) -> Result<(), String> {
    let cities = atlas::cities();
    let trip = Trip::new(&cities, from, to)?;
    println!("{from} to {to}");
    let routes = trip.routes();
    for (search, route) in &routes {
        let outcome = route
            .as_ref()
            .map_or_else(NoPlan::to_string, |route| trip.summary(route));
        println!("  {search:25} {outcome}");
    }
    if let [.., (_, Ok(shortest))] = &routes {
        println!("\n  {}\n", trip.directions(shortest).join("\n  "));
    }
    Ok(())
}

fn main() -> ExitCode {
    let outcome = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => show("San Francisco", "Boston").and_then(|()| show("Boston", "San Francisco")),
        [from, to] => show(from, to),
        _ => Err("usage: flights [FROM TO], with quotes around a name of two words".into()),
    };
    outcome
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summaries(from: &str, to: &str) -> [String; 4] {
        let cities = atlas::cities();
        let trip = Trip::new(&cities, from, to).unwrap();
        trip.routes()
            .map(|(_, route)| trip.summary(&route.unwrap()))
    }

    #[test]
    fn eastwards_every_search_finds_the_shortest_route() {
        let shortest = "4514.8 km: San Francisco, Reno, Grand Junction, Denver, Kansas City, \
                        Indianapolis, Pittsburgh, Boston";
        assert_eq!(summaries("San Francisco", "Boston"), [shortest; 4]);
    }

    #[test]
    fn westwards_a_beam_of_one_goes_astray() {
        let [greedy, narrow, wide, a_star] = summaries("Boston", "San Francisco");
        let detour =
            "Boston, Pittsburgh, Chicago, Kansas City, Denver, Flagstaff, Reno, San Francisco";
        assert!(greedy.ends_with(detour), "{greedy}");
        assert!(
            narrow.starts_with("4577.3 km") && narrow.contains("Chicago"),
            "{narrow}"
        );
        assert!(wide.starts_with("4514.8 km"), "{wide}");
        assert!(a_star.starts_with("4514.8 km"), "{a_star}");
    }

    #[test]
    fn directions_name_each_leg() {
        let cities = atlas::cities();
        let trip = Trip::new(&cities, "boston", "New York").unwrap();
        let route = Search::uniform_cost().run(&trip).unwrap();
        assert_eq!(
            trip.directions(&route),
            ["From Boston fly 297 km south-west to New York."]
        );
        assert!(Trip::new(&cities, "Paris", "Boston").is_err_and(|error| error.contains("Paris")));
    }
}
