search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { van: Place; fuel: i64; open(Place); }
        op go(n: 3..3) {
            set: fuel += n;
        }
    }
}

fn main() {}
