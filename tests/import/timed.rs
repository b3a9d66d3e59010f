//! A durative domain as robotics users write it, with its problem from Rust data.

use search_core::pddl::{self, Source, Verdict};
use search_core::prelude::*;

use crate::Outcome;

ops! { pub mod factory from "tests/import/files/factory.pddl"; }

use factory::{Action, Room};

const DOORS: [(&str, &str, f64); 2] = [("dock", "hall", 7.0), ("hall", "lab", 5.0)];

problem! {
    struct Shift(robots: &[(&str, f64)], orders: &[(&str, &str, &str)], opens: f64) for factory {
        objects {
            Robot: robots.iter().map(|robot| robot.0);
            Piece: orders.iter().map(|order| order.0);
            Room: ["dock", "hall", "lab"];
        }
        init: for (robot, charge) in robots { robot_at(robot, "dock"), free(robot), battery(robot) = charge, speed(robot) = 2 },
              for (a, b, length) in DOORS { connected(a, b), connected(b, a), distance(a, b) = length, distance(b, a) = length },
              for (piece, from, _) in orders { piece_at(piece, from) };
        events: at opens { charger("dock") };
        goal: for (piece, _, to) in orders { piece_at(piece, to) };
    }
}

#[test]
fn rust_data_gives_the_schedule_that_a_file_would() -> Outcome {
    let shift = Shift::new(&[("r1", 3.25)], &[("gear", "dock", "hall")], 1.5)?;
    let schedule = Planner::fast().schedule(&shift)?;
    // The battery is a quarter short, so the robot waits for the charger.
    assert!(schedule.makespan() > 1.5 + 20.0 + 3.5 + 3.0, "{schedule}");
    assert_eq!(shift.check_schedule(&schedule)?, schedule.makespan());

    let problem = "(define (problem p) (:objects r1 - robot gear - piece dock hall lab - room)
        (:init (robot_at r1 dock) (free r1) (= (battery r1) 3.25) (= (speed r1) 2) (piece_at gear dock)
          (connected dock hall) (connected hall dock) (= (distance dock hall) 7) (= (distance hall dock) 7)
          (connected lab hall) (connected hall lab) (= (distance lab hall) 5) (= (distance hall lab) 5)
          (at 1.5 (charger dock)))
        (:goal (piece_at gear hall)))";
    let (domain, problem) = (
        Source::open("tests/import/files/factory.pddl")?,
        Source::new("p", problem),
    );
    let plan = Source::new("plan", pddl::write_schedule(&shift, &schedule)?);
    let verdict = pddl::validate(&domain, &problem, &plan)?.verdict;
    assert!(matches!(verdict, Verdict::Valid { .. }), "{verdict:?}");
    let from_file = factory::Problem::read(&problem)?;
    assert_eq!(
        Planner::fast().schedule(&from_file)?.makespan(),
        schedule.makespan()
    );
    Ok(())
}

#[test]
fn a_charge_that_could_overlap_itself_for_nothing_leaves_the_proof_whole() -> Outcome {
    let shift = Shift::new(&[("r1", 3.25)], &[("gear", "dock", "hall")], 1.5)?;
    let least = 1.5 + 20.0 + 3.5 + 3.0;
    assert!((least..least + 0.005).contains(&shift.schedule()?.makespan()));
    Ok(())
}

#[test]
fn a_dispatcher_carries_it_out_in_typed_steps() -> Outcome {
    let orders = [("gear", "dock", "lab"), ("bolt", "hall", "dock")];
    let shift = Shift::new(&[("r1", 87.5), ("r2", 4.5)], &orders, 0.0)?;
    let mut dispatcher = Dispatcher::new(&shift);
    dispatcher.edit(|shift, now| shift.set_value(now, factory::battery("r1"), 60.5))?;
    let (mut now, mut running, mut placed) = (0.0, Vec::new(), Vec::new());
    while !dispatcher.is_done() {
        for (ticket, action) in dispatcher.ready(now)? {
            let seconds = match action {
                Action::Move { .. } => 4.0,
                Action::Pick { .. } => 3.0,
                Action::Place { p, x, .. } => {
                    placed.push((p, x));
                    2.5
                }
                Action::Charge { .. } => 20.0,
            };
            running.push((now + seconds, ticket));
        }
        let times = running
            .iter()
            .map(|step| step.0)
            .chain(dispatcher.wake_at());
        now = times
            .reduce(f64::min)
            .ok_or("nothing is left to wait for")?;
        for (_, ticket) in running.extract_if(.., |step| step.0 <= now) {
            dispatcher.finished(ticket);
        }
    }
    let end = dispatcher.state();
    for (piece, _, to) in orders {
        assert!(placed.contains(&(piece.into(), Room::from(to))));
        assert!(shift.facts(&end).contains(&factory::piece_at(piece, to)));
    }
    assert!(shift.value(&end, factory::battery("r1")) <= Some(60.5));
    Ok(())
}

#[test]
fn a_deadline_is_refused() {
    problem! { struct Rush for factory { objects { Robot: ["r"]; } init: free("r"); goal: free("r") by 5; } }
    assert!(
        Rush::new()
            .unwrap_err()
            .to_string()
            .contains("no deadlines")
    );
}
