search_core::ops! { mod domain from "pddl/absent.pddl"; }

fn main() {}
