search_core::problem! {
    pub struct P {
        goal: done;
    }
}

fn main() {}
