//! Additive pattern databases (Korf and Felner, 2002).
//!
//! Split the tiles into groups. For each placing of one group, a table holds the fewest moves *of
//! that group* that bring it home. No move is counted in two tables, so their sum is a lower bound.

use crate::board::Board;
use std::collections::VecDeque;

type Group = [u8; 5];

const GROUPS: [Group; 3] = [[1, 2, 3, 6, 7], [4, 5, 8, 9, 12], [10, 11, 13, 14, 15]];
const PLACINGS: usize = 1 << 20;

pub struct Patterns([Vec<u8>; 3]);

impl Patterns {
    pub fn new() -> Self {
        Self(GROUPS.map(table))
    }

    /// A board and its mirror image in the main diagonal are equally hard, so both give a bound.
    pub fn estimate(&self, board: &Board) -> u32 {
        let mirror = |cell: u8| cell % 4 * 4 + cell / 4;
        let direct = self.sum(|tile| board.cell_of(tile));
        direct.max(self.sum(|tile| mirror(board.cell_of(mirror(tile)))))
    }

    fn sum(&self, cell_of: impl Fn(u8) -> u8) -> u32 {
        let moves = |group: usize| self.0[group][placing(GROUPS[group].map(&cell_of))];
        u32::from(moves(0) + moves(1) + moves(2))
    }
}

/// The cells of a group's tiles, in four bits each.
fn placing(cells: Group) -> usize {
    cells
        .iter()
        .rev()
        .fold(0, |placing, &cell| placing << 4 | usize::from(cell))
}

/// A set of cells, a bit each.
type Cells = u16;

fn around(cells: Cells) -> Cells {
    cells << 4 | cells >> 4 | (cells & 0x7777) << 1 | (cells & 0xeeee) >> 1
}

/// Searches breadth-first, outwards from home. Moves of other tiles are free, so the blank is at
/// once everywhere that it can reach without disturbing the group.
fn table(group: Group) -> Vec<u8> {
    let mut fewest = vec![u8::MAX; PLACINGS];
    let mut blanks_seen: Vec<Cells> = vec![0; PLACINGS];
    let mut queue = VecDeque::new();
    let mut reach = |queue: &mut VecDeque<_>, placing: usize, taken: Cells, blank: Cells, moves| {
        if blanks_seen[placing] & blank == 0 {
            let mut room = blank;
            while around(room) & !taken & !room != 0 {
                room |= around(room) & !taken;
            }
            blanks_seen[placing] |= room;
            fewest[placing] = fewest[placing].min(moves);
            queue.push_back((placing, taken, room, moves));
        }
    };

    reach(
        &mut queue,
        placing(group),
        group.iter().map(|cell| 1 << cell).sum(),
        1,
        0,
    );
    while let Some((placing, taken, room, moves)) = queue.pop_front() {
        for shift in [0, 4, 8, 12, 16] {
            let from = placing >> shift & 15;
            let mut targets = around(1 << from) & room;
            while targets != 0 {
                let to = targets.trailing_zeros() as usize;
                targets &= targets - 1;
                let moved = placing ^ (from ^ to) << shift;
                reach(
                    &mut queue,
                    moved,
                    taken ^ 1 << from ^ 1 << to,
                    1 << from,
                    moves + 1,
                );
            }
        }
    }
    fewest
}
