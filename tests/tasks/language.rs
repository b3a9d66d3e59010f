use std::task::Poll;

use search_core::prelude::*;
use search_core::{Node, Obstacle};

use crate::life::life::{Action, Method, Place::*, Task};
use crate::life::{Evening, life, names};

fn planners() -> [Planner; 5] {
    [
        Planner::optimal(),
        Planner::blind(),
        Planner::fast(),
        Planner::anytime(),
        Planner::in_order(),
    ]
}

#[test]
fn solve_is_cheapest_and_in_order_is_first() {
    let evening = Evening::new(true, 9).unwrap();
    let cheapest = evening.solve().unwrap();
    assert_eq!(
        names(cheapest.actions()),
        "walk(Home, Market) buy eat walk(Market, Home)"
    );
    assert_eq!(cheapest.cost(), 4);
    assert_eq!(evening.value(cheapest.end(), life::coins()), Some(4));
    assert_eq!(cheapest.states().len(), 5);
    assert_eq!(cheapest.states().last(), Some(cheapest.end()));
    let first = Planner::in_order().run(&evening).unwrap();
    assert_eq!(
        names(first.actions()),
        "walk(Home, Forest) hunt walk(Forest, Home) cook eat"
    );
    assert_eq!(evening.validate(first.actions()), Ok(7));
}

#[test]
fn the_tree_is_typed_and_prints_as_an_outline() {
    let evening = Evening::new(false, 9).unwrap();
    let tree = evening.tree(&evening.solve().unwrap());
    let outline = "dine: by_buying(Market)
  go(Market): step(Home)
    walk(Home, Market)
  achieve meal
    buy
  eat
go(Home): step(Market)
  walk(Market, Home)";
    assert_eq!(tree.to_string(), outline);
    assert_eq!(
        tree.nodes()[0],
        (0, Node::Task(Task::Dine, Method::ByBuying { shop: Market }))
    );
    assert_eq!(tree.nodes()[4], (2, Node::Step(Action::Buy)));
    assert_eq!(
        format!("{:?}", tree.tasks().nth(1).unwrap()),
        "Go { to: Market }"
    );
}

#[test]
fn tasks_can_be_set_later_and_last_through_other_changes() {
    let evening = Evening::new(false, 9).unwrap();
    let errand = evening
        .with_tasks([Task::Go { to: Forest }, Task::Go { to: Market }])
        .unwrap();
    assert_eq!(errand.solve().unwrap().len(), 2);
    let mut state = errand.start();
    errand.set_value(&mut state, life::at(), Forest).unwrap();
    assert_eq!(
        errand.starting_at(&state).unwrap().solve().unwrap().len(),
        1
    );
    assert_eq!(
        errand.with_goal(life::fed()).unwrap().solve(),
        Err(NoPlan::Unsolvable)
    );
    assert!(evening.with_tasks([]).unwrap().solve().unwrap().is_empty());
}

#[test]
fn a_problem_without_tasks_ignores_them() {
    problem! { struct Free for life { init: at = Market, sells_food(Market), coins = 5; goal: meal; } }
    let free = Free::new().unwrap();
    let plan = Planner::in_order().run(&free).unwrap();
    assert_eq!(
        (plan.actions(), plan.decomposition()),
        (&[Action::Buy][..], None)
    );
    assert_eq!(free.tree(&plan).to_string(), "buy");
}

#[test]
fn checking_actions_asks_for_a_decomposition() {
    let evening = Evening::new(false, 9).unwrap();
    let plan = evening.solve().unwrap();
    assert_eq!(evening.restore(plan.actions().to_vec()), Ok(plan.clone()));
    assert!(matches!(
        evening.validate(&plan.actions()[..3]),
        Err(CheckError::Undecomposed { .. })
    ));
    assert!(matches!(
        evening.validate(&[Action::Eat]),
        Err(CheckError::Step { index: 0, .. })
    ));
    let rationale = evening.why_this(plan.actions()).unwrap().to_string();
    assert!(
        rationale.contains("buy gives `meal` to step 3"),
        "{rationale}"
    );
}

