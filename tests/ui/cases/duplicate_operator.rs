search_core::ops! {
    pub mod d {
        state { done; }
        op go() { add: done; }
        op go() { del: done; }
    }
}

fn main() {}
