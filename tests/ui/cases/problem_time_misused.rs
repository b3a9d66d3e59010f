search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { open(Place); lit; price: i64; }
        op go(p: Place) { pre: lit; add: open(p); set: price = 1; duration: 1; }
    }
}

search_core::problem! {
    pub struct Misplaced for d {
        events: lit, at { lit }, at 5 { price += 1 };
        goal: !(lit by 5), lit || (open(Home) by 5), any(p: Place) { open(p) by 5 }, (lit by 1) by 2;
    }
}

search_core::problem! {
    pub struct Mistyped for d {
        events: at 1.5 { lit }, at 2 { !price };
        goal: open(Home) by "noon";
    }
}

fn main() {}
