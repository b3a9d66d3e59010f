search_core::ops! {
    pub mod d {
        enum Action { Wait }
    }
}

fn main() {}
