search_core::ops! {
    pub mod d {
        given price: i64;
        state { done; }
        op buy() { add: done; cost: { *price }; }
    }
}

search_core::problem! { struct Lacking for d { goal: done; } }
search_core::problem! { struct Misspelt for d { given { prize: 3; } goal: done; } }
search_core::problem! { struct Borrowed(price: &i64) for d { given { price: price; } goal: done; } }

fn main() {}
