search_core::ops! {
    pub mod d {
        type Truck = u32;
        type Dock = u32;
        state { free(Dock); }
        op go(truck: Truck, dock: Dock) { pre: truck != dock; del: free(truck); }
    }
}

fn main() {}
