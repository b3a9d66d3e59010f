search_core::ops! {
    mod d {
        state { wet; cold; ill; }
        op go() { pre: wet => cold; add: ill; }
        op stay() { pre: wet -> cold; del: ill; }
    }
}

fn main() {}
