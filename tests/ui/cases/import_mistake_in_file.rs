search_core::ops! { mod domain from "pddl/mistake.pddl"; }

fn main() {}
