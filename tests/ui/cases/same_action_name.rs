search_core::ops! {
    pub mod d {
        state { done; }
        op pick_up() { add: done; }
        op pickUp() { del: done; }
    }
}

fn main() {}
