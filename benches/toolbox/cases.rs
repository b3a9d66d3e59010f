//! Each case is one search of one space, by this library and by `pathfinding`.

use crate::applied::{Dungeon, Errands, Network, Pancakes, Roads};
use crate::held_out::{Jugs, Knight, Lights, Swaps, Voxels};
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

impl Algorithm {
    fn answer<State, Action>(self, plan: Plan<State, Action, impl SharedCost>) -> f64 {
        match self {
            Self::BreadthFirst => black_box(plan).len() as f64,
            _ => black_box(plan).cost().as_(),
        }
    }
}

pub const LIBRARIES: [&str; 3] = ["search-core", "pathfinding", "indexed_by"];

pub struct Case {
    pub name: String,
    /// Builds the space, if that has not been done.
    pub prepare: Box<dyn Fn()>,
    /// For each library, a search that gives the cost of its plan; or breadth-first, its length.
    /// The last is there only if the states have indices.
    pub searches: Vec<Box<dyn Fn() -> f64>>,
}

pub fn assert_agree(name: &str, answers: &[f64]) {
    let agrees = |answer: &f64| (answer - answers[0]).abs() < 1e-6;
    assert!(answers.iter().all(agrees), "{name}: {answers:?}");
}

fn problem<S: Space>(space: &S) -> impl Problem<State = S::State, Cost = S::Cost> {
    let [start, goal] = space.ends();
    let moves = move |state: &S::State| space.moves(state).map(|(next, cost)| ((), next, cost));
    FnProblem::new(start, moves, move |state| *state == goal)
}

fn ours<S: Space>(space: &S, algorithm: Algorithm) -> Result<f64, NoPlan> {
    let (problem, estimate) = (problem(space), |state: &S::State| space.estimate(state));
    let plan = match algorithm {
        Algorithm::BreadthFirst => Search::breadth_first().run(&problem),
        Algorithm::UniformCost => Search::uniform_cost().run(&problem),
        Algorithm::AStar => Search::a_star(estimate).run(&problem),
        Algorithm::IdaStar => Search::ida_star(estimate).run(&problem),
    };
    Ok(algorithm.answer(plan?))
}

fn indexed<S: Space>(space: &S, algorithm: Algorithm) -> Result<f64, NoPlan> {
    let (problem, estimate) = (problem(space), |state: &S::State| space.estimate(state));
    let (count, index) = (space.index_count(), |state: &S::State| space.index(state));
    let plan = match algorithm {
        Algorithm::BreadthFirst => Search::breadth_first()
            .indexed_by(count, index)
            .run(&problem),
        Algorithm::UniformCost => Search::uniform_cost()
            .indexed_by(count, index)
            .run(&problem),
        Algorithm::AStar => Search::a_star(estimate)
            .indexed_by(count, index)
            .run(&problem),
        Algorithm::IdaStar => unreachable!("IDA* keeps no table"),
    };
    Ok(algorithm.answer(plan?))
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

fn on<S: Space>(
    name: &str,
    algorithms: &[Algorithm],
    space: impl FnOnce() -> S + 'static,
) -> Vec<Case> {
    let space = Rc::new(LazyCell::new(Box::new(space) as Box<dyn FnOnce() -> S>));
    let case = |&algorithm: &Algorithm| {
        let [first, second, third, fourth] = [(); 4].map(|()| Rc::clone(&space));
        let mut searches: Vec<Box<dyn Fn() -> f64>> = vec![
            Box::new(move || ours::<S>(black_box(&second), algorithm).expect("it has a plan")),
            Box::new(move || theirs::<S>(black_box(&third), algorithm).expect("it has a plan")),
        ];
        if S::IS_INDEXED {
            let search =
                move || indexed::<S>(black_box(&fourth), algorithm).expect("it has a plan");
            searches.push(Box::new(search));
        }
        Case {
            name: format!("{name}/{algorithm:?}"),
            prepare: Box::new(move || _ = LazyCell::force(&first)),
            searches,
        }
    };
    algorithms.iter().map(case).collect()
}

/// The sets of cases, by name.
pub fn sets() -> [(&'static str, Vec<Case>); 4] {
    [
        ("classic", classic()),
        ("applied", applied()),
        ("held-out", held_out()),
        ("ties", ties()),
    ]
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

fn held_out() -> Vec<Case> {
    use Algorithm::*;
    let (by_steps, by_cost) = (&[BreadthFirst, AStar], &[UniformCost, AStar]);
    let groups = [
        on("knight-10", by_steps, || Knight::new(10)),
        on("knight-200", by_steps, || Knight::new(200)),
        on("voxels-5", by_cost, || Voxels::new(5)),
        on("voxels-40", by_cost, || Voxels::new(40)),
        on("lights", by_steps, || Lights(0b0100_1001_0010_0101)),
        on("jugs-24", by_cost, || Jugs([24, 13, 11, 5])),
        on("jugs-200", by_cost, || Jugs([200, 113, 71, 37])),
        on("swaps-7", by_cost, || Swaps::shuffled(7)),
    ];
    groups.into_iter().flatten().collect()
}

/// On one stack of pancakes, the order of ties decides A*'s time by luck. These are many stacks.
fn ties() -> Vec<Case> {
    let stacks = |size: u8| {
        let name = move |seed| format!("pancakes-{size}-{seed}");
        (0..12).flat_map(move |seed| {
            on(&name(seed), &[Algorithm::AStar], move || {
                Pancakes::seeded(size, seed)
            })
        })
    };
    stacks(5).chain(stacks(24)).collect()
}
