//! Input past a limit is refused, and input just below it works.

use search_core::pddl::ErrorKind::TooLarge;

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
