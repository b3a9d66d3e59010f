//! Compares the planners, the validator and the dispatcher with brute force.

mod brute_force;
mod dispatching;
mod generate;

use std::sync::LazyLock;

use fastrand::Rng;

use crate::model::eval::Interpreter;
use crate::model::{Instance, TimedStep};
use crate::prelude::*;
use crate::testing::seeds;
use crate::{NamedStep, Situation};
use brute_force::{cost_of, least_cost, start_of, steps_of};
use generate::{Mix, problem};

struct Case {
    seed: u64,
    instance: Instance,
    situation: Situation,
    least: Option<u64>,
}

fn cases() -> &'static [Case] {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let case = |seed| {
            let instance = problem(seed, Mix::of(seed));
            let situation = Situation::new(instance.clone()).ok()?;
            // Most have no schedule, and those take longest to try. So only some of them are kept.
            if seed % 11 > 1 && Planner::fast().schedule(&situation) == Err(NoPlan::Unsolvable) {
                return None;
            }
            let least = least_cost(&instance, start_of(&instance)).ok()?;
            Some(Case {
                seed,
                instance,
                situation,
                least,
            })
        };
        seeds().filter_map(case).collect()
    });
    &CASES
}

impl Case {
    /// The cost of a planner's schedule, once both judges have found it valid at that cost.
    fn cost_by(&self, planner: Planner) -> Option<u64> {
        let seed = self.seed;
        let schedule = match planner.expansion_limit(200_000).schedule(&self.situation) {
            Ok(schedule) => schedule,
            Err(NoPlan::Unsolvable) => return None,
            Err(other) => panic!("seed {seed}: {other}"),
        };
        let steps = schedule.timed_steps();
        assert_eq!(
            cost_of(&self.instance, steps),
            Some(schedule.cost()),
            "seed {seed}: {schedule}"
        );
        assert_eq!(
            self.situation.check_schedule(&schedule),
            Ok(schedule.cost()),
            "seed {seed}: {schedule}"
        );
        for dropped in 0..steps.len() {
            let rest = [&steps[..dropped], &steps[dropped + 1..]].concat();
            let is_needed =
                cost_of(&self.instance, &rest).is_none_or(|cost| cost > schedule.cost());
            assert!(is_needed, "seed {seed}: step {dropped} of {schedule}");
        }
        Some(schedule.cost())
    }
}

#[test]
fn verdicts_and_least_costs_are_those_of_brute_force() {
    for case in cases() {
        for planner in [Planner::blind(), Planner::optimal(), Planner::anytime()] {
            assert_eq!(
                case.cost_by(planner.clone()),
                case.least,
                "seed {} by {planner:?}",
                case.seed
            );
        }
    }
    let solvable = cases()
        .iter()
        .filter(|case| case.least.is_some_and(|cost| cost > 1))
        .count();
    assert!(
        8 * solvable > seeds().count(),
        "{solvable} of {}",
        cases().len()
    );
}

#[test]
fn fast_finds_a_schedule_whenever_there_is_one() {
    for case in cases() {
        assert_eq!(
            case.cost_by(Planner::fast()).is_some(),
            case.least.is_some(),
            "seed {}",
            case.seed
        );
    }
}

#[test]
fn the_validator_agrees_with_brute_force_on_disturbed_schedules() {
    let mut verdicts = [0, 0];
    for case in cases() {
        let Ok(schedule) = Planner::fast().schedule(&case.situation) else {
            continue;
        };
        let (mut rng, all, judge) = (
            Rng::with_seed(case.seed),
            steps_of(&case.instance),
            Interpreter::new(&case.instance),
        );
        let mut last = schedule.timed_steps().to_vec();
        for _ in 0..40 {
            let mut steps = last.clone();
            let (start, at) = (
                rng.u64(..schedule.makespan() + 2),
                rng.usize(..=steps.len()),
            );
            match steps.get_mut(at) {
                Some(step) => {
                    (step.start, step.end, step.end_rank) =
                        (start, start + step.end - step.start, rng.u32(..9))
                }
                None => steps.push(TimedStep::new(
                    all[rng.usize(..all.len())].clone(),
                    start,
                    start + rng.u64(..4),
                )),
            }
            steps.sort_by_key(|step| step.start);
            let totals = judge.check_schedule(&judge.start(), &steps, &case.instance.goal);
            let cost = totals
                .as_ref()
                .ok()
                .map(|totals| totals.makespan + totals.price.units());
            assert_eq!(
                cost,
                cost_of(&case.instance, &steps),
                "seed {}: {steps:?} {totals:?}",
                case.seed
            );
            verdicts[usize::from(cost.is_some())] += 1;
            last = if cost.is_some() { steps } else { last };
        }
    }
    assert!(
        verdicts.iter().all(|&count| count > cases().len()),
        "{verdicts:?}"
    );
}

#[test]
fn the_order_of_a_plain_schedule_is_safe_for_any_durations() {
    let is_plain =
        |case: &&Case| case.instance.needs_schedule().is_none() && !Mix::of(case.seed).reads_uses;
    for case in cases().iter().filter(is_plain) {
        let mut rng = Rng::with_seed(case.seed);
        for planner in [Planner::fast(), Planner::blind()] {
            let Ok(schedule) = planner.schedule(&case.situation) else {
                continue;
            };
            for _ in 0..20 {
                assert!(
                    dispatching::survives(&case.instance, &schedule, &mut rng),
                    "seed {}: {schedule:?}",
                    case.seed
                );
            }
        }
    }
}

#[test]
fn pddl_schedules_are_valid_and_none_beats_a_proved_one() {
    let mut proved = 0;
    for seed in seeds().filter(|seed| seed % 8 < 3) {
        let mix = Mix {
            exact_moments: true,
            deadlines: false,
            reads_uses: false,
            is_pddl: true,
            ..Mix::of(seed)
        };
        let Ok(situation) = Situation::new(problem(seed, mix)) else {
            continue;
        };
        let outcomes = [Planner::blind(), Planner::optimal(), Planner::fast()].map(|planner| {
            let schedule: Schedule<NamedStep> =
                planner.expansion_limit(300).schedule(&situation)?;
            assert_eq!(
                situation.check_schedule(&schedule),
                Ok(schedule.cost()),
                "seed {seed}: {schedule}"
            );
            Ok(schedule.cost())
        });
        for proof in &outcomes[..2] {
            let least = match proof {
                Ok(cost) => *cost,
                Err(NoPlan::Unsolvable) => u64::MAX,
                Err(_) => continue,
            };
            proved += 1;
            assert!(
                outcomes.iter().flatten().all(|&cost| cost >= least),
                "seed {seed}: {outcomes:?}"
            );
        }
    }
    assert!(proved > seeds().count() / 6, "{proved}");
}
