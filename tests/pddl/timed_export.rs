//! Every plan of a timed problem's export is a schedule of the problem.

use search_core::model::{Condition, Step, TimedStep};
use search_core::pddl::ErrorKind;

use super::*;

/// Checks here the planner's plan for the export, and random plans that are grown step by step.
/// Gives how many of those had steps that overlap.
fn overlapping_plans(problem: &Situation, horizon: u64) -> usize {
    let (own, export) = (problem.to_instance(), pddl::export(problem).unwrap());
    let files = format!("{}{}", export.domain, export.problem);
    let copy = read_files(&export.domain, &export.problem).unwrap_or_else(|e| panic!("{e}{files}"));
    let (judge, mut random) = (Interpreter::new(&copy), fastrand::Rng::with_seed(17));
    let copied = Situation::new(copy.clone()).unwrap();
    let planned =
        pddl::write_schedule(&copied, &Planner::fast().schedule(&copied).unwrap()).unwrap();
    let answer = pddl::read_schedule(problem, &Source::new("plan", &*planned)).unwrap();
    assert_eq!(
        problem.check_schedule(&answer).err(),
        None,
        "{planned}{files}"
    );
    let (unit, mut overlapping) = (copy.domain.ticks_per_unit(), 0);
    for _ in 0..40 {
        let mut steps = Vec::<TimedStep>::new();
        for _ in 0..60 {
            let operator = random.usize(..copy.domain.operators.len());
            let params = copy.domain.operators[operator].params.iter();
            let args = params.map(|param| random.choice(copy.bindings(param.extent)).unwrap());
            let step = Step {
                operator: operator as u32,
                args: args.collect(),
            };
            let start = random.u64(..horizon) * unit + random.u64(..3) * unit / 1000;
            let mut tries = (0..=3).map(|length| {
                let mut longer = steps.clone();
                longer.push(TimedStep::new(step.clone(), start, start + length * unit));
                longer.sort_by_key(|step| step.start);
                longer
            });
            let is_legal = |steps: &Vec<_>| {
                judge
                    .check_schedule(&judge.start(), steps, &Condition::TRUE)
                    .is_ok()
            };
            let Some(longer) = tries.find(is_legal) else {
                continue;
            };
            steps = longer;
            let Ok(there) = pddl::score_schedule(&copy, &steps) else {
                continue;
            };
            let plan = pddl::write_timed_steps(&copy, &steps);
            let read = pddl::read_timed_steps(&own, &Source::new("plan", &*plan)).unwrap();
            let here =
                pddl::score_schedule(&own, &read).unwrap_or_else(|e| panic!("{e}\n{plan}{files}"));
            assert!(
                (here.added.unwrap() - there.added.unwrap()).abs() < 0.01,
                "{plan}{files}"
            );
            overlapping += usize::from(steps.windows(2).any(|pair| pair[1].start < pair[0].end));
        }
    }
    overlapping
}

#[test]
fn plain_clauses_keep_their_constraints_and_deadlines() {
    ops! {
        mod yard {
            enum Van { Red, Blue }
            enum Bay { North, South, East }
            state { parked(Van): Bay; open; tip: i64 = 1; earned: i64 = 0; loaded(Van); idle(Van); hands: i64 = 3; }
            never crowded(bay: Bay): count(van: Van) { parked(van) == bay } > 1;

            op drive(van: Van, to: Bay) { uses: idle(van); set: parked(van) = to; duration: 1; cost: 2; }
            op load(van: Van) {
                pre: open, !loaded(van);
                uses: 2 of hands;
                add: loaded(van);
                set: earned += tip;
                duration: 2;
            }
            op unload(van: Van) { pre: loaded(van); del: loaded(van); }
        }
    }
    problem! {
        struct Shift for yard {
            init: parked(Red) = North, parked(Blue) = South, idle(Red), idle(Blue), open;
            events: at 3 { tip = 2 }, at 6 { !open }, at 7 { open };
            goal: loaded(Red) || loaded(Blue) by 5;
            prefer: parked(Red) == East worth 4;
        }
    }
    assert!(overlapping_plans(Shift::new().unwrap().situation(), 9) > 20);
}

#[test]
fn exact_moments_stand_beside_plain_clauses() {
    ops! {
        mod cellar {
            costs: f64;
            enum Lamp { Oil, Gas }
            state { lit(Lamp); fuse: i64 = 0; draught; noted; }
            derive bright: lit(Oil) || lit(Gas);
            never glare: lit(Oil), lit(Gas), noted;

            op burn(lamp: Lamp) {
                duration: 3;
                at_start { pre: !draught; add: lit(lamp); }
                at_end { del: lit(lamp); }
            }
            op mend() { pre: fuse < 3; during: bright; set: fuse += 1; duration: 2; }
            op note() { if bright { add: noted; } else { del: noted; } duration: 1; }
        }
    }
    problem! {
        struct Night for cellar {
            events: at 4.0 { draught }, at 5 { !draught };
            goal: !draught, fuse >= 1;
        }
    }
    assert!(overlapping_plans(Night::new().unwrap().situation(), 8) > 20);
}

#[test]
fn a_task_that_was_read_is_written_back() {
    let domain = "(:predicates (hot) (fired ?p)) (:functions (size ?p) (gas))
        (:action stoke :effect (hot))
        (:durative-action fire :parameters (?p) :duration (= ?duration (/ (size ?p) 1.5))
          :condition (over all (hot)) :effect (and (at end (fired ?p)) (at end (increase (gas) 0.5))))";
    let problem =
        "(:objects pot jug) (:goal (fired pot)) (:metric minimize (+ (gas) (* 2 (total-time))))
        (:init (= (size pot) 3) (= (size jug) 1.5) (= (gas) 0) (at 4 (not (hot))))";
    assert!(overlapping_plans(&task(domain, problem), 8) > 20);
}

#[test]
fn what_has_no_safe_form_is_refused() {
    ops! {
        mod dam {
            state { flood; open; }
            never spill: flood, open;
            op lift() { add: open; duration: 1; }
        }
    }
    problem! { struct Storm for dam { events: at 3 { flood }; } }
    let error = pddl::export(&Storm::new().unwrap()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(
        error
            .message()
            .ends_with("an event that bears on `never spill`")
    );
}
