search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        op go() {
            add: for x: Block { clear(x) };
        }
    }
}

fn main() {}
