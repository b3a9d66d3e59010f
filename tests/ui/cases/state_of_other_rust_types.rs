search_core::ops! {
    pub mod d {
        state { hungry: bool; gold: u32; }
        op go() { del: hungry; set: gold += 1; }
    }
}

search_core::problem! {
    pub struct P for d {
        init: hungry, gold = 0;
    }
}

fn main() {}
