search_core::ops! {
    pub mod d {
        type Dock = u32;
        state { free(Dock); }
        op go(dock: Dock) {
            pre: { *dock + 1 };
            add: free(dock);
        }
    }
}

fn main() {}
