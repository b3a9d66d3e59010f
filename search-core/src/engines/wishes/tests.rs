//! Each method alone against brute force, since a blind search answers small problems before it.

use super::*;
use crate::engines::optimal;
use crate::job::Control;
use crate::testing::Case;
use crate::testing::wishes::wishful_cases;

/// The cost of the record after a method, in the cases whose costs are tame.
fn after(
    method: impl AsyncFn(&Case, WishJob<'_>) -> Result<(), NoPlan>,
) -> Vec<(&'static Case, Option<u64>)> {
    let sound = wishful_cases().iter().filter(|case| {
        !case.graph.has_wild_costs
            && case
                .situation
                .wishes()
                .iter()
                .any(|wish| wish.worth.word() > Some(0))
    });
    let run = |case: &'static Case| {
        let (goal, start) = (&case.situation.goal, case.situation.packed_start());
        let control = Control::new(u64::MAX);
        let job = goal.request(&start).job(&control);
        let (worths, _) = job.grounding.in_common_units(&goal.wishes.worths);
        let it = WishJob {
            job,
            wishes: &Valuation::new(job.task, &goal.wishes, worths),
            record: &Record::new(false),
        };
        match control.pace.complete(method(case, it)) {
            Ok(()) | Err(NoPlan::Unsolvable) => {}
            Err(other) => panic!("seed {}: {other}", case.seed),
        }
        if let Some(cost) = it.record.cost() {
            let route = it.record.route();
            let steps: Vec<_> = route
                .iter()
                .map(|&op| job.grounding.step(op).into())
                .collect();
            let price = case
                .situation
                .validate_steps(case.situation.start_state(), &steps);
            assert_eq!(
                price.map(|price| price.units()),
                Ok(cost),
                "seed {}",
                case.seed
            );
        }
        (case, it.record.cost())
    };
    sound.map(run).collect()
}

fn demand_optimal(outcomes: &[(&Case, Option<u64>)]) {
    for (case, cost) in outcomes {
        assert_eq!(*cost, case.graph.optimum(), "seed {}", case.seed);
    }
}

/// Of the cases in which some steps beat stopping, the percentage with the best plan.
fn optimal_share(outcomes: &[(&Case, Option<u64>)]) -> usize {
    use crate::Planning;
    let needs_steps =
        |(case, _): &&(&Case, _)| case.situation.validate(&[]).ok() != case.graph.optimum();
    let telling = outcomes.iter().filter(needs_steps);
    let best = telling
        .clone()
        .filter(|(case, cost)| *cost == case.graph.optimum());
    100 * best.count() / telling.count()
}

#[test]
fn the_bound_never_exceeds_the_true_distance() {
    let [raised, budgeted] = [0; 2].map(std::cell::Cell::new);
    after(async |case, it| {
        let budgets = Budgets::new(it.job).await;
        let bound = Bound::new(it, &budgets, true).await;
        budgeted.update(|count| count + usize::from(budgets.len() > 1));
        let mut states = vec![case.situation.start_state().clone()];
        for (id, moves) in case.graph.moves.iter().enumerate() {
            for (step, to, _) in moves {
                if *to == states.len() {
                    states.push(case.situation.take_step(&states[id], step).unwrap().0);
                }
            }
            let state = states[id].pack(&case.situation.goal.variant);
            let (_, estimate) = bound.estimate(&state, &mut Vec::new());
            if let Some(distance) = case.graph.distances[id] {
                assert!(
                    estimate.is_some_and(|it| it <= distance),
                    "seed {}",
                    case.seed
                );
                raised.update(|count| count + usize::from(estimate > Some(0)));
            }
        }
        Ok(())
    });
    assert!(raised.get() > wishful_cases().len());
    assert!(budgeted.get() > crate::testing::seeds().count() / 20);
}

#[test]
fn branch_and_bound_is_optimal() {
    demand_optimal(&after(async |_, it| {
        let budgets = Budgets::new(it.job).await;
        let bound = Bound::new(it, &budgets, true).await;
        branch::exhaust(it, Some(&bound), u64::MAX).await.map(drop)
    }));
}

#[test]
fn the_compiled_task_has_the_same_optimum() {
    demand_optimal(&after(async |_, it| {
        let compiled = Compiled::new(it).await;
        (compiled.search(it, &|job| apart(optimal::after_blind(job, 1)))).await
    }));
}

#[test]
fn tours_are_plans_and_mostly_the_best() {
    let share = optimal_share(&after(async |_, it| {
        let budgets = Budgets::new(it.job).await;
        let tariff = Tariff::new(it, &budgets);
        let mut tours = Tours::new(it.job, it.wishes, &tariff, SEARCH_WORK.0);
        tours.begin(it, [u64::MAX; 2]).await?;
        tours.improve(it, IMPROVING_WORK.0).await
    }));
    assert!(share >= 85, "{share}");
}

#[test]
fn subsets_are_plans_and_mostly_the_best() {
    let share = optimal_share(&after(async |_, it| {
        it.submit(&satisficing::fast(it.job, Worker::ALONE).await?)
            .await;
        let relaxed = Relaxed::new(it).await;
        let mut subsets = Subsets::new(it, subsets::FAST, &relaxed);
        subsets.grow(SEARCH_WORK.0, IMPROVING_WORK.0).await
    }));
    assert!(share >= 70, "{share}");
}

#[test]
fn woven_plans_are_plans_and_mostly_the_best() {
    let share = optimal_share(&after(async |_, it| {
        it.submit(&satisficing::fast(it.job, Worker::ALONE).await?)
            .await;
        let (budgets, relaxed) = (Budgets::new(it.job).await, Relaxed::new(it).await);
        let tariff = Tariff::new(it, &budgets);
        Weaver::new(it, &tariff, &relaxed)
            .await
            .improve([IMPROVING_WORK.0; 2])
            .await;
        Ok(())
    }));
    assert!(share >= 70, "{share}");
}
