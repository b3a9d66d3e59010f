//! The state spaces. Both libraries call the same `moves` and `estimate`.

#[allow(dead_code)]
#[path = "../../examples/fifteen/board.rs"]
mod board;

use board::Board;
use rustc_hash::FxHashMap;
use std::hash::Hash;

pub trait Space: 'static {
    type State: Clone + Eq + Hash;
    type Cost: crate::cases::SharedCost;

    fn ends(&self) -> [Self::State; 2];

    /// Allocates nothing but what the states themselves own.
    fn moves<'a>(
        &'a self,
        state: &Self::State,
    ) -> impl Iterator<Item = (Self::State, Self::Cost)> + use<'a, Self>;

    fn estimate(&self, state: &Self::State) -> Self::Cost;

    /// Whether the states are cells or indices, and so suit `Search::indexed_by`.
    const IS_INDEXED: bool = false;

    fn index_count(&self) -> usize {
        0
    }

    fn index(&self, _state: &Self::State) -> usize {
        0
    }
}

/// The 15-puzzle, with the Manhattan distance.
pub struct Tiles(Board);

impl Tiles {
    /// A seeded walk from the goal that never undoes its last move.
    pub fn scrambled(moves: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(15);
        let (mut before, mut board) = (Board::SOLVED, Board::SOLVED);
        for _ in 0..moves {
            let mut next: Vec<_> = board
                .movable()
                .iter()
                .map(|&cell| board.slide(cell).1)
                .collect();
            next.retain(|&next| next != before);
            before = std::mem::replace(&mut board, next[rng.usize(..next.len())]);
        }
        Self(board)
    }
}

impl Space for Tiles {
    type State = Board;
    type Cost = u32;

    fn ends(&self) -> [Board; 2] {
        [self.0, Board::SOLVED]
    }

    #[inline]
    fn moves<'a>(&'a self, &board: &Board) -> impl Iterator<Item = (Board, u32)> + use<'a> {
        board
            .movable()
            .iter()
            .map(move |&cell| (board.slide(cell).1, 1))
    }

    #[inline]
    fn estimate(&self, board: &Board) -> u32 {
        static DISTANCES: [[u8; 16]; 16] = {
            let mut distances = [[0; 16]; 16];
            let mut pair = 0;
            while pair < 256 {
                let (a, b): (usize, usize) = (pair / 16, pair % 16);
                distances[a][b] = ((a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4)) as u8;
                pair += 1;
            }
            distances
        };
        let distance = |tile| DISTANCES[usize::from(tile)][usize::from(board.cell_of(tile))];
        (1..16).map(|tile| u32::from(distance(tile))).sum()
    }
}

/// The towers of Hanoi with four pegs. Each peg is 16 bits, one a disc, with the smallest lowest.
pub struct Hanoi {
    pub discs: u32,
}

impl Space for Hanoi {
    type State = u64;
    type Cost = u32;

    fn ends(&self) -> [u64; 2] {
        let all = (1 << self.discs) - 1;
        [all, all << 48]
    }

    #[inline]
    fn moves<'a>(&'a self, &pegs: &u64) -> impl Iterator<Item = (u64, u32)> + use<'a> {
        const PAIRS: [(u8, u8); 6] = [(0, 16), (0, 32), (0, 48), (16, 32), (16, 48), (32, 48)];
        // Between two pegs only the smaller of their top discs can move.
        PAIRS.iter().filter_map(move |&(a, b)| {
            let both = (pegs >> a | pegs >> b) & 0xffff;
            let disc = both & both.wrapping_neg();
            (disc != 0).then_some((pegs ^ disc << a ^ disc << b, 1))
        })
    }

    #[inline]
    fn estimate(&self, &pegs: &u64) -> u32 {
        // Every disc must move, and all but the lowest of a peg must move twice.
        let pegs_in_use: u32 = (0..3)
            .map(|peg| u32::from((pegs >> (16 * peg)) as u16 != 0))
            .sum();
        2 * (pegs << 16).count_ones() - pegs_in_use
    }
}

type Cell = (u32, u32);

/// A square of cells that cost from 1 to 9 to enter, crossed from corner to corner.
pub struct Grid {
    side: u32,
    weights: Vec<u8>,
}

impl Grid {
    pub fn new(side: u32) -> Self {
        let mut rng = fastrand::Rng::with_seed(2000);
        Self {
            side,
            weights: (0..side * side).map(|_| rng.u8(1..=9)).collect(),
        }
    }

