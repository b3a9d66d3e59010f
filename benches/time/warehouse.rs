//! Robots with batteries, one to a cell, that fetch orders from shelves.

use std::collections::{HashMap, HashSet, VecDeque};

use search_core::prelude::*;

type Cell = (i32, i32);
const FULL: i64 = 150;
const FIRST_CHARGE: i64 = 100;

pub struct Floor {
    cells: Vec<Cell>,
    bots: Vec<Cell>,
    chargers: [Cell; 2],
    /// The shelf, the dock and the deadline of each order.
    orders: Vec<(Cell, Cell, i64)>,
    /// The makespan of a dispatcher that ignores collisions.
    pub greedy: i64,
}

fn around(cell: Cell) -> [Cell; 4] {
    [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|step| (cell.0 + step.0, cell.1 + step.1))
}

ops! {
    pub mod grid {
        type Bot = usize;
        type Order = usize;
        type Cell = (i32, i32);
        state {
            at(Bot): Cell; next(Cell, Cell); taken(Cell); charger(Cell); battery(Bot): i64;
            shelf(Order): Cell; dock(Order): Cell; waiting(Order); holds(Bot, Order); busy(Bot); done(Order);
        }
        op drive(b: Bot, from: Cell, to: Cell) {
            pre: at(b) == from, next(from, to), !taken(to), battery(b) >= 1;
            add: taken(to); del: taken(from); set: at(b) = to, battery(b) -= 1;
            duration: 1;
        }
        op charge(b: Bot) { pre: charger(at(b)); set: battery(b) = { FULL }; duration: 20; }
        op pick(b: Bot, o: Order) {
            pre: at(b) == shelf(o), waiting(o), !busy(b);
            add: holds(b, o), busy(b); del: waiting(o);
            duration: 1;
        }
        op drop(b: Bot, o: Order) {
            pre: at(b) == dock(o), holds(b, o);
            add: done(o); del: holds(b, o), busy(b);
            duration: 1;
        }
    }
}

problem! {
    pub struct Shift(floor: &Floor, has_deadlines: bool) for grid {
        objects { Bot: 0..floor.bots.len(); Order: 0..floor.orders.len(); Cell: &floor.cells; }
        init: for c in &floor.cells { for n in around(*c) { if floor.cells.binary_search(&n).is_ok() { next(c, n) } } }
              for c in &floor.chargers { charger(c) }
              for (b, c) in floor.bots.iter().enumerate() { at(b) = c, taken(c), battery(b) = FIRST_CHARGE }
              for (o, order) in floor.orders.iter().enumerate() { shelf(o) = order.0, dock(o) = order.1, waiting(o) };
        goal: for (o, order) in floor.orders.iter().enumerate() {
            if has_deadlines { done(o) by order.2 } else { done(o) }
        };
    }
}

impl Floor {
    /// Each deadline is a fifth later than the greedy dispatcher's time.
    pub fn new(bots: i32, orders: usize, side: i32, mut below: impl FnMut(usize) -> usize) -> Self {
        let is_shelf = |&(x, y): &Cell| x % 3 == 1 && y > 2 && y < side - 1 && y % 8 != 0;
        let cells: Vec<Cell> = (0..side)
            .flat_map(|x| (0..side).map(move |y| (x, y)))
            .filter(|cell| !is_shelf(cell))
            .collect();
        let distance = |from: Cell, to: Cell| {
            let (mut known, mut open) = (HashMap::from([(from, 0_i64)]), VecDeque::from([from]));
            while let Some(cell) = open.pop_front() {
                for next in around(cell)
                    .into_iter()
                    .filter(|next| cells.binary_search(next).is_ok())
                {
                    let further = known[&cell] + 1;
                    known.entry(next).or_insert_with(|| {
                        open.push_back(next);
                        further
                    });
                }
            }
            known[&to]
        };
        let (docks, chargers) = (
            [1, 2, 3].map(|part| (part * side / 4, 0)),
            [(0, 0), (side - 1, 0)],
        );
        let starts: Vec<Cell> = (0..bots).map(|bot| (bot * side / bots, 1)).collect();
        let mut fleet: Vec<_> = starts.iter().map(|&cell| (cell, FIRST_CHARGE, 0)).collect();
        let orders = (0..orders).map(|_| {
            let (shelf, dock) = (cells[below(cells.len())], docks[below(3)]);
            let trip = |from| distance(from, shelf) + distance(shelf, dock);
            let after = fleet.iter().map(|&(cell, battery, time)| {
                let charger = chargers
                    [usize::from(distance(cell, chargers[1]) < distance(cell, chargers[0]))];
                match battery >= trip(cell) + i64::from(side) / 2 {
                    true => (dock, battery - trip(cell), time + trip(cell) + 2),
                    false => (
                        dock,
                        FULL - trip(charger),
                        time + distance(cell, charger) + 22 + trip(charger),
                    ),
                }
            });
            let (bot, after) = after
                .enumerate()
                .min_by_key(|it| it.1.2)
                .expect("there are robots");
            fleet[bot] = after;
            (shelf, dock, after.2 * 6 / 5)
        });
        let orders = orders.collect();
        let greedy = fleet.iter().map(|bot| bot.2).max().unwrap_or(0);
        Self {
            cells,
            bots: starts,
            chargers,
            orders,
            greedy,
        }
    }

    /// Replays a schedule tick by tick, with a driving robot on both of its cells. Gives the number of
    /// times that two robots share a cell.
    pub fn collisions(&self, schedule: &Schedule<grid::Action>) -> usize {
        let (mut places, mut collisions) = (self.bots.clone(), 0);
        for tick in 0..schedule.makespan() {
            let mut covered = places.clone();
            for step in schedule.steps().iter().filter(|step| step.start() == tick) {
                if let grid::Action::Drive { b, from, to } = *step.action() {
                    assert_eq!(std::mem::replace(&mut places[b], to), from);
                    covered.push(to);
                }
            }
            collisions += covered.len() - covered.iter().collect::<HashSet<_>>().len();
        }
        collisions
    }
}