#[test]
fn slices_give_the_same_plan_and_limits_hold() {
    let evening = Evening::new(true, 9).unwrap();
    for planner in planners() {
        let mut run = planner.start(&evening);
        let sliced = loop {
            if let Poll::Ready(result) = run.advance(1) {
                break result;
            }
            assert!(run.best().is_some() || run.partial_plan().is_empty());
        };
        assert_eq!(sliced, planner.run(&evening));
        assert_eq!(
            planner.expansion_limit(1).run(&evening),
            Err(NoPlan::Stopped(Limit::Expansions))
        );
    }
    let mut plans = Planner::anytime().plans(&evening);
    assert_eq!(plans.by_ref().last().map(|plan| plan.cost()), Some(4));
    assert_eq!(plans.ending(), Some(&Ending::Exhausted));
    assert!(matches!(
        Planner::means_ends().run(&evening),
        Err(NoPlan::Invalid(_))
    ));
}

#[test]
fn why_not_names_the_task_its_methods_and_their_conditions() {
    let why = Evening::new(false, 2).unwrap().why_not().unwrap();
    let expected = "`dine` cannot be done:
  `by_hunting` needs `has_bow`
  `by_buying(Market)` stops, since no steps achieve `meal`";
    assert_eq!(why.to_string(), expected);
    let evening = Evening::new(false, 9).unwrap();
    assert_eq!(evening.why_not(), None);
    let greedy = evening.with_goal(life::meat()).unwrap();
    assert_eq!(
        greedy.why_not(),
        Some(WhyNot::Stuck(Obstacle::Goal("meat".to_owned())))
    );
}

#[test]
fn wishes_count_towards_the_cost() {
    let evening = Evening::new(true, 9).unwrap();
    let thrifty = evening
        .with_wishes([(life::coins().at_least(9), 10)])
        .unwrap();
    for planner in [Planner::optimal(), Planner::fast()] {
        assert_eq!(planner.run(&thrifty).unwrap().cost(), 7);
    }
    let poor = Evening::new(false, 9)
        .unwrap()
        .with_wishes([(life::coins().at_least(9), 10)]);
    assert_eq!(Planner::in_order().run(&poor.unwrap()).unwrap().cost(), 14);
}

ops! {
    mod lab {
        type Well = u32;
        state { filled(Well); read(Well); }
        op dispense(w: Well) { add: filled(w); }
        op measure(w: Well) { pre: filled(w); add: read(w); cost: 4; }
        task check(w: Well) {
            method skip {}
            method sample { measure(w); }
        }
    }
}

problem! {
    struct Assay(wells: u32) for lab {
        objects { Well: 0..wells; }
        tasks: any_order { for w in 0..wells { dispense(w) } }, for w in 0..wells { check(w) };
        prefer: for w in 0..wells { read(w) worth 1 + 8 * (w % 2) };
    }
}

#[test]
fn fast_weighs_wishes_that_come_after_many_choices_of_no_consequence() {
    let plan = Planner::fast().run(&Assay::new(100).unwrap()).unwrap();
    assert_eq!(plan.cost(), 100 + 50 * 4 + 50);
}

ops! {
    mod post {
        type Town = u32;
        type Parcel = char;
        state { road(Town, Town); van: Town; bound_for(Parcel): Town; held(Parcel); fuel: i64; }
        never dry: fuel < 0;

        op drive(from: Town, to: Town) { pre: van == from, road(from, to); set: van = to, fuel -= 1; }
        op hand_over(p: Parcel) { pre: held(p), van == bound_for(p); del: held(p); }
        op honk(_times: 1..=3) {}

        task reach(to: Town) {
            method by_way_of(last: Town) { pre: road(last, to); reach(last); drive(last, to); }
            method there { pre: van == to; }
        }
        task deliver(p: Parcel) {
            method there { reach(bound_for(p)); hand_over(p); }
        }
        task round() {
            method all_held { any_order { for p: Parcel if held(p) { deliver(p); } } }
        }
        task round_in_turn() {
            method all_held { for p: Parcel if held(p) { deliver(p); if fuel > 7 { honk(fuel - 7); } } }
        }
        task hop() {
            method near(to: Town in { [3, 1] }) { cost: { i64::from(*to) }; reach(to); }
        }
    }
}

