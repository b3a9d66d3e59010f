//! A plan file. It must be written back as it was read, and both validators must agree on it.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use search_core::Situation;
use search_core::pddl::{self, Source};
use search_core::prelude::*;
use search_fuzz::{check_error, every_feature, mutate};

static TASK: LazyLock<Situation> = LazyLock::new(|| Situation::new(every_feature()).unwrap());

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let actions = match pddl::read_plan(&*TASK, &Source::new("plan", &*text)) {
        Ok(actions) => actions,
        Err(error) => return check_error(&error, &text),
    };
    let steps: Vec<_> = actions.iter().map(|action| action.step().clone()).collect();
    let written = Source::new("plan", pddl::write_steps(TASK.instance(), &steps));
    assert_eq!(pddl::read_steps(TASK.instance(), &written), Ok(steps));
    assert_eq!(TASK.validate(&actions), TASK.check(&TASK.start(), &actions));
});
