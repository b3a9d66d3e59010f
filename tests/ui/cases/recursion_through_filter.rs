search_core::ops! {
    pub mod d {
        type Node = u8;
        state { edge(Node, Node); }
        derive safe(n: Node): all(m: Node if safe(m)) { edge(n, m) };
    }
}

fn main() {}
