search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { van: Place; fuel: i64; open(Place); }
        op go() {
            pre: open(Shop) == true;
            set: van = Shop;
        }
    }
}

fn main() {}
