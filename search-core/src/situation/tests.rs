//! Grounds by polling, as a caller with a time slice would.

use std::pin::pin;
use std::task::Poll;

use super::{Leniency, Situation, World};
use crate::ground::Meter;
use crate::pace::QUANTUM;
use crate::prelude::*;

ops! {
    mod towns {
        type Town = u32;
        state { road(Town, Town); toured(Town); }
        derive linked(a: Town, b: Town): road(a, b) && toured(a);
        never rivals(a: Town, b: Town): linked(a, b) && toured(b);
        op visit(a: Town, b: Town) { pre: !road(a, b); add: toured(a); }
        // Roads join odd towns to even ones, so this long join has no answer.
        op circle(a: Town, b: Town, c: Town) {
            pre: road(a, b), road(b, c), road(c, a);
            add: toured(a);
        }
    }
}

problem! {
    struct Tour for towns {
        objects { Town: 0..200; }
        init: for a in 0..200 { for b in 0..200 { if (a + b) % 2 == 1 { road(a, b) } } };
        goal: toured(0);
    }
}

#[test]
fn a_large_grounding_pauses_often_and_gives_the_same_task() {
    let tour = Tour::new().unwrap();
    let whole: &Situation = tour.situation();
    let (limits, meter) = (Limits::new(), Meter::default());
    let grounding =
        World::unground(whole.to_instance(), &limits, Leniency::default(), None).grounded(&meter);
    let (mut grounding, mut pauses) = (pin!(grounding), 0);
    let world = loop {
        let before = meter.pace.spent();
        let progress = meter.pace.resume(grounding.as_mut());
        // About a millisecond.
        assert!(meter.pace.spent() - before < 40 * QUANTUM, "pause {pauses}");
        match progress {
            Poll::Ready(result) => break result.unwrap(),
            Poll::Pending => pauses += 1,
        }
    };
    assert!(pauses > 5_000, "{pauses}");
    let [polled, at_once] =
        [&world.footing().goal, &*whole.goal].map(|it| format!("{:?}", it.grounding.task));
    assert!(polled == at_once);
}
