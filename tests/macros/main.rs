//! `ops!` and `problem!`, from the source text to the plan. Each expected answer is worked out
//! without the planner.

mod conditions;
mod effects;
mod fractions;
mod generated;
mod goals;
mod grounding;
mod names;
mod numbers;
mod objects;
mod problems;
mod reference;
mod states;
mod time;
mod wishes;
mod world;

use search_core::prelude::*;

/// The cheapest cost, on which the planner, a plain search and the validator must agree.
#[track_caller]
fn cheapest<P: Planning>(problem: Result<P, ProblemError>) -> Option<u64> {
    let problem = problem.unwrap();
    let searched = Search::uniform_cost().run(&problem).map(|plan| plan.cost());
    let solved = problem.solve();
    assert_eq!(
        solved.as_ref().map(Plan::cost).map_err(Clone::clone),
        searched
    );
    if let Err(reason) = &solved {
        assert_eq!(*reason, NoPlan::Unsolvable);
    }
    let plan = solved.ok()?;
    assert_eq!(problem.validate(plan.actions()), Ok(plan.cost()));
    Some(plan.cost())
}

/// The actions that apply at the start, as text.
fn moves<P: Planning>(problem: &P) -> Vec<String> {
    let mut moves = Vec::new();
    problem.successors(&problem.start(), |action, _, _| {
        moves.push(action.to_string())
    });
    moves
}

/// The state after one action from the start, as text.
#[track_caller]
fn after<P: Planning>(problem: &P, action: P::Action) -> String {
    problem
        .apply(&problem.start(), &action)
        .unwrap()
        .to_string()
}
