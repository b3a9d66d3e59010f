search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        op go() {
            for x: Block { pre: clear(x); add: on(x, A); }
        }
    }
}

fn main() {}
