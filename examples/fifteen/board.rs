//! The board, and the puzzle as a `Problem`.

use search_core::prelude::*;
use std::fmt;
use std::str::FromStr;

/// Where each tile is, in four bits a tile. The blank is tile 0, and cells count along the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Board(u64);

const LOW_BITS: u64 = 0x1111_1111_1111_1111;

impl Board {
    /// Each tile is in the cell with its own number.
    pub const SOLVED: Self = Self(0xfedc_ba98_7654_3210);

    pub fn cell_of(self, tile: u8) -> u8 {
        (self.0 >> (4 * tile) & 15) as u8
    }

    fn tile_in(self, cell: u8) -> u8 {
        // The xor clears just that tile's four bits, and the subtraction borrows first at them.
        let marked = self.0 ^ (LOW_BITS * u64::from(cell));
        ((marked.wrapping_sub(LOW_BITS) & !marked & LOW_BITS << 3).trailing_zeros() / 4) as u8
    }

    /// The cells next to the blank.
    pub fn movable(self) -> &'static [u8] {
        #[rustfmt::skip]
        const NEIGHBOURS: [&[u8]; 16] = [
            &[1, 4],     &[0, 2, 5],     &[1, 3, 6],      &[2, 7],
            &[0, 5, 8],  &[1, 4, 6, 9],  &[2, 5, 7, 10],  &[3, 6, 11],
            &[4, 9, 12], &[5, 8, 10, 13], &[6, 9, 11, 14], &[7, 10, 15],
            &[8, 13],    &[9, 12, 14],   &[10, 13, 15],   &[11, 14],
        ];
        NEIGHBOURS[usize::from(self.cell_of(0))]
    }

    /// The tile in `cell`, and the board after it slides into the blank.
    pub fn slide(self, cell: u8) -> (u8, Self) {
        let tile = self.tile_in(cell);
        let change = u64::from(cell ^ self.cell_of(0));
        (tile, Self(self.0 ^ change ^ change << (4 * tile)))
    }

    /// A move swaps two tiles and shifts the blank by one cell, so the parity of the two together
    /// never changes. That puts half of all boards out of reach.
    pub fn is_solvable(self) -> bool {
        let pairs = (0..16).flat_map(|a| (a..16).map(move |b| (a, b)));
        let inversions = pairs
            .filter(|&(a, b)| self.cell_of(a) > self.cell_of(b))
            .count();
        let blank = usize::from(self.cell_of(0));
        (inversions + blank / 4 + blank % 4).is_multiple_of(2)
    }
}

/// The puzzle that starts from this board. An action is the tile that slides.
impl Problem for Board {
    type State = Board;
    type Action = u8;
    type Cost = u32;

    fn start(&self) -> Board {
        *self
    }

    fn is_goal(&self, board: &Board) -> bool {
        *board == Self::SOLVED
    }

    fn successors(&self, board: &Board, mut emit: impl FnMut(u8, Board, u32)) {
        for &cell in board.movable() {
            let (tile, next) = board.slide(cell);
            emit(tile, next, 1);
        }
    }
}

/// Reads the tiles row by row, with 0 for the blank.
impl FromStr for Board {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words = text
            .split([' ', ',', '\t', '\r', '\n'])
            .filter(|word| !word.is_empty());
        let tiles: Vec<u8> = words.map(|word| word.parse().unwrap_or(u8::MAX)).collect();
        if tiles.len() != 16 || !(0..16).all(|tile| tiles.contains(&tile)) {
            return Err(format!(
                "expected each of the numbers 0 to 15 once, but got {text:?}"
            ));
        }
        Ok(Self(
            tiles
                .iter()
                .zip(0u64..)
                .map(|(tile, cell)| cell << (4 * tile))
                .sum(),
        ))
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for cell in 0..16 {
            match self.tile_in(cell) {
                0 => write!(f, "  .")?,
                tile => write!(f, "{tile:3}")?,
            }
            if cell % 4 == 3 {
                writeln!(f)?;
            }
        }
        Ok(())
    }
}
