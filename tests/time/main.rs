//! Schedules, through the macros.

mod dispatching;
mod explanations;
#[path = "../../benches/time/observatory.rs"]
mod observatory;
mod schedules;

use search_core::prelude::*;

ops! {
    pub mod fleet {
        type Host = u32;
        state { old(Host); new(Host); boot(Host): i64; }
        never below_quorum: count(h: Host) { old(h) || new(h) } < 3;
        op stop(h: Host) { pre: old(h); del: old(h); duration: 5; }
        op start(h: Host) { pre: !old(h), !new(h); add: new(h); duration: boot(h); }
    }
}

problem! {
    pub struct Upgrade(hosts: u32) for fleet {
        objects { Host: 0..hosts; }
        init: for h in 0..hosts { old(h), boot(h) = 20 };
        goal: all(h: Host) { new(h) };
    }
}

ops! {
    pub mod cellar {
        type Match = u32;
        type Fuse = u32;
        state { unused(Match); lit(Match); mended(Fuse); hand; }
        op light(m: Match) {
            duration: 5;
            at_start { pre: unused(m); del: unused(m); add: lit(m); }
            at_end { del: lit(m); }
        }
        op mend(f: Fuse, m: Match) { duration: 2; uses: hand; during: lit(m); at_end { add: mended(f); } }
    }
}

problem! {
    pub struct Blackout(matches: u32, fuses: u32) for cellar {
        objects { Match: 0..matches; Fuse: 0..fuses; }
        init: hand, for m in 0..matches { unused(m) };
        goal: all(f: Fuse) { mended(f) };
    }
}

ops! {
    pub mod town {
        state { open; bread; milk; hands; }
        op buy_bread() { pre: open; uses: hands; add: bread; duration: 4; }
        op buy_milk() { pre: open; uses: hands; add: milk; duration: 3; }
    }
}

problem! {
    pub struct Errand(closes: i64, due: i64) for town {
        init: hands;
        events: at 10 { open }, at closes { !open };
        goal: bread, milk by due;
    }
}
