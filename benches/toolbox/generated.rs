//! Times `Search` on a `problem!` against the same puzzles written by hand.
//!
//! `cargo bench --bench toolbox_generated -- [FILTER]`

mod puzzles;

use puzzles::{Eight, Ferry, hand_eight, hand_ferry, misplaced};
use search_core::prelude::*;
use std::time::{Duration, Instant};

ops! {
    mod hanoi {
        type Disc = u8;
        type Peg = u8;
        state { on(Disc, Peg); smaller(Disc, Disc); }
        op shift(disc: Disc, from: Peg, to: Peg) {
            pre: on(disc, from), from != to,
                !any(other: Disc) { smaller(other, disc), on(other, from) },
                !any(other: Disc) { smaller(other, disc), on(other, to) };
            add: on(disc, to);
            del: on(disc, from);
        }
    }
}

problem! {
    struct Tower(discs: u8) for hanoi {
        objects { Disc: 0..discs; Peg: 0..4; }
        init: for disc in 0..discs { on(disc, 0), for less in 0..disc { smaller(less, disc) } };
        goal: for disc in 0..discs { on(disc, 3) };
    }
}

/// A state has a bit for each disc on each peg.
struct HandTower(u8);

impl Problem for HandTower {
    type State = [u16; 4];
    type Action = (u32, usize, usize);
    type Cost = u64;

    fn start(&self) -> [u16; 4] {
        [(1 << self.0) - 1, 0, 0, 0]
    }

    fn is_goal(&self, pegs: &[u16; 4]) -> bool {
        pegs[..3] == [0; 3]
    }

    fn successors(&self, pegs: &[u16; 4], mut emit: impl FnMut(Self::Action, [u16; 4], u64)) {
        let tops = pegs.map(u16::trailing_zeros);
        for from in 0..4 {
            for to in (0..4).filter(|&to| tops[from] < tops[to]) {
                let mut next = *pegs;
                next[from] ^= 1 << tops[from];
                next[to] ^= 1 << tops[from];
                emit((tops[from], from, to), next, 1);
            }
        }
    }
}

ops! {
    mod gripper {
        type Ball = u8;
        enum Room { Here, There }
        enum Hand { Left, Right }
        state { robot: Room; lies(Ball, Room); carries(Hand, Ball); free(Hand); }
        op walk(from: Room, to: Room) { pre: robot == from, from != to; set: robot = to; }
        op pick(ball: Ball, room: Room, hand: Hand) {
            pre: robot == room, lies(ball, room), free(hand);
            add: carries(hand, ball);
            del: lies(ball, room), free(hand);
        }
        op put(ball: Ball, room: Room, hand: Hand) {
            pre: robot == room, carries(hand, ball);
            add: lies(ball, room), free(hand);
            del: carries(hand, ball);
        }
    }
}

problem! {
    struct Balls(count: u8) for gripper {
        objects { Ball: 0..count; }
        init: robot = Here, free(Left), free(Right), for ball in 0..count { lies(ball, Here) };
        goal: for ball in 0..count { lies(ball, There) };
    }
}

/// The robot's room, a bit for each ball in each room, and the bit of the ball in each hand.
type Rooms = (u8, [u16; 2], [u16; 2]);

fn hand_balls(count: u8) -> impl Problem<Cost = u64> {
    struct HandBalls(u16);

    impl Problem for HandBalls {
        type State = Rooms;
        type Action = (u16, usize);
        type Cost = u64;

        fn start(&self) -> Rooms {
            (0, [self.0, 0], [0; 2])
        }

        fn is_goal(&self, state: &Rooms) -> bool {
            state.1[1] == self.0
        }

        fn successors(
            &self,
            &(robot, rooms, hands): &Rooms,
            mut emit: impl FnMut(Self::Action, Rooms, u64),
        ) {
            emit((0, 0), (1 - robot, rooms, hands), 1);
            for hand in 0..2 {
                let mut movable = if hands[hand] == 0 {
                    rooms[usize::from(robot)]
                } else {
                    hands[hand]
                };
                while movable != 0 {
                    let (ball, mut rooms, mut hands) =
                        (movable & movable.wrapping_neg(), rooms, hands);
                    rooms[usize::from(robot)] ^= ball;
                    hands[hand] ^= ball;
                    movable ^= ball;
                    emit((ball, hand), (robot, rooms, hands), 1);
                }
            }
        }
    }
    HandBalls((1 << count) - 1)
}

ops! {
    mod camp {
        state { wood: i64; planks: i64; gold: i64; }
        op chop() { pre: wood < 40; set: wood += 3; cost: 2; }
        op saw() { pre: wood >= 2, planks < 40; set: wood -= 2, planks += 3; cost: 3; }
        op sell_wood() { pre: wood >= 1; set: wood -= 1, gold += 1; }
        op sell_planks() { pre: planks >= 4; set: planks -= 4, gold += 9; cost: 2; }
    }
}

