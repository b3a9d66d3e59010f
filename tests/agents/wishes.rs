//! Agents that want more than they can have.

use std::task::Poll;
use std::time::Duration;

use search_core::prelude::*;

ops! {
    mod round {
        costs: f64;
        type Job = usize;
        state { at: Job; light: f64; dist(Job, Job): f64; done(Job); toll: f64; closed(Job); }
        never dark: light < 0.0;

        op visit(from: Job, to: Job) {
            pre: at == from, from != to, !closed(to);
            add: done(to);
            set: at = to, light -= dist(from, to);
            cost: toll * dist(from, to);
        }
    }
}

use round::Action;

struct Jobs {
    places: Vec<(f64, f64)>,
    worths: Vec<f64>,
    light: f64,
    toll: f64,
    must_return: bool,
}

problem! {
    struct Round(jobs: &Jobs) for round {
        let count = jobs.places.len();
        objects { Job: 0..count; }
        init: at = 0, light = jobs.light, toll = jobs.toll,
              for a in 0..count { for b in 0..count { dist(a, b) = jobs.distance(a, b) } };
        goal: if jobs.must_return { at == 0 };
        prefer: for job in 1..count { done(job) worth jobs.worths[job] };
    }
}

impl Jobs {
    fn random(count: usize, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        Self {
            places: (0..=count).map(|_| (rng.f64(), rng.f64())).collect(),
            worths: (0..=count).map(|_| rng.f64()).collect(),
            light: 1.0 + rng.f64(),
            toll: [0.0, 0.9][seed as usize % 2],
            must_return: seed % 4 > 1,
        }
    }

    fn distance(&self, a: usize, b: usize) -> f64 {
        let (a, b) = (self.places[a], self.places[b]);
        0.05 + (a.0 - b.0).abs() + (a.1 - b.1).abs()
    }

    /// By the shortest path through each set of jobs, as Held and Karp find it.
    fn least_cost(&self) -> f64 {
        let count = self.places.len();
        let mut paths = vec![vec![f64::INFINITY; count]; 1 << count];
        paths[1][0] = 0.0;
        let mut least = f64::INFINITY;
        for set in (1..1_usize << count).step_by(2) {
            let others = (1..count).filter(|job| set >> job & 1 == 0);
            let missed: f64 = others.clone().map(|job| self.worths[job]).sum();
            for last in 0..count {
                let path = paths[set][last];
                let home = if self.must_return && last > 0 {
                    self.distance(last, 0)
                } else {
                    0.0
                };
                if path + home <= self.light {
                    least = least.min(missed + self.toll * (path + home));
                }
                for next in others.clone() {
                    let longer = &mut paths[set | 1 << next][next];
                    *longer = longer.min(path + self.distance(last, next));
                }
            }
        }
        least
    }

    /// The cost of going on to the job with the most worth for its distance.
    fn greedy_cost(&self) -> f64 {
        let (mut at, mut path) = (0, 0.0);
        let mut open: Vec<usize> = (1..self.places.len()).collect();
        let home = |job| {
            if self.must_return {
                self.distance(job, 0)
            } else {
                0.0
            }
        };
        loop {
            let rate = |job: usize| self.worths[job] / self.distance(at, job);
            let fits = |&job: &usize| {
                path + self.distance(at, job) + home(job) <= self.light && rate(job) > self.toll
            };
            let Some(job) = open
                .iter()
                .copied()
                .filter(fits)
                .max_by(|&a, &b| rate(a).total_cmp(&rate(b)))
            else {
                let missed: f64 = open.iter().map(|&job| self.worths[job]).sum();
                return missed + self.toll * (path + home(at));
            };
            (path, at) = (path + self.distance(at, job), job);
            open.retain(|&other| other != job);
        }
    }
}

#[test]
fn the_cheapest_round_is_that_of_dynamic_programming() {
    for seed in 0..12 {
        let jobs = Jobs::random(9, seed);
        let (round, least) = (Round::new(&jobs).unwrap(), jobs.least_cost());
        let planner = [Planner::optimal(), Planner::anytime(), Planner::optimal()];
        let plan = planner[seed as usize % 3].run(&round).unwrap();
        assert!(
            (plan.cost() - least).abs() <= 1e-9 * least,
            "seed {seed}: {plan:?}, not {least}"
        );
        assert_eq!(round.validate(plan.actions()), Ok(plan.cost()));
    }
}

#[test]
fn fast_does_no_worse_than_a_greedy_loop() {
    for seed in 0..8 {
        let jobs = Jobs::random(40, seed);
        let plan = Planner::fast().run(&Round::new(&jobs).unwrap()).unwrap();
        assert!(plan.cost() <= jobs.greedy_cost() + 1e-9, "seed {seed}");
    }
}

