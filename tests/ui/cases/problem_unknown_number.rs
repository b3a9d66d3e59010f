search_core::ops! {
    pub mod shop {
        enum Colour { Red, Green }
        type Item = u32;
        state { sold(Item); painted(Item, Colour); cash: i64; basket: Item; }
        derive rich: cash > 9;
        op sell(i: Item) { pre: basket == i; add: sold(i), painted(i, Red); set: cash += 1; }
    }
}

search_core::problem! {
    pub struct P for shop {
        objects { Item: 0..3; }
        goal: csah > 3;
    }
}

fn main() {}
