search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        op go(x: Brick) {
            add: clear(x);
        }
    }
}

fn main() {
    let _ = d::Action::Go { x: d::Block::A };
}
