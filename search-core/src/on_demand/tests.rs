//! Compares the search on demand with brute force, and with the grounder.

use std::sync::Arc;

use super::{Effort, Errand, Itinerary, Outline, Table, lacks_no_value};
use crate::ground::CallRecord;
use crate::model::eval::Interpreter;
use crate::model::{
    Atom, Condition, Constraint, Domain, Effect, Extent, Host, Instance, Number, Operator,
    RustCall, Step, Symbol, SymbolKind, Variable,
};
use crate::pace::Pace;
use crate::prelude::*;
use crate::testing::random_map::on_a_map;
use crate::testing::random_model::{Features, random_model};
use crate::testing::{Case, cases, endless_cases, faulty_cases, mapped_cases, seeds};
use crate::{ProblemError, Situation};

const PLAIN: Effort = Effort {
    work: 400_000,
    expansions: u64::MAX,
    is_greedy: false,
    needs_guide: false,
    guide_after: u64::MAX,
    compare_after: u64::MAX,
    reach: 128,
};
/// Every technique at once, however small the problem.
const EAGER: Effort = Effort {
    guide_after: 0,
    compare_after: 0,
    reach: 1,
    ..PLAIN
};
const GREEDY: Effort = Effort {
    is_greedy: true,
    ..EAGER
};

