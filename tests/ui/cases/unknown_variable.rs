search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        op go(block: Block) {
            pre: clear(block), clear(blok);
            add: on(block, A);
        }
    }
}

fn main() {}
