search_core::ops! {
    pub mod d {
        state { floor(1..=3); }
    }
}

fn main() {}
