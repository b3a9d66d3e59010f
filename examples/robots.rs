//! Three robots cross a floor at the same time, and never meet.
//!
//! The operator is an ordinary one with a `duration`. A robot moves at some unknown instant of its
//! step, so a schedule keeps both of its cells clear for the whole step.

use std::error::Error;

use search_core::ScheduleFor;
use search_core::prelude::*;

ops! {
    pub mod floor {
        type Cell = (usize, usize);
        enum Robot { A, B, C }

        state { at(Robot): Cell; beside(Cell, Cell); pace(Robot): i64; }

        never collision(cell: Cell): count(robot: Robot) { at(robot) == cell } > 1;

        op drive(robot: Robot, from: Cell, to: Cell) {
            pre: at(robot) == from, beside(from, to);
            set: at(robot) = to;
            duration: pace(robot);
        }
    }
}

use floor::{Action, Cell, Robot};

/// `A` and `B` must swap ends, past each other and `C`.
const MAP: [&str; 3] = ["##.##", ".....", "#..##"];
/// Each robot's start, its target, and the time that it takes for a cell.
const TRIPS: [(Robot, Cell, Cell, i64); 3] = [
    (Robot::A, (1, 0), (1, 4), 1),
    (Robot::B, (1, 4), (1, 0), 2),
    (Robot::C, (0, 2), (2, 2), 1),
];

fn cells() -> impl Iterator<Item = Cell> {
    let row = |(y, line): (usize, &'static str)| line.match_indices('.').map(move |(x, _)| (y, x));
    MAP.into_iter().enumerate().flat_map(row)
}

problem! {
    pub struct Crossing for floor {
        objects { Cell: cells(); }
        init: for (robot, start, _, time) in TRIPS { at(robot) = start, pace(robot) = time }
              for a in cells() {
                  for b in cells() { if a.0.abs_diff(b.0) + a.1.abs_diff(b.1) == 1 { beside(a, b) } }
              }
        goal: for (robot, _, target, _) in TRIPS { at(robot) == target }
    }
}

/// The cells that each robot stands on or moves between, from `time` until a unit later.
fn occupied(schedule: &ScheduleFor<Crossing>, time: u64) -> Vec<(Cell, Robot)> {
    let mut places = TRIPS.map(|(_, start, ..)| vec![start]);
    for step in schedule.steps().iter().filter(|step| step.start() <= time) {
        let &Action::Drive { robot, from, to } = step.action();
        places[robot as usize] = if step.end() <= time {
            vec![to]
        } else {
            vec![from, to]
        };
    }
    let each = Robot::ALL.into_iter().zip(places);
    each.flat_map(|(robot, cells)| cells.into_iter().map(move |cell| (cell, robot)))
        .collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let problem = Crossing::new()?;
    let schedule = problem.schedule()?;
    let (serial, makespan) = (problem.solve()?.cost(), schedule.makespan());
    println!("One at a time the robots need {serial}, and together {makespan}:\n");
    println!(
        "{}",
        String::from_iter((0..=makespan).map(|time| format!("{time:<7}")))
    );
    for (y, line) in MAP.iter().enumerate() {
        for time in 0..=makespan {
            let mut row = line.to_string();
            for ((_, x), robot) in occupied(&schedule, time).iter().filter(|it| it.0.0 == y) {
                row.replace_range(x..=x, &format!("{robot:?}"));
            }
            print!("{row}  ");
        }
        println!();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn the_robots_arrive_and_no_two_share_a_cell() -> Result<(), Box<dyn Error>> {
        let problem = Crossing::new()?;
        let schedule = problem.schedule()?;
        for time in 0..schedule.makespan() {
            let (places, mut seen) = (occupied(&schedule, time), HashSet::new());
            assert!(
                places.iter().all(|place| seen.insert(place.0)),
                "{time}: {places:?}"
            );
        }
        let targets = TRIPS.map(|(robot, _, target, _)| (target, robot));
        assert_eq!(occupied(&schedule, schedule.makespan()), targets);
        assert_eq!((problem.solve()?.cost(), schedule.makespan()), (16, 10));
        Ok(())
    }
}
