//! Problems that misbehave.

use crate::each;
use search_core::prelude::*;

/// The outcome of each kind of search on a line of three steps, with one cost and one estimate.
fn outcomes<C: Cost>(step: C, estimate: C) -> Vec<(&'static str, Result<C, NoPlan>)> {
    let line = FnProblem::new(0u8, |&n| (n < 3).then(|| ((), n + 1, step)), |&n| n == 3)
        .reversible([3], |&n| (n > 0).then(|| ((), n - 1, step)));
    let h = |_: &u8| estimate;
    let mut outcomes = Vec::new();
    each!(name, search in [
        Search::a_star(h),
        Search::ida_star(h),
        Search::beam(2, h),
        Search::breadth_first(),
        Search::depth_first(),
        Search::iterative_deepening(),
        Search::bidirectional(),
    ] {
        outcomes.push((name, search.run(&line).map(|plan| plan.cost())));
    });
    outcomes
}

const INFORMED: usize = 3;

fn assert_all<C: Cost>(outcomes: &[(&str, Result<C, NoPlan>)], expected: Result<C, NoPlan>) {
    for (name, outcome) in outcomes {
        assert_eq!(*outcome, expected, "{name}");
    }
}

#[test]
fn bad_costs_are_invalid() {
    assert_all(&outcomes(100u8, 0), Err(Invalid::CostOverflow.into()));
    assert_all(&outcomes(-1i32, 0), Err(Invalid::NegativeCost.into()));
    assert_all(&outcomes(-1.0, 0.0), Err(Invalid::NegativeCost.into()));
    assert_all(&outcomes(f64::NAN, 0.0), Err(Invalid::NanCost.into()));
    assert_all(&outcomes(f64::MAX, 0.0), Err(Invalid::CostOverflow.into()));
    assert_all(
        &outcomes(f64::INFINITY, 0.0),
        Err(Invalid::CostOverflow.into()),
    );
}

#[test]
fn extreme_costs_are_valid() {
    assert_all(&outcomes(85u8, u8::MAX), Ok(u8::MAX));
    assert_all(&outcomes(0i32, 0), Ok(0));
    assert_all(&outcomes(-0.0, -0.0), Ok(0.0));
}

#[test]
fn bad_estimates_are_invalid_and_an_infinite_one_is_a_dead_end() {
    assert_all(
        &outcomes(1i32, -1)[..INFORMED],
        Err(Invalid::NegativeCost.into()),
    );
    assert_all(
        &outcomes(1.0, f64::NAN)[..INFORMED],
        Err(Invalid::NanCost.into()),
    );
    assert_all(
        &outcomes(1.0, f64::INFINITY)[..INFORMED],
        Err(NoPlan::Unsolvable),
    );
}

#[test]
fn a_bad_weight_is_named() {
    let problem = FnProblem::new(0, |&n: &u32| [((), n + 1, 1)], |&n| n == 3);
    for weight in [-1.0, f64::NAN, f64::INFINITY] {
        let error = Search::weighted_a_star(weight, |_| 1)
            .run(&problem)
            .unwrap_err();
        assert!(
            error.to_string().contains(&format!("cannot be {weight}")),
            "{error}"
        );
    }
}

#[test]
fn a_problems_own_error_ends_the_search() {
    struct Brittle;
    impl Problem for Brittle {
        type State = ();
        type Action = ();
        type Cost = u8;
        fn start(&self) {}
        fn is_goal(&self, (): &()) -> bool {
            false
        }
        fn successors(&self, (): &(), _: impl FnMut((), (), u8)) {}
        fn try_successors(&self, (): &(), _: impl FnMut((), (), u8)) -> Result<(), Invalid> {
            Err(Invalid::message("snapped"))
        }
    }
    each!(name, search in [Search::breadth_first(), Search::iterative_deepening()] {
        assert_eq!(search.run(&Brittle), Err(Invalid::message("snapped").into()), "{name}");
    });
}

#[test]
fn predecessors_that_disagree_give_no_false_plan() {
    let problem = FnProblem::new(0, |&n: &i32| [((), n + 2, 1), ((), n + 4, 1)], |&n| n == 5)
        .reversible([5], |&n| [((), n - 1, 1)]);
    let error = Search::bidirectional().run(&problem).unwrap_err();
    assert!(
        error.to_string().contains("`predecessors` disagrees"),
        "{error}"
    );
}
