search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        action go() { add: clear(A); }
    }
}

fn main() {
    let _ = d::Action::Go;
}
