//! Files as people write them.

use std::path::{Path, PathBuf};

use super::*;

pub fn case_files(case: &str) -> [PathBuf; 2] {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pddl/cases");
    ["domain.pddl", "problem.pddl"].map(|file| folder.join(case).join(file))
}

/// Each case's name, and its expected result.
pub fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = include_str!("cases/expected.tsv").lines().skip(1);
    rows.map(|row| row.split_once('\t').unwrap())
}

#[test]
fn each_case_gives_its_expected_result() {
    assert_eq!(cases().count(), 17);
    for (case, expected) in cases() {
        let [domain, problem] = case_files(case);
        match (pddl::load(domain, problem), expected.strip_prefix("error ")) {
            (Err(error), Some(word)) => assert!(error.message().contains(word), "{error}"),
            (Ok(task), None) => assert_eq!(cheapest(&task), expected.parse().ok(), "{case}"),
            (result, _) => panic!("{case}: expected {expected}, got {result:?}"),
        }
    }
}

#[test]
fn any_white_space_separates_words() {
    for space in ["\t", "\r", "\r\n", "\u{a0}", "\u{c}", " ; (\r", ";\n"] {
        let [domain, problem] = [ROOMS, HOUSE].map(|text| text.replace(' ', space));
        assert_eq!(solve(&domain, &problem), Some(2), "{space:?}");
    }
}

#[test]
fn letter_case_is_ignored_in_any_script() {
    let problem = HOUSE
        .replacen("attic", "Küche", 2)
        .replace("attic", "KÜCHE");
    assert_eq!(solve(ROOMS, &problem), Some(2));
}

#[test]
fn sections_come_in_any_order_and_may_repeat() {
    let domain = "(:action walk :effect (and (in ?b) (not (in ?a)))
          :precondition (and (in ?a) (door ?a ?b)) :parameters (?a ?b -room))
        (:predicates (in ?r - room)) (:constants hall - room)
        (:predicates (door ?r ?r - room) (in ?x - room)) (:types room) (:requirements)";
    let problem = "(:goal (in attic)) (:init (in hall) (in hall) (not (in attic)))
        (:objects attic - room) (:init (and (door hall attic)))";
    assert_eq!(solve(domain, problem), Some(1));
}

#[test]
fn parts_may_be_empty() {
    let domain = "(:types) (:constants) (:functions) (:predicates (p))
        (:action idle) (:action rest :parameters () :precondition () :effect ())
        (:action act :parameters :precondition :effect (and (and) (p)))";
    assert_eq!(solve(domain, "(:objects) (:init) (:goal (p))"), Some(1));
    for goal in ["(:goal)", "(:goal ())", "(:goal (and ()))"] {
        assert_eq!(solve(domain, goal), Some(0));
    }
    assert_eq!(solve(domain, "(:goal (or))"), None);
    assert_eq!(solve("", "(:goal (and))"), Some(0));
}

#[test]
fn one_name_may_serve_several_purposes() {
    let domain = "(:types cart) (:predicates (cart ?c - cart) (increase) (at ?a ?b))
        (:functions (cart))
        (:action cart :parameters (?cart - cart) :precondition (and (at 1 ?cart) (= (cart) 0))
          :effect (and (cart ?cart) (increase)))";
    let problem = "(:objects cart - cart 1) (:init (at 1 cart) (= (cart) 0))
        (:goal (and (cart cart) (increase)))";
    assert_eq!(solve(domain, problem), Some(1));
}

#[test]
fn files_may_hold_any_bytes_in_comments_or_be_utf16() {
    let text = format!("(define (domain d) {ROOMS})");
    let latin1 = [b"; caf\xe9 \0 \xff\xfe (\n", text.as_bytes()].concat();
    let units = [0xfeff].into_iter().chain(text.encode_utf16());
    let utf16 = units.flat_map(u16::to_le_bytes).collect();
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("encoded.pddl");
    let problem = Source::new("problem", format!("(define (problem p) {HOUSE})"));
    for bytes in [latin1, utf16] {
        std::fs::write(&path, bytes).unwrap();
        let instance = pddl::read(&Source::open(&path).unwrap(), &problem).unwrap();
        assert_eq!(instance.domain, read(ROOMS, HOUSE).unwrap().domain);
    }
}