problem! {
    struct Line(towns: u32, tank: i64) for post {
        objects { Town: 0..towns; Parcel: ['a', 'b']; }
        init: van = 0, fuel = tank, held('a'), held('b'), bound_for('a') = 3, bound_for('b') = 1,
            for t in 1..towns { road(t - 1, t), road(t, t - 1) };
        tasks: any_order { for p in ['a', 'b'] { deliver(p) } } reach(0);
    }
}

/// With 200 towns the operators are not ground.
fn lines(tank: i64) -> [Line; 2] {
    [4, 200].map(|towns| Line::new(towns, tank).unwrap())
}

#[test]
fn left_recursion_any_order_and_never() {
    for line in lines(6) {
        for planner in [Planner::optimal(), Planner::fast(), Planner::in_order()] {
            let plan = planner.run(&line).unwrap();
            assert_eq!(line.validate(plan.actions()), Ok(8));
        }
        let round = line.with_tasks([post::Task::Round]).unwrap();
        assert_eq!(
            names(&round.solve().unwrap().actions()[..2]),
            "drive(0, 1) hand_over('b')"
        );
    }
    for line in lines(5) {
        assert_eq!(line.solve(), Err(NoPlan::Unsolvable));
        assert_eq!(Planner::fast().run(&line), Err(NoPlan::Unsolvable));
        assert_eq!(Planner::in_order().run(&line), Err(NoPlan::GaveUp));
        assert!(
            line.why_not()
                .unwrap()
                .to_string()
                .contains("cannot be done")
        );
    }
}

#[test]
fn arguments_and_conditions_are_read_when_they_are_reached() {
    let problem = Line::new(4, 12)
        .unwrap()
        .with_tasks([post::Task::RoundInTurn])
        .unwrap();
    let steps = "drive(0, 1) drive(1, 2) drive(2, 3) hand_over('a') honk(2) drive(3, 2) drive(2, 1) hand_over('b')";
    assert_eq!(names(problem.solve().unwrap().actions()), steps);
}

#[test]
fn a_method_has_candidates_and_a_cost() {
    for line in lines(9) {
        let hop = line.with_tasks([post::Task::Hop]).unwrap();
        let plan = hop.solve().unwrap();
        assert_eq!((plan.cost(), hop.validate(plan.actions())), (2, Ok(2)));
    }
}

#[test]
fn a_problem_that_is_not_ground_still_has_moves() {
    let [small, large] = lines(9);
    assert_eq!(
        (
            small.situation().step_count() > 0,
            large.situation().step_count()
        ),
        (true, 0)
    );
    let (first, mut moves) = (post::Action::Drive { from: 0, to: 1 }, Vec::new());
    let next = large.apply(&large.start(), &first).unwrap();
    large.successors(&next, |action, _, _| moves.push(action));
    assert_eq!(
        names(&moves),
        "drive(1, 0) drive(1, 2) hand_over('b') honk(1) honk(2) honk(3)"
    );
    assert_eq!(large.starting_at(&next).unwrap().solve().unwrap().len(), 7);
    let plan = large.solve().unwrap();
    assert!(
        large
            .why_this(plan.actions())
            .unwrap()
            .to_string()
            .contains("gives `van == 1`")
    );
}

ops! {
    mod count {
        costs: f64;
        state { n: i64; task; method: i64 = 0; }
        op up() { set: n += 1; cost: 0.5; }
        op achieve() { add: task; set: method = 1; }

        task climb(steps: i64) {
            method done { pre: steps == 0; }
            method more { pre: steps > 0; cost: 0.25; climb(steps - 1); up(); }
        }
        task both(steps: i64) {
            method done(twice: 2..=2) { achieve; climb(twice * steps); achieve n >= 2 * steps + { *steps }; }
        }
        task split(by: i64) { method done { climb(6 / by); } }
    }
}
problem! { struct Count(steps: i64) for count { init: n = 0; tasks: climb(steps); } }