#[test]
fn slices_change_no_plan_and_limits_claim_no_proof() {
    let round = Round::new(&Jobs {
        light: 4.0,
        ..Jobs::random(30, 2)
    })
    .unwrap();
    let mut run = Planner::fast().start(&round);
    let sliced = loop {
        if let Poll::Ready(plan) = run.advance(20) {
            break plan;
        }
        assert!(round.validate(run.partial_plan().actions()).is_ok());
    };
    assert_eq!(sliced, Planner::fast().threads(2).run(&round));

    let mut run = Planner::optimal().expansion_limit(300).start(&round);
    assert_eq!(run.finish(), Err(NoPlan::Stopped(Limit::Expansions)));
    assert!(run.stats().expanded <= 300 && run.best().is_none());
    assert!(round.validate(run.partial_plan().actions()).is_ok());

    let mut plans = Planner::anytime().expansion_limit(3000).plans(&round);
    let costs: Vec<f64> = plans.by_ref().map(|plan| plan.cost()).collect();
    assert!(
        costs.len() > 1 && costs.is_sorted_by(|a, b| a > b),
        "{costs:?}"
    );
    assert_ne!(plans.ending(), Some(&Ending::Exhausted));
}

/// Four jobs in a row, of which the last does not pay for the way there.
fn street() -> Round {
    let jobs = Jobs {
        places: [0.0, 0.95, 1.9, 2.85, 9.0].map(|x| (x, 0.0)).to_vec(),
        worths: vec![0.0, 5.0, 5.0, 5.0, 2.0],
        light: 20.0,
        toll: 1.0,
        must_return: false,
    };
    Round::new(&jobs).unwrap()
}

const fn visit(from: usize, to: usize) -> Option<Action> {
    Some(Action::Visit { from, to })
}

#[test]
fn a_follower_goes_on_while_that_pays_and_then_rests() {
    let street = street();
    let (mut follower, mut now) = (Follower::new(&street), street.start());
    for job in 1..4 {
        let action = follower.next_action(&now).unwrap();
        assert_eq!(action, visit(job - 1, job));
        now = street.apply(&now, &action.unwrap()).unwrap();
        // A surprise that spoils nothing needs no search.
        street.set_value(&mut now, round::light(), 15.0).unwrap();
    }
    assert_eq!(follower.searches(), 1);
    for _ in 0..3 {
        assert_eq!(follower.next_action(&now), Ok(None));
    }
    assert_eq!(follower.searches(), 2);

    street.set(&mut now, round::done(2), false).unwrap();
    let answer = loop {
        if let Poll::Ready(answer) = follower.next_action_within(&now, Duration::ZERO) {
            break answer;
        }
    };
    assert_eq!(answer, Ok(visit(3, 2)));
}

#[test]
fn a_follower_plans_again_when_a_wish_is_lost_or_stops_paying() {
    let street = street();
    let (mut follower, mut now) = (Follower::new(&street), street.start());
    assert_eq!(follower.next_action(&now), Ok(visit(0, 1)));
    street.set(&mut now, round::closed(2), true).unwrap();
    assert_eq!(follower.next_action(&now), Ok(visit(0, 1)));
    assert_eq!(follower.remaining().last(), visit(1, 3).as_ref());
    street.set_value(&mut now, round::toll(), 100.0).unwrap();
    assert_eq!(follower.next_action(&now), Ok(None));
}

#[test]
fn wishes_are_explained_and_never_blamed() {
    let street = street();
    let plan = street.solve().unwrap();
    assert_eq!(street.why_not(), None);
    assert_eq!(street.why_missed(plan.end(), 3), None);
    let rationale = street.why_this(plan.actions()).unwrap();
    assert!(
        rationale
            .to_string()
            .ends_with("3. visit(2, 3) gives `done(3)` to a wish"),
        "{rationale}"
    );

    let mut now = street.start();
    street.set(&mut now, round::closed(4), true).unwrap();
    let closed = street.starting_at(&now).unwrap();
    let reason = closed.why_missed(closed.solve().unwrap().end(), 3);
    assert!(
        matches!(reason, Some(WhyNot::Unreachable { .. })),
        "{reason:?}"
    );
    assert_eq!(closed.with_goal(round::done(4)).unwrap().why_not(), reason);
    assert!(Planner::fast().why_missed(&closed, &now, 4).is_err());
}

ops! {
    mod mine {
        state { gold: i64; crown; }
        op dig() { set: gold += 2; cost: 0; }
        op buy() { pre: gold == 7; add: crown; }
    }
}
problem! { struct Rush for mine { init: gold = 0; prefer: gold >= 2000 worth 5, crown worth 9, gold < 0 worth 1; } }

#[test]
fn free_steps_without_end_do_not_keep_a_planner_from_ending() {
    for planner in [
        Planner::optimal(),
        Planner::anytime(),
        Planner::fast(),
        Planner::blind(),
    ] {
        let plan = planner.run(&Rush::new().unwrap()).unwrap();
        assert_eq!((plan.cost(), plan.len()), (10, 1000));
    }
}
