//! `prefer:`, `missed` and `with_wishes`.

use search_core::prelude::*;

ops! {
    mod village {
        enum Place { Home, Field, Mill }
        type Job = u32;
        state { at: Place; fed; done(Job); site(Job): Place; hours: i64; worth; prefer: i64 = 0; }

        derive busy: count(job: Job) { done(job) } >= 2;

        op walk(to: Place) { pre: at != to; set: at = to; cost: 3; }
        op eat() { pre: at == Home; add: fed, worth; set: prefer = 1; }
        op work(job: Job) {
            pre: at == site(job), !done(job), hours >= 1;
            add: done(job);
            set: hours -= 1;
            cost: 2;
        }
    }
}

use village::{Action, Place};

struct Order {
    id: u32,
    site: Place,
    pay: u32,
}

const JOBS: [Order; 3] = [
    Order {
        id: 7,
        site: Place::Field,
        pay: 30,
    },
    Order {
        id: 8,
        site: Place::Field,
        pay: 3,
    },
    Order {
        id: 9,
        site: Place::Mill,
        pay: 4,
    },
];

problem! {
    struct Day(jobs: &[Order], hours: i64) for village {
        objects { Job: jobs.iter().map(|job| job.id); }
        init: at = Home, hours = hours, for job in jobs { site(job.id) = job.site };
        goal: at == Home;
        prefer: fed worth 50, for job in jobs { done(job.id) worth job.pay };
    }
}

fn planners() -> [Planner; 4] {
    [
        Planner::optimal(),
        Planner::blind(),
        Planner::anytime(),
        Planner::fast(),
    ]
}

#[test]
fn a_plan_costs_its_steps_and_the_wishes_that_it_misses() {
    let day = Day::new(&JOBS, 8).unwrap();
    for planner in planners() {
        let plan = planner.run(&day).unwrap();
        assert_eq!(plan.cost(), 1 + 3 + 2 + 2 + 3 + 4);
        assert_eq!(day.missed(plan.end()), [3]);
        assert_eq!(day.check(&day.start(), plan.actions()), Ok(plan.cost()));
        assert_eq!(day.validate(plan.actions()), Ok(plan.cost()));
        assert_eq!(day.restore(plan.actions().to_vec()), Ok(plan));
    }
    assert_eq!(day.missed(&day.start()), [0, 1, 2, 3]);
    assert_eq!(day.validate(&[]), Ok(87));
    assert_eq!(day.check(&day.start(), &[Action::Eat]), Ok(38));
    let plan = Planner::means_ends().run(&day).unwrap();
    assert!(
        plan.cost() <= 20 && day.validate(plan.actions()) == Ok(plan.cost()),
        "{plan:?}"
    );
}

#[test]
fn wishes_outlast_another_goal_another_start_and_edits() {
    let day = Day::new(&JOBS, 1).unwrap();
    let at_mill = day.with_goal(village::at().is(Place::Mill)).unwrap();
    assert_eq!(at_mill.solve().unwrap().cost(), 1 + 3 + 2 + 3 + 7);
    let mut now = day.start();
    day.set_value(&mut now, village::site(7), Place::Home)
        .unwrap();
    assert_eq!(
        day.starting_at(&now).unwrap().solve().unwrap().cost(),
        1 + 2 + 7
    );
    assert_eq!(day.check(&now, &[Action::Work { job: 7 }]), Ok(2 + 57));
}

#[test]
fn with_wishes_replaces_them() {
    let day = Day::new(&JOBS, 8).unwrap();
    let wishes: [(Goal<_>, u8); 2] = [
        (village::busy().into(), 20),
        (village::hours().at_least(8), 5),
    ];
    let other = day.with_wishes(wishes).unwrap();
    let plan = other.solve().unwrap();
    assert_eq!(
        (plan.cost(), other.missed(plan.end())),
        (3 + 2 + 2 + 3 + 5, vec![1])
    );
    assert_eq!(other.validate(plan.actions()), Ok(15));
    assert_eq!(day.solve().unwrap().cost(), 15);
    assert!(day.without_wishes().unwrap().solve().unwrap().is_empty());
    assert!(
        day.with_wishes([(village::fed(), 0)])
            .unwrap()
            .solve()
            .unwrap()
            .is_empty()
    );
}

