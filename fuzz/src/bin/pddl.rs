//! A domain, then a problem. Every planner, the validator and the exported copy must agree.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use search_core::Situation;
use search_core::pddl::{self, ErrorKind, Source};
use search_core::prelude::*;
use search_core::search::PlanFor;
use search_fuzz::{check_error, mutate, read, small_limits};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let second = text.to_ascii_lowercase().rfind("(define").unwrap_or(0);
    let (domain, problem) = text.split_at(second);
    match read(domain, problem).map(|instance| Situation::within(instance, &small_limits())) {
        Err(error) => check_error(&error, &text),
        Ok(Err(_)) => {}
        Ok(Ok(task)) => check_task(&task),
    }
});

/// The cost of a plan, which must be valid for `judge`, or `Some(None)` if there is no plan.
fn verdict(
    task: &Situation,
    result: Result<PlanFor<Situation>, NoPlan>,
    judge: &Situation,
) -> Option<Option<u64>> {
    let plan = match result {
        Ok(plan) => plan,
        Err(why) => return (why == NoPlan::Unsolvable).then_some(None),
    };
    let file = Source::new("plan", pddl::write_plan(task, &plan).unwrap());
    let actions = pddl::read_plan(judge, &file).unwrap();
    assert_eq!(judge.validate(&actions), Ok(plan.cost()), "{plan}");
    Some(Some(plan.cost()))
}

fn check_task(task: &Situation) {
    let run = |planner: Planner| planner.limits(&small_limits()).run(task);
    let plain = Search::uniform_cost().limits(&small_limits()).run(task);
    let plain = verdict(task, plain, task);
    let optimal = verdict(task, run(Planner::optimal()), task);
    let fast = verdict(task, run(Planner::fast()), task);
    // A plain search ends only if no step on its way fails to evaluate, which PDDL cannot say.
    let Some(cost) = plain else {
        return;
    };
    assert_eq!(optimal.unwrap_or(cost), cost);
    assert_eq!(fast.unwrap_or(cost).is_some(), cost.is_some());

    let export = match pddl::export(task) {
        Err(error) if error.kind() != ErrorKind::Invalid => return,
        export => export.unwrap(),
    };
    let files = format!("{}{}", export.domain, export.problem);
    let copy = read(&export.domain, &export.problem).unwrap_or_else(|e| panic!("{e}\n{files}"));
    let copy = match Situation::within(copy, &small_limits()) {
        Err(ProblemError::Stopped(_)) => return,
        // A table has no entry where its formula overflows.
        Err(ProblemError::Unstated { name, .. }) if name.contains("-value") => return,
        copy => copy.unwrap_or_else(|error| panic!("{error}\n{files}")),
    };
    let result = Planner::optimal().limits(&small_limits()).run(&copy);
    let copied = verdict(&copy, result, task);
    assert_eq!(copied.unwrap_or(cost), cost, "{files}");
}
