//! A timed domain, its problem, and a plan after the word `PLAN`. The plan must be written back as it
//! was read, and a schedule that is found must pass the validator as text.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use search_core::Situation;
use search_core::pddl::{self, ErrorKind, Source, Verdict};
use search_core::prelude::*;
use search_fuzz::{check_error, mutate, read, small_limits, three_files, verdict};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let [domain, problem, plan] = three_files(&text);
    let instance = match read(domain, problem) {
        Ok(instance) if instance.is_timed() => instance,
        Ok(_) => return,
        Err(error) => return check_error(&error, &text),
    };
    let judge = |plan: &str| verdict([domain, problem, plan]);

    let mut has_plan = false;
    match pddl::read_timed_steps(&instance, &Source::new("plan", plan)) {
        Err(error) => check_error(&error, plan),
        Ok(steps) => {
            let written = pddl::write_timed_steps(&instance, &steps);
            // Later times have more digits than an `f64`.
            if steps.iter().all(|step| step.end < 1 << 48) {
                let again = pddl::read_timed_steps(&instance, &Source::new("plan", &*written));
                assert_eq!(again, Ok(steps));
            }
            has_plan = matches!(judge(&written), Ok(Verdict::Valid { .. }));
        }
    }

    let Ok(task) = Situation::within(instance, &small_limits()) else {
        return;
    };
    match Planner::fast().limits(&small_limits()).schedule(&task) {
        Ok(schedule) if schedule.makespan() < 1 << 48 => {
            let written = pddl::write_schedule(&task, &schedule).unwrap();
            let verdict = judge(&written);
            assert!(
                matches!(verdict, Ok(Verdict::Valid { .. })),
                "{verdict:?}\n{written}"
            );
        }
        Err(NoPlan::Unsolvable) => assert!(!has_plan, "the plan is valid"),
        _ => {}
    }
    // An `f64` that is written out may have more digits than the reader takes.
    if let Ok(export) = pddl::export(&task)
        && let Err(error) = read(&export.domain, &export.problem)
    {
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
    }
});
