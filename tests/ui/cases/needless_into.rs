search_core::ops! {
    mod d {
        type Name = String;
        state { known(Name); }
        op meet(name: Name) { add: known(name); }
    }
}

fn main() {
    let _ = d::known("Ann".into());
}
