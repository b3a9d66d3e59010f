//! Independent answers for tests: random problems, and brute force over the lifted model.

mod alternatives;
pub(crate) mod brute_force;
mod endless;
mod explanations;
mod fractions;
mod hierarchies;
pub(crate) mod random_map;
mod random_market;
pub(crate) mod random_model;
mod random_round;
mod replanning;
mod solvers;
pub(crate) mod techniques;
pub(crate) mod wishes;

use std::sync::LazyLock;

use crate::model::Instance;
use crate::{Planning, Situation};
use brute_force::StateGraph;
use random_model::{Features, ROUNDED, random_model};

/// A random problem that grounds, with its whole state space.
pub(crate) struct Case {
    pub seed: u64,
    pub instance: Instance,
    pub situation: Situation,
    pub graph: StateGraph,
}

impl Case {
    fn new(seed: u64, features: Features) -> Option<Self> {
        Self::of(seed, random_model(seed, features), !features.endless)
    }

    fn of(seed: u64, instance: Instance, must_be_whole: bool) -> Option<Self> {
        let situation = Situation::new(instance.clone()).ok()?;
        Some(Self {
            seed,
            graph: StateGraph::explore_near(&instance, must_be_whole)?,
            instance,
            situation,
        })
    }

    /// A case for each seed, and for every fourth a second one in which numbers are `f64`s too.
    fn some_with_fractions(
        seeds: impl Iterator<Item = u64>,
        features: impl Fn(u64) -> Features + Sync,
    ) -> impl Iterator<Item = Self> {
        let of_seed = |&seed: &u64| {
            let fractional = (seed % 4 == 3).then(|| features(seed).with_fractions(&ROUNDED));
            let both = std::iter::once(features(seed)).chain(fractional);
            both.filter_map(move |features| Self::new(seed, features))
        };
        let explore = |seeds: &[u64]| Vec::from_iter(seeds.iter().flat_map(of_seed));
        // The other tests wait for these cases, so a second core would be idle.
        let seeds = Vec::from_iter(seeds);
        let (early, late) = seeds.split_at(seeds.len() / 2);
        std::thread::scope(|scope| {
            let late = scope.spawn(|| explore(late));
            explore(early).into_iter().chain(late.join().unwrap())
        })
    }

    /// Panics unless `result` is a valid plan, the cheapest if `optimal`, or a true "unsolvable".
    pub fn judge(
        &self,
        result: Result<crate::search::PlanFor<Situation>, crate::NoPlan>,
        optimal: bool,
    ) {
        let seed = self.seed;
        match result {
            Ok(plan) => {
                assert_eq!(
                    self.situation.validate(plan.actions()),
                    Ok(plan.cost()),
                    "seed {seed}"
                );
                let is_least = match self.graph.optimum() {
                    Some(known) => plan.cost() <= known,
                    None => !self.graph.is_whole,
                };
                assert!(
                    !optimal || is_least,
                    "seed {seed}: {} is not the least",
                    plan.cost()
                );
            }
            Err(crate::NoPlan::Unsolvable) => assert_eq!(self.graph.optimum(), None, "seed {seed}"),
            Err(crate::NoPlan::Invalid(fault)) => {
                let (text, graph) = (fault.to_string(), &self.graph);
                let is_of_cost = text.contains("cost") && (graph.has_wild_costs || !graph.is_whole);
                let is_needed = graph.optimum().is_none() && (graph.faulty || !graph.is_whole);
                assert!(
                    (is_of_cost || is_needed) && !text.contains("internal"),
                    "seed {seed}: {fault}"
                );
            }
            Err(other) => panic!("seed {seed}: {other}"),
        }
    }

