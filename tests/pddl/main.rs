//! PDDL in and out, and the interpreter that validates plans.

mod alone;
mod awkward;
mod decimals;
mod durative;
mod errors;
mod export;
mod features;
mod interpreter;
mod limits;
mod metrics;
mod mutate;
mod mutations;
mod plans;
mod preferences;
mod scaling;
mod self_overlap;
mod simultaneous;
mod timed_export;

use search_core::Situation;
use search_core::model::Instance;
use search_core::model::eval::{CheckError, Interpreter};
use search_core::pddl::{self, Source};
use search_core::prelude::*;

/// Reads the sections of a domain `d` and of a problem for it.
fn read(domain: &str, problem: &str) -> Result<Instance, pddl::Error> {
    read_files(
        &format!("(define (domain d) {domain})"),
        &format!("(define (problem p) (:domain d) {problem})"),
    )
}

fn read_files(domain: &str, problem: &str) -> Result<Instance, pddl::Error> {
    let domain = Source::new("domain.pddl", domain);
    pddl::read(&domain, &Source::new("problem.pddl", problem))
}

/// The least cost of a plan, which the validator must confirm, or `None` if there is no plan.
fn cheapest(problem: &impl Planning) -> Option<u64> {
    match problem.solve() {
        Ok(plan) => {
            assert_eq!(problem.validate(plan.actions()), Ok(plan.cost()));
            Some(plan.cost())
        }
        Err(NoPlan::Unsolvable) => None,
        Err(other) => panic!("{other}"),
    }
}

fn solve(domain: &str, problem: &str) -> Option<u64> {
    cheapest(&task(domain, problem))
}

/// The score of the best plan, or `None` if there is no plan.
fn best(task: &Situation) -> Option<pddl::Score> {
    match task.solve() {
        Ok(plan) => Some(score(task, &plan)),
        Err(NoPlan::Unsolvable) => None,
        Err(other) => panic!("{other}"),
    }
}

fn score(task: &Situation, plan: &search_core::search::PlanFor<Situation>) -> pddl::Score {
    let steps: Vec<_> = plan.iter().map(|action| action.step().clone()).collect();
    pddl::score(task.instance(), &steps).unwrap()
}

fn task(domain: &str, problem: &str) -> Situation {
    Situation::new(read(domain, problem).unwrap()).unwrap()
}

fn replay(instance: &Instance, plan: &str) -> Result<u64, CheckError> {
    let steps = pddl::read_steps(instance, &Source::new("plan", plan)).unwrap();
    let interpreter = Interpreter::new(instance);
    interpreter.validate(&interpreter.start(), &steps, &instance.goal)
}

/// The verdict on a plan for the sections of a domain and of a problem.
fn judged(domain: &str, problem: &str, plan: &str) -> pddl::Validation {
    let domain = Source::new("domain.pddl", format!("(define (domain d) {domain})"));
    let problem = Source::new("problem.pddl", format!("(define (problem p) {problem})"));
    pddl::validate(&domain, &problem, &Source::new("plan", plan)).unwrap()
}

const ROOMS: &str = "(:types room box)
    (:predicates (in ?r - room) (door ?a ?b - room))
    (:functions (width ?r - room))
    (:action walk :parameters (?a ?b - room)
      :precondition (and (in ?a) (door ?a ?b))
      :effect (and (not (in ?a)) (in ?b)))";
const HOUSE: &str = "(:objects hall study attic - room crate - box)
    (:init (in hall) (door hall study) (door study attic))
    (:goal (in attic))";
