//! Compares edited problems with freshly built ones, and sliced runs with unbroken ones.

use std::task::Poll;

use fastrand::Rng;

use super::brute_force::{StateGraph, all_bindings, all_steps};
use super::random_model::{literal, random_value, stated_atoms};
use super::{Case, cases, faulty_cases, recoveries};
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
    let (mut refused, mut regrounded, mut spared) = (0, 0, 0);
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
            let instance = case.instance.restated(now.1.entries(), goal.clone());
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
                    let is_open = |outcome: &Result<_, NoPlan>| match outcome {
                        Err(NoPlan::Invalid(fault)) => fault.to_string().contains("negative"),
                        other => matches!(other, Err(NoPlan::Stopped(_))),
                    };
                    let (ours, theirs) = (cost(&edited), cost(&fresh));
                    assert!(
                        is_open(&ours) || is_open(&theirs) || ours.ok() == theirs.ok(),
                        "seed {seed}"
                    );
                    copy = edited;
                }
                (Err(_), Err(_)) => refused += 1,
                // Which reads can be reached is an estimate, and an edited problem's may be finer.
                (Ok(_), Err(crate::ProblemError::Unstated { .. })) => spared += 1,
                (ours, theirs) => {
                    panic!("seed {seed}: {:?} but fresh {:?}", ours.err(), theirs.err())
                }
            }
            history.push(now);
        }
    }
    assert!(refused > 20 && regrounded > 20, "{refused} {regrounded}");
    assert!(spared <= super::seeds().count() / 2000, "{spared}");
}

/// Some edits of a problem that break a constraint, each as a problem of recovering from that.
pub(super) fn broken_starts(case: &Case) -> Vec<Case> {
    let (mut rng, mut broken) = (Rng::with_seed(case.seed), Vec::new());
    let mut now = (case.situation.start(), case.graph.states[0].clone());
    for _ in 0..8 {
        disturb(&mut rng, case, &mut now);
        let instance = case
            .instance
            .restated(now.1.entries(), case.instance.goal.clone());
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
            let situation = case.situation.recovering_from(&now.0).unwrap();
            broken.push(Case {
                instance,
                situation,
                graph,
                ..*case
            });
        }
    }
    broken
}

#[test]
fn recoveries_are_many_and_some_steps_would_worsen_them() {
    let repaired = recoveries()
        .iter()
        .filter(|case| case.graph.optimum().is_some());
    let has_harmful_step = |case: &&Case| {
        let (interpreter, start) = (Interpreter::new(&case.instance), &case.graph.states[0]);
        let mut outcomes = all_steps(&case.instance)
            .into_iter()
            .map(|step| interpreter.apply(start, &step));
        outcomes.any(|outcome| matches!(outcome, Err(StepError::Worsens { .. })))
    };
    assert!(repaired.count() > 5 && recoveries().iter().filter(has_harmful_step).count() > 5);
}

#[test]
fn what_was_planned_before_changes_no_plan() {
    for case in cases()
        .iter()
        .step_by(2)
        .chain(faulty_cases().iter().step_by(2))
    {
        let (seed, mut rng) = (case.seed, Rng::with_seed(case.seed));
        let atoms = [stated_atoms(&case.instance), derived_atoms(&case.instance)].concat();
        let used = Situation::new(case.instance.clone()).unwrap();
        let mut now = (case.situation.start(), case.graph.states[0].clone());
        for round in 0..6 {
            disturb(&mut rng, case, &mut now);
            let atom = rng.choice(&atoms).unwrap();
            let goal = match round % 2 {
                0 => case.instance.goal.clone(),
                _ => literal(atom, random_value(&mut rng, &case.instance, atom)),
            };
            let outcome = |problem: &Situation| {
                let mut state = problem.start();
                for atom in stated_atoms(&case.instance) {
                    now.0
                        .get(&atom)
                        .into_iter()
                        .for_each(|value| problem.write(&mut state, &atom, value).unwrap());
                }
                let problem = problem
                    .recovering_from(&state)?
                    .with_condition(goal.clone())?;
                let plans = [Planner::optimal(), Planner::fast()].map(|planner| {
                    planner
                        .expansion_limit(3000)
                        .run(&problem)
                        .map(Plan::into_actions)
                        .ok()
                });
                let task = &problem.goal.grounding.task;
                Ok::<_, ProblemError>((
                    plans,
                    format!("{:?}", (&task.vars, &task.ops, &task.rules)),
                ))
            };
            let unused = Situation::new(case.instance.clone()).unwrap();
            assert_eq!(outcome(&used), outcome(&unused), "seed {seed}");
        }
    }
}

#[test]
fn applying_and_reading_agree_with_the_interpreter_in_any_state() {
    for case in cases()
        .iter()
        .step_by(2)
        .chain(faulty_cases())
        .chain(recoveries())
    {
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
                Err(error) => {
                    let is_verdict = matches!(
                        error,
                        FollowError::NoPlan(NoPlan::Unsolvable | NoPlan::Invalid(_))
                    );
                    assert!(
                        is_verdict && Planner::blind().run(&here).is_err(),
                        "seed {seed}: {error}"
                    );
                    break;
                }
            }
        }
    }
    assert!(mended > 10, "{mended}");
}
