search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { van: Place; fuel: i64; open(Place); }
        derive stuck: fuel == 0;
        op go() {
            del: stuck;
        }
    }
}

fn main() {}
