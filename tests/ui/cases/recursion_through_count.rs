search_core::ops! {
    pub mod d {
        type Node = u8;
        state { edge(Node, Node); }
        derive on(n: Node): count(m: Node if edge(m, n)) { on(m) } == 1;
    }
}

fn main() {}
