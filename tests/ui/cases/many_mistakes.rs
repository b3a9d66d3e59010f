search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        op stack(x: Block, y: Block) {
            pre: clear(x), cleer(y), x !=;
            add: on(x);
        }
        op lift(x: Block) { del: on(x, z); }
    }
}

search_core::problem! {
    pub struct P for d {
        init: clear(A);
        goal: on(A, B);
    }
}

fn main() {
    let _: u8 = d::Action::Lift { x: d::Block::A };
}