#[test]
fn a_worth_that_is_no_cost_is_refused() {
    let day = Day::new(&JOBS, 8).unwrap();
    let refusal = |worths: &[i64]| {
        let wishes = worths.iter().map(|worth| (village::fed(), worth));
        day.with_wishes(wishes).unwrap_err().to_string()
    };
    assert_eq!(
        refusal(&[-2]),
        "the wish `fed` is worth -2, which is negative; wish for the opposite instead"
    );
    assert!(refusal(&[1 << 62, 1 << 62]).ends_with("the total worth overflows"));
    assert!(day.with_wishes([(village::fed(), u64::MAX)]).is_err());
    let unlisted = day.with_wishes([(village::done(1), 1)]);
    assert!(matches!(unlisted, Err(ProblemError::UnknownObject { .. })));
}

problem! {
    struct Moods(mood: Option<u8>, greed: usize) for village {
        objects { Job: [1, 2]; }
        init: at = Home, hours = 0, site(1) = Home, site(2) = Home;
        prefer: worth worth 2, prefer > 0 && fed worth greed * 2,
            match mood { Some(level) => at == Mill worth level, None => !fed worth 1 },
            if greed > 1 { let double = 2 * greed; all(job: Job) { !done(job) } worth double }
        prefer: 6 / hours > 1 worth 100;
    }
}

#[test]
fn the_new_words_name_state_too_and_a_wish_without_a_value_is_missed() {
    let moods = Moods::new(Some(9), 2).unwrap();
    assert_eq!(moods.missed(&moods.start()), [0, 1, 2, 4]);
    assert_eq!(moods.validate(&[]), Ok(2 + 4 + 9 + 100));
    assert_eq!(moods.solve().unwrap().cost(), 1 + 3 + 100);
    assert_eq!(Moods::new(None, 0).unwrap().solve().unwrap().cost(), 102);
}

#[test]
fn a_wish_that_reads_what_was_never_given_is_refused() {
    problem! { struct Vague for village { objects { Job: []; } init: at = Home; prefer: hours > 0 worth 1; } }
    let error = Vague::new().unwrap_err();
    assert_eq!(
        error.to_string(),
        "a wish reads `hours`, which was never given a value"
    );
}

#[test]
fn a_search_refuses_what_it_cannot_weigh() {
    let day = Day::new(&JOBS, 8).unwrap();
    let mut run = Search::uniform_cost().start(&day);
    assert!(
        run.finish()
            .unwrap_err()
            .to_string()
            .contains("without_wishes")
    );
    assert!(run.partial_plan().is_none());
    assert!(
        Search::uniform_cost()
            .run(&day.without_wishes().unwrap())
            .is_ok()
    );
}

ops! {
    mod camp {
        costs: f64;
        state { warm; lit; }
        op kindle() { add: warm; cost: 1; }
        op light() { add: lit; cost: 2; }
    }
}

problem! { struct Night(chill: f32) for camp { prefer: warm worth chill, lit worth 3; } }

#[test]
fn fractional_worths_are_weighed_to_a_billionth() {
    assert_eq!(Night::new(0.75).unwrap().solve().unwrap().cost(), 2.75);
    let night = Night::new(4.0).unwrap();
    for (worth, is_met) in [
        (1.0 + 1e-8, true),
        (1.0 - 1e-8, false),
        (1e15 / 3.0, true),
        (1e-9 / 3.0, false),
    ] {
        let night = night.with_wishes([(camp::warm(), worth)]).unwrap();
        for planner in planners() {
            let plan = planner.run(&night).unwrap();
            assert_eq!(
                (plan.len() == 1, plan.cost()),
                (is_met, f64::min(worth, 1.0))
            );
        }
    }
    assert!(matches!(
        Night::new(f32::NAN),
        Err(ProblemError::NotFinite { .. })
    ));
    assert!(matches!(
        Night::new(-0.5),
        Err(ProblemError::BadWorth { .. })
    ));
}
