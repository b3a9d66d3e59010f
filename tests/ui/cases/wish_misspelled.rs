search_core::ops! {
    pub mod d {
        state { fed; wet; gold: i64; }
        op eat() { pre: gold > 0; add: fed, wet; set: gold -= 1; }
    }
}

search_core::problem! {
    pub struct Mistaken for d {
        goal: fed worth 5;
        prefer: fed, wet weight 3, wet worth -2, gold + 1 worth 4, fed && !fed worth 1, fed worth;
        wishes: fed worth 1;
    }
}

fn main() {}
