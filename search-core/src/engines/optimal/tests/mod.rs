//! Forces each technique on, and compares it with true distances.

mod behaviour;
mod generate;
mod truth;

use super::race::race;
use super::space::Reductions;
use super::{Techniques, informed, threaded};
use crate::Situation;
use crate::analysis::preprocess::{Exclusion, preprocess};
use crate::heuristics::operator_counting::HEAD_START;
use crate::heuristics::pdb::{PdbBuilder, PdbLookup};
use crate::heuristics::potentials::{Appraiser, Potentials};
use crate::heuristics::{self, Estimate, Query};
use crate::job::{Control, Job};
use crate::pruning::stubborn::Stubborn;
use crate::pruning::symmetry::Symmetries;
use crate::pruning::trips::Trips;
use crate::search::NoPlan;
use crate::search::engine::Id;
use crate::task::{OpId, Test};
use crate::testing::techniques::plan_with;
use crate::testing::{cases, faulty_cases, recoveries, seeds};
use generate::generate;
use truth::Truth;

struct Subject<'a> {
    name: String,
    job: Job<'a>,
    mutex: Exclusion<'a>,
    truth: Truth,
}

impl Subject<'_> {
    async fn symmetries(&self) -> Symmetries {
        let Job {
            task, goal, pace, ..
        } = self.job;
        Symmetries::find((task, goal), self.mutex, u64::MAX, pace).await
    }
}

