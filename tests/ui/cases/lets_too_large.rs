search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { van: Place; fuel: i64; open(Place); }
        op go() {
            let a = fuel + fuel + fuel + fuel + fuel + fuel + fuel + fuel;
            let a = a + a + a + a + a + a + a + a;
            let a = a + a + a + a + a + a + a + a;
            let a = a + a + a + a + a + a + a + a;
            let a = a + a + a + a + a + a + a + a;
            let a = a + a + a + a + a + a + a + a;
            set: fuel = a;
        }
    }
}

fn main() {}
