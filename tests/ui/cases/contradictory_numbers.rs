search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { van: Place; fuel: i64; open(Place); }
        op go() {
            pre: fuel > 5, 3 >= fuel;
            set: fuel = 0;
        }
    }
}

fn main() {}
