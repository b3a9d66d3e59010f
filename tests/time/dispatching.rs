use search_core::Ticket;
use search_core::prelude::*;

use super::{Blackout, Errand, Upgrade, cellar, fleet, town};

/// Runs a dispatcher to its end, and gives the time then. `outcome` says how long a step takes, and
/// whether it succeeds.
fn carry_out<P: Planning>(
    dispatcher: &mut Dispatcher<P>,
    mut outcome: impl FnMut(&P::Action) -> (u64, bool),
) -> Result<u64, NoPlan> {
    let (mut now, mut flight) = (0, Vec::<(u64, Ticket, bool)>::new());
    while !dispatcher.is_done() {
        for (ticket, action) in dispatcher.ready(now)? {
            let (duration, succeeds) = outcome(&action);
            flight.push((now + duration, ticket, succeeds));
        }
        now = flight
            .iter()
            .map(|step| step.0)
            .chain(dispatcher.wake_at())
            .min()
            .expect("something is to come");
        for (_, ticket, succeeds) in flight.extract_if(.., |step| step.0 == now) {
            if succeeds {
                dispatcher.finished(ticket)
            } else {
                dispatcher.failed(ticket)
            }
        }
    }
    Ok(now)
}

fn as_planned(action: &fleet::Action) -> (u64, bool) {
    (
        if matches!(action, fleet::Action::Stop { .. }) {
            5
        } else {
            20
        },
        true,
    )
}

#[test]
fn it_keeps_to_the_schedule_when_nothing_goes_wrong() {
    assert_eq!(
        carry_out(&mut Dispatcher::new(&Upgrade::new(5).unwrap()), as_planned),
        Ok(75)
    );
}

#[test]
fn it_recovers_from_a_broken_never() {
    let mut dispatcher = Dispatcher::new(&Upgrade::new(5).unwrap());
    dispatcher
        .edit(|upgrade, state| (0..4).try_for_each(|h| upgrade.set(state, fleet::old(h), false)))
        .unwrap();
    let mut starts = 0;
    let outcome = carry_out(&mut dispatcher, |action| {
        let is_start = matches!(action, fleet::Action::Start { .. });
        assert!(is_start || starts >= 3);
        starts += u32::from(is_start);
        as_planned(action)
    });
    assert!(outcome.is_ok() && starts == 5);
}

#[test]
fn it_waits_for_a_window_and_says_when_it_has_been_missed() {
    let errand = Errand::new(20, 99).unwrap();
    let shop = |failures: &mut u32| {
        carry_out(&mut Dispatcher::new(&errand), |action| match action {
            town::Action::BuyBread => (4, true),
            town::Action::BuyMilk => (
                3,
                failures
                    .checked_sub(1)
                    .map(|left| *failures = left)
                    .is_none(),
            ),
        })
    };
    assert_eq!(
        [0, 1, 2].map(|mut failures| shop(&mut failures)),
        [Ok(17), Ok(20), Err(NoPlan::Unsolvable)]
    );
}

#[test]
fn it_plans_again_inside_a_step_that_is_in_flight() {
    let mut mends = 0;
    let outcome = carry_out(
        &mut Dispatcher::new(&Blackout::new(1, 1).unwrap()),
        |action| match action {
            cellar::Action::Light { .. } => (5, true),
            cellar::Action::Mend { .. } => {
                mends += 1;
                (2, mends > 1)
            }
        },
    );
    assert_eq!((outcome, mends), (Ok(5), 2));
}

ops! {
    mod shop {
        state { open; bought; }
        op buy() { pre: open; add: bought; duration: 3; }
        op close() { at_end { del: open; } duration: 10; }
    }
}

problem! { struct Closing for shop { init: open; goal: bought, !open; } }

#[test]
fn a_step_waits_if_its_early_end_could_take_away_what_another_needs() {
    let problem = Closing::new().unwrap();
    assert_eq!(problem.schedule().unwrap().makespan(), 10);
    let mut dispatcher = Dispatcher::new(&problem);
    let [(ticket, shop::Action::Buy)] = dispatcher.ready(0).unwrap()[..] else {
        panic!("the shop could close too soon");
    };
    dispatcher.finished(ticket);
    assert_eq!(dispatcher.ready(3).unwrap()[0].1, shop::Action::Close);
}

ops! {
    mod studio {
        state { booked; untidy; recorded; }
        op rent() { at_start { add: booked; } at_end { del: booked, untidy; } duration: 10; }
        op record() { during: booked; add: recorded, untidy; duration: 3; }
    }
}

problem! { struct Session for studio { goal: recorded, !untidy; } }

#[test]
fn an_overlap_that_cannot_be_avoided_is_left_to_the_durations() {
    let mut dispatcher = Dispatcher::new(&Session::new().unwrap());
    let duration = |action: &_| {
        (
            if *action == studio::Action::Rent {
                10
            } else {
                3
            },
            true,
        )
    };
    assert_eq!(carry_out(&mut dispatcher, duration), Ok(10));
}

ops! {
    mod gatehouse {
        state { open; delivered; rested; }
        never unguarded: delivered, rested, open;
        op deliver() { at_end { add: open, delivered; } duration: 2; }
        op rest() { at_end { del: open; add: rested; } duration: 5; }
    }
}

problem! { struct Night for gatehouse { goal: delivered, rested; } }

#[test]
fn ends_that_disagree_are_checked_in_both_orders() {
    let mut dispatcher = Dispatcher::new(&Night::new().unwrap());
    let [(ticket, gatehouse::Action::Deliver)] = dispatcher.ready(0).unwrap()[..] else {
        panic!("a late delivery would leave the gate open");
    };
    dispatcher.finished(ticket);
    assert_eq!(dispatcher.ready(2).unwrap()[0].1, gatehouse::Action::Rest);
}

ops! {
    mod depot {
        state { loaded; open; delivered; rested; }
        never unguarded: delivered, rested, open;
        op load() { add: loaded; duration: 1; }
        op deliver() { pre: loaded; at_end { add: open, delivered; } duration: 2; }
        op rest() { at_end { del: open; add: rested; } duration: 5; }
    }
}

problem! { struct Shift for depot { goal: delivered, rested; } }

#[test]
fn a_step_waits_for_one_that_must_end_first_and_cannot_run_beside_it() {
    let problem = Shift::new().unwrap();
    assert_eq!(problem.schedule().unwrap().makespan(), 5);
    let duration = |action: &_| match action {
        depot::Action::Load => (1, true),
        depot::Action::Deliver => (2, true),
        depot::Action::Rest => (5, true),
    };
    assert_eq!(carry_out(&mut Dispatcher::new(&problem), duration), Ok(8));
}

ops! {
    mod galley {
        state { free; dirty; served; }
        never unclean: served, dirty;
        never abandoned: dirty, free;
        never lingering: served, !free;
        op cook() { uses: free; add: dirty; at_end { del: dirty; add: served; } duration: 3; }
    }
}

problem! { struct Dinner for galley { init: free; goal: served; } }

#[test]
fn a_step_is_not_held_back_by_states_that_it_cannot_pass_through() {
    let mut dispatcher = Dispatcher::new(&Dinner::new().unwrap());
    assert_eq!(carry_out(&mut dispatcher, |_| (3, true)), Ok(3));
}
