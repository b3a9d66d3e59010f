//! An HDDL domain, its problem, and a decomposition after the word `PLAN`. A plan that is found must
//! pass the validator as text, and a problem with a valid plan must not be called unsolvable.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use search_core::Situation;
use search_core::pddl::{self, ErrorKind, Verdict};
use search_core::prelude::*;
use search_fuzz::{check_error, mutate, read, small_limits, three_files, verdict};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let [domain, problem, plan] = three_files(&text);
    let instance = match read(domain, problem) {
        Ok(instance) if instance.tasks.is_some() => instance,
        Ok(_) => return,
        Err(error) => return check_error(&error, &text),
    };
    let judge = |plan: &str| verdict([domain, problem, plan]);
    let given = judge(plan).inspect_err(|error| check_error(error, &text));

    let Ok(task) = Situation::within(instance, &small_limits()) else {
        return;
    };
    for planner in [Planner::optimal(), Planner::fast(), Planner::in_order()] {
        match planner.limits(&small_limits()).run(&task) {
            Ok(plan) => {
                // A metric may have no value.
                let Ok(written) = pddl::write_plan(&task, &plan) else {
                    continue;
                };
                let verdict = judge(&written);
                assert!(
                    matches!(verdict, Ok(Verdict::Valid { .. })),
                    "{verdict:?}\n{written}"
                );
            }
            Err(NoPlan::Unsolvable) => assert!(!matches!(given, Ok(Verdict::Valid { .. }))),
            Err(_) => {}
        }
    }
    if let Ok(export) = pddl::export(&task)
        && let Err(error) = read(&export.domain, &export.problem)
    {
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
    }
});
