search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        op go(x: Block) {
            add: clear(x);
            del: on(x, A), clear(x);
        }
    }
}

fn main() {}
