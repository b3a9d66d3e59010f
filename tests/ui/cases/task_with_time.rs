search_core::ops! {
    pub mod timed {
        state { fed; }
        op eat() { add: fed; duration: 5; }
        task dine() { method now { eat(); } }
    }
    pub mod plain {
        state { fed; open; }
        op eat() { pre: open; add: fed; }
        task dine() { method now { eat(); } }
    }
}

search_core::problem! {
    pub struct Late for plain { events: at 5 { open }; tasks: dine(); }
}

fn main() {}
