#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Point(i32, i32);

search_core::ops! {
    pub mod d {
        type Place = Point;
        state { at: Place; road(Place, Place); }
        op go(from: Place, to: Place) { pre: at == from, road(from, to); set: at = to; }
    }
}

search_core::problem! {
    pub struct P for d {
        objects { Place: [Point(0, 0)]; }
        init: at = Point(0, 0);
    }
}

fn main() {}