fn with_job(situation: &Situation, act: impl AsyncFnOnce(Job<'_>)) {
    let (start, control) = (situation.packed_start(), Control::new(u64::MAX));
    control.pace.charge(HEAD_START as usize);
    let action = act(situation.goal.request(&start).job(&control));
    control.pace.finish(action, || Ok::<_, ()>(())).unwrap();
}

/// Visits the random models and the generated tasks, two in three of them preprocessed.
fn for_each_subject(mut visit: impl AsyncFnMut(&Subject<'_>)) {
    let mut consider = async |name: String, seed: u64, base: Job<'_>| {
        let preprocessed = if seed.is_multiple_of(3) {
            None
        } else {
            preprocess(base, u64::MAX).await.ok()
        };
        let job = preprocessed
            .as_ref()
            .map_or(base, |preprocessed| preprocessed.job(base));
        let mutex = |a, b| {
            preprocessed
                .as_ref()
                .is_some_and(|preprocessed| preprocessed.mutex(a, b))
        };
        if job.goal.rest != Test::FALSE {
            let truth = Truth::explore(job, [job.start.to_vec()]);
            visit(&Subject {
                name,
                job,
                mutex: &mutex,
                truth,
            })
            .await;
        }
    };
    for case in cases() {
        with_job(&case.situation, async |job| {
            consider(format!("model {}", case.seed), case.seed, job).await
        });
    }
    for seed in seeds().take(seeds().count() / 2) {
        with_job(&cases()[0].situation, async |base| {
            let made = generate(seed, base.pace).await;
            let origins: Vec<_> = made.task.ops.ids().collect();
            let job = Job {
                task: &made.task,
                start: &made.start,
                goal: &made.goal,
                origins: Some(&origins),
                ..base
            };
            consider(format!("generated {seed}"), seed, job).await;
        });
    }
}

#[test]
fn admissible_heuristics_never_exceed_the_true_distance() {
    let (mut exact, mut abandoned, mut dead_ends, mut passed_on) = (0, 0, 0, 0);
    for_each_subject(
        async |Subject {
                   name, job, truth, ..
               }| {
            let mut cuts = heuristics::admissible(*job).await.unwrap();
            let mut steps = vec![None::<(Id, [OpId; 1])>; truth.states.len()];
            for (id, state) in truth.states.iter().enumerate() {
                let step = steps[id].filter(|_| id % 4 != 0);
                let step = step.as_ref().map(|(parent, ops)| (*parent, &ops[..]));
                let query = Query::new(id as Id, state);
                let mut estimate = |enough| {
                    cuts.estimate(
                        job,
                        Query {
                            step,
                            enough,
                            ..query
                        },
                    )
                };
                if let Estimate::Above(bound) = estimate(0) {
                    assert!(bound > 0 && truth.admits(id, Some(bound)), "{name}");
                    abandoned += 1;
                }
                let verdict = estimate(u64::MAX);
                let Estimate::Finished(estimate) = verdict else {
                    assert_eq!(
                        (verdict, truth.distances[id]),
                        (Estimate::DeadEnd, None),
                        "{name}"
                    );
                    dead_ends += 1;
                    continue;
                };
                assert!(truth.admits(id, Some(estimate)), "{name}");
                exact += usize::from(estimate > 2 && truth.distances[id] == Some(estimate));
                // A linear program may be solved anew, and its bound be rounded in another way.
                let again = cuts.estimate(job, query);
                assert!(truth.admits(id, again.value()), "{name}");
                assert!(again == verdict || !job.task.numbers.is_empty(), "{name}");
                for &(op, to, _) in &truth.moves[id] {
                    assert!(truth.admits(to, Some(cuts.after(&[op]))), "{name}");
                    passed_on += usize::from(cuts.after(&[op]) > 0);
                    steps[to] = Some((id as Id, [op]));
                }
            }
        },
    );
    assert!(
        exact.min(abandoned).min(dead_ends).min(passed_on) > 100,
        "{exact} {abandoned} {dead_ends} {passed_on}"
    );
}

#[test]
fn tables_never_exceed_the_true_distance() {
    let (mut exact, mut exact_beyond_strips, mut dead_ends) = (0, 0, 0);
    for_each_subject(async |subject| {
        let (
            Subject {
                name,
                job,
                mutex,
                truth,
            },
            symmetries,
        ) = (subject, subject.symmetries().await);
        let starts = symmetries.spread(job.task, job.start);
        let patterns = PdbBuilder::new(job.task, job.goal, *mutex, starts, job.pace).await;
        let mut patterns = patterns.with_potentials(*job);
        let mut spare = job.start.to_vec();
        let mut representatives = truth.states.clone();
        representatives
            .iter_mut()
            .for_each(|state| _ = symmetries.reduce(state, None, &mut spare, |_| {}));
        for (skipped, work) in [(0, 1), (1, 50_000)] {
            let samples: Vec<_> = representatives
                .iter()
                .skip(skipped)
                .step_by(3)
                .take(12)
                .map(Vec::as_slice)
                .collect();
            let Some(improvement) = patterns.improve(&samples, work).await else {
                continue;
            };
            let mut lookup = PdbLookup::new(improvement.tables);
            for (id, state) in truth
                .states
                .iter()
                .enumerate()
                .chain(representatives.iter().enumerate())
            {
                let estimate = lookup.look_up(state);
                assert!(truth.admits(id, estimate), "{name}");
                let count = if job.task.is_strips() {
                    &mut exact
                } else {
                    &mut exact_beyond_strips
                };
                *count += usize::from(estimate > Some(2) && estimate == truth.distances[id]);
                dead_ends += usize::from(estimate.is_none());
            }
        }
    });
    assert!(
        exact.min(exact_beyond_strips).min(dead_ends) > 100,
        "{exact} {exact_beyond_strips} {dead_ends}"
    );
}

#[test]
fn a_representative_is_as_far_from_the_goal_as_its_state() {
    // Tasks with fewer representatives than states: plain ones, others, and those with numbers.
    let mut reduced = [0; 3];
    for_each_subject(async |subject| {
        let (
            Subject {
                name, job, truth, ..
            },
            symmetries,
        ) = (subject, subject.symmetries().await);
        let (mut spare, mut representatives) = (job.start.to_vec(), truth.states.clone());
        representatives
            .iter_mut()
            .for_each(|state| _ = symmetries.reduce(state, None, &mut spare, |_| {}));
        if representatives == truth.states {
            return;
        }
        let theirs = Truth::explore(*job, representatives.iter().cloned());
        for (id, representative) in representatives.iter().enumerate() {
            let other = theirs.ids[representative];
            assert_eq!(theirs.distances[other], truth.distances[id], "{name}");
            assert_eq!(
                theirs.moves[other].is_empty(),
                truth.moves[id].is_empty(),
                "{name}"
            );
        }
        representatives.sort();
        representatives.dedup();
        let kind = usize::from(!job.task.is_strips()) + usize::from(!job.task.numbers.is_empty());
        reduced[kind] += usize::from(representatives.len() < truth.states.len());
    });
    assert!(reduced.iter().all(|&count| count >= 3), "{reduced:?}");
}

#[test]
fn a_stubborn_set_keeps_a_cheapest_plan_from_every_state() {
    // In plain tasks, in others, and in those with numbers.
    let mut pruned = [0; 3];
    for_each_subject(
        async |Subject {
                   name, job, truth, ..
               }| {
            let mut stubborn = Stubborn::new(job.task, job.pace).await;
            let mut moves = truth.moves.clone();
            for (state, moves) in truth.states.iter().zip(&mut moves) {
                let mut ops = Vec::new();
                job.task
                    .candidates(state, &mut Default::default(), &mut ops);
                stubborn.prune(job.task, job.goal, state, &mut ops, job.pace);
                let kind =
                    usize::from(!job.task.is_strips()) + usize::from(!job.task.numbers.is_empty());
                pruned[kind] += moves.extract_if(.., |step| !ops.contains(&step.0)).count();
            }
            assert_eq!(truth.distances_by(*job, &moves), truth.distances, "{name}");
        },
    );
    assert!(pruned.iter().all(|&count| count > 1000), "{pruned:?}");
}

#[test]
fn potentials_never_exceed_the_true_distance() {
    let mut exact = 0;
    for_each_subject(
        async |Subject {
                   name, job, truth, ..
               }| {
            let samples = Vec::from_iter(truth.states.iter().step_by(3).take(8).map(Vec::as_slice));
            let mut appraiser = Appraiser::new(*job);
            appraiser.improve(&samples, &[0; 8], 1 << 24).await;
            for (id, state) in truth.states.iter().enumerate() {
                let sums = appraiser.potentials.sums(job.task.vars.facts_in(state));
                let estimate = Some(Potentials::estimate(&sums));
                assert!(truth.admits(id, estimate), "{name}");
                exact += usize::from(estimate > Some(2) && estimate == truth.distances[id]);
            }
        },
    );
    assert!(exact > 100, "{exact}");
}

#[test]
fn trips_are_real_steps_and_keep_a_cheapest_plan_from_every_state() {
    // Trips of several steps, in plain tasks and in others.
    let mut long = [0; 2];
    for_each_subject(
        async |Subject {
                   name, job, truth, ..
               }| {
            let Some(trips) = Trips::new(*job).await else {
                return;
            };
            let (task, mut ops) = (trips.job(*job).task, Vec::new());
            let mut moves = vec![Vec::new(); truth.states.len()];
            for (id, state) in truth.states.iter().enumerate() {
                for trip in task.ops.ids() {
                    let mut next = state.clone();
                    let own = task.try_step(trip, state, &mut next, &mut Default::default());
                    let (Ok(Some(own)), Some(fare)) = (own, trips.fare(trip, state)) else {
                        continue;
                    };
                    trips.spell_out(trip, state, &mut ops);
                    let end = truth.follow(id, &ops, |op| op);
                    assert_eq!(end, Some((truth.ids[&next], own + fare)), "{name}");
                    moves[id].push((trip, truth.ids[&next], own + fare));
                    long[usize::from(!job.task.is_strips())] += usize::from(ops.len() > 1);
                }
            }
            assert_eq!(truth.distances_by(*job, &moves), truth.distances, "{name}");
        },
    );
    assert!(long.iter().all(|&count| count > 100), "{long:?}");
}

/// Each technique alone, and then all together on one thread and on several.
fn selections() -> [Techniques; 8] {
    let none = Techniques::NONE;
    [
        Techniques {
            lm_cut: true,
            ..none
        },
        Techniques {
            pdbs: true,
            potentials: true,
            ..none
        },
        Techniques {
            symmetry: true,
            ..none
        },
        Techniques {
            stubborn: true,
            ..none
        },
        Techniques {
            dominance: true,
            ..none
        },
        Techniques {
            trips: true,
            ..none
        },
        Techniques::ALL,
        Techniques {
            threads: 3,
            ..Techniques::ALL
        },
    ]
}

#[test]
fn every_technique_keeps_the_optimal_cost() {
    for_each_subject(async |subject| {
        let Subject {
            name,
            job,
            mutex,
            truth,
        } = subject;
        for techniques in selections() {
            let symmetries = match techniques.symmetry {
                true => subject.symmetries().await,
                false => Symmetries::default(),
            };
            let reductions = &Reductions::new(*job, symmetries, techniques).await;
            // Rounds this short change the tables many times in one search.
            let work = 64..u64::MAX;
            let outcome = match techniques.threads {
                1 => race(*job, *mutex, reductions, techniques, None, work).await,
                _ => threaded::race(*job, *mutex, reductions, techniques, work).await,
            };
            let cost = match outcome {
                Ok(route) => Some(truth.cost_of(*job, &route.unwrap()).expect(name)),
                Err(NoPlan::Unsolvable) => None,
                Err(other) => panic!("{name}: {other}"),
            };
            assert_eq!(cost, truth.distances[0], "{name} with {techniques:?}");
        }
    });
}

#[test]
fn the_informed_stages_agree_with_the_lifted_model() {
    for case in cases().iter().chain(faulty_cases()).chain(recoveries()) {
        // With too little work at first, the analyses are cut short and the search starts over.
        let allowance = [16, 1 << 16][case.seed as usize / 4 % 2];
        let techniques = selections()[[0, 1, 2, 3, 4, 5, 6, 6, 7][case.seed as usize % 9]];
        let result = plan_with(&case.situation, async |job| {
            informed(job, techniques, None, allowance).await
        });
        case.judge(result, true);
    }
}
