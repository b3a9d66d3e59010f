#![deny(warnings)]

search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        op go(x: Block, y: Block, _z: Block) {
            pre: clear(x);
            add: on(x, A);
        }
    }
}

fn main() {}
