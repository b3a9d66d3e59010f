//! Damaged files give an error with a place, or a task that can be planned and written.

use super::awkward::{case_files, cases};
use super::*;

const FULL_DOMAIN: &str = "(define (domain d) (:requirements :adl) (:types a b - c)
    (:constants k - a) (:predicates (p ?x - c) (q ?x - (either a b) ?y) (r))
    (:functions (f ?x - c) (g) (total-cost) - number)
    (:derived (r) (exists (?x - a) (and (p ?x) (not (= ?x k)))))
    (:action act :parameters (?x - c ?y)
      :precondition (and (imply (r) (q ?x ?y)) (< (+ (g) 1) (* 2 (f ?x))))
      :effect (and (p ?x) (increase (g) 1) (increase (total-cost) (f ?x))
        (forall (?z - b) (when (or (p ?z) (r)) (not (q ?z ?y)))))))";
const FULL_PROBLEM: &str = "(define (problem p) (:domain d) (:objects m - a n - b)
    (:init (q n m) (= (f k) 2) (= (f m) 3) (= (f n) 4) (= (g) 0))
    (:goal (and (r) (forall (?x - b) (p ?x)))) (:metric minimize (total-cost)))";
const STRAYS: &str = "( ) () - ? : ; 0 -1 1.5 1e99 9223372036854775807 é \0 \r either object and \
    not = forall when increase total-cost :action :derived define [1] 3:";

fn mutated(text: &str, random: &mut fastrand::Rng) -> String {
    let spaced = text.replace('(', " ( ").replace(')', " ) ");
    let mut tokens: Vec<_> = spaced.split(' ').filter(|t| !t.is_empty()).collect();
    let strays: Vec<_> = STRAYS.split(' ').collect();
    for _ in 0..random.usize(1..3) {
        let (at, other) = (random.usize(..tokens.len()), random.usize(..tokens.len()));
        let (list, other_list) = (extent(&tokens, at), extent(&tokens, other));
        let replacement = match random.u8(..8) {
            0 => Vec::new(),
            1 | 2 => vec![strays[random.usize(..strays.len())]],
            3 => [&tokens[list.clone()], &tokens[list.clone()]].concat(),
            4 => [&["("], &tokens[list.clone()], &[")"]].concat(),
            _ => tokens[other_list].to_vec(),
        };
        tokens.splice(list, replacement);
        tokens.push("\n");
    }
    tokens.join(" ")
}

/// The token at `start`, or the whole list that it opens.
fn extent(tokens: &[&str], start: usize) -> std::ops::Range<usize> {
    let mut depth = 0;
    let length = tokens[start..].iter().position(|&token| {
        depth += i32::from(token == "(") - i32::from(token == ")");
        depth <= 0
    });
    start..start + length.unwrap_or(0) + 1
}

#[test]
fn mutated_tasks_never_panic() {
    let texts = |case| case_files(case).map(|path| std::fs::read_to_string(path).unwrap());
    let mut seeds: Vec<_> = cases().map(|(case, _)| texts(case)).collect();
    seeds.resize(
        2 * seeds.len(),
        [FULL_DOMAIN, FULL_PROBLEM].map(String::from),
    );
    let (mut refused, mut solved) = (0, 0);
    for seed in 0..4000 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut files = seeds[random.usize(..seeds.len())].clone();
        let file = &mut files[random.usize(..2)];
        *file = mutated(file, random);
        match read_files(&files[0], &files[1]).map(Situation::new) {
            Err(error) => refused += error.location().map(|_| 1).expect("a place"),
            Ok(Err(_)) => {}
            Ok(Ok(task)) => {
                let written = pddl::export(&task).unwrap();
                let reread = read_files(&written.domain, &written.problem);
                reread.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
                if let Ok(plan) = Planner::optimal().expansion_limit(200).run(&task) {
                    assert_eq!(
                        task.validate(plan.actions()),
                        Ok(plan.cost()),
                        "seed {seed}"
                    );
                    solved += 1;
                }
            }
        }
    }
    assert!(refused > 2000 && solved > 100, "{refused} and {solved}");
}

#[test]
fn mutated_plans_never_panic() {
    let instance = read(ROOMS, HOUSE).unwrap();
    let mut accepted = 0;
    for seed in 0..1000 {
        let plan = "0: (walk hall study) [1]\n1: (walk study attic) ; cost = 2";
        let plan = mutated(plan, &mut fastrand::Rng::with_seed(seed));
        match pddl::read_steps(&instance, &Source::new("plan", &plan)) {
            Ok(_) => accepted += u32::from(replay(&instance, &plan) == Ok(2)),
            Err(error) => assert!(error.location().is_some()),
        }
    }
    assert!((1..1000).contains(&accepted));
}
