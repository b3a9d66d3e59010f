#![deny(deprecated)]

search_core::ops! {
    pub mod d {
        state { lit; done; idle; }
        op read() { during: lit; at_end { add: done; } }
        op rest() { uses: idle; duration: 5; }
    }
}

fn main() {}
