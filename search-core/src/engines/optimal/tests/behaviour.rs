//! What users see of the techniques, on problems that blind search cannot finish.

use std::task::Poll;

use crate::engines::optimal::a_star::AStarSearch;
use crate::engines::optimal::space::{PrunedSpace, Reductions};
use crate::job::drive::Searcher;
use crate::prelude::*;
use crate::search::engine::Progress;

ops! {
    mod porter {
        enum Room { Here, There }
        enum Hand { Left, Right }
        type Ball = u32;

        state {
            robot: Room;
            at(Ball, Room);
            holds(Hand, Ball);
            free(Hand);
        }

        op walk(to: Room) { set: robot = to; }

        op pick(ball: Ball, hand: Hand, room: Room) {
            pre: robot == room, at(ball, room), free(hand);
            add: holds(hand, ball);
            del: at(ball, room), free(hand);
        }

        op put(ball: Ball, hand: Hand, room: Room) {
            pre: robot == room, holds(hand, ball);
            add: at(ball, room), free(hand);
            del: holds(hand, ball);
        }
    }
}

problem! {
    struct Carry(balls: u32) for porter {
        objects { Ball: 0..balls; }
        init: robot = Here, free(Left), free(Right), for ball in 0..balls { at(ball, Here) };
        goal: for ball in 0..balls { at(ball, There) };
    }
}

#[test]
fn interchangeable_objects_are_searched_once() {
    let problem = Carry::new(22).unwrap();
    let plan = Planner::optimal()
        .expansion_limit(20_000)
        .run(&problem)
        .unwrap();
    // Each pair is picked up, carried and put down, with a walk back between pairs.
    assert_eq!(problem.validate(plan.actions()), Ok(11 * 5 + 10));
}

#[test]
fn threads_find_a_cheapest_plan_and_leave_no_trace_in_later_runs() {
    let (problem, fresh) = (Carry::new(30).unwrap(), Carry::new(30).unwrap());
    let plan = Planner::optimal().threads(2).run(&problem).unwrap();
    assert_eq!(problem.validate(plan.actions()), Ok(15 * 5 + 14));
    assert_eq!(problem.solve(), fresh.solve());
}

#[test]
fn a_sliced_run_finds_the_same_plan_and_offers_progress() {
    let problem = Carry::new(16).unwrap();
    let (mut run, mut longest) = (Planner::optimal().start(&problem), 0);
    let plan = loop {
        match run.advance(5) {
            Poll::Ready(result) => break result.unwrap(),
            Poll::Pending => longest = longest.max(run.partial_plan().len()),
        }
    };
    assert_eq!(plan.actions(), problem.solve().unwrap().actions());
    // Enough to have delivered four balls, which is beyond the first, blind search.
    assert!(longest > 10, "{longest}");
}

ops! {
    mod economy {
        state { gold: i64; wood: i64; stone: i64; }

        op pan() { set: gold += 1; }
        op mine() { set: gold += 5; cost: 3; }
        op chop() { set: wood += 2; }
        op quarry() { set: stone += 1; cost: 2; }
    }
}

problem! {
    struct Hoard for economy {
        init: gold = 0, wood = 0, stone = 0;
        goal: gold >= 500, wood >= 301, stone >= 100;
    }
}

#[test]
fn a_large_amount_is_not_searched_blind() {
    let plan = Planner::optimal()
        .expansion_limit(20_000)
        .run(&Hoard::new().unwrap());
    assert_eq!(plan.unwrap().cost(), 100 * 3 + 151 + 100 * 2);
}

ops! {
    mod meters {
        type Meter = u32;

        state { reading(Meter): i64; }

        op raise(meter: Meter) {
            set: reading(meter) += 1;
            cost: 1 + 0 / (5 - reading(meter));
        }
    }
}

problem! {
    struct Overrun(high: u32) for meters {
        objects { Meter: 0..4; }
        init: for meter in 0..4 { reading(meter) = if meter == high { 4 } else { 0 } };
        goal: all(meter: Meter) { reading(meter) >= 9 };
    }
}

#[test]
fn a_failing_step_is_named_by_its_real_objects() {
    let techniques = super::Techniques {
        lm_cut: false,
        pdbs: false,
        // It would raise one meter all the way, so that any could fail first.
        stubborn: false,
        ..super::Techniques::ALL
    };
    for high in 0..4 {
        let problem = Overrun::new(high).unwrap();
        let search =
            async |job: super::Job<'_>| super::informed(job, techniques, None, 1 << 20).await;
        let error = super::plan_with(problem.situation(), search).unwrap_err();
        assert!(matches!(error, NoPlan::Invalid(_)), "{error}");
        assert!(
            error.to_string().contains(&format!("raise({high})")),
            "{error}"
        );
    }
}

#[test]
fn a_stored_state_costs_at_most_24_bytes_beyond_its_bits() {
    super::with_job(Carry::new(12).unwrap().situation(), async |job| {
        let reductions = Reductions::default();
        let mut search = AStarSearch::new(
            PrunedSpace::new(job, &reductions, None, false),
            None,
            None,
            None,
        )
        .unwrap();
        let (mut least, mut most) = (f64::MAX, 0_f64);
        // A smaller table of ids is kept sparse. From there on, it doubles twice.
        while search.frontier_loop().tree.len() < 210_000 {
            assert_eq!(search.advance(200).unwrap(), Progress::Paused);
            let (bytes, tree) = (search.bytes(), &search.frontier_loop().tree);
            if tree.len() > 60_000 {
                let each =
                    (bytes + tree.bytes()) as f64 / tree.len() as f64 - 8.0 * job.task.words as f64;
                (least, most) = (least.min(each), most.max(each));
            }
        }
        println!("{least:.1} to {most:.1} bytes");
        assert!(most <= 24.0, "{most}");
    });
}

ops! {
    mod dials {
        type Dial = u8;
        state { level(Dial): i64; }
        op centre(dial: Dial) { set: level(dial) = 1; }
    }
}

problem! {
    struct Centring for dials {
        objects { Dial: 0..3; }
        init: level(0) = 0, level(1) = 2, level(2) = 0;
        goal: all(dial: Dial) { level(dial) == 1 };
    }
}

#[test]
fn a_symmetric_state_may_have_numbers_outside_their_ranges() {
    let search = async |job: super::Job<'_>| {
        job.pace.charge(super::HEAD_START as usize);
        super::informed(job, super::Techniques::ALL, None, 1 << 20).await
    };
    let plan = super::plan_with(Centring::new().unwrap().situation(), search);
    assert_eq!(plan.map(|plan| plan.len()), Ok(3));
}