    /// Panics if a free step can be left out of a plan at no cost.
    pub fn demand_no_padding(&self, plan: &crate::search::PlanFor<Situation>) {
        // Counting up can take thousands of equal steps, and to leave out any of them is the same.
        let is_repeat = |at: usize| at > 64 && plan.actions()[at] == plan.actions()[at - 1];
        for at in (0..plan.len()).filter(|&at| !is_repeat(at)) {
            let (mut fewer, cost) = (plan.actions().to_vec(), plan.cost());
            let dropped = fewer.remove(at);
            let is_free = || {
                self.situation
                    .take_step(&plan.states()[at], dropped.step())
                    .unwrap()
                    .1
                    .units()
                    == 0
            };
            // A step that trades one wish for another of the same worth has a purpose.
            let keeps_wishes = || {
                let (problem, start) = (&self.situation, plan.start().clone());
                let end =
                    (fewer.iter()).fold(start, |state, step| problem.apply(&state, step).unwrap());
                let missed = problem.missed(plan.end());
                problem
                    .missed(&end)
                    .iter()
                    .all(|wish| missed.contains(wish))
            };
            let is_needless =
                self.situation.validate(&fewer) == Ok(cost) && is_free() && keeps_wishes();
            assert!(!is_needless, "seed {}: step {at} of {plan}", self.seed);
        }
    }
}

/// The seeds to try: 600 from 0, unless `RANDOM_PROBLEMS` and `FIRST_SEED` say otherwise.
pub(crate) fn seeds() -> std::ops::Range<u64> {
    let setting =
        |name, default| std::env::var(name).map_or(default, |text| text.parse().expect(name));
    let first = setting("FIRST_SEED", 0);
    first..first + setting("RANDOM_PROBLEMS", 600)
}

/// Seeds that once showed a fault. They are always tried too.
const TELLING_SEEDS: [u64; 4] = [630, 50_459, 64_306, 72_702];

/// Problems with every mix of features, in which everything can be evaluated. They are explored
/// once, for all tests.
pub(crate) fn cases() -> &'static [Case] {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let cases = Case::some_with_fractions(seeds().chain(TELLING_SEEDS), Features::mixed);
        cases.filter(|case| !case.graph.faulty).collect()
    });
    &CASES
}

/// The smaller of those problems, with an actor on a map.
pub(crate) fn mapped_cases() -> &'static [Case] {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let is_small =
            |case: &&Case| case.graph.states.len() <= 12 && case.graph.optimum().is_some();
        let mapped = |case: &Case| {
            Case::of(
                case.seed,
                random_map::on_a_map(case.seed, case.instance.clone(), 6),
                true,
            )
        };
        cases().iter().filter(is_small).filter_map(mapped).collect()
    });
    &CASES
}

/// Problems in which steps may fail to evaluate.
pub(crate) fn faulty_cases() -> &'static [Case] {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let features = |seed| Features {
            faults: true,
            numbers: true,
            derived_facts: seed % 4 == 1 || Features::mixed(seed).derived_facts,
            ..Features::mixed(seed)
        };
        // PDDL has neither constraints nor object-valued state.
        let as_pddl = |seed| Features {
            pddl: true,
            constraints: false,
            object_values: false,
            ..features(seed)
        };
        let seeds = seeds().step_by(3).chain(TELLING_SEEDS);
        let strict = Case::some_with_fractions(seeds.clone(), features);
        strict
            .chain(Case::some_with_fractions(seeds, as_pddl))
            .collect()
    });
    &CASES
}

/// Problems in which numbers may grow without bound or overflow, and many steps are free.
pub(crate) fn endless_cases() -> &'static [Case] {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let features = |seed| Features {
            endless: true,
            numbers: true,
            crowded: false,
            ..Features::mixed(seed)
        };
        Case::some_with_fractions(seeds().step_by(3), features).collect()
    });
    &CASES
}

/// Problems that start with a broken constraint, after some edits.
pub(crate) fn recoveries() -> &'static [Case] {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let features = |seed| Features {
            formulas: true,
            constraints: true,
            intricate_constraints: true,
            ..Features::mixed(seed)
        };
        let sound = Case::some_with_fractions(seeds(), features);
        let sound = sound.filter(|case| !case.graph.faulty);
        sound
            .flat_map(|case| replanning::broken_starts(&case))
            .collect()
    });
    &CASES
}
