//! A problem for each request: grounding on demand, routes, building in slices, and switching.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::Poll;
use std::time::Duration;

use search_core::prelude::*;

type Tile = (i64, i64);

/// An open field, which counts the steps that it is asked about.
#[derive(Default)]
pub struct Field {
    asked: AtomicUsize,
}

impl Field {
    fn length(&self, _: &Tile, _: &Tile) -> i64 {
        self.asked.fetch_add(1, Relaxed);
        1
    }
}

fn around(&(x, y): &Tile) -> [Tile; 4] {
    [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]
}

ops! {
    mod orchard {
        type Spot = Tile;
        given field: Field;
        state { at: Spot; apple(Spot); apples: i64 = 0; }
        op walk(from: Spot, to: Spot in { around(from) }) {
            pre: at == from;
            set: at = to;
            cost: { field.length(from, to) };
        }
        op pick() { pre: apple(at); del: apple(at); set: apples += 1; }
    }
}

use orchard::Action::{Pick, Walk};

problem! {
    struct Harvest(field: &Arc<Field>, side: i64, me: Tile, fruit: &[Tile], wanted: i64) for orchard {
        given { field: field; }
        objects { Spot: (0..side).flat_map(|x| (0..side).map(move |y| (x, y))); }
        init: at = me, for spot in fruit { apple(spot) };
        goal: apples >= wanted;
    }
}

fn harvest(side: i64, me: Tile, fruit: &[Tile], wanted: i64) -> Harvest {
    Harvest::new(&Arc::default(), side, me, fruit, wanted).unwrap()
}

#[test]
fn a_near_goal_asks_only_about_its_surroundings() {
    let field = Arc::default();
    let problem = Harvest::new(&field, 100, (50, 50), &[(52, 51), (0, 0)], 1).unwrap();
    assert_eq!(problem.value(&problem.start(), orchard::apples()), Some(0));
    assert_eq!(field.asked.load(Relaxed), 0);
    let there = problem.with_goal(orchard::at().is((48, 50))).unwrap();
    assert_eq!(there.solve().unwrap().cost(), 2);
    let mut follower = Follower::new(&problem);
    assert!(follower.next_action(&problem.start()).unwrap().is_some());
    for planner in [Planner::optimal(), Planner::fast(), Planner::anytime()] {
        assert_eq!(planner.start(&problem).finish().unwrap().cost(), 4);
    }
    assert!(field.asked.load(Relaxed) < 2000, "{:?}", field.asked);
}

#[test]
fn a_search_branches_over_the_places_that_matter() {
    let corners = [(0, 39), (39, 39), (39, 0), (20, 0)];
    let problem = harvest(40, (0, 0), &corners, 4);
    let plan = problem.solve().unwrap();
    assert_eq!(problem.validate(plan.actions()), Ok(3 * 39 + 4));
    assert!(plan.stats().expanded < 100, "{:?}", plan.stats());
    assert!(problem.is_goal(plan.end()));

    let later = problem
        .starting_at(&plan.states()[5])
        .unwrap()
        .solve()
        .unwrap();
    assert_eq!(later.cost(), plan.cost() - 5);
    assert!(later.stats().expanded < 100, "{:?}", later.stats());
    assert_eq!(
        harvest(40, (0, 0), &corners, 5).solve(),
        Err(NoPlan::Unsolvable)
    );
}

#[test]
fn neither_slices_nor_grounding_change_the_plan() {
    let fruit = [(3, 9), (9, 3), (11, 11), (5, 5)];
    let whole = harvest(12, (0, 0), &fruit, 3).solve().unwrap();
    let mut building = Harvest::building(&Arc::default(), 12, (0, 0), &fruit, 3).unwrap();
    let slices = (1..).find(|_| building.advance(1).is_ready()).unwrap();
    assert!(slices > 5, "{slices}");
    let Poll::Ready(Ok(built)) = building.advance_for(Duration::ZERO) else {
        panic!("it has ended");
    };
    for problem in [built.clone(), built, harvest(12, (0, 0), &fruit, 3)] {
        let mut run = Planner::optimal().start(&problem);
        while run.advance(1).is_pending() {}
        let plan = run.finish().unwrap();
        assert_eq!(
            (plan.actions(), plan.stats()),
            (whole.actions(), whole.stats())
        );
    }
}

#[test]
fn a_run_grounds_in_its_own_slices() {
    let field = Arc::default();
    let problem = Harvest::new(&field, 30, (0, 0), &[(2, 1)], 1).unwrap();
    let mut run = Planner::blind().start(&problem);
    assert!(run.advance(1).is_pending());
    assert!(run.partial_plan().is_empty());
    assert!(field.asked.load(Relaxed) < 4 * 29 * 30);
    assert_eq!(run.finish().unwrap().cost(), 4);
    assert_eq!(field.asked.load(Relaxed), 4 * 29 * 30);
}

#[test]
fn a_grounding_that_fails_late_is_an_error_and_never_a_verdict() {
    let cancel = Cancel::new();
    let limits = Limits::new().cancel_on(&cancel);
    let problem = Harvest::new_within(&limits, &Arc::default(), 40, (0, 0), &[(1, 0)], 1).unwrap();
    cancel.cancel();
    let mut now = problem.start();
    problem.set(&mut now, orchard::apple((0, 0)), true).unwrap();
    assert!(problem.holds(&now, orchard::apple((0, 0))));
    let stopped = ProblemError::Stopped(Limit::Cancelled);
    assert_eq!(problem.starting_at(&now).unwrap_err(), stopped);
    assert_eq!(
        Planner::blind().run(&problem),
        Err(NoPlan::Stopped(Limit::Cancelled))
    );
    assert!(Planner::fast().why_not(&problem).is_err());
    assert!(
        problem
            .try_successors(&problem.start(), |_, _, _| {})
            .is_err()
    );
    let plan = problem.solve().unwrap();
    assert_eq!(problem.value(plan.end(), orchard::apples()), Some(1));
}

