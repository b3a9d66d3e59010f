search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { at: Place; }
        op walk(to: Place) { set: at = to; }
        task go(to: Place) { method directly { walk(to); } }
    }
}

search_core::problem! {
    pub struct Unknown for d { init: at = Home; tasks: goo(Shop); }
    pub struct Mistyped for d { init: at = Home; tasks: go(3); }
}

fn main() {}
