//! One small problem under many strategies, to show the order in which each takes its states.
//!
//! The children of x are 2x and 2x + 1. We start at 1 and look for 12.
//!
//! ```text
//!                1
//!        2               3
//!    4       5       6       7
//!  8   9  10  11  [12] 13  14  15
//! ```

use search_core::prelude::*;
use search_core::search::{Prune, Strategy, WholeState};

const TARGET: u64 = 12;

/// A walk over the numbers from 1, in which `next` gives the two moves.
struct Numbers {
    next: fn(u64) -> [u64; 2],
    target: u64,
}

impl Problem for Numbers {
    type State = u64;
    type Action = ();
    type Cost = u64;

    fn start(&self) -> u64 {
        1
    }

    fn is_goal(&self, x: &u64) -> bool {
        *x == self.target
    }

    fn successors(&self, x: &u64, mut emit: impl FnMut((), u64, u64)) {
        for next in (self.next)(*x) {
            emit((), next, 1);
        }
    }
}

const TREE: Numbers = Numbers {
    next: |x| [2 * x, 2 * x + 1],
    target: TARGET,
};

/// Not a tree: many paths lead to each number.
const LADDER: Numbers = Numbers {
    next: |x| [x + 1, x + 2],
    target: 6,
};

fn diff(x: &u64) -> u64 {
    x.abs_diff(TARGET)
}

/// Like `diff`, but knows that there is no way back from above the target.
fn price(x: &u64) -> u64 {
    TARGET.checked_sub(*x).unwrap_or(u64::MAX)
}

fn above_15(x: &u64) -> bool {
    *x > 15
}

/// The states that `search` takes, with a bar where it starts again, and then any failure.
fn taken<S, F>(search: Search<S, WholeState, F>, problem: &Numbers) -> String
where
    S: Strategy<Numbers>,
    F: Prune<u64>,
{
    let mut words = Vec::new();
    let mut round = 0;
    let outcome = search
        .start(problem)
        .observe(|visit| {
            if std::mem::replace(&mut round, visit.round()) != visit.round() {
                words.push("|".to_string());
            }
            words.push(visit.state().to_string());
        })
        .finish();
    words.extend(outcome.err().map(|failure| format!("... {failure}")));
    words.join(" ")
}

fn on_the_tree() -> [(&'static str, String); 10] {
    [
        ("breadth-first", taken(Search::breadth_first(), &TREE)),
        (
            "depth-first",
            taken(Search::depth_first().expansion_limit(6), &TREE),
        ),
        (
            "depth-first, cut at 15",
            taken(Search::depth_first().prune(above_15), &TREE),
        ),
        (
            "iterative deepening",
            taken(Search::iterative_deepening(), &TREE),
        ),
        ("best-first, diff", taken(Search::best_first(diff), &TREE)),
        ("best-first, price", taken(Search::best_first(price), &TREE)),
        ("beam of 2, price", taken(Search::beam(2, price), &TREE)),
        (
            "beam of 2, diff",
            taken(Search::beam(2, diff).expansion_limit(6), &TREE),
        ),
        ("beam of 3, diff", taken(Search::beam(3, diff), &TREE)),
        (
            "widening, diff, cut at 15",
            taken(
                Search::iterative_widening(1..=100, diff).prune(above_15),
                &TREE,
            ),
        ),
    ]
}

fn on_the_ladder() -> [(&'static str, String); 2] {
    [
        ("graph search", taken(Search::breadth_first(), &LADDER)),
        (
            "tree search",
            taken(Search::breadth_first().tree_search(), &LADDER),
        ),
    ]
}

fn a_star_on_the_ladder() -> Result<Vec<u64>, NoPlan> {
    let plan = Search::a_star(|x: &u64| x.abs_diff(LADDER.target)).run(&LADDER)?;
    Ok(plan.states().to_vec())
}

fn frontiers() -> Result<String, Box<dyn std::error::Error>> {
    let mut tracer = Tracer::new(Vec::new());
    Search::best_first(diff)
        .start(&TREE)
        .with_observer(&mut tracer)
        .finish()?;
    Ok(String::from_utf8(tracer.finish()?)?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("From 1 to {TARGET} by 2x and 2x + 1. The states taken:");
    for (search, states) in on_the_tree() {
        println!("  {search:26} {states}");
    }
    println!(
        "\nThe frontiers of best-first search with diff:\n{}",
        frontiers()?
    );

    println!("From 1 to 6 by x + 1 and x + 2. The states taken, breadth-first:");
    for (search, states) in on_the_ladder() {
        println!("  {search:26} {states}");
    }
    println!("A* finds the path {:?}.", a_star_on_the_ladder()?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_strategy_takes_the_states_of_the_textbook() {
        let stopped = "... the search was stopped: the expansion limit was reached";
        let expected = [
            "1 2 3 4 5 6 7 8 9 10 11 12",
            &format!("1 2 4 8 16 32 64 {stopped}"),
            "1 2 4 8 9 5 10 11 3 6 12",
            "1 | 1 2 3 | 1 2 4 5 3 6 7 | 1 2 4 8 9 5 10 11 3 6 12",
            "1 3 7 14 15 6 12",
            "1 3 7 6 12",
            "1 3 7 6 12",
            &format!("1 3 7 14 15 28 30 {stopped}"),
            "1 3 7 14 15 6 12",
            "1 3 7 14 | 1 3 7 14 15 | 1 3 7 14 15 6 12",
        ];
        assert_eq!(on_the_tree().map(|(_, states)| states), expected);
    }

    #[test]
    fn best_first_has_the_frontiers_of_the_textbook() {
        let expected = [
            "1: [1]",
            "2: [3, 2]",
            "3: [7, 6, 2]",
            "4: [14, 15, 6, 2]",
            "5: [15, 6, 2, 28, 29]",
            "6: [6, 2, 28, 29, 30, 31]",
            "7: [12, 13, 2, 28, 29, 30, 31]",
        ];
        assert_eq!(frontiers().unwrap().lines().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn only_a_tree_search_repeats_states() {
        let states = on_the_ladder().map(|(_, states)| states);
        assert_eq!(states, ["1 2 3 4 5 6", "1 2 3 3 4 4 5 4 5 5 6"]);
        assert_eq!(a_star_on_the_ladder().unwrap(), [1, 3, 5, 6]);
    }
}