#[test]
fn building_gives_the_errors_of_new() {
    ops! { mod tank { type Pump = u8; state { fuel: i64; } op fill(_pump: Pump) { set: fuel += 1; } } }
    problem! { struct Dry(pumps: &[u8]) for tank { objects { Pump: pumps; } goal: fuel >= 2; } }

    assert_eq!(
        Dry::building(&[1, 1]).unwrap_err(),
        Dry::new(&[1, 1]).unwrap_err()
    );
    let unstated = Dry::building(&[1]).unwrap().finish().unwrap_err();
    assert!(matches!(unstated, ProblemError::Unstated { .. }));
    assert_eq!(unstated, Dry::new(&[1]).unwrap_err());
}

#[test]
fn a_follower_keeps_its_plan_in_a_fresh_problem_while_that_works() {
    let first = harvest(5, (0, 0), &[(2, 0)], 1);
    let mut follower = Follower::new(&first);
    let walk = |from, to| Ok(Some(Walk { from, to }));
    assert_eq!(follower.next_action(&first.start()), walk((0, 0), (1, 0)));
    for (side, me, fruit, action, searches) in [
        (6, (1, 0), [(2, 0), (5, 5)], walk((1, 0), (2, 0)), 1),
        (4, (2, 0), [(2, 0), (0, 1)], Ok(Some(Pick)), 1),
        (4, (2, 0), [(2, 1), (0, 3)], walk((2, 0), (2, 1)), 2),
    ] {
        let fresh = harvest(side, me, &fruit, 1);
        follower.switch_to(&fresh);
        assert_eq!(follower.next_action(&fresh.start()), action);
        assert_eq!(follower.searches(), searches);
    }
    assert_eq!(
        follower.next_action(&first.start()),
        Err(ProblemError::ForeignState.into())
    );
}

#[test]
fn a_search_goes_on_while_the_problem_is_renewed_each_frame() {
    let fresh = || harvest(30, (0, 0), &[(29, 29)], 1);
    let mut follower = Follower::new(&fresh());
    let is_done = |_: &usize| {
        let problem = fresh();
        follower.switch_to(&problem);
        follower
            .next_action_within(&problem.start(), Duration::ZERO)
            .is_ready()
    };
    assert!((0..500).find(is_done) > Some(2));
    assert_eq!((follower.remaining().len(), follower.searches()), (59, 1));
}

#[test]
fn several_goals_are_carried_over_by_their_objects() {
    let first = harvest(4, (0, 0), &[(0, 1)], 1);
    let visit = first.with_goal(orchard::at().is((3, 0))).unwrap();
    let mut follower = Follower::prioritized([visit, first]);
    // The tiles are numbered anew. Then the one to visit is gone, and more apples are wanted.
    for (side, goal, steps) in [(6, 0, 3), (3, 1, 4)] {
        let fresh = harvest(side, (0, 0), &[(0, 1), (0, 2)], 2);
        follower.switch_to(&fresh);
        follower.next_action(&fresh.start()).unwrap();
        assert_eq!(
            (follower.goal(), follower.remaining().len()),
            (Some(goal), steps)
        );
    }
}

#[test]
fn no_block_runs_for_a_step_that_is_out_of_reach() {
    ops! {
        mod stairs {
            type Floor = usize;
            state { lit(Floor); done; }
            op light(below: Floor, floor: Floor) { pre: lit(below), { below + 2 == *floor }; add: lit(floor); }
            op leave(floor: Floor) { pre: lit(floor); add: done; cost: { [Some(9), None, Some(1)][*floor].unwrap() }; }
        }
    }
    problem! { struct Climb for stairs { objects { Floor: 0..4; } init: lit(0); goal: done; } }

    assert_eq!(Climb::new().unwrap().solve().unwrap().cost(), 2);
}

#[test]
fn routes_are_found_in_pddl_too() {
    use search_core::pddl::{self, Source};

    let domain = "(define (domain mail) (:predicates (in ?r) (door ?r ?s) (letter ?r))
        (:action go :parameters (?r ?s) :precondition (and (in ?r) (door ?r ?s))
            :effect (and (not (in ?r)) (in ?s)))
        (:action take :parameters (?r) :precondition (and (in ?r) (letter ?r))
            :effect (not (letter ?r))))";
    let rooms: Vec<_> = (0..200).map(|room| format!("r{room}")).collect();
    let doors = (rooms.windows(2)).map(|it| format!("(door {0} {1}) (door {1} {0})", it[0], it[1]));
    let problem = format!(
        "(define (problem round) (:domain mail) (:objects {})
            (:init (in r50) (letter r20) (letter r90) (letter r199) {})
            (:goal (and (not (letter r20)) (not (letter r90)) (not (letter r199)))))",
        rooms.join(" "),
        doors.collect::<String>()
    );
    let instance = pddl::read(&Source::new("mail", domain), &Source::new("round", problem));
    let round = search_core::Situation::new(instance.unwrap()).unwrap();
    let plan = round.solve().unwrap();
    assert_eq!(round.validate(plan.actions()), Ok(30 + 179 + 3));
    assert!(plan.stats().expanded < 30, "{:?}", plan.stats());
}
