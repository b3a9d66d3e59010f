search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        op go(x: Block) {
            pre: clear(x), on(x, A), !clear(x);
            add: on(A, x);
        }
    }
}

fn main() {}
