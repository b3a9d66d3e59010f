search_core::ops! {
    pub mod d {
        type Node = u8;
        state { edge(Node, Node); }
        derive wins(n: Node): any(m: Node if edge(n, m)) { loses(m) };
        derive loses(n: Node): !wins(n);
    }
}

fn main() {}
