use std::sync::Arc;

use fastrand::Rng;

use super::edition::{Edition, EditionLookup};
use super::first::{self, Buffers};
use crate::prelude::*;
use crate::search::engine::{Blind, Heuristic};
use crate::testing::brute_force::StateGraph;
use crate::testing::cases;
use crate::testing::random_model::{random_value, stated_atoms};
use crate::testing::techniques::plan_with;

#[test]
fn tables_never_overestimate_from_any_start_and_never_change_the_plan() {
    let (mut informed, mut dived, mut refused) = (0, 0, 0);
    for case in cases().iter().filter(|case| case.graph.states.len() > 4) {
        let (seed, mut rng) = (case.seed, Rng::with_seed(case.seed));
        let (mut state, atoms) = (case.situation.start(), stated_atoms(&case.instance));
        let mut kept: Option<(_, EditionLookup)> = None;
        for _ in 0..6 {
            let atom = rng.choice(&atoms).unwrap();
            let value = random_value(&mut rng, &case.instance, atom);
            case.situation.write(&mut state, atom, value).unwrap();
            let Ok(today) = case.situation.recovering_from(&state) else {
                continue;
            };
            let optimum = match Planner::blind().expansion_limit(2000).run(&today) {
                Ok(plan) => Some(plan.cost()),
                Err(NoPlan::Unsolvable) => None,
                Err(_) => continue,
            };
            let result = plan_with(&today, async |base| {
                if kept
                    .as_ref()
                    .is_none_or(|kept| !Arc::ptr_eq(&kept.0, &today.goal))
                {
                    let edition = Edition::new(base, seed % 3 > 0, 1, 20_000).await;
                    kept = Some((Arc::clone(&today.goal), EditionLookup::new(edition.into())));
                }
                let (reader, mut start) = (&mut kept.as_mut().unwrap().1, Vec::new());
                let edition = Arc::clone(&reader.edition);
                if !edition.adopt(base, &mut start) {
                    assert!(seed % 3 > 0, "seed {seed}");
                    refused += 1;
                    return Err(NoPlan::GaveUp);
                }
                let job = super::Job {
                    start: &start,
                    ..edition.preprocessed.job(base)
                };
                let estimate = reader.estimate(&start)?;
                assert!(
                    optimum.is_none() || (estimate.is_some() && estimate <= optimum),
                    "seed {seed}"
                );
                informed += usize::from(estimate > Some(1));

                let buffers = &mut Buffers::default();
                // An edit may leave endlessly many states, among which there is no plan to find.
                let work = optimum.map_or(1 << 24, |_| u64::MAX);
                let guided = first::search(job, reader, None, buffers, work).await?;
                let guided = guided.ok_or(NoPlan::GaveUp)?;
                if base.task.ops.cost_something() {
                    let blind = first::search(base, &mut Blind, None, buffers, u64::MAX).await?;
                    assert_eq!(blind.as_ref(), Some(&guided), "seed {seed}");
                    let cuts = &mut super::LmCut::new(base).await;
                    let by_cuts =
                        first::search(base, &mut Blind, Some(cuts), buffers, u64::MAX).await?;
                    assert_eq!(by_cuts.as_ref(), Some(&guided), "seed {seed}");
                    let dive = first::dive(job, reader, buffers);
                    dived += usize::from(dive.is_some() && !guided.is_empty());
                    assert!(dive.is_none_or(|dive| dive == guided), "seed {seed}");
                }
                Ok(guided)
            });
            if let Err(NoPlan::Invalid(fault)) = result {
                // An edit can make a step fail that one search takes and another has no need of.
                let graph = StateGraph::explore(&today.to_instance());
                assert!(
                    graph.is_none_or(|graph| graph.faulty),
                    "seed {seed}: {fault}"
                );
            } else if result != Err(NoPlan::GaveUp) {
                assert_eq!(
                    result.map(|plan| plan.cost()),
                    optimum.ok_or(NoPlan::Unsolvable),
                    "seed {seed}"
                );
            }
        }
    }
    assert!(
        informed > 50 && dived > 50 && refused > 5,
        "{informed} {dived} {refused}"
    );
}
