search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { van: Place; fuel: i64; open(Place); }
        op go() {
            cost: 1;
            set: fuel = 0;
            cost: fuel;
        }
    }
}

fn main() {}
