//! Durations, `uses`, exact moments, events and deadlines.

use search_core::ProblemError;
use search_core::prelude::*;

ops! {
    mod bakery {
        type Loaf = u8;
        enum Oven { Small, Large }
        state {
            dough(Loaf); baked(Loaf); urgent(Loaf); free(Oven); hot(Oven);
            minutes(Loaf): i64; power: i64; price: i64 = 1;
        }

        op bake(loaf: Loaf, oven: Oven) {
            duration: minutes(loaf);
            uses: free(oven), 3 of power;
            at_start { pre: dough(loaf); del: dough(loaf); }
            during: hot(oven);
            at_end { add: baked(loaf); if urgent(loaf) { set: price += 1; } }
        }
    }
}

problem! {
    struct Morning(power: i64, due: &[i32]) for bakery {
        objects { Loaf: 0..3; }
        init: free(Small), free(Large), power = power, urgent(0),
            for loaf in 0..3 { dough(loaf), minutes(loaf) = 10 * i64::from(loaf + 1) };
        events:
            at 5 { hot(Small) },
            for time in [5_u64, 100] {
                at time { if time < 100 { hot(Large) } else { !hot(Large), price = 9 } }
            };
        goal: all(loaf: Loaf) { baked(loaf) }, for (loaf, time) in (0..).zip(due) { baked(loaf) by time };
    }
}

#[test]
fn power_windows_and_deadlines_shape_the_schedule() {
    let makespan = |power, due| {
        Morning::new(power, due)
            .unwrap()
            .schedule()
            .map(|it| it.makespan())
    };
    assert_eq!([makespan(6, &[]), makespan(5, &[])], [Ok(35), Ok(65)]);
    assert_eq!(makespan(6, &[15, 25]), Ok(45));
    assert_eq!(makespan(5, &[15, 25]), Err(NoPlan::Unsolvable));
}

#[test]
fn a_filter_excuses_the_deadlines_inside_it() {
    problem! {
        struct Rush(urgent: u8) for bakery {
            objects { Loaf: 0..2; }
            init: free(Small), hot(Small), power = 3, urgent(urgent),
                dough(0), minutes(0) = 10, dough(1), minutes(1) = 20;
            goal: all(loaf: Loaf) { baked(loaf) }, all(loaf: Loaf if urgent(loaf)) { baked(loaf) by 20 };
        }
    }
    for urgent in 0..2 {
        let schedule = Rush::new(urgent).unwrap().schedule().unwrap();
        let first = schedule.steps()[0].action();
        assert!(matches!(first, &bakery::Action::Bake { loaf, .. } if loaf == urgent));
    }
}

#[test]
fn events_of_one_time_merge() {
    let morning = Morning::new(6, &[]).unwrap();
    let instance = morning.situation().instance();
    let events = instance.events.iter().map(|e| (e.time, e.writes.len()));
    assert!(events.eq([(5, 2), (100, 2)]));
}

#[test]
fn bad_times_and_clashing_events_are_refused() {
    problem! {
        struct Flicker(off: u32) for bakery {
            objects { Loaf: []; }
            events: at 5 { hot(Small) }, at off { !hot(Small) }
        }
    }
    assert!(Flicker::new(6).is_ok());
    assert_eq!(
        Flicker::new(5).unwrap_err().to_string(),
        "at the time 5, events make `hot(Small)` both false and true"
    );
    let early = Morning::new(6, &[-1]).unwrap_err();
    assert!(matches!(early, ProblemError::BadTime { time, .. } if time == "-1"));
}

ops! {
    mod grid {
        costs: f64;
        enum Line { North, South }
        state { load(Line): f64; welded; by; duration; of: i64 = 0; }

        op weld(a: Line, b: Line) {
            uses: 2 of load(a), 1.5 of load(b);
            add: welded;
            duration: 2.5;
        }
        op sign() { pre: welded; add: by, duration; set: of += 1; duration: 7; cost: 0.25; }
    }
}

problem! {
    struct Seam(north: f64, south: f64) for grid {
        init: load(North) = north, load(South) = south;
        goal: by, duration;
    }
}

#[test]
fn one_step_at_a_time_pays_the_cost_or_else_the_duration() {
    assert_eq!(Seam::new(2.0, 1.5).unwrap().solve().unwrap().cost(), 2.75);
}

#[test]
fn two_takings_of_one_number_add_up() {
    let solved = |north| {
        Seam::new(north, 0.0)
            .unwrap()
            .solve()
            .map(|plan| plan.len())
    };
    assert_eq!(
        (solved(3.5), solved(3.25)),
        (Ok(2), Err(NoPlan::Unsolvable))
    );
}
