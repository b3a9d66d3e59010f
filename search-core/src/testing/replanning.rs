//! Compares edited problems with freshly built ones, and sliced runs with unbroken ones.

use std::task::Poll;

use fastrand::Rng;

use super::brute_force::{StateGraph, all_bindings, all_steps};
use super::random_model::{literal, random_value, stated_atoms};
use super::{Case, cases, faulty_cases};
use crate::Situation;
use crate::model::eval::{Interpreter, Snapshot};
use crate::model::{Condition, Extent, GroundAtom, Instance, SymbolKind, Value};
use crate::prelude::*;

fn derived_atoms(instance: &Instance) -> Vec<GroundAtom> {
    let symbols = instance
        .domain
        .symbols
        .iter()
        .zip(0..)
        .filter(|(symbol, _)| symbol.kind == SymbolKind::Derived);
    let atoms = symbols.flat_map(|(declared, symbol)| {
        let bindings = all_bindings(
            instance,
            declared.params.iter().map(|&ty| Extent::Objects(ty)),
        );
        bindings
            .into_iter()
            .map(move |args| GroundAtom { symbol, args })
    });
    atoms.collect()
}

/// Edits any atoms at all, in a state and in its plain twin.
fn disturb(rng: &mut Rng, case: &Case, (state, twin): &mut (State, Snapshot)) {
    let atoms = stated_atoms(&case.instance);
    for _ in 0..rng.u32(1..=3) {
        let atom = rng.choice(&atoms).unwrap();
        let value = random_value(rng, &case.instance, atom);
        case.situation.write(state, atom, value).unwrap();
        twin.set(atom.clone(), value);
        assert_eq!(state.get(atom), Some(value));
    }
    assert_eq!(state.entries(), twin.entries(), "seed {}", case.seed);
}

#[test]
fn an_edited_problem_has_the_verdict_and_cost_of_a_fresh_one() {
    let (mut refused, mut regrounded) = (0, 0);
    for case in cases().iter().step_by(2).chain(faulty_cases()) {
        let (seed, mut rng) = (case.seed, Rng::with_seed(case.seed));
        let atoms = [stated_atoms(&case.instance), derived_atoms(&case.instance)].concat();
        let mut history = vec![(case.situation.start(), case.graph.states[0].clone())];
        let mut copy = case.situation.clone();
        for _ in 0..5 {
            // Old states must keep their meaning as the layout grows.
            let mut now = rng.choice(&history).unwrap().clone();
            disturb(&mut rng, case, &mut now);
            let mut part = || {
                let atom = rng.choice(&atoms).unwrap();
                literal(atom, random_value(&mut rng, &case.instance, atom))
            };
            let goal = Condition::And(vec![part(), part()]);
            let instance = Instance {
                init: now.1.entries(),
                goal: goal.clone(),
                ..case.instance.clone()
            };
            let edited = copy
                .with_condition(Condition::TRUE)
                .and_then(|open| open.starting_at(&now.0)?.with_condition(goal));
            match (edited, Situation::new(instance)) {
                (Ok(edited), Ok(fresh)) => {
                    regrounded += usize::from(edited.step_count() != case.situation.step_count());
                    let cost = |problem: &Situation| {
                        Planner::optimal()
                            .expansion_limit(3000)
                            .run(problem)
                            .map(|plan| plan.cost())
                    };
                    match (cost(&edited), cost(&fresh)) {
                        (Err(NoPlan::Invalid(_) | NoPlan::Stopped(_)), _)
                        | (_, Err(NoPlan::Invalid(_) | NoPlan::Stopped(_))) => {}
                        (ours, theirs) => assert_eq!(ours, theirs, "seed {seed}"),
                    }
                    copy = edited;
                }
                (Err(_), Err(_)) => refused += 1,
                // A grounding that served an earlier goal still computes that goal's derived facts.
                (Err(ProblemError::Unevaluable { place, reason }), Ok(_))
                    if place == "a derived fact" && reason.contains("overflows") => {}
                (ours, theirs) => {
                    panic!("seed {seed}: {:?} but fresh {:?}", ours.err(), theirs.err())
                }
            }
            history.push(now);
        }
    }
    assert!(refused > 20 && regrounded > 20, "{refused} {regrounded}");
}

