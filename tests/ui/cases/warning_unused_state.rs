#![deny(warnings)]

search_core::ops! {
    pub mod d {
        state { done; spare: i64; }
        op go() { add: done; }
    }
}

fn main() {}
