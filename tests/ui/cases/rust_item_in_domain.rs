search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        fn helper() -> i64 { 1 }
        op go() { add: clear(A); }
    }
}

fn main() {}
