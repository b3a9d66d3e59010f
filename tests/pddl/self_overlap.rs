//! Proofs about durative actions that nothing keeps from overlapping themselves.

use search_core::Situation;
use search_core::prelude::*;

use super::read;

/// The proved least makespan, without the separations between happenings.
fn least(domain: &str, problem: &str) -> Result<u64, NoPlan> {
    let task = Situation::new(read(domain, problem).unwrap()).unwrap();
    let schedule = task.schedule()?;
    assert_eq!(task.check_schedule(&schedule), Ok(schedule.cost()));
    Ok(schedule.makespan() / 1_000_000)
}

#[test]
fn copies_that_restore_a_fact_count_where_it_is_used_up_meanwhile() {
    let domain = "(:predicates (full)) (:functions (cups))
        (:durative-action brew :parameters () :duration (= ?duration 10)
          :condition (and) :effect (at end (full)))
        (:action drink :parameters () :precondition (full)
          :effect (and (not (full)) (increase (cups) 1)))";
    for cups in [1, 4] {
        let problem = format!("(:init (= (cups) 0)) (:goal (>= (cups) {cups}))");
        // All can be brewed at once, which is more than the search tries for four.
        match least(domain, &problem) {
            Err(NoPlan::GaveUp) if cups == 4 => {}
            outcome => assert_eq!(outcome, Ok(10), "{cups} cups"),
        }
    }
}

const LAUNDRY: &str = "(:predicates (dirty) (clean) (open)) (:functions (soap) (dose))
    (:durative-action top-up :parameters () :duration (= ?duration 5)
      :condition (at start (<= (soap) 2)) :effect (at end (increase (soap) 5)))
    (:durative-action wash :parameters () :duration (= ?duration 20)
      :condition (and (at start (dirty)) (at start (open)) (at start (>= (soap) (dose))))
      :effect (and (at start (not (dirty))) (at end (clean))))";

#[test]
fn copies_that_add_to_a_number_are_tried_only_as_far_as_they_could_help() {
    let wash = |dose: u32, door: &str| {
        let init = format!("(:init (dirty) (= (soap) 1) (= (dose) {dose}) {door})");
        least(LAUNDRY, &format!("{init} (:goal (clean))"))
    };
    assert_eq!(wash(1, "(at 2 (open))"), Ok(22));
    assert_eq!(wash(6, "(open)"), Ok(25));
    assert_eq!(wash(16, "(open)"), Ok(25));
    assert_eq!(
        wash(6, "(open) (at 4 (not (open)))"),
        Err(NoPlan::Unsolvable)
    );
    // Four at once would do it.
    assert_eq!(wash(21, "(open)"), Err(NoPlan::GaveUp));
}
