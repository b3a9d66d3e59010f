search_core::ops! {
    pub mod d {
        enum Block { A }
        type Block = u8;
    }
}

fn main() {}