fn with_errand<T>(instance: &Instance, use_it: impl FnOnce(Errand<'_>) -> Option<T>) -> Option<T> {
    let outline = &Outline::new(&instance.domain)?;
    use_it(Errand {
        instance,
        outline,
        table: &Table::new(instance, outline)?,
        calls: &CallRecord::default(),
        changes: &[],
        goal: &instance.goal,
    })
}

fn search(instance: &Instance, effort: Effort) -> Option<Result<Itinerary, NoPlan>> {
    let pace = Pace::default();
    with_errand(instance, |errand| {
        pace.complete(errand.search(effort, &pace, &mut |_| {}))
    })
}

fn steps_of(itinerary: &Itinerary) -> Vec<Step> {
    itinerary.steps().map(Step::from).collect()
}

/// The cost of steps that are a plan, by the interpreter.
fn validated(instance: &Instance, steps: &[Step]) -> Option<u64> {
    let interpreter = Interpreter::new(instance);
    interpreter
        .validate(&interpreter.start(), steps, &instance.goal)
        .ok()
}

/// Says whether the search settled the case.
fn agrees(case: &Case, effort: Effort) -> bool {
    let (seed, optimum) = (case.seed, case.graph.optimum());
    match search(&case.instance, effort) {
        None => return false,
        Some(Err(verdict)) => assert_eq!(
            (verdict, optimum),
            (NoPlan::Unsolvable, None),
            "seed {seed}"
        ),
        Some(Ok(itinerary)) => {
            let (steps, cost) = (steps_of(&itinerary), itinerary.cost.units());
            assert_eq!(validated(&case.instance, &steps), Some(cost), "seed {seed}");
            assert!(
                effort.is_greedy || optimum.is_none_or(|least| cost <= least),
                "seed {seed}"
            );
            for at in 0..steps.len() {
                let fewer = [&steps[..at], &steps[at + 1..]].concat();
                assert_ne!(
                    validated(&case.instance, &fewer),
                    Some(cost),
                    "seed {seed} is padded"
                );
            }
        }
    }
    true
}

#[test]
fn it_agrees_with_brute_force() {
    for (cases, least_percent) in [
        (cases(), 70),
        (mapped_cases(), 70),
        (faulty_cases(), 30),
        (endless_cases(), 30),
    ] {
        for effort in [PLAIN, EAGER, GREEDY] {
            let settled = cases.iter().filter(|case| agrees(case, effort)).count();
            assert!(
                100 * settled >= least_percent * cases.len(),
                "{settled} of {}",
                cases.len()
            );
        }
    }
}

#[test]
fn the_grounder_and_the_planners_agree_with_brute_force_on_maps() {
    assert!(
        mapped_cases()
            .iter()
            .filter(|case| case.graph.optimum() > Some(2))
            .count()
            > seeds().count() / 40
    );
    for case in mapped_cases() {
        case.judge(Planner::blind().run(&case.situation), true);
    }
}

/// These maps are too large for brute force, and large enough for indexes and for routes from any start.
#[test]
fn routes_cost_what_a_blind_search_of_the_ground_task_does() {
    let mut compared = 0;
    for case in cases()
        .iter()
        .filter(|case| case.graph.optimum().is_some())
        .step_by(2)
    {
        let (seed, instance) = (case.seed, on_a_map(case.seed, case.instance.clone(), 24));
        let Ok(mut situation) = Situation::new(instance) else {
            continue;
        };
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..3 {
            let cost = |planner: Planner| {
                let plan = planner.expansion_limit(20_000).run(&situation)?;
                assert_eq!(
                    situation.validate(plan.actions()),
                    Ok(plan.cost()),
                    "seed {seed}"
                );
                assert!(situation.is_goal(plan.end()), "seed {seed}");
                Ok(plan.cost())
            };
            let least = cost(Planner::blind());
            if !matches!(least, Ok(_) | Err(NoPlan::Unsolvable)) {
                break;
            }
            assert_eq!(cost(Planner::optimal()), least, "seed {seed}");
            assert_eq!(cost(Planner::fast()).is_ok(), least.is_ok(), "seed {seed}");
            compared += usize::from(
                situation
                    .effort(crate::engines::Strategy::Optimal, &Limits::new())
                    .is_some(),
            );
            let mut state = situation.start();
            for _ in 0..6 {
                let mut next = Vec::new();
                situation.successors(&state, |_, state, _| next.push(state));
                state = rng.choice(next).unwrap_or(state);
            }
            situation = situation.starting_at(&state).unwrap();
        }
    }
    assert!(compared > seeds().count() / 20, "{compared}");
}

#[test]
fn what_is_vouched_for_without_grounding_is_never_refused() {
    let mut vouched = 0;
    for seed in seeds() {
        let features = Features {
            faults: seed % 2 == 1,
            ..Features::mixed(seed)
        };
        let instance = random_model(seed, features);
        let instance = if seed % 3 == 0 {
            on_a_map(seed, instance, 5)
        } else {
            instance
        };
        let is_sound = with_errand(&instance, |errand| {
            lacks_no_value(&instance, errand.outline, errand.table)
                .then(|| errand.allows_start())?
        });
        match (is_sound, Situation::new(instance)) {
            (Some(true), outcome) => {
                assert_eq!(outcome.err(), None, "seed {seed}");
                vouched += 1;
            }
            (Some(false), outcome) => assert!(
                matches!(
                    outcome,
                    Err(ProblemError::Violated { .. } | ProblemError::Unevaluable { .. })
                ),
                "seed {seed}"
            ),
            (None, _) => {}
        }
    }
    assert!(vouched > seeds().count() / 2, "{vouched}");
}

#[test]
fn a_plan_is_mended_whatever_comes_before_and_after_it() {
    for case in cases().iter().chain(mapped_cases()) {
        let Some(Ok(itinerary)) = search(&case.instance, PLAIN) else {
            continue;
        };
        let steps = steps_of(&itinerary);
        let longer = [&steps[steps.len() / 2..], &steps[..]].concat();
        if let Some(mended) = with_errand(&case.instance, |errand| errand.mend(&longer)) {
            let cost = validated(&case.instance, &steps_of(&mended));
            assert_eq!(cost, Some(mended.cost.units()), "seed {}", case.seed);
        } else {
            assert!(
                case.instance
                    .domain
                    .operators
                    .iter()
                    .any(|it| it.pre.has_block() || it.effects.iter().any(|it| it.has_block())),
                "seed {}",
                case.seed
            );
        }
    }
}

#[test]
fn a_call_without_arguments_is_not_taken_for_one_on_the_first_object() {
    struct TrueIfBare;
    impl Host for TrueIfBare {
        fn object_name(&self, object: u32) -> String {
            object.to_string()
        }
        fn call(&self, _: u32, args: &[u32]) -> i64 {
            args.is_empty().into()
        }
    }
    let call = |args| Condition::Rust(RustCall::new(0, args, "block"));
    let done = Atom {
        symbol: 0,
        args: Vec::new(),
    };
    let (finish, goal) = (vec![Effect::Add(done.clone())], Condition::Fact(done));
    let mut domain = Domain::new("calls");
    domain.types.push("thing".into());
    domain.symbols = vec![Symbol::new("done", vec![], SymbolKind::Fact)];
    let cost = Number::Constant(1);
    domain.operators = vec![Operator::new("finish", vec![], call(vec![]), finish, cost)];
    let params = vec![Variable::new("x", Extent::Objects(0))];
    let body = Condition::And(vec![call(vec![0]), !goal.clone()]);
    domain.constraints = vec![Constraint::new("early", params, body)];
    let (domain, host) = (Arc::new(domain), Arc::new(TrueIfBare));
    let instance = Instance::new("calls", domain, vec![vec![0]], vec![], goal, host);
    let cost = search(&instance, PLAIN).map(|found| found.map(|it| it.cost.units()));
    assert_eq!(cost, Some(Ok(1)));
}
