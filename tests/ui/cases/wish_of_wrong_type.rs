use search_core::prelude::*;

ops! {
    pub mod d {
        state { fed; }
        op eat() { add: fed; }
    }
}

problem! {
    pub struct Mistyped for d {
        prefer: fed worth 2.5, fed worth "much", feed worth 1;
    }
}

problem! { pub struct Plain for d {} }

fn main() {
    let _ = Plain::new().unwrap().with_wishes([(d::fed(), 0.5f64)]);
}
