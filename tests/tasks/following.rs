use std::task::Poll;
use std::time::Duration;

use search_core::prelude::*;

use crate::life::life::{Action, Place::*};
use crate::life::{Evening, life, names};

/// The actions that a follower gives until it is done, with `meddle` called after each.
fn follow<P: Planning>(
    follower: &mut Follower<P>,
    problem: &P,
    mut meddle: impl FnMut(usize, &mut State),
) -> Result<String, FollowError> {
    let (mut state, mut done) = (problem.start(), Vec::new());
    while let Some(action) = follower.next_action(&state)? {
        state = problem.apply(&state, &action).unwrap();
        done.push(action);
        meddle(done.len(), &mut state);
    }
    Ok(names(&done))
}

fn in_order<P: Planning>(problem: &P) -> Follower<P> {
    Follower::new(problem).planner(Planner::in_order())
}

const HUNT: &str = "walk(Home, Forest) hunt walk(Forest, Home) cook eat";

#[test]
fn no_step_is_dropped_though_the_world_makes_it_needless() {
    let evening = Evening::new(true, 9).unwrap();
    let mut follower = in_order(&evening);
    let fed = |_, state: &mut State| evening.set(state, life::fed(), true).unwrap();
    assert_eq!(follow(&mut follower, &evening, fed).unwrap(), HUNT);
    assert_eq!(
        (follower.searches(), follower.remaining(), follower.goal()),
        (1, &[][..], None)
    );
}

#[test]
fn an_action_is_given_again_until_the_state_shows_it() {
    let evening = Evening::new(true, 9).unwrap();
    let (mut follower, mut state) = (in_order(&evening), evening.start());
    let first = Some(Action::Walk {
        from: Home,
        to: Forest,
    });
    assert_eq!(follower.next_action(&state), Ok(first));
    assert_eq!(follower.next_action(&state), Ok(first));
    evening.set_value(&mut state, life::coins(), 0).unwrap();
    assert_eq!(follower.next_action(&state), Ok(first));
    assert_eq!(
        (names(follower.remaining()).as_str(), follower.goal()),
        (HUNT, Some(0))
    );
}

#[test]
fn the_lowest_task_that_can_be_is_repaired() {
    let evening = Evening::new(true, 9).unwrap();
    // Carried off to the market after the hunt, it need only find another way home.
    let moved = |count, state: &mut State| {
        if count == 2 {
            evening.set_value(state, life::at(), Market).unwrap();
        }
    };
    let done = follow(&mut in_order(&evening), &evening, moved).unwrap();
    assert_eq!(done, "walk(Home, Forest) hunt walk(Market, Home) cook eat");

    // Without its bow, it has to dine in another way.
    let robbed = |_, state: &mut State| evening.set(state, life::has_bow(), false).unwrap();
    let done = follow(&mut in_order(&evening), &evening, robbed).unwrap();
    assert_eq!(
        done,
        "walk(Home, Forest) walk(Forest, Market) buy eat walk(Market, Home)"
    );
}

#[test]
fn a_task_that_is_done_is_not_done_again() {
    let evening = Evening::new(false, 20).unwrap();
    let hungry = |count, state: &mut State| {
        if count == 3 {
            evening.set_value(state, life::at(), Forest).unwrap();
        }
    };
    let done = follow(&mut Follower::new(&evening), &evening, hungry).unwrap();
    assert_eq!(done, "walk(Home, Market) buy eat walk(Forest, Home)");
}

#[test]
fn it_waits_in_its_place_while_there_is_no_way_on() {
    let evening = Evening::new(false, 9).unwrap();
    let mut follower = Follower::new(&evening);
    let walk = follower.next_action(&evening.start()).unwrap().unwrap();
    let there = evening.apply(&evening.start(), &walk).unwrap();
    let mut broke = there.clone();
    evening.set_value(&mut broke, life::coins(), 0).unwrap();
    for _ in 0..2 {
        assert_eq!(follower.next_action(&broke), Err(NoPlan::Unsolvable.into()));
    }
    assert_eq!(follower.next_action(&there), Ok(Some(Action::Buy)));
    assert_eq!(follower.searches(), 2);
    let foreign = Evening::new(false, 9).unwrap().start();
    assert_eq!(
        follower.next_action(&foreign),
        Err(ProblemError::ForeignState.into())
    );
}

#[test]
fn it_searches_in_slices_and_keeps_its_place_in_a_fresh_problem() {
    let evening = Evening::new(true, 9).unwrap();
    let (mut follower, mut state) = (in_order(&evening), evening.start());
    for _ in 0..2 {
        let action = loop {
            if let Poll::Ready(action) = follower.next_action_within(&state, Duration::ZERO) {
                break action.unwrap().unwrap();
            }
        };
        state = evening.apply(&state, &action).unwrap();
    }
    let fresh = Evening::new(true, 1).unwrap();
    let mut now = fresh.start();
    fresh.set_value(&mut now, life::at(), Forest).unwrap();
    fresh.set(&mut now, life::meat(), true).unwrap();
    follower.switch_to(&fresh);
    assert_eq!(
        follower.next_action(&now),
        Ok(Some(Action::Walk {
            from: Forest,
            to: Home
        }))
    );
    assert_eq!(follower.searches(), 1);
}

ops! {
    mod pool {
        state { depth: i64; }
        never flooded: depth > 2;
        op bail() { set: depth -= 1; }
        op pour() { set: depth += 1; }
        op whistle() {}
        task work() { method merrily { whistle(); whistle(); achieve depth <= 1; pour(); } }
    }
}
problem! { struct Pool for pool { init: depth = 1; tasks: work(); } }

#[test]
fn steps_without_effects_are_each_given_once_and_a_violation_is_recovered_from() {
    let pool = Pool::new().unwrap();
    let flood = |count, state: &mut State| {
        if count == 1 {
            pool.set_value(state, pool::depth(), 4).unwrap();
        }
    };
    for mut follower in [Follower::new(&pool), in_order(&pool)] {
        assert_eq!(
            follow(&mut follower, &pool, flood).unwrap(),
            "whistle whistle bail bail bail pour"
        );
    }
}