    #[inline]
    fn step(&self, (x, y): Cell, (dx, dy): (i32, i32)) -> Option<(Cell, u32)> {
        let (x, y) = (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
        let weight = || self.weights[(y * self.side + x) as usize].into();
        (x < self.side && y < self.side).then(|| ((x, y), weight()))
    }
}

pub const DIRECTIONS: [(i32, i32); 8] = [
    (1, 0),
    (0, 1),
    (-1, 0),
    (0, -1),
    (1, 1),
    (-1, 1),
    (-1, -1),
    (1, -1),
];

impl Space for Grid {
    type State = Cell;
    type Cost = u32;
    const IS_INDEXED: bool = true;

    fn index_count(&self) -> usize {
        self.weights.len()
    }

    #[inline]
    fn index(&self, &(x, y): &Cell) -> usize {
        (y * self.side + x) as usize
    }

    fn ends(&self) -> [Cell; 2] {
        [(0, 0), (self.side - 1, self.side - 1)]
    }

    #[inline]
    fn moves<'a>(&'a self, &cell: &Cell) -> impl Iterator<Item = (Cell, u32)> + use<'a> {
        DIRECTIONS[..4]
            .iter()
            .filter_map(move |&direction| self.step(cell, direction))
    }

    #[inline]
    fn estimate(&self, &(x, y): &Cell) -> u32 {
        2 * (self.side - 1) - x - y
    }
}

/// A grid with diagonal moves, which makes the costs floats.
pub struct Terrain(pub Grid);

impl Space for Terrain {
    type State = Cell;
    type Cost = f64;
    const IS_INDEXED: bool = true;

    fn index_count(&self) -> usize {
        self.0.index_count()
    }

    #[inline]
    fn index(&self, cell: &Cell) -> usize {
        self.0.index(cell)
    }

    fn ends(&self) -> [Cell; 2] {
        self.0.ends()
    }

    #[inline]
    fn moves<'a>(&'a self, &cell: &Cell) -> impl Iterator<Item = (Cell, f64)> + use<'a> {
        DIRECTIONS.iter().filter_map(move |&(dx, dy)| {
            let (next, weight) = self.0.step(cell, (dx, dy))?;
            let length = if dx * dy == 0 {
                1.0
            } else {
                std::f64::consts::SQRT_2
            };
            Some((next, length * f64::from(weight)))
        })
    }

    #[inline]
    fn estimate(&self, &(x, y): &Cell) -> f64 {
        let (dx, dy) = (
            f64::from(self.0.side - 1 - x),
            f64::from(self.0.side - 1 - y),
        );
        (dx * dx + dy * dy).sqrt()
    }
}

/// Change one letter at a time, within a seeded dictionary.
pub struct Ladder {
    neighbours: FxHashMap<String, Vec<String>>,
    ends: [String; 2],
}

impl Ladder {
    pub fn new(words: usize) -> Self {
        const LETTERS: std::ops::RangeInclusive<char> = 'a'..='i';
        let mut rng = fastrand::Rng::with_seed(6);
        let word = |_| (0..6).map(|_| rng.char(LETTERS)).collect();
        let words: Vec<String> = (0..words).map(word).collect();
        let known: rustc_hash::FxHashSet<_> = words.iter().collect();
        let near = |word: &String| {
            let edits = (0..word.len()).flat_map(|at| LETTERS.map(move |letter| (at, letter)));
            let edited =
                edits.map(|(at, letter)| format!("{}{letter}{}", &word[..at], &word[at + 1..]));
            edited
                .filter(|other| other != word && known.contains(other))
                .collect::<Vec<_>>()
        };
        let neighbours: FxHashMap<_, _> = words
            .iter()
            .map(|word| (word.clone(), near(word)))
            .collect();
        let start = words
            .iter()
            .max_by_key(|&word| neighbours[word].len())
            .expect("there are words");
        let reachable = pathfinding::prelude::bfs_reach(start, |&word| &neighbours[word]);
        let farthest = reachable.last().unwrap_or(start).clone();
        Self {
            ends: [start.clone(), farthest],
            neighbours,
        }
    }
}

impl Space for Ladder {
    type State = String;
    type Cost = u32;

    fn ends(&self) -> [String; 2] {
        self.ends.clone()
    }

    #[inline]
    fn moves<'a>(&'a self, word: &String) -> impl Iterator<Item = (String, u32)> + use<'a> {
        self.neighbours[word].iter().map(|next| (next.clone(), 1))
    }

    #[inline]
    fn estimate(&self, word: &String) -> u32 {
        word.bytes()
            .zip(self.ends[1].bytes())
            .map(|(a, b)| u32::from(a != b))
            .sum()
    }
}
