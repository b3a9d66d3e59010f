search_core::ops! {
    pub mod d {
        type Spot = u32;
        given map: Vec<u32>;
        given speed;
        state { at: Spot; seen(spot: Spot in { map }); }
        op go(to: Spot in map) { set: at = to; cost: map; }
        op look(spot: Spot in { [at] }) { add: seen(spot); }
    }
}

fn main() {}
