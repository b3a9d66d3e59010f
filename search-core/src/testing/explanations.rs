//! Checks what explanations claim, by brute force.

use fastrand::Rng;

use super::brute_force::{StateGraph, all_steps};
use super::random_market::{Market, Terms, market};
use super::{Case, cases, faulty_cases, recoveries, seeds};
use crate::model::eval::Interpreter;
use crate::model::{Comparison, Condition, Domain, GroundAtom, Number, Value};
use crate::prelude::*;
use crate::{Reach, Shortage};

fn number_named<'a>(case: &'a Case, name: &str) -> &'a GroundAtom {
    let mut atoms = case.instance.init.iter().map(|(atom, _)| atom);
    let atom = atoms.find(|atom| case.instance.atom_name(atom) == name);
    atom.expect("the number is given")
}

/// No smaller change to the number at the start makes a plan, and this one does if it is exact.
fn demand_true_amount(case: &Case, reason: &WhyNot) {
    let (number, change, is_exact) = match reason {
        WhyNot::Short(it) => (Some(&it.number), it.by.units, it.exact),
        WhyNot::Over(it) => (it.number.as_ref(), -it.by.units, it.exact),
        _ => return,
    };
    let Some(number) = number else {
        return;
    };
    let (atom, change) = (number_named(case, number), i64::try_from(change).unwrap());
    let is_solvable_with = |change: i64| {
        let mut instance = case.instance.clone();
        for (given, value) in &mut instance.init {
            if let (true, Value::Number(value)) = (given == atom, value) {
                *value += change;
            }
        }
        StateGraph::explore(&instance).map(|graph| graph.optimum().is_some())
    };
    for less in (1..change.abs()).map(|size| size * change.signum()) {
        assert_ne!(is_solvable_with(less), Some(true), "seed {}", case.seed);
    }
    let is_refuted = is_exact && is_solvable_with(change) == Some(false);
    assert!(change != 0 && !is_refuted, "seed {}", case.seed);
}

fn demand_true_reach(case: &Case, reach: &Reach) {
    let beyond = Condition::Compare(
        if reach.is_upper {
            Comparison::Greater
        } else {
            Comparison::Less
        },
        Number::State(number_named(case, &reach.number).into()).into(),
        Number::Constant(reach.bound.to_i64().unwrap()).into(),
    );
    let interpreter = Interpreter::new(&case.instance);
    let is_beyond = |state| interpreter.holds(state, &beyond) == Ok(true);
    assert!(
        !case.graph.states.iter().any(is_beyond),
        "seed {}",
        case.seed
    );
}

#[test]
fn exactly_the_unsolvable_problems_have_a_reason_and_it_is_true() {
    let mut kinds = [0; 5];
    let in_pddl = faulty_cases()
        .iter()
        .filter(|case| case.instance.domain.follows_pddl());
    for case in cases().iter().chain(recoveries()).chain(in_pddl) {
        let (seed, reason) = match Planner::fast().why_not(&case.situation) {
            Ok(reason) => (case.seed, reason),
            Err(fault) => {
                case.judge(Err(fault), false);
                continue;
            }
        };
        assert_eq!(
            reason.is_some(),
            case.graph.optimum().is_none(),
            "seed {seed}"
        );
        match reason {
            None => {}
            Some(WhyNot::Stuck(_) | WhyNot::Late { .. }) => {
                panic!("seed {seed}: the problem has no tasks and no time")
            }
            Some(WhyNot::Unreachable { chain, .. }) => {
                kinds[0] += 1;
                let interpreter = Interpreter::new(&case.instance);
                for reach in chain.iter().filter_map(|link| link.reach.as_ref()) {
                    demand_true_reach(case, reach);
                }
                for fact in chain.iter().filter_map(|link| link.fact.as_ref()) {
                    let fact = Condition::Fact(fact.into());
                    assert!(
                        case.graph
                            .states
                            .iter()
                            .all(|state| interpreter.holds(state, &fact) != Ok(true)),
                        "seed {seed}"
                    );
                }
            }
            Some(reason @ (WhyNot::Short(_) | WhyNot::Over(_))) => {
                demand_true_amount(case, &reason)
            }
            Some(WhyNot::Blocked { constraints, .. }) => {
                kinds[1] += 1;
                let solvable_under = |names: &[String]| {
                    let mut domain = Domain::clone(&case.instance.domain);
                    domain
                        .constraints
                        .retain(|constraint| names.contains(&constraint.name));
                    let mut instance = case.instance.clone();
                    instance.domain = domain.into();
                    StateGraph::explore(&instance).map(|graph| graph.optimum().is_some())
                };
                assert_ne!(solvable_under(&constraints), Some(true), "seed {seed}");
                assert_ne!(
                    solvable_under(&constraints[1..]),
                    Some(false),
                    "seed {seed}"
                );
            }
            Some(WhyNot::Conflict { goals, minimal }) => {
                kinds[2] += 1;
                // Without the goals before it, one that divides may have no value.
                let read = (&case.instance.goal, &case.instance.domain.rules);
                let divides = format!("{read:?}").contains("Divide");
                let is_plain = !case.graph.faulty && case.situation.violations().is_empty();
                assert!(
                    !is_plain || (minimal || divides) && !goals.is_empty(),
                    "seed {seed}"
                );
            }
            Some(WhyNot::MustWorsen { violations, .. }) => {
                kinds[3] += 1;
                let interpreter = Interpreter::new(&case.instance);
                let is_refused = |state| {
                    let mut outcomes = all_steps(&case.instance)
                        .into_iter()
                        .map(|step| interpreter.apply(state, &step));
                    outcomes.any(|outcome| matches!(outcome, Err(StepError::Worsens { .. })))
                };
                assert!(
                    !violations.is_empty() && case.graph.states.iter().any(is_refused),
                    "seed {seed}"
                );
            }
            Some(WhyNot::Undefined { values }) => {
                kinds[4] += 1;
                let mut given = case
                    .instance
                    .init
                    .iter()
                    .map(|(atom, _)| case.instance.atom_name(atom));
                assert!(given.all(|name| !values.contains(&name)), "seed {seed}");
            }
        }
    }
    // A repair that has to get worse first is too rare to count on, and has tests of its own.
    assert!(
        [0, 1, 2, 4].iter().all(|&kind| kinds[kind] > 0),
        "{kinds:?}"
    );
}

