//! Times `Search` on a `problem!` against the same puzzle written by hand.
//!
//! `cargo bench --bench toolbox_generated`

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

/// The length of the plan, and the least time of several runs.
fn time(solve: impl Fn() -> Result<usize, NoPlan>) -> Result<(usize, Duration), NoPlan> {
    let (began, mut best) = (Instant::now(), (0, Duration::MAX));
    while began.elapsed() < Duration::from_millis(300) {
        let run = Instant::now();
        best = (solve()?, best.1.min(run.elapsed()));
    }
    Ok(best)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let search = Search::breadth_first();
    println!("| Discs | By hand | `problem!` | Ratio | `Planner::blind` |");
    for discs in [3, 7, 9] {
        let tower = Tower::new(discs)?;
        let (steps, by_hand) = time(|| Ok(search.run(&HandTower(discs))?.len()))?;
        let (same, generated) = time(|| Ok(search.run(&tower)?.len()))?;
        let (also, planned) = time(|| Ok(Planner::blind().run(&tower)?.len()))?;
        assert_eq!([same, also], [steps; 2]);
        let ratio = generated.div_duration_f64(by_hand);
        println!("| {discs} | {by_hand:.2?} | {generated:.2?} | {ratio:.1} | {planned:.2?} |");
    }
    Ok(())
}
