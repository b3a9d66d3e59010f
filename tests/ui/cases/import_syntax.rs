search_core::ops! { mod domain from fleet; }
search_core::ops! { mod other from "pddl/fleet.pddl" { op wait() {} } }

fn main() {}
