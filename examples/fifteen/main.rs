//! The 15-puzzle, solved in the fewest moves.
//!
//! It has ten trillion states, far too many to store. IDA* stores only its current path, and a good
//! heuristic keeps it from trying most of the others.
//!
//! Usage: `fifteen [TILES]`, the 16 tiles row by row with 0 for the blank. Build with `--release`
//! for a hard board.

mod board;
mod patterns;

use board::Board;
use patterns::Patterns;
use search_core::prelude::*;
use std::process::ExitCode;

fn scramble(seed: u64, moves: usize) -> Board {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..moves).fold(Board::SOLVED, |board, _| {
        let cells = board.movable();
        board
            .slide(cells[usize::from(rng.u8(..cells.len() as u8))])
            .1
    })
}

fn solve(board: Board, patterns: &Patterns) -> Result<Plan<Board, u8, u32>, NoPlan> {
    // Search would have to try every path to prove this.
    if !board.is_solvable() {
        return Err(NoPlan::Unsolvable);
    }
    Search::ida_star(|board| patterns.estimate(board)).run(&board)
}

fn main() -> ExitCode {
    let tiles = std::env::args().skip(1).collect::<Vec<_>>().join(" ");
    let board = match tiles.parse() {
        Ok(board) => board,
        Err(_) if tiles.is_empty() => scramble(1, 200),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    println!("{board}");
    match solve(board, &Patterns::new()) {
        Ok(plan) => {
            println!("Slide these {} tiles: {:?}\n", plan.len(), plan.actions());
            println!("{}\n{}", plan.end(), plan.stats());
        }
        Err(failure) => println!("{failure}"),
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plans_are_as_short_as_those_of_a_blind_search() {
        let patterns = Patterns::new();
        for board in (0..25).map(|seed| scramble(seed, 24)) {
            let shortest = Search::breadth_first().run(&board).unwrap();
            assert_eq!(
                solve(board, &patterns).unwrap().len(),
                shortest.len(),
                "\n{board}"
            );
            for (board, left) in shortest.states().iter().rev().zip(0..) {
                assert!(patterns.estimate(board) <= left, "\n{board}");
            }
        }

        let swapped = "0 1 2 3 4 5 6 7 8 9 10 11 12 13 15 14".parse().unwrap();
        assert_eq!(solve(swapped, &patterns), Err(NoPlan::Unsolvable));
    }

    #[test]
    fn a_board_has_each_tile_once() {
        assert_eq!(
            "0,1,2,3, 4 5 6 7 8 9 10 11 12 13 14 15".parse(),
            Ok(Board::SOLVED)
        );
        for text in ["1 2 3", "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 14", "zero"] {
            assert!(text.parse::<Board>().is_err());
        }
    }
}
