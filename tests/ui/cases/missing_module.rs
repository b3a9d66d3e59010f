search_core::ops! {
    enum Block { A, B }
}

fn main() {}
