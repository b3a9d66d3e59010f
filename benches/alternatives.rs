//! Counts the cheapest solutions of puzzles, beside a count written by hand, and lists some.
//!
//!     cargo bench --bench alternatives

use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use search_core::prelude::*;

const LISTED: usize = 1000;

ops! {
    mod sokoban {
        type Cell = usize;
        state { keeper(Cell); crate_at(Cell); free(Cell); next(Cell, Cell); line(Cell, Cell, Cell); }
        op walk(from: Cell, to: Cell) {
            pre: keeper(from), next(from, to), free(to);
            add: keeper(to);
            del: keeper(from);
        }
        op push(from: Cell, to: Cell, beyond: Cell) {
            pre: keeper(from), line(from, to, beyond), crate_at(to), free(beyond);
            add: keeper(to), free(to), crate_at(beyond);
            del: keeper(from), crate_at(to), free(beyond);
        }
    }
}

problem! {
    struct Sokoban(level: &Level) for sokoban {
        objects { Cell: cells(level.floor); }
        init: keeper(level.keeper), for cell in cells(level.crates) { crate_at(cell) },
              for cell in cells(level.floor & !level.crates) { free(cell) },
              for cell in cells(level.floor) { for (to, beyond) in level.lines(cell) {
                  next(cell, to), if level.floor >> beyond & 1 == 1 { line(cell, to, beyond) }
              } };
        goal: for cell in cells(level.targets) { crate_at(cell) };
    }
}

ops! {
    mod tiles {
        type Tile = usize;
        type Cell = usize;
        state { at(Tile, Cell); blank(Cell); beside(Cell, Cell); }
        op slide(tile: Tile, from: Cell, to: Cell) {
            pre: at(tile, from), blank(to), beside(from, to);
            add: at(tile, to), blank(from);
            del: at(tile, from), blank(to);
        }
    }
}

problem! {
    struct Tiles(board: [usize; 9]) for tiles {
        objects { Tile: 1..9; Cell: 0..9; }
        init: for (cell, tile) in board.into_iter().enumerate() {
            if tile == 0 { blank(cell) } else { at(tile, cell) },
            for other in neighbours(cell) { beside(cell, other) }
        };
        goal: for tile in 1..9 { at(tile, tile - 1) };
    }
}

fn neighbours(cell: usize) -> impl Iterator<Item = usize> {
    let (column, back) = (cell % 3, |by| cell.wrapping_sub(by));
    let sides = [
        (column > 0, back(1)),
        (column < 2, cell + 1),
        (cell > 2, back(3)),
        (cell < 6, cell + 3),
    ];
    sides
        .into_iter()
        .filter_map(|(is_there, other)| is_there.then_some(other))
}

/// Sets of cells, in rows of eight.
struct Level {
    floor: u64,
    crates: u64,
    targets: u64,
    keeper: usize,
}

fn cells(set: u64) -> impl Iterator<Item = usize> {
    (0..64).filter(move |cell| set >> cell & 1 == 1)
}

impl Level {
    /// The six rows of six cells inside the outer walls.
    fn new(rows: [&str; 6]) -> Self {
        let set = |signs: &str| {
            let rows = rows.iter().zip(1..);
            let all = rows.flat_map(|(row, y)| row.chars().zip(8 * y + 1..));
            all.fold(0_u64, |set, (sign, cell)| {
                set | u64::from(signs.contains(sign)) << cell
            })
        };
        Self {
            floor: set(" .$@"),
            crates: set("$"),
            targets: set("."),
            keeper: set("@").trailing_zeros() as usize,
        }
    }

    /// Each cell beside this one, and the cell beyond that.
    fn lines(&self, cell: usize) -> impl Iterator<Item = (usize, usize)> {
        let line = move |by| {
            (
                cell.wrapping_add_signed(by),
                cell.wrapping_add_signed(2 * by),
            )
        };
        ([-8, -1, 1, 8].into_iter().map(line)).filter(|&(to, _)| self.floor >> to & 1 == 1)
    }

    /// It pushes no crate into a corner that is not a target.
    fn count_by_hand(&self) -> u128 {
        let wall = !self.floor;
        let corners = (wall << 1 | wall >> 1) & (wall << 8 | wall >> 8);
        let open = self.floor & (self.targets | !corners);
        let is_solved = |&(crates, _): &(u64, usize)| crates == self.targets;
        count_by_hand(
            (self.crates, self.keeper),
            is_solved,
            |(crates, keeper), next| {
                for (to, beyond) in self.lines(keeper) {
                    if crates >> to & 1 == 0 {
                        next.push((crates, to));
                    } else if (open & !crates) >> beyond & 1 == 1 {
                        next.push((crates ^ 1 << to ^ 1 << beyond, to));
                    }
                }
            },
        )
    }
}

