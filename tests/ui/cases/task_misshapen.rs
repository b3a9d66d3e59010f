search_core::ops! {
    pub mod d {
        enum Task { Sweep }
        state { fed; }
        op eat() { add: fed; }
        task dine() { eat(); }
        task snack() { methd quick { eat() eat(); } }
        method stray { eat(); }
    }
}

fn main() {}
