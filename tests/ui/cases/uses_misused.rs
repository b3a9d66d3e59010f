search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { van: Place; power: i64; idle; done; }
        derive ready: idle;
        op a() { uses: power, 2 of idle, van, ready, -1 of power; add: done; }
        op b() { pre: idle; uses: idle, 1 of power; at_end { set: power += 1; } }
    }
}

fn main() {}
