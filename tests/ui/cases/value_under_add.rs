search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { van: Place; fuel: i64; open(Place); }
        op go() {
            add: fuel = 3;
        }
    }
}

fn main() {}