problem! {
    struct Camp(wanted: i64) for camp {
        init: wood = 0, planks = 0, gold = 0;
        goal: gold >= wanted;
    }
}

fn hand_camp(wanted: i64) -> impl Problem<Cost = u64> {
    let moves = |&(wood, planks, gold): &(i64, i64, i64)| {
        let steps = [
            (wood < 40).then_some((0, (wood + 3, planks, gold), 2_u64)),
            (wood >= 2 && planks < 40).then_some((1, (wood - 2, planks + 3, gold), 3)),
            (wood >= 1).then_some((2, (wood - 1, planks, gold + 1), 1)),
            (planks >= 4).then_some((3, (wood, planks - 4, gold + 9), 2)),
        ];
        steps.into_iter().flatten()
    };
    FnProblem::new((0, 0, 0), moves, move |state| state.2 >= wanted)
}

type Solve<'a> = &'a dyn Fn() -> Result<u64, NoPlan>;

/// The cost of the plan, and the mean time of the runs that fit a few milliseconds.
fn time(solve: Solve<'_>) -> Result<(u64, Duration), NoPlan> {
    let (began, mut runs) = (Instant::now(), 0);
    loop {
        let batch = runs + 1;
        let cost = (0..batch).try_fold(0, |_, _| solve())?;
        runs += batch;
        if began.elapsed() > Duration::from_millis(4) {
            return Ok((cost, began.elapsed() / runs));
        }
    }
}

/// Prints the least times of some turns, and that of the first search of the `problem!`.
fn compare(name: &str, by_hand: Solve<'_>, generated: Solve<'_>) -> Result<(), NoPlan> {
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with("--"));
    if !name.contains(&filter.unwrap_or_default()) {
        return Ok(());
    }
    let began = Instant::now();
    let (cost, first) = (generated()?, began.elapsed());
    let mut least = [Duration::MAX; 2];
    for _ in 0..7 {
        for (solve, least) in [by_hand, generated].into_iter().zip(&mut least) {
            let (same, time) = time(solve)?;
            assert_eq!(same, cost, "{name}");
            *least = time.min(*least);
        }
    }
    let [by_hand, generated] = least;
    let ratio = generated.div_duration_f64(by_hand);
    println!("| {name} | {by_hand:.2?} | {generated:.2?} | {ratio:.2} | {first:.2?} |");
    Ok(())
}

/// Compares a search that needs no heuristic.
macro_rules! compare_blind {
    ($search:ident, $name:literal, $by_hand:expr, $generated:expr) => {
        let (search, by_hand, generated) = (Search::$search(), $by_hand, $generated);
        compare(
            &format!("{}, `{}`", format!($name), stringify!($search)),
            &|| Ok(search.run(&by_hand)?.cost()),
            &|| Ok(search.run(&generated)?.cost()),
        )?;
    };
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("| Case | By hand | `problem!` | Ratio | First search |");
    for n in [3, 7, 9] {
        compare_blind!(
            breadth_first,
            "Hanoi, {n} discs",
            HandTower(n),
            Tower::new(n)?
        );
        compare_blind!(
            uniform_cost,
            "Hanoi, {n} discs",
            HandTower(n),
            Tower::new(n)?
        );
    }
    for n in [3, 8, 11] {
        compare_blind!(
            breadth_first,
            "Gripper, {n} balls",
            hand_balls(n),
            Balls::new(n)?
        );
    }
    for n in [12, 100, 300] {
        compare_blind!(uniform_cost, "Camp, {n} gold", hand_camp(n), Camp::new(n)?);
    }
    for (size, board) in [
        ("near", [1, 4, 2, 3, 7, 5, 6, 8, 0]),
        ("far", [7, 2, 4, 5, 0, 6, 8, 3, 1]),
    ] {
        compare_blind!(
            breadth_first,
            "8-puzzle, {size}",
            hand_eight(board),
            Eight::new(board)?
        );
        let (by_hand, generated) = (hand_eight(board), Eight::new(board)?);
        let estimate = |state: &State| generated.misplaced(state);
        compare(
            &format!("8-puzzle, {size}, `a_star`"),
            &|| Ok(Search::a_star(misplaced).run(&by_hand)?.cost()),
            &|| Ok(Search::a_star(estimate).run(&generated)?.cost()),
        )?;
    }
    for n in [10, 1000] {
        compare_blind!(
            breadth_first,
            "Ferry, {n} sheep",
            hand_ferry(n),
            Ferry::new(n)?
        );
    }
    Ok(())
}
