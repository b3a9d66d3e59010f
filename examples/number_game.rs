//! Turn one number into another. A move doubles the number or subtracts 2.
//!
//! There is no end to the numbers, so search alone can never say "impossible". A little arithmetic
//! about which numbers are hopeless leaves a finite space, and then it can.
//!
//! Usage: `number_game [FROM TO]`

use search_core::prelude::*;
use std::process::ExitCode;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Move {
    Double,
    Subtract,
}

fn solve(from: i32, to: i32) -> Result<Plan<i64, Move, u32>, NoPlan> {
    let (from, to) = (i64::from(from), i64::from(to));
    let moves = |&n: &i64| [(Move::Double, n * 2, 1), (Move::Subtract, n - 2, 1)];
    let game = FnProblem::new(from, moves, |&n| n == to);

    let is_hopeless = |&n: &i64| {
        // Both moves keep an even number even.
        let stays_even = n % 2 == 0 && to % 2 != 0;
        // Neither move raises a number that is not positive.
        let stays_low = n <= 0 && n < to;
        // Subtracting once and doubling beats doubling and subtracting twice, so a shortest plan
        // never doubles far past the target.
        let overshoots = n > from.max(to + 2).max(4);
        stays_even || stays_low || overshoots
    };
    Search::breadth_first().prune(is_hopeless).run(&game)
}

fn show(from: i32, to: i32) {
    println!("From {from} to {to}:");
    match solve(from, to) {
        Ok(plan) if plan.is_empty() => println!("  nothing to do"),
        Ok(plan) => {
            for (before, step, after) in plan.steps() {
                match step {
                    Move::Double => println!("  double    {before} * 2 = {after}"),
                    Move::Subtract => println!("  subtract  {before} - 2 = {after}"),
                }
            }
        }
        Err(NoPlan::Unsolvable) => println!("  impossible"),
        Err(failure) => println!("  {failure}"),
    }
}

fn main() -> ExitCode {
    let numbers: Result<Vec<i32>, _> = std::env::args().skip(1).map(|word| word.parse()).collect();
    match numbers.as_deref() {
        Ok([]) => {
            show(5, 18);
            show(9, 11);
        }
        Ok(&[from, to]) => show(from, to),
        _ => {
            eprintln!("usage: number_game [FROM TO], both whole numbers that fit in 32 bits");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use super::Move::*;
    use super::*;

    #[test]
    fn gives_the_known_answers() {
        assert_eq!(solve(5, 18).unwrap().actions(), [Double, Double, Subtract]);
        assert_eq!(solve(9, 11), Err(NoPlan::Unsolvable));
    }

    #[test]
    fn pruning_loses_no_shortest_plan() {
        for (from, to) in (-12..=20).flat_map(|from| (-12..=20).map(move |to| (from, to))) {
            let moves = |&n: &i32| [((), n * 2, 1), ((), n - 2, 1)];
            let game = FnProblem::new(from, moves, |&n| n == to);
            let roomy = Search::breadth_first()
                .prune(|n: &i32| n.abs() > 200)
                .run(&game);
            let shortest = roomy.map(|plan| plan.len());
            assert_eq!(
                solve(from, to).map(|plan| plan.len()),
                shortest,
                "{from} to {to}"
            );
        }
    }
}
