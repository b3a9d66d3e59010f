//! Random problems in which an actor does jobs on a small map, under budgets of every kind.

use fastrand::Rng;

use super::Case;
use super::brute_force::StateGraph;
use crate::prelude::*;

ops! {
    mod round {
        type Place = usize;
        type Job = usize;
        state {
            at: Place; road(Place, Place); length(Place, Place): i64; toll: i64; portal(Place);
            site(Job): Place; fee(Job): i64; twin(Job, Job); done(Job);
            clock: i64 = 0; dusk: i64; purse: i64; charge: f64; drain: f64;
        }
        never flat: charge < 0.0;

        op walk(from: Place, to: Place) {
            pre: at == from, road(from, to), clock + length(from, to) <= dusk;
            set: at = to, clock += length(from, to), charge -= drain * length(from, to);
            cost: toll;
        }
        op jump(to: Place) { pre: portal(to), at != to, purse >= 3; set: at = to, purse -= 3; }
        op work(job: Job) {
            pre: at == site(job), !done(job), purse >= fee(job);
            add: done(job);
            set: purse -= fee(job);
            for other: Job if twin(job, other) { add: done(other); }
            cost: toll;
        }
    }
}

problem! {
    struct Round(rng: &mut Rng) for round {
        objects { Place: 0..4; Job: 0..4; }
        init: at = 0, toll = rng.i64(0..2), dusk = rng.i64(3..8), purse = rng.i64(1..5),
              charge = 0.5, drain = [0.0, 0.1, 0.125][rng.usize(..3)],
              if rng.u8(..4) == 0 { portal(rng.usize(..4)) },
              if rng.u8(..4) == 0 { twin(0, 1) },
              for job in 0..4 { site(job) = rng.usize(..4), fee(job) = rng.i64(0..3) },
              for a in 0..4 { for b in 0..4 {
                  if a != b && rng.u8(..3) > 0 { road(a, b), length(a, b) = rng.i64(1..4) }
              } };
        goal: if rng.bool() { at == 0 }, if rng.u8(..4) == 0 { clock <= 4 }, if rng.u8(..6) == 0 { done(3) };
        prefer: for job in 0..3 { done(job) worth rng.u8(1..10) }, (done(2) || done(3)) && at == 1 worth rng.u8(..4);
    }
}

/// `None` if it has too many states.
pub fn random_round(seed: u64) -> Option<Case> {
    let round = Round::new(&mut Rng::with_seed(seed)).expect("it is well formed");
    let instance = round.situation().to_instance();
    Some(Case {
        seed,
        graph: StateGraph::explore(&instance)?,
        situation: round.situation().clone(),
        instance,
    })
}
