//! The blocks world, for the benchmarks that pile blocks.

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
