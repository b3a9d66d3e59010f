search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        op go() {
            pres: clear(A);
            add: on(A, B);
            delete: clear(B);
            effect: on(B, A);
        }
    }
}

fn main() {}
