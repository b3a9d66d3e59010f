//! A `problem!`, which a search keeps in a packed form, against the same space as closures.

use crate::each;
use search_core::prelude::*;
use std::task::Poll;

ops! {
    mod camp {
        state { wood: i64; gold: i64; rested; }
        op chop() { pre: wood < 20, rested; del: rested; set: wood += 3; cost: 2; }
        op rest() { pre: !rested; add: rested; cost: 0; }
        op sell() { pre: wood >= 2, wood <= 15; set: wood -= 2, gold += 5; cost: 3; }
        op barter() { pre: wood >= 2, wood <= 15; set: wood -= 2, gold += 5; cost: 1; }
        op clear() { pre: wood > 15; set: wood = -1, gold += 40; }
    }
}

problem! {
    struct Camp(purse: i64, wanted: i64) for camp {
        init: wood = 0, gold = purse;
        goal: gold >= wanted;
    }
}

type Stock = (i64, i64, bool);

fn by_hand(purse: i64, wanted: i64) -> impl Problem<State = Stock, Cost = u64> {
    let moves = |&(wood, gold, rested): &Stock| {
        let earning = |wood, amount| Some((wood, gold.checked_add(amount)?, rested));
        let sale = earning(wood - 2, 5).filter(|_| (2..=15).contains(&wood));
        let steps = [
            ((wood < 20 && rested).then_some((wood + 3, gold, false)), 2),
            ((!rested).then_some((wood, gold, true)), 0),
            (sale, 3),
            (sale, 1),
            (earning(-1, 40).filter(|_| wood > 15), 1),
        ];
        (steps.into_iter()).filter_map(|(next, cost)| Some(((), next?, cost)))
    };
    FnProblem::new((0, purse, false), moves, move |stock| stock.1 >= wanted)
}

#[test]
fn it_has_the_plans_of_the_space_by_hand_wherever_its_numbers_lie() {
    for purse in [0, i64::MIN, (1 << 62) - 50, i64::MAX - 130] {
        let (camp, hand) = (
            Camp::new(purse, purse + 120).unwrap(),
            by_hand(purse, purse + 120),
        );
        each!(name, search in [Search::breadth_first(), Search::uniform_cost(), Search::depth_first()] {
            let (plan, expected) = (search.run(&camp).unwrap(), search.run(&hand).unwrap());
            assert_eq!((plan.len(), plan.cost()), (expected.len(), expected.cost()), "{name}");
            let gold = plan.states().iter().map(|state| camp.value(state, camp::gold()).unwrap());
            assert!(gold.eq(expected.states().iter().map(|stock| stock.1)), "{name}");
            assert_eq!(plan.stats(), expected.stats(), "{name}");

            let mut run = search.start(&camp);
            assert!(run.advance(3).is_pending() && run.partial_plan().is_some());
            let sliced = std::iter::repeat_with(|| run.advance(3)).find(Poll::is_ready);
            assert_eq!(sliced, Some(Poll::Ready(Ok(plan))), "{name}");
        });
        let costs = Search::uniform_cost().plans(&camp).take(20);
        let expected = Search::uniform_cost().plans(&hand).take(20);
        assert!((costs.map(|plan| plan.cost())).eq(expected.map(|plan| plan.cost())));
    }
}

#[test]
fn a_sum_that_overflows_is_an_error_and_does_not_wrap() {
    let camp = Camp::new(i64::MAX - 7, i64::MAX).unwrap();
    let error = Search::breadth_first().run(&camp).unwrap_err();
    assert!(error.to_string().contains("overflow"), "{error}");
}

#[test]
fn its_states_count_towards_the_memory_limit() {
    let camp = Camp::new(0, i64::MAX).unwrap();
    let mut run = Search::uniform_cost().memory_limit(1 << 20).start(&camp);
    assert_eq!(run.finish(), Err(NoPlan::Stopped(Limit::Memory)));
    // A state takes three words, and its share of the tables takes fewer than six more.
    let expanded = run.stats().expanded;
    assert!(
        ((1 << 20) / 72..(1 << 20) / 24).contains(&expanded),
        "{expanded}"
    );
}
