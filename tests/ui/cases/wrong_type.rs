search_core::ops! {
    pub mod d {
        enum Block { A }
        enum Hand { Left }
        state { holds(Hand, Block); }
        op go(hand: Hand) { add: holds(hand, Left); }
    }
}

fn main() {}
