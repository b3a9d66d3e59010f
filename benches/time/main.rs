//! Schedules, through the macros: `cargo bench --bench time -- [fleet] [warehouse] [observatory] [FILE…]`.
//!
//! A file is a PSPLIB project if it ends in `.sm`, and else a job shop in the OR-Library's format.

mod fleet;
mod observatory;
mod shops;
mod warehouse;

use std::error::Error;
use std::time::{Duration, Instant};

use search_core::prelude::*;

/// Numbers below a bound, by xorshift.
fn dice(mut state: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        (state >> 11) as usize % bound
    }
}

/// Schedules, checks the result with the validator, and prints a line.
fn report<C: PlanCost, P: Planning<C>>(
    name: &str,
    planner: Planner,
    seconds: u64,
    problem: &P,
) -> Option<Schedule<P::Action, C>> {
    let began = Instant::now();
    let outcome = planner
        .time_limit(Duration::from_secs(seconds))
        .schedule(problem);
    let took = began.elapsed();
    let schedule = outcome
        .map_err(|error| println!("  {name}: {error} after {took:.1?}"))
        .ok()?;
    assert_eq!(problem.check_schedule(&schedule), Ok(schedule.cost()));
    let (makespan, steps, checking) = (schedule.makespan(), schedule.len(), began.elapsed() - took);
    println!(
        "  {name}: cost {:?}, makespan {makespan:?}, {steps} steps, in {took:.1?}; checked in {checking:.1?}",
        schedule.cost()
    );
    Some(schedule)
}

fn fleets() -> Result<(), ProblemError> {
    for (services, hosts, seconds) in [(5, 4, 1), (20, 8, 1), (200, 30, 10), (1000, 60, 10)] {
        let fleet = fleet::Fleet::new(services, hosts, dice(0x2545_F491_4F6C_DD1D));
        let began = Instant::now();
        let problem = fleet::Rollout::new(&fleet)?;
        println!(
            "{services} services on {hosts} hosts: `new` in {:.1?}; the reconciler needs {:?}",
            began.elapsed(),
            fleet.reconcile()
        );
        report("fast", Planner::fast(), seconds, &problem);
        if services <= 200 {
            report("anytime", Planner::anytime(), seconds, &problem);
        }
    }
    Ok(())
}

fn warehouses() -> Result<(), ProblemError> {
    for (bots, orders, side) in [(2, 3, 10), (4, 12, 30), (10, 30, 30)] {
        let floor = warehouse::Floor::new(bots, orders, side, dice(88_172_645_463_325_252));
        println!(
            "{bots} robots and {orders} orders, {side} by {side}: with no collisions to mind, a greedy dispatcher needs {}",
            floor.greedy
        );
        for (name, has_deadlines) in [("fast", false), ("fast, with deadlines", true)] {
            if let Some(schedule) = report(
                name,
                Planner::fast(),
                5,
                &warehouse::Shift::new(&floor, has_deadlines)?,
            ) {
                assert_eq!(floor.collisions(&schedule), 0);
            }
        }
    }
    Ok(())
}

fn observatories() -> Result<(), ProblemError> {
    for (stars, scopes) in [(20, 1), (60, 3), (200, 7)] {
        let sky = observatory::Sky::new(stars, scopes, dice(0x9E37_79B9_7F4A_7C15));
        let (night, greedy) = (observatory::Night::new(&sky)?, sky.greedy());
        println!("{stars} stars and {scopes} telescopes: the greedy loop costs {greedy:.1}");
        report("fast", Planner::fast(), 10, &night);
        report("anytime", Planner::anytime(), 2, &night);
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut words: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    if words.is_empty() {
        words = ["fleet", "warehouse", "observatory"]
            .map(String::from)
            .into();
    }
    for word in &words {
        match word.as_str() {
            "fleet" => fleets()?,
            "warehouse" => warehouses()?,
            "observatory" => observatories()?,
            file if file.ends_with(".sm") => {
                _ = report(
                    file,
                    Planner::optimal(),
                    2,
                    &shops::project(&std::fs::read_to_string(file)?)?,
                )
            }
            file => {
                _ = report(
                    file,
                    Planner::optimal(),
                    2,
                    &shops::job_shop(&std::fs::read_to_string(file)?)?,
                )
            }
        }
    }
    Ok(())
}
