search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { at: Place; }
        op walk(to: Place) { set: at = to; }
        task go(to: Place) { method directly { walk(to); } }
    }
}

search_core::problem! {
    pub struct Condition for d { init: at = Home; tasks: at == Shop; }
}

fn main() {}
