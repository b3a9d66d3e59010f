search_core::ops! {
    pub mod d {
        state {
            fuel: i64;
            fuel;
        }
        op go() { set: fuel = 0; }
    }
}

fn main() {}
