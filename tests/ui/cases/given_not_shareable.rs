search_core::ops! {
    pub mod d {
        given price: std::cell::Cell<i64>;
        state { done; }
        op buy() { add: done; cost: { price.get() }; }
    }
}

fn main() {}
