//! Independent answers for tests: random problems, and brute force over the lifted model.

pub(crate) mod brute_force;
mod explanations;
pub(crate) mod random_model;
mod replanning;
mod solvers;

use std::sync::LazyLock;

use crate::model::Instance;
use crate::{Planning, Situation};
use brute_force::StateGraph;
use random_model::{Features, random_model};

/// A random problem that grounds, with its whole state space.
pub(crate) struct Case {
    pub seed: u64,
    pub instance: Instance,
    pub situation: Situation,
    pub graph: StateGraph,
}

impl Case {
    fn new(seed: u64, features: Features) -> Option<Self> {
        let instance = random_model(seed, features);
        let situation = Situation::new(instance.clone()).ok()?;
        Some(Self {
            seed,
            graph: StateGraph::explore(&instance)?,
            instance,
            situation,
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
                assert!(
                    !optimal || Some(plan.cost()) == self.graph.optimum(),
                    "seed {seed}: {} is not the least",
                    plan.cost()
                );
            }
            Err(crate::NoPlan::Unsolvable) => assert_eq!(self.graph.optimum(), None, "seed {seed}"),
            Err(crate::NoPlan::Invalid(fault)) => {
                assert!(
                    self.graph.faulty && !fault.to_string().contains("internal"),
                    "seed {seed}: {fault}"
                );
            }
            Err(other) => panic!("seed {seed}: {other}"),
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
const TELLING_SEEDS: [u64; 3] = [630, 64_306, 72_702];

/// Problems with every mix of features, in which everything can be evaluated. They are explored
/// once, for all tests.
pub(crate) fn cases() -> &'static [Case] {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let cases = seeds()
            .chain(TELLING_SEEDS)
            .filter_map(|seed| Case::new(seed, Features::mixed(seed)));
        cases.filter(|case| !case.graph.faulty).collect()
    });
    &CASES
}

/// Problems in which steps may fail to evaluate.
pub(crate) fn faulty_cases() -> &'static [Case] {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let features = |seed| Features {
            faults: true,
            numbers: true,
            ..Features::mixed(seed)
        };
        seeds()
            .step_by(3)
            .chain(TELLING_SEEDS)
            .filter_map(|seed| Case::new(seed, features(seed)))
            .collect()
    });
    &CASES
}
