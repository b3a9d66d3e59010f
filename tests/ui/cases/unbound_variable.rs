search_core::ops! {
    pub mod d {
        enum Block { A, B }
        state { on(Block, Block); clear(Block); }
        op go(x: Block) {
            pre: any(below: Block) { on(x, below) };
            add: clear(below);
        }
    }
}

fn main() {}
