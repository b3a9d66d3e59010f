search_core::ops! {
    pub mod d {
        type Height = f64;
        state { at: Height; }
        op go(to: Height) { set: at = to; }
    }
}

fn main() {}
