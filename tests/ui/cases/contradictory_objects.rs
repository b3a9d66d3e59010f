search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { van: Place; fuel: i64; open(Place); }
        op go(to: Place) {
            pre: van == Home, van == Place::Shop, to != to;
            set: van = to;
        }
    }
}

fn main() {}
