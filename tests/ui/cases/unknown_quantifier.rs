search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        op go() {
            pre: forall(x: Block) { clear(x) };
            add: on(A, B);
        }
    }
}

fn main() {}
