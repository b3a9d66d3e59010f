//! Grounds by polling, as a caller with a time slice would.

use std::pin::pin;
use std::task::Poll;

use super::{Leniency, NamedStep, Situation, State, World};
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

/// A situation as a search sees a problem that is written by hand.
struct Unpacked<'a>(&'a Situation);

impl Problem for Unpacked<'_> {
    type State = State;
    type Action = NamedStep;
    type Cost = u64;

    fn start(&self) -> State {
        self.0.start()
    }

    fn is_goal(&self, state: &State) -> bool {
        self.0.is_goal(state)
    }

    fn try_is_goal(&self, state: &State) -> Result<bool, Invalid> {
        self.0.try_is_goal(state)
    }

    fn successors(&self, state: &State, emit: impl FnMut(NamedStep, State, u64)) {
        self.0.successors(state, emit);
    }

    fn try_successors(
        &self,
        state: &State,
        emit: impl FnMut(NamedStep, State, u64),
    ) -> Result<(), Invalid> {
        self.0.try_successors(state, emit)
    }
}

#[test]
fn a_search_of_packed_states_is_the_search_of_the_states_themselves() {
    use crate::testing::{cases, faulty_cases, recoveries};
    let size = |state: &State| state.entries().len() as u64;
    for case in cases().iter().chain(faulty_cases()).chain(recoveries()) {
        let (packed, unpacked, seed) = (&case.situation, &Unpacked(&case.situation), case.seed);
        if !case.graph.faulty && !case.graph.has_wild_costs {
            let cost = Search::uniform_cost().run(packed).map(|plan| plan.cost());
            assert_eq!(cost.ok(), case.graph.distances[0], "seed {seed}");
        }
        let search = Search::breadth_first();
        assert_eq!(search.run(packed), search.run(unpacked), "seed {seed}");

        let search = Search::best_first(size).prune(|state: &State| size(state) % 5 == 4);
        let (mut own, mut others) = (Vec::new(), Vec::new());
        let plan = search.run(packed);
        let watched = (search.clone().start(packed))
            .observe(|visit| own.push(visit.state().clone()))
            .finish();
        let expected = (search.start(unpacked))
            .observe(|visit| others.push(visit.state().clone()))
            .finish();
        assert_eq!(
            (&plan, &watched, own),
            (&expected, &expected, others),
            "seed {seed}"
        );
    }
}
