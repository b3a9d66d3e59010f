//! The errand in each kind of domain.

use search_core::prelude::*;

use super::Twist::*;
use super::interfaces::exercise;
use super::{Case, Steps};

/// A row of stops, whose names must stay text. The middle one is muddy.
const STOPS: [&str; 3] = ["</svg><script>", "\"] -> x; // \\", ") (é ; &amp;\n"];

/// Tests each case of a domain, given its problem and a way to give that its tasks.
macro_rules! every_case {
    ($steps:ident, $new:expr, $with_tasks:expr) => {
        #[test]
        fn every_pair_works_or_is_refused() {
            for case in Case::all(Steps::$steps) {
                let build = || {
                    let mut problem = $new(&case)?;
                    if case.has(Edited) {
                        let mut state = problem.start();
                        problem.set(&mut state, errand::rusty(), true)?;
                        problem = problem.starting_at(&state)?;
                    }
                    if case.has(Redirected) {
                        problem = problem.with_goal(errand::delivered().and(errand::told()))?;
                    }
                    $with_tasks(problem, &case)
                };
                exercise(&case, build());
            }
        }
    };
}

/// `$takes` is `cost` or `duration`, and `$clauses` go into every operator.
macro_rules! inline {
    ($name:ident, $steps:ident, $takes:ident { $($clauses:tt)* } { $($delivery:tt)* } { $($items:tt)* } $with_tasks:expr) => {
        mod $name {
            use super::*;

            ops! {
                mod errand {
                    type Stop = &'static str;
                    given stops: [&'static str; 3];
                    state {
                        at: Stop; muddy(Stop); home(Stop); charge: f64;
                        hands; open; shod; key; unlocked; rusty; told; delivered; tipped; statue;
                    }
                    derive may_enter: unlocked || key;
                    never barefoot: muddy(at), !shod;

                    op walk(from: Stop, to: Stop in { stops.iter().skip_while(|it| *it != from).nth(1) }) {
                        pre: open, at == from; set: at = to; $takes: 2; $($clauses)*
                    }
                    op lace() { pre: open; add: shod; $takes: 2; $($clauses)* }
                    op fetch() { pre: open; add: key; $takes: 4; $($clauses)* }
                    op top_up() { pre: open, charge < 1.0; set: charge += 0.25; $takes: 8; $($clauses)* }
                    op write() { pre: open; add: told; $takes: 3; $($clauses)* }
                    op tip() { pre: open; add: tipped; $takes: 16; $($clauses)* }
                    op carve() { pre: open; add: statue; $takes: 999; $($clauses)* }
                    op oil() { pre: open; del: rusty; $takes: 256; $($clauses)* }
                    op deliver() { pre: home(at), may_enter, charge >= 0.75, !rusty; $takes: 1; $($clauses)* $($delivery)* }
                    $($items)*
                }
            }

            problem! {
                struct Errand(case: &Case) for errand {
                    given { stops: STOPS; }
                    objects { Stop: STOPS; }
                    init: at = STOPS[0], muddy(STOPS[1]), charge = 0.5, hands,
                          if !case.has(Stuck) { home(STOPS[2]) }, if !case.has(Event) { open };
                    events: if case.has(Event) { at case.opening() { open } };
                    goal: delivered, if case.has(Deadline) { told by case.opening() + 2 } else { told };
                    prefer: if case.has(Wishes) { tipped worth 100, statue worth 32 };
                }
            }

            every_case!($steps, Errand::new, $with_tasks);
        }
    };
}

macro_rules! instant {
    ($name:ident $($costs:tt)*) => {
        inline!($name, Instant, cost {} { add: delivered; } {
            $($costs)*
            op salute() { pre: hands; del: hands; cost: 128; }
            task prepare() {
                method plainly { lace(); fetch(); top_up(); write(); }
                method with_a_tip { lace(); fetch(); top_up(); write(); tip(); }
                method with_oil { oil(); prepare(); }
            }
            task travel() {
                method arrive { pre: home(at); deliver(); }
                method go_on(from: Stop, to: Stop) { walk(from, to); travel(); }
            }
            task by_rote() { method only { salute(); prepare(); travel(); } }
            task freely() { method only { salute(); prepare(); achieve delivered; } }
        } |problem: Errand, case: &Case| match case.has_tasks() {
            true if case.has(Achieve) => problem.with_tasks([errand::Task::Freely]),
            true => problem.with_tasks([errand::Task::ByRote]),
            false => Ok(problem),
        });
    };
}

macro_rules! timed {
    ($name:ident, $steps:ident, $delivery:tt $($costs:tt)*) => {
        inline!($name, $steps, duration { uses: hands; } $delivery {
            $($costs)*
            op call() { pre: open; add: told; uses: hands; duration: 1; cost: 64; }
        } |problem, _| Ok(problem));
    };
}

instant!(instant);
instant!(instant_in_fractions costs: f64;);
timed!(lasting, Lasting, { add: delivered; });
timed!(exact_in_fractions, Exact, { during: open; at_end { add: delivered; } } costs: f64;);

/// The same from a file, where the mud is a precondition.
macro_rules! imported {
    ($name:ident, $steps:ident, $file:literal, { $($metric:tt)* } $with_tasks:expr) => {
        mod $name {
            use super::*;

            ops! { mod errand from $file; }

            problem! {
                struct Errand(case: &Case) for errand {
                    objects { Stop: STOPS; }
                    init: at(STOPS[0]), muddy(STOPS[1]), charge = 0.5, hands, total_cost = 0,
                          for pair in STOPS.windows(2) { road(pair[0], pair[1]) },
                          if !case.has(Stuck) { home(STOPS[2]) }, if !case.has(Event) { open };
                    events: if case.has(Event) { at case.opening() { open } };
                    goal: delivered, if case.has(Deadline) { told by case.opening() + 2 } else { told };
                    prefer: if case.has(Wishes) { tipped worth 100, statue worth 32 };
                    $($metric)*
                }
            }

            every_case!($steps, Errand::new, $with_tasks);
        }
    };
}

imported!(hddl, Priced, "tests/tools/combinations/errand.hddl", {}
|problem: Errand, case: &Case| match case.has_tasks() {
    true => problem.with_tasks([errand::Task::ByRote]),
    false => Ok(problem),
});
imported!(durative, Exact, "tests/tools/combinations/errand.pddl", { minimize: total_time + total_cost; }
|problem, _| Ok(problem));
