#![deny(warnings)]

search_core::ops! {
    pub mod d {
        state { done; }
        op wait() { pre: done; }
    }
}

fn main() {}
