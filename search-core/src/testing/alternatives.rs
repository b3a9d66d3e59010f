//! Compares the lists and counts of plans with a walk along every path of the model's state graph.

use std::collections::HashSet;
use std::task::Poll;

use super::wishes::wishful_cases;
use super::{Case, cases, faulty_cases, mapped_cases, recoveries, seeds};
use crate::engines::{Collector, Strategy};
use crate::model::Step;
use crate::model::eval::Interpreter;
use crate::prelude::*;
use crate::search::PlanFor;
use crate::{Alternatives, CountRun, Situation};

const MOST_LISTED: usize = 60;
/// Brute force gives up after taking this many steps.
const MOST_STEPS: usize = 20_000;

/// A cost, and the number of free steps.
type Weight = (u64, usize);

struct Walk<'a> {
    case: &'a Case,
    /// What ending a plan in each state adds to its cost.
    stops: Vec<Option<u64>>,
    most_cost: u64,
    path: Vec<usize>,
    steps: Vec<Step>,
    taken: usize,
    plans: Vec<(Weight, Vec<Step>)>,
}

impl Walk<'_> {
    fn visit(&mut self, state: usize, (cost, free): Weight) -> Option<()> {
        let graph = &self.case.graph;
        let is_near = graph.distances[state].is_some_and(|rest| cost + rest <= self.most_cost);
        if !is_near || self.path.contains(&state) {
            return Some(());
        }
        self.taken += 1;
        (self.taken < MOST_STEPS).then_some(())?;
        if let Some(missed) = self.stops[state] {
            if cost + missed <= self.most_cost {
                self.plans.push(((cost + missed, free), self.steps.clone()));
            }
            let mut wishes = self.case.instance.wishes.iter();
            if wishes.all(|wish| wish.worth.word() == Some(0)) {
                return Some(());
            }
        }
        self.path.push(state);
        for (step, to, own) in &graph.moves[state] {
            self.steps.push(step.clone());
            self.visit(*to, (cost + own, free + usize::from(*own == 0)))?;
            self.steps.pop();
        }
        self.path.pop().map(drop)
    }
}

/// Every plan up to a cost, the lightest first, unless there are too many paths.
fn plans_up_to(case: &Case, most_cost: u64) -> Option<Vec<(Weight, Vec<Step>)>> {
    let (instance, interpreter) = (&case.instance, Interpreter::new(&case.instance));
    let stop = |state| interpreter.validate(state, &[], &instance.goal).ok();
    let mut walk = Walk {
        case,
        stops: case.graph.states.iter().map(stop).collect(),
        most_cost,
        path: Vec::new(),
        steps: Vec::new(),
        taken: 0,
        plans: Vec::new(),
    };
    walk.visit(0, (0, 0))?;
    walk.plans.sort_by_key(|plan| plan.0);
    Some(walk.plans)
}

fn all_cases() -> impl Iterator<Item = &'static Case> {
    let kinds = [
        cases(),
        faulty_cases(),
        recoveries(),
        mapped_cases(),
        wishful_cases(),
    ];
    (kinds.into_iter().flatten()).filter(|case| !case.graph.has_wild_costs && case.graph.is_whole)
}

fn steps_of(plan: &PlanFor<Situation>) -> Vec<Step> {
    plan.iter().map(|action| action.step().clone()).collect()
}

/// Says whether brute force could judge the plans.
fn judge_list(case: &Case, mut plans: Alternatives<Situation>) -> bool {
    let (seed, listed) = (case.seed, Vec::from_iter(plans.by_ref().take(MOST_LISTED)));
    let most_cost = match (listed.last(), plans.ending()) {
        (Some(last), None) => last.cost(),
        (_, Some(Ending::Exhausted)) => u64::MAX,
        (None, Some(Ending::Invalid(_))) if case.graph.faulty => u64::MAX,
        (_, ending) => panic!("seed {seed}: {ending:?}"),
    };
    let Some(all) = plans_up_to(case, most_cost) else {
        return false;
    };
    assert_eq!(listed.len(), all.len().min(MOST_LISTED), "seed {seed}");
    let mut left: HashSet<_> = all.iter().collect();
    for (plan, &(weight, _)) in listed.iter().zip(&all) {
        assert_eq!(plan.cost(), weight.0, "seed {seed}");
        assert!(
            left.remove(&(weight, steps_of(plan))),
            "seed {seed}: {plan}"
        );
    }
    true
}

/// The number of plans, if brute force could judge it.
fn judge_count(case: &Case, mut run: CountRun<Situation>) -> Option<usize> {
    let (plan, count) = match run.finish() {
        Ok(found) => found,
        Err(verdict) => {
            case.judge(Err(verdict), true);
            return None;
        }
    };
    let all = plans_up_to(case, plan.cost());
    case.judge(Ok(plan), true);
    let all = all?;
    let expected = all.partition_point(|plan| plan.0 == all[0].0);
    assert_eq!(
        count.to_u128(),
        Some(expected as u128),
        "seed {}",
        case.seed
    );
    Some(expected)
}

const STAGES: [fn(Collector) -> Collector; 2] = [|usual| usual, Collector::informed_at_once];

#[test]
fn alternatives_are_the_lightest_paths_in_order() {
    for staged in STAGES {
        let is_judged = |case: &&Case| {
            let collector = staged(Collector::list(Strategy::Optimal));
            judge_list(
                case,
                Alternatives::new(collector, &Limits::new(), case.situation.clone()),
            )
        };
        let judged = all_cases().filter(is_judged).count();
        assert!(judged > all_cases().count() * 4 / 5, "{judged}");
    }
}

#[test]
fn the_cheapest_plans_are_counted_as_brute_force_does() {
    for staged in STAGES {
        let counts = all_cases().filter_map(|case| {
            let collector = staged(Collector::count(Strategy::Optimal));
            judge_count(
                case,
                CountRun::new(collector, &Limits::new(), case.situation.clone()),
            )
        });
        let several = counts.filter(|&count| count > 1).count();
        assert!(several > seeds().count() / 5, "{several}");
    }
}

#[test]
fn slices_change_no_list_and_no_count() {
    for case in cases().iter().step_by(8) {
        let (planner, problem) = (Planner::optimal(), &case.situation);
        let mut sliced = planner.alternatives(problem);
        for plan in planner.alternatives(problem).take(20) {
            let next = std::iter::repeat_with(|| sliced.advance(1)).find(Poll::is_ready);
            assert_eq!(next, Some(Poll::Ready(Some(plan))), "seed {}", case.seed);
        }
        let mut sliced = planner.start_count(problem);
        let count = std::iter::repeat_with(|| sliced.advance(1)).find(Poll::is_ready);
        assert_eq!(count, Some(Poll::Ready(planner.count_cheapest(problem))));
    }
}
