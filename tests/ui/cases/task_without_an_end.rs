search_core::ops! {
    pub mod d {
        state { fed; }
        op eat() { add: fed; }
        task feast() { method again { eat(); feast(); } }
        task party() { method once { feast(); } }
    }
    pub mod e {
        task idle() {}
    }
}

fn main() {}
