search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { clear(Blok); }
        op go(x: Block) { add: clear(x); }
    }
}

search_core::problem! {
    pub struct P for d {
        init: clear(A);
    }
}

fn main() {
    let _ = d::clear(d::Block::A);
}
