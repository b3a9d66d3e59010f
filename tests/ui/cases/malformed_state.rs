search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block Block); }
        op go() { add: on(A, B); }
    }
}

search_core::problem! {
    pub struct P for d {
        init: on(B, A);
    }
}

fn main() {
    let _ = d::on(d::Block::A, d::Block::B);
}
