//! Each case is one search of one space, by this library and by `pathfinding`.

use crate::applied::{Dungeon, Errands, Network, Pancakes, Roads};
use crate::spaces::{Grid, Hanoi, Ladder, Space, Terrain, Tiles};
use ordered_float::OrderedFloat;
use pathfinding::num_traits::{AsPrimitive, Zero};
use pathfinding::prelude::{astar, bfs, dijkstra, idastar};
use search_core::prelude::*;
use std::cell::LazyCell;
use std::hint::black_box;
use std::rc::Rc;

/// A cost, and the totally ordered form in which `pathfinding` needs it.
pub trait SharedCost: Cost + AsPrimitive<f64> {
    type Ordered: Ord + Copy + Zero + From<Self> + AsPrimitive<f64>;
}

impl SharedCost for u32 {
    type Ordered = u32;
}

impl SharedCost for u64 {
    type Ordered = u64;
}

impl SharedCost for f32 {
    type Ordered = OrderedFloat<f32>;
}

impl SharedCost for f64 {
    type Ordered = OrderedFloat<f64>;
}

#[derive(Clone, Copy, Debug)]
enum Algorithm {
    BreadthFirst,
    UniformCost,
    AStar,
    IdaStar,
}

pub const LIBRARIES: [&str; 2] = ["search-core", "pathfinding"];

pub struct Case {
    pub name: String,
    /// Builds the space, if that has not been done.
    pub prepare: Box<dyn Fn()>,
    /// For each library, a search that gives the cost of its plan; or breadth-first, its length.
    pub searches: [Box<dyn Fn() -> f64>; 2],
}

pub fn assert_agree(name: &str, [ours, theirs]: [f64; 2]) {
    assert!(
        (ours - theirs).abs() < 1e-6,
        "{name}: {ours} against {theirs}"
    );
}

fn ours<S: Space>(space: &S, algorithm: Algorithm) -> Result<f64, NoPlan> {
    let [start, goal] = space.ends();
    let moves = |state: &S::State| space.moves(state).map(|(next, cost)| ((), next, cost));
    let problem = FnProblem::new(start, moves, |state| *state == goal);
    let estimate = |state: &S::State| space.estimate(state);
    Ok(match algorithm {
        Algorithm::BreadthFirst => black_box(Search::breadth_first().run(&problem)?).len() as f64,
        Algorithm::UniformCost => black_box(Search::uniform_cost().run(&problem)?)
            .cost()
            .as_(),
        Algorithm::AStar => black_box(Search::a_star(estimate).run(&problem)?)
            .cost()
            .as_(),
        Algorithm::IdaStar => black_box(Search::ida_star(estimate).run(&problem)?)
            .cost()
            .as_(),
    })
}

fn theirs<S: Space>(space: &S, algorithm: Algorithm) -> Option<f64> {
    let [start, goal] = space.ends();
    let ordered = <S::Cost as SharedCost>::Ordered::from;
    let moves = |state: &S::State| {
        space
            .moves(state)
            .map(move |(next, cost)| (next, ordered(cost)))
    };
    let next_states = |state: &S::State| space.moves(state).map(|(next, _)| next);
    let is_goal = |state: &S::State| *state == goal;
    let estimate = |state: &S::State| ordered(space.estimate(state));
    Some(match algorithm {
        Algorithm::BreadthFirst => (black_box(bfs(&start, next_states, is_goal)?).len() - 1) as f64,
        Algorithm::UniformCost => black_box(dijkstra(&start, moves, is_goal)?).1.as_(),
        Algorithm::AStar => black_box(astar(&start, moves, estimate, is_goal)?).1.as_(),
        Algorithm::IdaStar => black_box(idastar(&start, moves, estimate, is_goal)?)
            .1
            .as_(),
    })
}

fn on<S: Space>(name: &str, algorithms: &[Algorithm], space: fn() -> S) -> Vec<Case> {
    let space = Rc::new(LazyCell::new(space));
    let case = |&algorithm: &Algorithm| {
        let [first, second, third] = [(); 3].map(|()| Rc::clone(&space));
        Case {
            name: format!("{name}/{algorithm:?}"),
            prepare: Box::new(move || _ = LazyCell::force(&first)),
            searches: [
                Box::new(move || ours::<S>(black_box(&second), algorithm).expect("it has a plan")),
                Box::new(move || theirs::<S>(black_box(&third), algorithm).expect("it has a plan")),
            ],
        }
    };
    algorithms.iter().map(case).collect()
}

/// The sets of cases, by name.
pub fn sets() -> [(&'static str, Vec<Case>); 2] {
    [("classic", classic()), ("applied", applied())]
}

/// IDA* takes exponential time where many paths lead to a state, so it gets small towers and no grid.
fn classic() -> Vec<Case> {
    use Algorithm::*;
    let storing = &[BreadthFirst, UniformCost, AStar];
    let groups = [
        on("tiles-18", &[BreadthFirst, UniformCost], || {
            Tiles::scrambled(18)
        }),
        on("tiles-70", &[AStar, IdaStar], || Tiles::scrambled(70)),
        on("hanoi-10", storing, || Hanoi { discs: 10 }),
        on("hanoi-5", &[IdaStar], || Hanoi { discs: 5 }),
        on("grid-2000", storing, || Grid::new(2000)),
        on("grid-100", storing, || Grid::new(100)),
        on(
            "words",
            &[BreadthFirst, UniformCost, AStar, IdaStar],
            || Ladder::new(50_000),
        ),
        on("floats-700", &[UniformCost, AStar], || {
            Terrain(Grid::new(700))
        }),
        on("tiny-grid", storing, || Grid::new(9)),
        on("tiny-hanoi", storing, || Hanoi { discs: 3 }),
        on("tiny-tiles", &[AStar, IdaStar], || Tiles::scrambled(12)),
    ];
    groups.into_iter().flatten().collect()
}

/// Each space is tiny, of a usual size, and about ten times that.
fn applied() -> Vec<Case> {
    use Algorithm::*;
    let by_cost = &[UniformCost, AStar];
    let groups = [
        on("roads-8", by_cost, || Roads::new(8)),
        on("roads-150", by_cost, || Roads::new(150)),
        on("roads-500", by_cost, || Roads::new(500)),
        on("dungeon-12", &[BreadthFirst, AStar], || Dungeon::new(12)),
        on("dungeon-128", &[BreadthFirst, AStar], || Dungeon::new(128)),
        on("dungeon-400", &[BreadthFirst, AStar], || Dungeon::new(400)),
        on("pancakes-5", &[BreadthFirst, AStar], || {
            Pancakes::shuffled(5)
        }),
        on("pancakes-8", &[BreadthFirst], || Pancakes::shuffled(8)),
        on("pancakes-9", &[BreadthFirst], || Pancakes::shuffled(9)),
        on("pancakes-24", &[AStar, IdaStar], || Pancakes::shuffled(24)),
        on("errands-6", by_cost, || Errands::new(6)),
        on("errands-14", by_cost, || Errands::new(14)),
        on("errands-17", by_cost, || Errands::new(17)),
        on("network-100", &[UniformCost], || Network::new(100)),
        on("network-10000", &[UniformCost], || Network::new(10_000)),
        on("network-100000", &[UniformCost], || Network::new(100_000)),
    ];
    groups.into_iter().flatten().collect()
}
