search_core::ops! {
    pub mod d {
        type Dock = u32;
        type Name = String;
        state { free(Dock); known(Name); }
        op go() { add: free(3), known("Ann"); }
    }
}

fn main() {}
