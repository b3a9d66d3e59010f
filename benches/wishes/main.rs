//! Measures the planners on problems with wishes, beside rivals written by hand. Each time is that of
//! the first run on a new problem, without `new`.
//!
//!     cargo bench --bench wishes [-- day | proof | shapes]

use std::error::Error;
use std::time::{Duration, Instant};

use search_core::prelude::*;

mod day;
mod shapes;

use day::{Day, Jobs};
use shapes::{Haul, Orders, Restack, Sale, forage};

const SECOND: Duration = Duration::from_secs(1);
/// The best known is the most that `anytime` or this much annealing finds.
const ANNEALING: (u64, u32) = (8, 2_000_000);

fn timed<T>(run: impl FnOnce() -> T) -> (T, String) {
    let began = Instant::now();
    (run(), format!("{:.1?}", began.elapsed()))
}

fn days() -> Result<(), Box<dyn Error>> {
    println!("wishes daylight  greedy    fast      time  anytime 1 s  best known");
    for (count, daylight) in [(40, 250), (200, 250), (40, 600), (200, 1000)] {
        let jobs = Jobs::random(count, daylight, 0);
        let day = Day::new(&jobs)?;
        let gain =
            |planner: Planner| Ok::<_, NoPlan>(jobs.total() - planner.run(&day)?.cost() as i64);
        let (fast, took) = timed(|| gain(Planner::fast()));
        let anytime = gain(Planner::anytime().time_limit(SECOND))?;
        let best = anytime.max(jobs.annealed(ANNEALING.0, ANNEALING.1));
        let share = 100.0 * anytime as f64 / best as f64;
        println!(
            "{count:6}{daylight:9}{:8}{:8}{took:>10}{anytime:6}{share:6.1}%{best:12}",
            jobs.greedy(),
            fast?
        );
    }
    Ok(())
}

fn proofs() -> Result<(), Box<dyn Error>> {
    println!("wishes daylight  seed  optimal      time  expanded");
    for (count, daylight, seed) in [
        (25, 250, 0),
        (25, 250, 1),
        (25, 250, 2),
        (25, 400, 0),
        (40, 250, 0),
    ] {
        let jobs = Jobs::random(count, daylight, seed);
        let day = Day::new(&jobs)?;
        let (plan, took) = timed(|| Planner::optimal().time_limit(3 * SECOND).run(&day));
        print!("{count:6}{daylight:9}{seed:6}");
        match plan {
            Ok(plan) => {
                let gain = jobs.total() - plan.cost() as i64;
                println!("{gain:9}{took:>10}{:10}", plan.stats().expanded);
            }
            Err(_) => println!("{:>9}", "-"),
        }
    }
    Ok(())
}

fn shape<C: PlanCost>(name: &str, problem: &impl Planning<C>) {
    let shown = |cost: Option<C>| cost.map_or("-".to_owned(), |cost| format!("{cost:.1}"));
    print!("{name:28}{:>8}", shown(problem.validate(&[]).ok()));
    for planner in [Planner::fast(), Planner::anytime(), Planner::optimal()] {
        let (plan, took) = timed(|| planner.time_limit(SECOND).run(problem));
        print!("{:>9}{took:>9}", shown(plan.ok().map(|plan| plan.cost())));
    }
    println!();
}

fn shapes() -> Result<(), ProblemError> {
    println!(
        "{:28}{:>8}{:>18}{:>18}{:>18}",
        "cost of", "no steps", "fast", "anytime", "optimal"
    );
    shape("8 herbs on 64 cells", &forage(8, 8, 25.0)?);
    shape("100 herbs on 900 cells", &forage(30, 100, 150.0)?);
    shape("6 parcels in 9 towns", &Haul::new(3, 6)?);
    shape("40 parcels in 25 towns", &Haul::new(5, 40)?);
    shape("10 wishes for 8 crates", &Restack::new(8, 10)?);
    shape("60 wishes for 30 crates", &Restack::new(30, 60)?);
    shape("5 wares in 60 hours", &Orders::new(5, 60)?);
    shape("40 wares in 300 hours", &Orders::new(40, 300)?);
    shape("20 lots at an auction", &Sale::new(20)?);
    shape("5,000 lots at an auction", &Sale::new(5000)?);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let chosen = std::env::args().nth(1).filter(|word| word != "--bench");
    let is_chosen = |part| chosen.as_deref().is_none_or(|chosen| chosen == part);
    if is_chosen("day") {
        days()?;
    }
    if is_chosen("proof") {
        proofs()?;
    }
    if is_chosen("shapes") {
        shapes()?;
    }
    Ok(())
}
