#![deny(warnings)]

search_core::ops! {
    pub mod d {
        state { n: i64; }
        op go() { let half = n / 2; set: n = 0; }
    }
}

fn main() {}
