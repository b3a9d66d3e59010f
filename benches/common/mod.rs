//! What the planner's benchmarks share: the blocks world, and a reading of memory.
#![allow(dead_code, reason = "each benchmark uses a part")]

use search_core::prelude::*;

ops! {
    pub mod blocks {
        type Block = usize;

        state {
            on(Block, Block);
            on_table(Block);
            clear(Block);
        }

        op stack(block: Block, to: Block) {
            pre: on_table(block), clear(block), clear(to), block != to;
            add: on(block, to);
            del: on_table(block), clear(to);
        }

        op unstack(block: Block, from: Block) {
            pre: on(block, from), clear(block);
            add: on_table(block), clear(from);
            del: on(block, from);
        }

        op shift(block: Block, from: Block, to: Block) {
            pre: on(block, from), clear(block), clear(to), block != to;
            add: on(block, to), clear(from);
            del: on(block, from), clear(to);
        }
    }
}

problem! {
    /// Each pile is listed from the top. The goal is one pile in order.
    pub struct Piles(piles: &[&[usize]], count: usize) for blocks {
        objects { Block: 0..count; }
        init: for pile in piles {
            clear(pile[0]), on_table(pile[pile.len() - 1]),
            for pair in pile.windows(2) { on(pair[0], pair[1]) }
        };
        goal: for block in 1..count { on(block - 1, block) };
    }
}

pub fn shuffled_piles(count: usize) -> Result<Piles, ProblemError> {
    let mut order: Vec<usize> = (0..count).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut order);
    Piles::new(&order.chunks(5).collect::<Vec<_>>(), count)
}

/// A line of Linux's account of this process's memory, in mebibytes.
pub fn resident(line: &str) -> Result<usize, Box<dyn std::error::Error>> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let mut words = status
        .split([':', ' ', '\t', '\n'])
        .filter(|word| !word.is_empty());
    words.find(|&word| word == line);
    Ok(words.next().ok_or("no such line")?.parse::<usize>()? >> 10)
}
