#![deny(warnings)]

search_core::ops! {
    pub mod d {
        state { wood; fire; }
        op light() { pre: wood; add: fire; }
    }
}

search_core::problem! {
    pub struct Cold for d {
        prefer: fire worth 5;
    }
}

fn main() {}
