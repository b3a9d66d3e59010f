use std::task::Poll;

use search_core::Breach;
use search_core::prelude::*;

use super::{Blackout, Errand, Upgrade, fleet, observatory, town};

#[test]
fn a_count_is_judged_by_its_worst_case() {
    let upgrade = Upgrade::new(5).unwrap();
    let schedule = upgrade.schedule().unwrap();
    assert_eq!((schedule.makespan(), schedule.len()), (75, 10));
    assert_eq!(upgrade.check_schedule(&schedule), Ok(75));

    let hasty = Schedule::from_times((0..3).map(|h| (fleet::Action::Stop { h }, 0, 5)));
    let error = upgrade.check_schedule(&hasty).unwrap_err();
    assert_eq!(
        error.to_string(),
        "at time 0, `never below_quorum` could be broken"
    );
}

#[test]
fn a_wide_count_is_checked_without_listing_its_cases() {
    let upgrade = Upgrade::new(103).unwrap();
    let schedule = Planner::fast().schedule(&upgrade).unwrap();
    assert_eq!(upgrade.check_schedule(&schedule), Ok(50));
}

#[test]
fn steps_overlap_where_they_must() {
    let blackout = Blackout::new(2, 4).unwrap();
    assert_eq!(blackout.schedule().unwrap().makespan(), 8);
    assert_eq!(
        Blackout::new(1, 3).unwrap().schedule(),
        Err(NoPlan::Unsolvable)
    );
    let long = Blackout::new(20, 40).unwrap();
    assert!(
        long.check_schedule(&Planner::fast().schedule(&long).unwrap())
            .is_ok()
    );
}

#[test]
fn windows_and_deadlines_order_the_steps() {
    let errand = Errand::new(17, 13).unwrap();
    let schedule = errand.schedule().unwrap();
    assert_eq!(
        schedule.to_string(),
        "10 to 13: buy_milk\n13 to 17: buy_bread\nmakespan 17, cost 17"
    );
    assert_eq!(schedule.steps()[0].after(), [After::Time(10)]);
    assert_eq!(schedule.critical_path(), [0, 1]);

    let swapped = Schedule::from_times([
        (town::Action::BuyBread, 10, 14),
        (town::Action::BuyMilk, 14, 17),
    ]);
    assert!(matches!(
        errand.check_schedule(&swapped).unwrap_err().breach,
        Breach::Late { .. }
    ));
}

#[test]
fn whatever_takes_steps_one_at_a_time_refuses_events() {
    let errand = Errand::new(17, 13).unwrap();
    let refusals = [
        errand.solve().unwrap_err().to_string(),
        Planner::fast()
            .start(&errand)
            .finish()
            .unwrap_err()
            .to_string(),
        Search::breadth_first()
            .run(&errand)
            .unwrap_err()
            .to_string(),
        Follower::new(&errand)
            .next_action(&errand.start())
            .unwrap_err()
            .to_string(),
        errand.validate(&[]).unwrap_err().to_string(),
    ];
    assert!(
        refusals.iter().all(|refusal| refusal.contains("schedule`")),
        "{refusals:?}"
    );
    assert_eq!(Upgrade::new(4).unwrap().solve().unwrap().cost(), 100);
}

#[test]
fn slices_and_limits_change_no_schedule() {
    let upgrade = Upgrade::new(6).unwrap();
    let mut run = Planner::fast().start_schedule(&upgrade);
    let sliced = loop {
        if let Poll::Ready(result) = run.advance(3) {
            break result;
        }
    };
    assert_eq!(sliced, Planner::fast().schedule(&upgrade));
    assert_eq!(
        Planner::optimal().expansion_limit(2).schedule(&upgrade),
        Err(NoPlan::Stopped(Limit::Expansions))
    );
    let large = Upgrade::new(40).unwrap();
    assert_eq!(
        Planner::blind().memory_limit(1 << 20).schedule(&large),
        Err(NoPlan::Stopped(Limit::Memory))
    );

    let mut all = Planner::anytime().schedules(&upgrade);
    let costs: Vec<_> = all.by_ref().map(|schedule| schedule.cost()).collect();
    assert!(
        costs.is_sorted_by(|a, b| a > b) && costs.last() == Some(&50),
        "{costs:?}"
    );
    assert_eq!(all.ending(), Some(&Ending::Exhausted));
}

ops! {
    mod lab {
        costs: f64;
        type Sample = u32;
        state { spun(Sample); power: f64; }
        op spin(s: Sample) { pre: !spun(s); uses: 0.5 of power; add: spun(s); duration: 0.1; cost: 0.25; }
    }
}

problem! {
    struct Batch(worth: f64) for lab {
        objects { Sample: 0..6; }
        init: power = 1.0;
        goal: for s in 0..5 { spun(s) by 0.3 };
        prefer: spun(5) worth worth;
    }
}

#[test]
fn fractions_costs_and_wishes_add_up() {
    for (worth, steps, cost) in [(0.2, 5, 1.75), (9.0, 6, 1.8)] {
        let batch = Batch::new(worth).unwrap();
        for planner in [Planner::optimal(), Planner::fast()] {
            let schedule = planner.schedule(&batch).unwrap();
            assert_eq!((schedule.makespan(), schedule.len()), (0.3, steps));
            assert!((batch.check_schedule(&schedule).unwrap() - cost).abs() < 1e-9);
        }
    }
}

#[test]
fn fast_meets_wishes_in_their_windows_as_well_as_a_greedy_loop() {
    let mut seed = 7_usize;
    let sky = observatory::Sky::new(24, 1, |bound| {
        seed = (seed * 1103 + 12_345) % 65_521;
        seed % bound
    });
    let night = observatory::Night::new(&sky).unwrap();
    let schedule = Planner::fast().schedule(&night).unwrap();
    assert!(night.check_schedule(&schedule).unwrap() <= sky.greedy());
}

ops! {
    mod wrong {
        state { done; debt: i64; }
        op pay() { add: done; set: debt += 1; duration: debt; }
    }
}

problem! { struct Owing for wrong { init: debt = -1; goal: done; } }

#[test]
fn a_negative_duration_is_an_error() {
    for planner in [Planner::optimal(), Planner::fast()] {
        let error = planner
            .schedule(&Owing::new().unwrap())
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("`pay`") && error.contains("duration is negative"),
            "{error}"
        );
    }
}

#[test]
fn a_broken_start_is_mended() {
    let upgrade = Upgrade::new(5).unwrap();
    let mut state = upgrade.start();
    (0..4).for_each(|h| upgrade.set(&mut state, fleet::old(h), false).unwrap());
    let recovery = upgrade.recovering_from(&state).unwrap();
    let schedule = Planner::fast().schedule(&recovery).unwrap();
    assert_eq!(recovery.check_schedule(&schedule), Ok(schedule.cost()));
    assert_eq!(schedule.len(), 6);
}
