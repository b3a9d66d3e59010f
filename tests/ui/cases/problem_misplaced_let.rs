search_core::ops! {
    mod d {
        state { fuel: i64; }
        op go() { set: fuel += 1; }
    }
}

search_core::problem! {
    struct P for d {
        init: fuel = 0;
        let wanted = 3;
        goal: fuel > 3;
    }
}

fn main() {}
