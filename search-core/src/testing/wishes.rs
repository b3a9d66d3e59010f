//! Random problems with wishes, and the planners on them against brute force.

use std::sync::LazyLock;

use fastrand::Rng;

use super::brute_force::{StateGraph, all_bindings};
use super::random_model::{literal, random_value, stated_atoms};
use super::random_round::random_round;
use super::{Case, cases, endless_cases, faulty_cases, recoveries};
use crate::model::eval::Interpreter;
use crate::model::{
    Arithmetic, Atom, Comparison, Condition, Extent, GroundAtom, Number, SymbolKind, Value, Wish,
};
use crate::prelude::*;

fn random_condition(rng: &mut Rng, case: &Case, depth: u32) -> Condition {
    let (instance, domain) = (&case.instance, &case.instance.domain);
    let atoms = stated_atoms(instance);
    let Some(atom) = rng.choice(&atoms) else {
        return Condition::TRUE;
    };
    let parts = |rng: &mut Rng| (0..2).map(|_| random_condition(rng, case, 0)).collect();
    match rng.u32(..8 + 4 * depth) {
        0 if let Some(rule) = rng.choice(&domain.rules) => {
            let extents = domain.symbol(rule.symbol).params.iter().copied();
            let args = rng.choice(all_bindings(instance, extents.map(Extent::Objects)));
            let (symbol, always) = (rule.symbol, Condition::TRUE);
            args.map_or(always, |args| {
                Condition::Fact(Atom::from(&GroundAtom { symbol, args }))
            })
        }
        // It has no value where the number is 0.
        1 if domain.symbol(atom.symbol).kind == SymbolKind::Number => {
            let (six, number) = (Number::Constant(6), Number::State(atom.into()));
            let share = Number::binary(Arithmetic::Divide, six, number);
            Condition::Compare(
                Comparison::AtLeast,
                share.into(),
                Number::Constant(3).into(),
            )
        }
        8 | 9 => Condition::And(parts(rng)),
        10 => Condition::Or(parts(rng)),
        11 => !random_condition(rng, case, 0),
        _ => {
            let known = rng.choice(&case.graph.states).and_then(|it| it.get(atom));
            literal(
                atom,
                known.unwrap_or_else(|| random_value(rng, instance, atom)),
            )
        }
    }
}

/// The same problem with some wishes, and half of the time with no goal.
fn wishful(case: &Case) -> Option<Case> {
    let (mut rng, mut instance) = (Rng::with_seed(case.seed), case.instance.clone());
    for _ in 0..rng.u32(1..7) {
        let (condition, worth) = (random_condition(&mut rng, case, 1), rng.i64(0..12));
        instance
            .wishes
            .push(Wish::new(condition, Value::Number(worth)));
    }
    if rng.bool() {
        instance.goal = Condition::TRUE;
    }
    restated(case, instance)
}

/// A case with the goal and the wishes of `instance`.
fn restated(case: &Case, instance: crate::model::Instance) -> Option<Case> {
    let situation = case.situation.with_condition(instance.goal.clone()).ok()?;
    let situation = situation.wishing(&instance.wishes).ok()?;

    let (interpreter, graph) = (Interpreter::new(&instance), &case.graph);
    let stop = |state| interpreter.validate(state, &[], &instance.goal).ok();
    let mut distances: Vec<_> = graph.states.iter().map(stop).collect();
    let mut has_fallen = true;
    while std::mem::take(&mut has_fallen) {
        for (from, moves) in graph.moves.iter().enumerate().rev() {
            let onward = moves
                .iter()
                .filter_map(|&(_, to, cost)| distances[to]?.checked_add(cost));
            let least = onward.chain(distances[from]).min();
            has_fallen |= std::mem::replace(&mut distances[from], least) != least;
        }
    }
    let graph = StateGraph {
        states: graph.states.clone(),
        moves: graph.moves.clone(),
        distances,
        ..*graph
    };
    Some(Case {
        seed: case.seed,
        instance,
        situation,
        graph,
    })
}

/// Problems of every kind, with wishes.
pub(crate) fn wishful_cases() -> &'static [Case] {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let finite = endless_cases().iter().filter(|case| case.graph.is_whole);
        let all = cases().iter().chain(faulty_cases()).chain(recoveries());
        let rounds = super::seeds().step_by(8).filter_map(random_round);
        let rounds = rounds.filter_map(|case| restated(&case, case.instance.clone()));
        all.chain(finite)
            .step_by(2)
            .filter_map(wishful)
            .chain(rounds)
            .collect()
    });
    &CASES
}

#[test]
fn many_cases_trade_steps_against_wishes() {
    let trades = |case: &&Case| {
        let plan = case.situation.solve();
        plan.is_ok_and(|plan| {
            let missed = |state| case.situation.missed(state).len();
            (1..missed(plan.start())).contains(&missed(plan.end()))
        })
    };
    let count = wishful_cases().iter().filter(trades).count();
    assert!(count > super::seeds().count() / 16, "{count}");
}

#[test]
fn planners_weigh_wishes_as_brute_force_does() {
    for case in wishful_cases() {
        for planner in [Planner::optimal(), Planner::blind(), Planner::anytime()] {
            let result = planner.run(&case.situation);
            if let Ok(plan) = &result {
                case.demand_no_padding(plan);
                let checked = case.situation.check(plan.start(), plan.actions());
                assert_eq!(checked, Ok(plan.cost()), "seed {}", case.seed);
            }
            case.judge(result, true);
        }
        case.judge(Planner::fast().run(&case.situation), false);
        let means_ends = Planner::means_ends().expansion_limit(20_000);
        if let Ok(plan) = means_ends.run(&case.situation) {
            case.judge(Ok(plan), false);
        }
    }
}

#[test]
fn a_follower_stops_only_where_no_plan_beats_stopping() {
    let sound = |case: &&Case| !case.graph.faulty && case.graph.optimum().is_some();
    let follow = |case: &Case, mut follower: Follower<crate::Situation>| {
        let (problem, mut taken) = (&case.situation, Vec::new());
        let mut now = problem.start();
        while let Some(action) = follower.next_action(&now).unwrap() {
            now = problem.apply(&now, &action).unwrap();
            taken.push(action);
            assert!(taken.len() <= case.graph.states.len(), "seed {}", case.seed);
        }
        Some(problem.validate(&taken).unwrap())
    };
    // By default its work is bounded, so once in a while it acts before it has the cheapest plan.
    let mut hurried = 0;
    for case in wishful_cases().iter().filter(sound) {
        let follower = || Follower::new(&case.situation);
        if follow(case, follower()) != case.graph.optimum() {
            let cost = follow(case, follower().planner(Planner::optimal()));
            assert_eq!(cost, case.graph.optimum(), "seed {}", case.seed);
            hurried += 1;
        }
    }
    assert!(hurried <= wishful_cases().len() / 1000, "{hurried}");
}
