search_core::ops! {
    pub mod d {
        enum Block { A, B, A }
    }
}

fn main() {}
