//! Prints the plan and the counts of every planner on several problems. They must be the same in
//! every run and every build, which `.ci/long` checks.
//!
//!     cargo bench --bench plans

use search_core::prelude::*;

mod common;
#[path = "limits/problems.rs"]
#[allow(dead_code, reason = "the benchmark of limits uses the rest")]
mod problems;

use problems::{Field, Haulage, Switches, Tiles};

fn print_plans(problem: &impl Planning) {
    let planners = [
        Planner::optimal(),
        Planner::fast(),
        Planner::anytime(),
        Planner::blind(),
        Planner::means_ends(),
    ];
    for planner in planners {
        let mut run = planner.expansion_limit(30_000).start(problem);
        let outcome = run.finish().map(|plan| plan.cost());
        println!("{outcome:?}; {}\n{}", run.stats(), run.partial_plan());
    }
    let outcome = Search::uniform_cost().expansion_limit(30_000).run(problem);
    println!(
        "{:?}",
        outcome.map(|plan| (plan.to_string(), *plan.stats()))
    );
}

fn main() -> Result<(), ProblemError> {
    for count in [5, 9, 20] {
        print_plans(&common::shuffled_piles(count)?);
    }
    print_plans(&Haulage::new(10)?);
    print_plans(&Haulage::new(20)?);
    print_plans(&Field::new(20)?);
    print_plans(&Switches::new(30, 20)?);
    print_plans(&Tiles::new(3)?);
    Ok(())
}
