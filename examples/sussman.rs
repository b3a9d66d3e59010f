//! The Sussman anomaly: three blocks that defeat planning one goal at a time.
//!
//! ```text
//!                  [A]
//! [C]       -->    [B]
//! [A] [B]          [C]
//! ```
//!
//! Means-ends analysis takes the goals in turn. If it first puts A on B, it must undo that to move
//! B. If it first puts B on C, it has buried A. The only short plan interleaves the two goals, and
//! a search of the states finds it at once.

use blocks::Block::{self, A, B, C};
use blocks::{on, on_table};
use search_core::prelude::*;

ops! {
    pub mod blocks {
        enum Block { A, B, C }

        state {
            on(Block, Block);
            on_table(Block);
            clear(Block);
        }

        /// Lift a block from the table onto another block.
        op stack(block: Block, to: Block) {
            pre: on_table(block), clear(block), clear(to), block != to;
            add: on(block, to);
            del: on_table(block), clear(to);
        }

        /// Move a block from another block to the table.
        op unstack(block: Block, from: Block) {
            pre: on(block, from), clear(block);
            add: on_table(block), clear(from);
            del: on(block, from);
        }

        /// Move a block from one block to another.
        op shift(block: Block, from: Block, to: Block) {
            pre: on(block, from), clear(block), clear(to), block != to, from != to;
            add: on(block, to), clear(from);
            del: on(block, from), clear(to);
        }
    }
}

problem! {
    pub struct Sussman for blocks {
        init: on(C, A), on_table(A), on_table(B), clear(C), clear(B);
        goal: on(A, B), on(B, C);
    }
}

type Goals = [blocks::Fact; 2];

fn both_orders() -> [Goals; 2] {
    [[on(A, B), on(B, C)], [on(B, C), on(A, B)]]
}

/// Keeps the ten states that rank best by steps taken plus goals unmet.
fn beam(problem: &Sussman, goals: Goals) -> Result<Plan<State, blocks::Action, u64>, NoPlan> {
    let unmet = |state: &State| {
        goals
            .iter()
            .map(|goal| u64::from(!problem.holds(state, goal)))
            .sum()
    };
    Search::beam(10, unmet).counting_cost().run(problem)
}

/// The rows of a picture of `state`, from the top. Each block has its own place on the table.
fn picture(problem: &Sussman, state: &State) -> [String; 3] {
    let above = |&below: &Block| {
        Block::ALL
            .into_iter()
            .find(|&top| problem.holds(state, on(top, below)))
    };
    let cell = |base: Block, height| {
        let base = problem.holds(state, on_table(base)).then_some(base);
        std::iter::successors(base, above)
            .nth(height)
            .map_or("   ".to_owned(), |block| format!("[{block:?}]"))
    };
    [2, 1, 0].map(|height| Block::ALL.map(|base| cell(base, height)).join(" "))
}

/// The states side by side, like a comic strip.
fn strip(problem: &Sussman, states: &[State]) -> String {
    let pictures: Vec<_> = states.iter().map(|state| picture(problem, state)).collect();
    let row = |row: usize, gap| {
        pictures
            .iter()
            .map(|picture| &*picture[row])
            .collect::<Vec<_>>()
            .join(gap)
    };
    let tables = vec!["==========="; states.len()].join("      ");
    let rows = [row(0, "      "), row(1, "  ->  "), row(2, "      "), tables];
    rows.map(|row| row.trim_end().to_owned()).join("\n")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let problem = Sussman::new()?;

    for goals @ [first, second] in both_orders() {
        println!("Goals: {first}, then {second}");
        let problem = problem.with_goal(first.and(second))?;
        let outcomes = [
            ("means-ends analysis", Planner::means_ends().run(&problem)),
            ("beam search", beam(&problem, goals)),
        ];
        for (method, outcome) in outcomes {
            match outcome {
                Ok(plan) => println!("  {method}: a plan of {} steps", plan.len()),
                Err(failure) => println!("  {method}: {failure}"),
            }
        }
    }

    let plan = problem.solve()?;
    println!(
        "\nThe shortest plan:\n{plan}\n\n{}",
        strip(&problem, plan.states())
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::blocks::Action::*;
    use super::*;

    const SHORTEST: [blocks::Action; 3] = [
        Unstack { block: C, from: A },
        Stack { block: B, to: C },
        Stack { block: A, to: B },
    ];

    #[test]
    fn the_shortest_plan_has_three_steps() {
        let problem = Sussman::new().unwrap();
        let plan = problem.solve().unwrap();
        assert_eq!(plan.actions(), SHORTEST);
        assert_eq!(
            picture(&problem, plan.end()),
            ["        [A]", "        [B]", "        [C]"]
        );
    }

    #[test]
    fn three_blocks_give_eighteen_moves() {
        assert_eq!(Sussman::new().unwrap().situation().step_count(), 18);
    }

    #[test]
    fn means_ends_fails_and_the_beam_succeeds_in_both_orders() {
        for goals in both_orders() {
            let problem = Sussman::new().unwrap().with_goal(Goal::all(goals)).unwrap();
            assert_eq!(Planner::means_ends().run(&problem), Err(NoPlan::GaveUp));
            assert_eq!(beam(&problem, goals).unwrap().actions(), SHORTEST);
        }
    }
}
