search_core::ops! {
    mod d {
        enum Room { Hall }
        state { lit = true; fuel: i64 = 2 * 3; at: Room = 0; }
        op go() { add: lit; set: fuel = 1, at = Hall; }
    }
}

fn main() {}
