//! Damaged files give an error with a place, or a task that can be planned and written.

use super::awkward::{case_files, cases};
use super::mutate::mutated;
use super::*;

#[test]
fn mutated_tasks_never_panic() {
    let texts = |case| case_files(case).map(|path| std::fs::read_to_string(path).unwrap());
    let mut seeds: Vec<_> = cases().map(|(case, _)| texts(case)).collect();
    seeds.resize(2 * seeds.len(), texts("every-feature"));
    let (mut refused, mut solved) = (0, 0);
    for seed in 0..4000 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut files = seeds[random.usize(..seeds.len())].clone();
        let file = &mut files[random.usize(..2)];
        *file = mutated(file, random);
        match read_files(&files[0], &files[1]).map(Situation::new) {
            Err(error) => refused += error.location().map(|_| 1).expect("a place"),
            Ok(Err(_)) => {}
            Ok(Ok(task)) => {
                let written = pddl::export(&task).unwrap();
                let reread = read_files(&written.domain, &written.problem);
                reread.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
                if let Ok(plan) = Planner::optimal().expansion_limit(200).run(&task) {
                    assert_eq!(
                        task.validate(plan.actions()),
                        Ok(plan.cost()),
                        "seed {seed}"
                    );
                    solved += 1;
                }
            }
        }
    }
    assert!(refused > 2000 && solved > 100, "{refused} and {solved}");
}

#[test]
fn mutated_plans_never_panic() {
    let instance = read(ROOMS, HOUSE).unwrap();
    let mut accepted = 0;
    for seed in 0..1000 {
        let plan = "0: (walk hall study) [1]\n1: (walk study attic) ; cost = 2";
        let plan = mutated(plan, &mut fastrand::Rng::with_seed(seed));
        match pddl::read_steps(&instance, &Source::new("plan", &plan)) {
            Ok(_) => accepted += u32::from(replay(&instance, &plan) == Ok(2)),
            Err(error) => assert!(error.location().is_some()),
        }
    }
    assert!((1..1000).contains(&accepted));
}
