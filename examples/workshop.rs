//! A workshop schedules its orders on three machines, with two workers and a deadline for each order.
//!
//! `uses` lets a machine and a worker do one thing at a time. The paint booth is open only after an
//! event. `cargo run --example workshop FILE` also draws the schedule, as `.svg` or `.html`.

use std::error::Error;

use search_core::picture;
use search_core::prelude::*;

ops! {
    pub mod shop {
        type Piece = &'static str;
        enum Machine { Saw, Lathe, Booth }

        state {
            needs(Piece, Machine);
            precedes(Piece, Machine, Machine);
            minutes(Piece, Machine): i64;
            done(Piece, Machine);
            open(Machine);
            free(Machine);
            workers: i64;
        }

        op work(piece: Piece, machine: Machine) {
            pre: needs(piece, machine), !done(piece, machine), open(machine),
                 all(earlier: Machine if precedes(piece, earlier, machine)) { done(piece, earlier) };
            uses: free(machine), 1 of workers;
            add: done(piece, machine);
            duration: minutes(piece, machine);
        }
    }
}

use shop::Machine::{self, *};

/// A piece, the minutes that it needs on each machine in turn, and when it is due.
pub struct Order {
    piece: &'static str,
    route: &'static [(Machine, i64)],
    due: u64,
}

problem! {
    pub struct Day(orders: &[Order]) for shop {
        objects { Piece: orders.iter().map(|order| order.piece); }
        init: workers = 2, open(Saw), open(Lathe),
              for machine in Machine::ALL { free(machine) }
              for Order { piece, route, .. } in orders {
                  for &(machine, time) in *route { needs(piece, machine), minutes(piece, machine) = time }
                  for pair in route.windows(2) { precedes(piece, pair[0].0, pair[1].0) }
              }
        events: at 60 { open(Booth) };
        goal: for order in orders {
            for &(machine, _) in order.route { done(order.piece, machine) by order.due }
        }
    }
}

fn orders(stool_due: u64) -> [Order; 3] {
    let order = |piece, route, due| Order { piece, route, due };
    [
        order("table", &[(Saw, 40), (Lathe, 30), (Booth, 30)], 240),
        order("bowl", &[(Lathe, 45), (Booth, 15)], 240),
        order("stool", &[(Saw, 25), (Lathe, 20), (Booth, 20)], stool_due),
    ]
}

fn main() -> Result<(), Box<dyn Error>> {
    let relaxed = Day::new(&orders(240))?.schedule()?;
    println!(
        "With no rush, the day takes {} minutes.",
        relaxed.makespan()
    );

    let day = Day::new(&orders(80))?;
    let schedule = day.schedule()?;
    println!(
        "\nWith the stool due at 80, it takes {}:",
        schedule.makespan()
    );
    for step in schedule.steps() {
        println!(
            "  {:>3} to {:>3}  {}",
            step.start(),
            step.end(),
            step.action()
        );
    }
    if let Some(path) = std::env::args().nth(1) {
        match path.ends_with(".svg") {
            true => std::fs::write(path, picture::gantt(&day, &schedule)?.svg())?,
            false => std::fs::write(path, picture::schedule_page(&day, &schedule)?)?,
        }
    }

    if let Some(reason) = Day::new(&orders(75))?.why_not() {
        println!("\nIt cannot be due at 75:\n  {reason}.");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The least makespan, from every order in which the work could be begun.
    fn least(orders: &[Order], placed: &mut Vec<(usize, Machine, u64, u64)>) -> Option<u64> {
        let mut makespans = Vec::new();
        let mut is_complete = true;
        for (at, order) in orders.iter().enumerate() {
            let own = || placed.iter().filter(|work| work.0 == at);
            let Some(&(machine, minutes)) = order.route.get(own().count()) else {
                continue;
            };
            is_complete = false;
            let opens = if machine == Booth { 60 } else { 0 };
            let latest = placed.last().map_or(0, |work| work.2);
            let ready = own().map(|work| work.3).fold(opens.max(latest), u64::max);
            let is_free = |&time: &u64| {
                let busy = Vec::from_iter(placed.iter().filter(|work| work.3 > time));
                busy.len() < 2 && busy.iter().all(|work| work.1 != machine)
            };
            let start = (ready..).find(is_free)?;
            let end = start + minutes.unsigned_abs();
            if end <= order.due {
                placed.push((at, machine, start, end));
                makespans.extend(least(orders, placed));
                placed.pop();
            }
        }
        match is_complete {
            true => placed.iter().map(|work| work.3).max(),
            false => makespans.into_iter().min(),
        }
    }

    #[test]
    fn each_deadline_gives_the_makespan_of_a_search_by_hand() -> Result<(), Box<dyn Error>> {
        for due in [240, 80, 75] {
            let found = Day::new(&orders(due))?.schedule().map(|it| it.makespan());
            let wanted = least(&orders(due), &mut Vec::new()).ok_or(NoPlan::Unsolvable);
            assert_eq!((found.is_ok(), found), (due > 75, wanted));
        }
        Ok(())
    }
}
