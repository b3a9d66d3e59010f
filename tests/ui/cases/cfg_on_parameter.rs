search_core::ops! {
    mod d {
        state { fuel: i64; }
        op go(#[cfg(any())] n: 1..3) { set: fuel = n; }
    }
}

fn main() {}
