search_core::ops! {
    pub mod d {
        type Name = String;
        state { known(Name); }
        op go(name: Name) { pre: name.len() > 3; add: known(name); }
    }
}

fn main() {}
