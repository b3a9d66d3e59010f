mod helpers {}

search_core::problem! {
    pub struct P for helpers {
        init: ready;
        goal: done;
    }
}

fn main() {}
