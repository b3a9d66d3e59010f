search_core::ops! {
    pub mod d {
        type Spot = u32;
        state { at: Spot; }
        op go(to: Spot in { ["north"] }) { set: at = to; }
        op hop(to: Spot in { 7_u32 }) { set: at = to; }
        op back(to: Spot in { [*from] }, from: Spot) { pre: at == from; set: at = to; }
    }
}

fn main() {}
