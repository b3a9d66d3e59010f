//! Export, then import, against brute force on random models.

use super::write;
use crate::model::eval::Interpreter;
use crate::model::{Instance, Step};
use crate::pddl::{ErrorKind, Source, read, read_steps, write_steps};
use crate::testing::brute_force::StateGraph;
use crate::testing::random_model::{Features, random_model};
use crate::testing::seeds;
use crate::{NoPlan, Planning, Situation};

/// The steps of `to` that have the names of these steps of `from`.
fn renamed(steps: &[Step], from: &Instance, to: &Instance) -> Vec<Step> {
    read_steps(to, &Source::new("plan", write_steps(from, steps))).unwrap()
}

/// Says whether the model could be written.
fn check_round_trip(model: &Instance, optimum: Option<u64>) -> bool {
    let export = match write(model) {
        Err(error) if error.kind() == ErrorKind::Unsupported => return false,
        export => export.unwrap(),
    };
    let files = format!("{}{}", export.domain, export.problem);
    let domain = Source::new("domain", export.domain);
    let imported = read(&domain, &Source::new("problem", export.problem));
    let imported = imported.unwrap_or_else(|error| panic!("{error}\n{files}"));
    let task = Situation::new(imported).unwrap_or_else(|error| panic!("{error}\n{files}"));
    match task.solve() {
        Ok(plan) => {
            assert_eq!(Some(plan.cost()), optimum, "{files}");
            let steps: Vec<_> = plan.actions().iter().map(|a| a.step().clone()).collect();
            let steps = renamed(&steps, task.instance(), model);
            let judge = Interpreter::new(model);
            let cost = judge.validate(&judge.start(), &steps, &model.goal);
            assert_eq!(cost, Ok(plan.cost()), "{files}");
        }
        Err(verdict) => assert_eq!((verdict, optimum), (NoPlan::Unsolvable, None), "{files}"),
    }
    true
}

/// Some starts break a constraint, as after `recovering_from`.
#[test]
fn export_then_import_keeps_the_optimal_cost() {
    let (mut tried, mut written) = (0, 0);
    for seed in seeds().step_by(3) {
        let model = random_model(seed, Features::mixed(seed));
        if let Some(graph) = StateGraph::explore(&model).filter(|graph| !graph.faulty) {
            tried += 1;
            written += u32::from(check_round_trip(&model, graph.optimum()));
        }
    }
    assert!(written * 10 > tried * 8, "{written} of {tried}");
}
