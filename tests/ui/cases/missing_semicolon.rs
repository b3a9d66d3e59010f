search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        op go() {
            pre: clear(A)
            add: on(A, B);
        }
    }
}

fn main() {}
