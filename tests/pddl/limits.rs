//! Input past a limit is refused, and input just below it works.

use search_core::pddl::ErrorKind::{Stopped, TooLarge};
use search_core::pddl::Reader;

use super::*;

fn nested(open: &str, depth: usize, core: &str) -> String {
    format!("{}{core}{}", open.repeat(depth), ")".repeat(depth))
}

#[test]
fn a_million_parentheses_are_refused_briefly() {
    let error = read(&nested("(", 1_000_000, ""), HOUSE).unwrap_err();
    assert_eq!(error.kind(), TooLarge);
    assert!(error.to_string().len() < 1000, "{error}");
}

#[test]
fn the_deepest_formulas_fit_the_stack() {
    for open in ["(or (q) ", "(exists (?x) ", "(forall (?x) ", "(imply (p) "] {
        let goal = format!("(and (p) {})", nested(open, 196, "(p)"));
        let effect = nested("(when (not (q)) ", 195, "(p)");
        let domain = format!("(:predicates (p) (q)) (:action a :effect {effect})");
        assert_eq!(
            solve(&domain, &format!("(:objects o) (:goal {goal})")),
            Some(1)
        );
    }
}

#[test]
fn a_long_sum_is_not_a_deep_one() {
    let goal = format!("(:goal (= 20000 (+ {})))", "1 ".repeat(20_000));
    assert_eq!(solve("", &goal), Some(0));
}

#[test]
fn a_long_chain_of_types_is_read() {
    let chain: String = (0..20_000).map(|n| format!("t{n} - t{} ", n + 1)).collect();
    let goal = "(:objects o - t0) (:goal (exists (?x - t20000) (= ?x o)))";
    assert_eq!(solve(&format!("(:types {chain})"), goal), Some(0));
}

#[test]
fn too_many_variables_are_refused() {
    let variables: String = (0..1000).map(|n| format!("?x{n} ")).collect();
    let error = read("", &format!("(:goal (forall ({variables}) (and)))"));
    assert_eq!(error.unwrap_err().kind(), TooLarge);
}

#[test]
fn a_huge_name_gives_a_short_error() {
    let problem = HOUSE.replace("(in attic)", &format!("(in {})", "é".repeat(100_000)));
    assert!(read(ROOMS, &problem).unwrap_err().to_string().len() < 1500);
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("oversized.pddl");
    let sparse = std::fs::File::create(&path).unwrap();
    sparse.set_len((256 << 20) + 1).unwrap();
    let error = Source::open(&path).unwrap_err();
    std::fs::remove_file(path).unwrap();
    assert_eq!(error.kind(), TooLarge);
    assert!(error.message().contains("256 MiB"));
}

/// The least memory limit, to within a twentieth, under which `job` is not stopped.
fn least_memory(job: impl Fn(Reader) -> Option<pddl::Error>) -> f64 {
    let (mut low, mut high) = (1e3_f64, 1e8);
    while high / low > 1.05 {
        let middle = (low * high).sqrt();
        match job(Reader::within(&Limits::new().memory_limit(middle as usize))) {
            Some(error) if error.kind() == Stopped(Limit::Memory) => low = middle,
            other => high = other.map_or(middle, |error| panic!("{error}")),
        }
    }
    high
}

#[test]
fn the_memory_limit_covers_the_text_and_what_is_made_of_it() {
    let domain = Source::new("domain", format!("(define (domain d) {ROOMS})"));
    let text = format!(
        "(define (problem p) {HOUSE} (:init {}))",
        "(in hall)".repeat(4000)
    );
    let problem = Source::new("problem", &text);
    // Each fact has 9 bytes of text, twice, 3 nodes of 12 bytes and an entry of 48.
    let each = least_memory(|reader| reader.read(&domain, &problem).err()) / 4000.0;
    assert!((80.0..120.0).contains(&each), "{each}");
}

#[test]
fn every_way_of_reading_heeds_the_limits() {
    let [domain, problem] = super::awkward::case_files("mixed-case");
    let sources = [&domain, &problem].map(|path| Source::open(path).unwrap());
    let (instance, plan) = (
        read(ROOMS, HOUSE).unwrap(),
        Source::new("plan", "(walk hall study)"),
    );
    let cancelled = Cancel::new();
    cancelled.cancel();
    for (limits, limit) in [
        (Limits::new().cancel_on(&cancelled), Limit::Cancelled),
        (
            Limits::new().time_limit(std::time::Duration::ZERO),
            Limit::Time,
        ),
        (Limits::new().memory_limit(10), Limit::Memory),
    ] {
        let reader = Reader::within(&limits);
        for error in [
            reader.open(&domain).unwrap_err(),
            reader.read(&sources[0], &sources[1]).unwrap_err(),
            reader.read_steps(&instance, &plan).unwrap_err(),
            reader.load(&domain, &problem).unwrap_err(),
        ] {
            assert_eq!(error.kind(), Stopped(limit), "{error}");
        }
    }
}

#[test]
fn a_small_file_with_many_large_types_is_stopped() {
    let each = |item: fn(u32) -> String| (0..1000).map(item).collect::<String>();
    let (types, predicates) = (
        each(|n| format!("t{n} - t{} ", n + 1)),
        each(|n| format!("(p{n} ?x - t{n})")),
    );
    let domain = format!("(define (domain d) (:types {types}) (:predicates {predicates}))");
    let problem = format!(
        "(define (problem p) (:objects {} - t0) (:goal))",
        each(|n| format!("o{n} "))
    );
    let reader = Reader::within(&Limits::new().memory_limit(1 << 20));
    let error = reader.read(&Source::new("d", domain), &Source::new("p", problem));
    assert_eq!(error.unwrap_err().kind(), Stopped(Limit::Memory));
}

#[cfg(unix)]
#[test]
fn an_endless_file_is_stopped() {
    let reader = Reader::within(&Limits::new().memory_limit(4 << 20));
    assert_eq!(
        reader.open("/dev/zero").unwrap_err().kind(),
        Stopped(Limit::Memory)
    );
}
