//! The 8-puzzle, and a river crossing with constraints, each as a `problem!` and by hand.

use search_core::prelude::*;

ops! {
    pub mod eight {
        type Tile = u8;
        type Cell = u8;
        state { at(Tile, Cell); blank(Cell); beside(Cell, Cell); }
        op slide(tile: Tile, from: Cell, to: Cell) {
            pre: at(tile, from), blank(to), beside(from, to);
            add: at(tile, to), blank(from);
            del: at(tile, from), blank(to);
        }
    }
}

/// The tile on each cell. The blank is 0, and each belongs on the cell of its number.
pub type Board = [u8; 9];

fn beside(cell: u8) -> impl Iterator<Item = u8> {
    let sides = [
        (!cell.is_multiple_of(3)).then(|| cell - 1),
        (cell % 3 < 2).then(|| cell + 1),
        (cell > 2).then(|| cell - 3),
        (cell < 6).then(|| cell + 3),
    ];
    sides.into_iter().flatten()
}

fn blank_of(board: &Board) -> u8 {
    board.iter().take_while(|&&tile| tile != 0).count() as u8
}

problem! {
    pub struct Eight(board: Board) for eight {
        objects { Tile: 1..9; Cell: 0..9; }
        init: blank(blank_of(&board)),
            for cell in 0..9 { for other in crate::puzzles::beside(cell) { beside(cell, other) } },
            for (cell, tile) in (0..).zip(board).filter(|it| it.1 > 0) { at(tile, cell) };
        goal: for tile in 1..9 { at(tile, tile) };
    }
}

impl Eight {
    pub fn misplaced(&self, state: &State) -> u64 {
        let is_misplaced = |&tile: &u8| !self.holds(state, eight::at(tile, tile));
        (1..9).filter(is_misplaced).count() as u64
    }
}

pub fn misplaced(board: &Board) -> u64 {
    (1..9).filter(|&at| usize::from(board[at]) != at).count() as u64
}

pub fn hand_eight(start: Board) -> impl Problem<State = Board, Cost = u64> {
    let moves = |&board: &Board| {
        let blank = blank_of(&board);
        beside(blank).map(move |from| {
            let mut next = board;
            next.swap(from.into(), blank.into());
            (from, next, 1)
        })
    };
    FnProblem::new(start, moves, |board| *board == [0, 1, 2, 3, 4, 5, 6, 7, 8])
}

ops! {
    pub mod ferry {
        type Count = i64;
        state { sheep: i64; wolves: i64; herd: i64; across; }
        never eaten_here(): sheep > 0, wolves > sheep;
        never eaten_there(): sheep < herd, wolves < sheep;
        op go(sheep_aboard: Count, wolves_aboard: Count) {
            let s = { *sheep_aboard };
            let w = { *wolves_aboard };
            pre: !across, s + w >= 1, s + w <= 4, sheep >= s, wolves >= w;
            add: across;
            set: sheep -= s, wolves -= w;
        }
        op back(sheep_aboard: Count, wolves_aboard: Count) {
            let s = { *sheep_aboard };
            let w = { *wolves_aboard };
            pre: across, s + w >= 1, s + w <= 4, sheep + s <= herd, wolves + w <= herd;
            del: across;
            set: sheep += s, wolves += w;
        }
    }
}

problem! {
    pub struct Ferry(count: i64) for ferry {
        objects { Count: 0..5; }
        init: sheep = count, wolves = count, herd = count;
        goal: sheep == 0, wolves == 0;
    }
}

pub fn hand_ferry(herd: i64) -> impl Problem<Cost = u64> {
    let moves = move |&(sheep, wolves, way): &(i64, i64, i64)| {
        let loads = (0..5).flat_map(|s| (0..5 - s).map(move |w| (s, w))).skip(1);
        loads.filter_map(move |(s, w)| {
            let (sheep, wolves) = (sheep + way * s, wolves + way * w);
            let is_safe = sheep == 0 || sheep == herd || sheep == wolves;
            let exists = (0..=herd).contains(&sheep) && (0..=herd).contains(&wolves);
            (is_safe && exists).then_some(((s, w), (sheep, wolves, -way), 1))
        })
    };
    FnProblem::new((herd, herd, -1), moves, |state| state.0 + state.1 == 0)
}
