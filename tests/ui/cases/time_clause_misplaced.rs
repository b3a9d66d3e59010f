search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        state { open(Place); lit; }
        op go() {
            duration: 1;
            duration: -2;
            for p: Place { during: open(p); at_end { add: open(p); } }
            at_start { cost: 1; uses: lit; add: lit; }
            at_end: lit;
        }
        op stay() { pre: lit by 5; add: open(Home); duration: 0.5; }
        op wait() { during: lit, !lit; durration: 3; at_end { pre: open(Home), !open(Home); del: lit; } }
    }
}

fn main() {}
