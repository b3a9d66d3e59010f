search_core::ops! {
    mod d {
        state { fuel: i64; }
        op go(n: 1..3) {
            let n = n + fuel;
            set: fuel = n + { (0..3).map(|k| k * *n).sum() };
        }
    }
}

fn main() {}
