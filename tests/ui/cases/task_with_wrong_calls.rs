search_core::ops! {
    pub mod d {
        enum Place { Home, Shop }
        enum Item { Bread }
        state { at: Place; fed; }
        op walk(to: Place, _pace: 1..=2) { set: at = to; }
        op eat() { add: fed; }
        task dine(n: i64) {
            method out { wolk(Shop, 1); walk(Shop); walk(Bread, 3); dine(n / 2.0); }
            method home { fed; out(); eat(); pre: at == Home; }
            method home { let x = at; add: fed; }
        }
        task eat() { method now {} }
    }
}

fn main() {}
