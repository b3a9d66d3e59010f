//! Finding a way through a maze of 25 rooms, with one operator.
//!
//! The passages are facts that no operator changes, so they cost nothing during the search: a state
//! is only the room that the walker is in.
//!
//! Usage: `maze [FROM TO]`, rooms from 1 to 25.

use search_core::prelude::*;
use std::error::Error;

ops! {
    pub mod maze {
        type Room = u8;

        state {
            passage(Room, Room);
            at(Room);
        }

        op walk(from: Room, to: Room) {
            pre: at(from), passage(from, to);
            add: at(to);
            del: at(from);
        }
    }
}

#[rustfmt::skip]
const PASSAGES: [(u8, u8); 24] = [
    (1, 2), (2, 3), (3, 4), (4, 9), (9, 14), (9, 8), (8, 7), (7, 12), (12, 13), (12, 11), (11, 6), (11, 16),
    (16, 17), (17, 22), (21, 22), (22, 23), (23, 18), (23, 24), (24, 19), (19, 20), (20, 15), (15, 10), (10, 5), (20, 25),
];

problem! {
    pub struct Walk(from: u8, to: u8) for maze {
        objects { Room: 1..=25; }
        init: at(from), for (a, b) in PASSAGES { passage(a, b), passage(b, a) };
        goal: at(to);
    }
}

/// The rooms on the way, by means-ends analysis: to be in a room, first be next to it.
fn route(from: u8, to: u8) -> Result<Vec<u8>, Box<dyn Error>> {
    let plan = Planner::means_ends().run(&Walk::new(from, to)?)?;
    let rooms = plan
        .actions()
        .iter()
        .map(|&maze::Action::Walk { to, .. }| to);
    Ok([from].into_iter().chain(rooms).collect())
}

/// The maze from above, with the rooms on the route numbered.
fn picture(route: &[u8]) -> String {
    let is_open = |a, b| PASSAGES.contains(&(a, b)) || PASSAGES.contains(&(b, a));
    let mut picture = format!("+{}\n", "----+".repeat(5));
    for first in (1..=25).step_by(5) {
        let (mut rooms, mut walls) = (String::from("|"), String::from("+"));
        for room in first..first + 5 {
            let label = if route.contains(&room) {
                room.to_string()
            } else {
                String::new()
            };
            rooms += &format!(
                " {label:>2} {}",
                if is_open(room, room + 1) { ' ' } else { '|' }
            );
            walls += if is_open(room, room + 5) {
                "    +"
            } else {
                "----+"
            };
        }
        picture += &format!("{rooms}\n{walls}\n");
    }
    picture
}

fn main() -> std::process::ExitCode {
    let rooms: Result<Vec<u8>, _> = std::env::args().skip(1).map(|word| word.parse()).collect();
    let route = match rooms.as_deref() {
        Ok([]) => route(1, 25),
        Ok(&[from, to]) => route(from, to),
        _ => Err("usage: maze [FROM TO], rooms from 1 to 25".into()),
    };
    let shown = route.map(|route| println!("{}{route:?}", picture(&route)));
    shown
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(1, |()| 0)
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_one_way_through() {
        let mut way = [1, 2, 3, 4, 9, 8, 7, 12, 11, 16, 17, 22, 23, 24, 19, 20, 25];
        assert_eq!(route(1, 25).unwrap(), way);
        assert_eq!(Walk::new(1, 25).unwrap().solve().unwrap().cost(), 16);
        way.reverse();
        assert_eq!(route(25, 1).unwrap(), way);
        assert_eq!(route(1, 1).unwrap(), [1]);
    }
}
