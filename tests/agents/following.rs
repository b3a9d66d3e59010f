use std::task::Poll;
use std::time::Duration;

use search_core::prelude::*;

ops! {
    mod guard {
        type Post = u32;
        state { at: Post; next(Post, Post); locked; has_key; alarm; signed; }
        op march(from: Post, to: Post) { pre: at == from, next(from, to) || next(to, from); set: at = to; }
        op take_key() { pre: !locked; add: has_key; }
        op silence() { pre: has_key; del: alarm; }
        op sign(post: Post) { pre: at == post, has_key, { *post == 5 }; add: signed; }
    }
}

problem! {
    struct Round for guard {
        objects { Post: 0..6; }
        init: at = 0, for post in 0..5 { next(post, post + 1) };
        goal: signed;
    }
}

use guard::Action;

/// Does as the follower says until it has nothing to do.
fn obey(round: &Round, follower: &mut Follower<Round>, now: &mut State) -> usize {
    for done in 0..100 {
        let Some(action) = follower.next_action(now).unwrap() else {
            return done;
        };
        *now = round.apply(now, &action).unwrap();
    }
    panic!("the follower goes round in circles");
}

#[test]
fn it_repeats_a_step_that_failed_and_skips_those_that_are_done() {
    let round = Round::new().unwrap();
    let (mut follower, mut now) = (Follower::new(&round), round.start());
    let first = follower.next_action(&now).unwrap();
    assert_eq!(
        (
            follower.next_action(&now).unwrap(),
            follower.remaining().len()
        ),
        (first, 7)
    );

    round.set(&mut now, guard::has_key(), true).unwrap();
    round.set_value(&mut now, guard::at(), 4).unwrap();
    follower.next_action(&now).unwrap();
    assert_eq!(
        follower.remaining(),
        [Action::March { from: 4, to: 5 }, Action::Sign { post: 5 }]
    );
    assert_eq!(follower.searches(), 1);

    round.set_value(&mut now, guard::at(), 2).unwrap();
    assert_eq!(
        (obey(&round, &mut follower, &mut now), follower.searches()),
        (4, 2)
    );
}

#[test]
fn it_pursues_the_first_goal_that_can_be_reached() {
    let round = Round::new().unwrap();
    let goals = [
        round.with_goal(!guard::alarm()).unwrap(),
        round.with_goal(guard::at().is(3)).unwrap(),
    ];
    let (mut follower, mut now) = (Follower::prioritized(goals), round.start());
    round.set(&mut now, guard::alarm(), true).unwrap();
    round.set(&mut now, guard::locked(), true).unwrap();
    assert_eq!(
        follower.next_action(&now).unwrap(),
        Some(Action::March { from: 0, to: 1 })
    );
    assert_eq!(follower.goal(), Some(1));

    round.set(&mut now, guard::locked(), false).unwrap();
    assert_eq!(follower.next_action(&now).unwrap(), Some(Action::TakeKey));

    round.set(&mut now, guard::locked(), true).unwrap();
    round.set_value(&mut now, guard::at(), 3).unwrap();
    assert_eq!(follower.next_action(&now), Err(NoPlan::Unsolvable.into()));
}

#[test]
fn it_does_not_turn_back_for_a_goal_that_its_own_plan_undoes() {
    let round = Round::new().unwrap();
    let mut follower =
        Follower::prioritized([round.with_goal(guard::at().is(0)).unwrap(), round.clone()]);
    let mut now = round.start();
    for tick in 0..12 {
        // Noise, so that no state is the one that was expected.
        round.set(&mut now, guard::alarm(), tick % 2 == 0).unwrap();
        now = round
            .apply(&now, &follower.next_action(&now).unwrap().unwrap())
            .unwrap();
    }
    assert_eq!(obey(&round, &mut follower, &mut now), 0);
    assert!(round.holds(&now, guard::signed()));
}

#[test]
fn a_search_in_slices_ends_in_the_same_action() {
    let round = Round::new().unwrap();
    let (mut follower, now) = (Follower::new(&round), round.start());
    let answers = std::iter::repeat_with(|| follower.next_action_within(&now, Duration::ZERO));
    let answer = answers.take(1000).find(Poll::is_ready);
    assert_eq!(
        answer,
        Some(Poll::Ready(Follower::new(&round).next_action(&now)))
    );
}

#[test]
fn an_earlier_goal_is_not_forgotten_while_a_search_is_in_slices() {
    let round = Round::new().unwrap();
    let goals = [round.with_goal(!guard::alarm()).unwrap(), round.clone()];
    let mut ringing = round.start();
    round.set(&mut ringing, guard::alarm(), true).unwrap();
    let mut barred = ringing.clone();
    round.set(&mut barred, guard::locked(), true).unwrap();
    let stroll = [
        goals[0].clone(),
        round.with_goal(guard::at().is(3)).unwrap(),
    ];

    // The first goal stops holding, or comes within reach, after each number of slices.
    for (goals, before) in [(goals, round.start()), (stroll, barred)] {
        for slices in 1..6 {
            let mut follower = Follower::prioritized(goals.clone());
            for _ in 0..slices {
                let _ = follower.next_action_within(&before, Duration::ZERO);
            }
            let answers =
                std::iter::repeat_with(|| follower.next_action_within(&ringing, Duration::ZERO));
            let second = answers.take(1000).filter(Poll::is_ready).nth(1);
            assert_eq!(
                second,
                Some(Poll::Ready(Ok(Some(Action::TakeKey)))),
                "{slices}"
            );
        }
    }
}

#[test]
fn a_long_plan_is_mended_without_a_search() {
    ops! { mod mine { state { gold: i64 = 0; } op dig() { set: gold += 1; } } }
    problem! { struct Rush for mine { goal: gold >= 50_000; } }
    let rush = Rush::new().unwrap();
    let (mut follower, mut now) = (Follower::new(&rush), rush.start());
    follower.next_action(&now).unwrap();
    rush.set_value(&mut now, mine::gold(), 10).unwrap();
    follower.next_action(&now).unwrap();
    assert_eq!(
        (follower.remaining().len(), follower.searches()),
        (49_990, 1)
    );
}