#[test]
fn recovering_agrees_with_brute_force() {
    let mut repaired = 0;
    for case in cases()
        .iter()
        .filter(|case| !case.instance.domain.constraints.is_empty())
    {
        let mut rng = Rng::with_seed(case.seed);
        let mut now = (case.situation.start(), case.graph.states[0].clone());
        for _ in 0..8 {
            disturb(&mut rng, case, &mut now);
            let instance = Instance {
                init: now.1.entries(),
                ..case.instance.clone()
            };
            let is_broken = !Interpreter::new(&instance)
                .violations(&now.1)
                .unwrap()
                .is_empty();
            assert_eq!(
                case.situation.starting_at(&now.0).is_err(),
                is_broken,
                "seed {}",
                case.seed
            );
            if is_broken && let Some(graph) = StateGraph::explore(&instance) {
                repaired += usize::from(graph.optimum().is_some());
                let situation = case.situation.recovering_from(&now.0).unwrap();
                let edited = Case {
                    instance,
                    situation,
                    graph,
                    ..*case
                };
                edited.judge(edited.situation.solve(), true);
                edited.judge(Planner::fast().run(&edited.situation), false);
                edited.judge(Search::uniform_cost().run(&edited.situation), true);
            }
        }
    }
    assert!(repaired > 5, "{repaired}");
}

#[test]
fn applying_and_reading_agree_with_the_interpreter_in_any_state() {
    for case in cases().iter().step_by(2).chain(faulty_cases()) {
        let (seed, mut rng) = (case.seed, Rng::with_seed(case.seed));
        let (interpreter, steps) = (Interpreter::new(&case.instance), all_steps(&case.instance));
        let mut now = (case.situation.start(), case.graph.states[0].clone());
        for _ in 0..4 {
            disturb(&mut rng, case, &mut now);
            for atom in derived_atoms(&case.instance).iter().take(4) {
                if let Ok(holds) = interpreter.holds(&now.1, &Condition::Fact(atom.into())) {
                    assert_eq!(now.0.get(atom), Some(Value::Truth(holds)), "seed {seed}");
                }
            }
            for _ in 0..6 {
                let step = rng.choice(&steps).unwrap();
                let ours = case
                    .situation
                    .apply(&now.0, &case.situation.action(step.into()));
                match (ours, interpreter.apply(&now.1, step)) {
                    (Ok(next), Ok((twin, _))) => now = (next, twin),
                    // An error in a constraint that the step cannot affect is not the step's.
                    (Ok(_), Err(_)) if interpreter.violations(&now.1).is_err() => {}
                    (ours, theirs) => assert_eq!(ours.err(), theirs.err(), "seed {seed}"),
                }
                assert_eq!(now.0.snapshot(), now.1, "seed {seed}");
            }
        }
    }
}

#[test]
fn a_sliced_run_gives_the_plan_of_an_unbroken_one() {
    for case in cases() {
        for planner in [Planner::optimal(), Planner::fast(), Planner::anytime()] {
            let mut run = planner.start(&case.situation);
            let sliced = loop {
                match run.advance(1) {
                    Poll::Ready(result) => break result,
                    Poll::Pending => {
                        assert_eq!(run.partial_plan().states()[0], case.situation.start())
                    }
                }
            };
            assert_eq!(sliced, planner.run(&case.situation), "seed {}", case.seed);
        }
    }
}

#[test]
fn a_follower_reaches_the_goal_whenever_it_can_be_reached() {
    let mut mended = 0;
    for case in cases().iter().filter(|case| case.graph.optimum() > Some(0)) {
        let (seed, mut rng) = (case.seed, Rng::with_seed(case.seed));
        let mut follower = Follower::new(&case.situation);
        let mut now = (case.situation.start(), case.graph.states[0].clone());
        for tick in 0.. {
            assert!(tick < 200, "seed {seed}");
            let (searches, is_disturbed) = (follower.searches(), (1..4).contains(&tick));
            if is_disturbed {
                disturb(&mut rng, case, &mut now);
            }
            let here = case.situation.recovering_from(&now.0).unwrap();
            match follower.next_action(&now.0) {
                Ok(Some(action)) => {
                    assert!(here.validate(follower.remaining()).is_ok(), "seed {seed}");
                    assert!(
                        tick == 0 || is_disturbed || follower.searches() == searches,
                        "seed {seed}"
                    );
                    mended += usize::from(is_disturbed && follower.searches() == searches);
                    now.0 = here.apply(&now.0, &action).unwrap();
                    now.1 = now.0.snapshot();
                }
                Ok(None) => {
                    assert_eq!(here.validate(&[]), Ok(0), "seed {seed}");
                    break;
                }
                // An edit can lead to steps whose writes clash, which only some searches meet.
                Err(FollowError::NoPlan(NoPlan::Invalid(fault)))
                    if fault.to_string().contains("disagree") =>
                {
                    break;
                }
                Err(error) => {
                    assert_eq!(
                        Err(error),
                        Planner::blind().run(&here).map_err(FollowError::from),
                        "seed {seed}"
                    );
                    break;
                }
            }
        }
    }
    assert!(mended > 10, "{mended}");
}
