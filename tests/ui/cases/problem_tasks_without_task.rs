use search_core::prelude::*;

ops! { mod mine { state { gold: i64; } op dig() { set: gold += 1; } } }

problem! { struct Rush for mine { init: gold = 0; tasks: dig(); } }

fn main() {}