fn count_tiles_by_hand(board: [usize; 9]) -> u128 {
    let pack = |board: [usize; 9]| board.iter().rfold(0, |word, &tile| word << 4 | tile as u64);
    let (solved, blank) = (
        pack([1, 2, 3, 4, 5, 6, 7, 8, 0]),
        board.iter().position(|&tile| tile == 0),
    );
    let start = (pack(board), blank.expect("one cell is blank"));
    count_by_hand(
        start,
        |state| state.0 == solved,
        |(word, blank), next| {
            for cell in neighbours(blank) {
                let tile = word >> (4 * cell) & 15;
                next.push((word ^ tile << (4 * cell) ^ tile << (4 * blank), cell));
            }
        },
    )
}

/// Breadth-first search, with the number of shortest ways to each state of a layer.
fn count_by_hand<S: Copy + Eq + Hash>(
    start: S,
    is_goal: impl Fn(&S) -> bool,
    expand: impl Fn(S, &mut Vec<S>),
) -> u128 {
    let (mut places, mut next) = (FxHashMap::from_iter([(start, 0)]), Vec::new());
    let (mut layer, mut before) = (vec![(start, 1)], 1);
    while !layer.is_empty() && !layer.iter().any(|it| is_goal(&it.0)) {
        let mut later: Vec<(S, u128)> = Vec::new();
        for (state, ways) in layer {
            expand(state, &mut next);
            for state in next.drain(..) {
                match places.entry(state) {
                    Entry::Occupied(at) if *at.get() >= before => {
                        later[at.get() - before].1 += ways
                    }
                    Entry::Occupied(_) => {}
                    Entry::Vacant(at) => {
                        at.insert(before + later.len());
                        later.push((state, ways));
                    }
                }
            }
        }
        (before, layer) = (before + later.len(), later);
    }
    layer
        .iter()
        .filter(|it| is_goal(&it.0))
        .map(|it| it.1)
        .sum()
}

/// The result and the least time of three runs.
fn timed<T>(work: impl Fn() -> T) -> (T, Duration) {
    let run = |_| {
        let began = Instant::now();
        (work(), began.elapsed())
    };
    (0..3).map(run).min_by_key(|run| run.1).expect("it ran")
}

fn compare<P: Planning>(name: &str, build: impl Fn() -> P, by_hand: impl Fn() -> u128) {
    let planner = Planner::optimal();
    let (expected, hand) = timed(by_hand);
    let (_, solving) = timed(|| build().solve().expect("it has a solution"));
    let ((plan, count), counting) =
        timed(|| planner.count_cheapest(&build()).expect("it has a solution"));
    let (listed, listing) = timed(|| planner.alternatives(&build()).take(LISTED).count());
    assert_eq!((count.to_u128(), listed), (Some(expected), LISTED));
    let steps = plan.len();
    println!(
        "| {name} | {steps} | {count} | {hand:.1?} | {counting:.1?} | {listing:.1?} | {solving:.1?} |"
    );
}

fn main() {
    println!(
        "| Puzzle | Steps | Cheapest plans | Count by hand | `count_cheapest` | {LISTED} `alternatives` | `solve` |"
    );
    for (name, rows) in [
        (
            "Sokoban, 2 crates",
            [".    #", "  #   ", "   $  ", " $  # ", "      ", "@#   ."],
        ),
        (
            "Sokoban, 3 crates",
            [".    .", "  #   ", "   $  ", " $  # ", "   $  ", "@#   ."],
        ),
        (
            "Sokoban, 4 crates",
            [".    .", "  $   ", "    $ ", " $    ", "   $ @", ".    ."],
        ),
    ] {
        let level = Level::new(rows);
        compare(
            name,
            || Sokoban::new(&level).expect("it is sound"),
            || level.count_by_hand(),
        );
    }
    let hardest = [8, 6, 7, 2, 5, 4, 3, 0, 1];
    compare(
        "Eight puzzle",
        || Tiles::new(hardest).expect("it is sound"),
        || count_tiles_by_hand(hardest),
    );
}
