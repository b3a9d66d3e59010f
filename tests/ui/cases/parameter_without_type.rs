search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        op go(x, y: Block) {
            add: on(x, y);
        }
    }
}

fn main() {}
