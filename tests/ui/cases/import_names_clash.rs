search_core::ops! { mod domain from "pddl/clash.pddl"; }

fn main() {}
