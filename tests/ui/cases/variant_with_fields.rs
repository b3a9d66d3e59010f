search_core::ops! {
    pub mod d {
        enum Place { Home, Room(u8) }
    }
}

fn main() {}
