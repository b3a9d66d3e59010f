//! What the targets share.

#[path = "../../tests/pddl/mutate.rs"]
mod mutate;

use std::time::Duration;

use search_core::model::Instance;
use search_core::pddl::{self, Source, Verdict};
use search_core::prelude::*;

/// Changes whole words and lists three times in four, so that most inputs get past the syntax.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let random = &mut fastrand::Rng::with_seed(seed.into());
    if random.u8(..4) > 0 {
        let text = mutate::mutated(&String::from_utf8_lossy(&data[..size]), random);
        let text = text.replace("( ", "(").replace(" )", ")");
        let text = text.trim_end();
        if text.len() <= max_size {
            data[..text.len()].copy_from_slice(text.as_bytes());
            return text.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
}

/// Limits under which thousands of tasks are tried each second.
pub fn small_limits() -> Limits {
    let limits = Limits::new().time_limit(Duration::from_millis(50));
    limits.expansion_limit(100).memory_limit(8 << 20)
}

/// Reads a domain and a problem.
pub fn read(domain: &str, problem: &str) -> Result<Instance, pddl::Error> {
    let domain = Source::new("domain", domain);
    pddl::read(&domain, &Source::new("problem", problem))
}

/// A domain, its problem, and the plan after the word `PLAN`.
pub fn three_files(text: &str) -> [&str; 3] {
    let (files, plan) = text.split_once("PLAN").unwrap_or((text, ""));
    let second = files.to_ascii_lowercase().rfind("(define").unwrap_or(0);
    let (domain, problem) = files.split_at(second);
    [domain, problem, plan]
}

/// What the validator says of those three.
pub fn verdict(files: [&str; 3]) -> Result<Verdict, pddl::Error> {
    let [domain, problem, plan] = files.map(|text| Source::new("file", text));
    Ok(pddl::validate(&domain, &problem, &plan)?.verdict)
}

/// A task with types, numbers, derived facts and conditional effects.
pub fn every_feature() -> Instance {
    let domain = include_str!("../../tests/pddl/cases/every-feature/domain.pddl");
    let problem = include_str!("../../tests/pddl/cases/every-feature/problem.pddl");
    read(domain, problem).unwrap()
}

/// An error in a text names a line of it, and stays short.
pub fn check_error(error: &pddl::Error, text: &str) {
    let place = error.location().expect("an error has a place");
    assert!(place.line <= text.split(['\n', '\r']).count(), "{error}");
    assert!(error.to_string().len() < 4000, "{error}");
}