/// With an exact shortage made good, a plan has just as much of the good in all as was needed.
fn demand_true_total(seed: u64, shortage: &Shortage) {
    let mut terms = Terms::new(seed);
    let (Some(needed), true) = (shortage.needed, shortage.exact && !terms.can_melt) else {
        return;
    };
    let is_short = |good: &usize| shortage.number == format!("stock({good})");
    let good = (0..terms.stock.len()).find(is_short).unwrap();
    terms.stock[good] += shortage.by.to_i64().unwrap();
    let plan = Market::new(&terms).unwrap().solve().unwrap();
    let income = plan.actions().iter().map(|action| match *action {
        market::Action::Strike { deal } => terms.gains[deal][good].max(0),
        market::Action::Melt { .. } => 0,
    });
    let total = terms.stock[good] + income.sum::<i64>();
    assert_eq!(needed.to_i64(), Some(total), "seed {seed}");
}

#[test]
fn every_amount_that_is_stated_is_true() {
    // Those that are only bounds, and then the exact ones.
    let (mut short, mut over) = ([0; 2], [0; 2]);
    // In this market, a richer start spares a detour that uses up the same good.
    const DETOUR: u64 = 4722;
    for seed in seeds().chain([DETOUR]) {
        let situation = Market::new(&Terms::new(seed)).unwrap().situation().clone();
        let instance = situation.to_instance();
        let Some(graph) = StateGraph::explore(&instance) else {
            continue;
        };
        let reason = situation.why_not();
        assert_eq!(reason.is_some(), graph.optimum().is_none(), "seed {seed}");
        let case = Case {
            seed,
            instance,
            situation,
            graph,
        };
        match &reason {
            Some(WhyNot::Short(shortage)) => {
                short[usize::from(shortage.exact)] += 1;
                demand_true_total(seed, shortage);
            }
            Some(WhyNot::Over(excess)) => over[usize::from(excess.exact)] += 1,
            Some(WhyNot::Unreachable { chain, .. }) => {
                let reaches = chain.iter().filter_map(|link| link.reach.as_ref());
                reaches.for_each(|reach| demand_true_reach(&case, reach));
            }
            _ => {}
        }
        if let Some(reason) = &reason {
            demand_true_amount(&case, reason);
        }
    }
    assert!(
        !short.contains(&0) && !over.contains(&0),
        "{short:?} {over:?}"
    );
}

#[test]
fn every_order_that_a_rationale_allows_is_a_plan() {
    let mut reordered = 0;
    for case in cases() {
        let Ok(plan) = case.situation.solve() else {
            continue;
        };
        let rationale = case.situation.why_this(plan.actions()).unwrap();
        let mut rng = Rng::with_seed(case.seed);
        for _ in 0..4 {
            let mut order: Vec<usize> = Vec::new();
            while order.len() < plan.len() {
                let is_ready = |step: &usize| {
                    !order.contains(step)
                        && rationale
                            .waits_for(*step)
                            .iter()
                            .all(|earlier| order.contains(earlier))
                };
                let ready: Vec<usize> = (0..plan.len()).filter(is_ready).collect();
                order.push(rng.choice(ready).unwrap());
            }
            reordered += usize::from(!order.is_sorted());
            let actions: Vec<_> = order
                .iter()
                .map(|&step| plan.actions()[step].clone())
                .collect();
            assert_eq!(
                case.situation.validate(&actions),
                Ok(plan.cost()),
                "seed {}",
                case.seed
            );
        }
        assert!(
            rationale
                .links()
                .iter()
                .all(|link| link.to.is_none_or(|to| link.from < to))
        );
    }
    assert!(reordered > 20, "{reordered}");
}
