#![deny(warnings)]

search_core::ops! {
    pub mod d {
        given price: i64;
        state { done; }
        op buy() { add: done; }
    }
}

fn main() {}
