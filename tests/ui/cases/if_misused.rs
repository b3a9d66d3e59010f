search_core::ops! {
    mod d {
        enum Room { Hall, Attic }
        state { at: Room; lit; done; }
        op go() { set: at = if lit { Hall } else { Attic }; }
        op rest() { pre: if lit { done }; add: done; }
    }
}

fn main() {}