#[test]
fn tasks_take_integers_and_costs_may_be_fractions() {
    let problem = Count::new(0)
        .unwrap()
        .with_tasks([count::Task::Both { steps: 2 }])
        .unwrap();
    for planner in planners() {
        let plan = planner.run(&problem).unwrap();
        assert_eq!(
            (names(plan.actions()), plan.cost()),
            ("achieve up up up up up up".to_owned(), 5.0)
        );
    }
    let tree = problem.tree(&problem.solve().unwrap());
    assert_eq!(
        tree.methods().next(),
        Some(&count::Method::BothDone { twice: 2 })
    );
    assert_eq!(tree.methods().last(), Some(&count::Method::ClimbDone));
}

#[test]
fn what_cannot_be_evaluated_is_an_error() {
    let problem = Count::new(0).unwrap();
    let split = problem.with_tasks([count::Task::Split { by: 0 }]).unwrap();
    for planner in planners() {
        let message = "the problem is invalid: in the method `done` of `split(0)`, a number is divided by zero";
        assert_eq!(planner.run(&split).unwrap_err().to_string(), message);
    }
    assert!(matches!(
        Count::new(1 << 40),
        Err(ProblemError::OutOfRange { .. })
    ));
    assert!(
        problem
            .with_tasks([count::Task::Climb { steps: 1 << 40 }])
            .is_err()
    );
}

#[test]
fn a_deep_recursion_does_not_overflow_the_stack() {
    const DEPTH: usize = 30_000;
    let plan_it = || {
        let problem = Count::new(DEPTH as i64).unwrap();
        for planner in [Planner::optimal(), Planner::fast(), Planner::in_order()] {
            let plan = planner.run(&problem).unwrap();
            assert_eq!(problem.value(plan.end(), count::n()), Some(DEPTH as i64));
            assert!(plan.stats().expanded < 4 * DEPTH as u64);
        }
        let plan = Planner::in_order().run(&problem).unwrap();
        assert_eq!(
            problem.tree(&plan).to_string().lines().count(),
            2 * DEPTH + 1
        );
        assert_eq!(problem.validate(plan.actions()), Ok(0.75 * DEPTH as f64));
    };
    let small_stack = std::thread::Builder::new().stack_size(512 << 10);
    small_stack.spawn(plan_it).unwrap().join().unwrap();
}

ops! {
    mod caravan {
        type Camel = u32;
        type Well = u32;
        state { at(Camel): Well; trail(Well, Well); }
        op lead(camel: Camel, from: Well, to: Well) { pre: at(camel) == from; set: at(camel) = to; }

        task travel(from: Well, end: Well) {
            method arrive { pre: from == end; }
            method go_on(to: Well) { pre: trail(from, to); bring(from, to); travel(to, end); }
        }
        task bring(from: Well, to: Well) {
            method enough {}
            method another(camel: Camel) { lead(camel, from, to); bring(from, to); }
        }
    }
}

problem! {
    struct Crossing for caravan {
        objects { Camel: 0..20; Well: 0..20; }
        init: for camel in 0..20 { at(camel) = 0 }
              trail(0, 10), for well in 0..19 { if well != 9 { trail(well, well + 1) } };
        tasks: travel(0, 19);
        goal: all(camel: Camel) { at(camel) == 19 };
    }
}

/// The first trail is a dead end, and the first method leaves the camels behind.
#[test]
fn fast_escapes_a_bad_first_choice() {
    let planner = Planner::fast().expansion_limit(300_000);
    assert_eq!(planner.run(&Crossing::new().unwrap()).unwrap().len(), 200);
}

#[test]
fn a_search_refuses_tasks_rather_than_ignore_them() {
    let evening = Evening::new(true, 9).unwrap();
    let typed = Search::breadth_first().run(&evening).unwrap_err();
    assert!(typed.to_string().contains("tasks: use a `Planner`"));
    let untyped = Search::ida_star(|_| 0).run(evening.situation());
    assert_eq!(untyped.unwrap_err(), typed);
}
