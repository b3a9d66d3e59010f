search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { van: Place; fuel: i64; open(Place); }
        op go() {
            pre: 0 < fuel < 10;
            set: fuel = 10;
        }
    }
}

fn main() {}
