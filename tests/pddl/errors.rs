//! Mistakes are named, with their place.

use search_core::pddl::ErrorKind::{self, Invalid, Syntax, Unsupported};

use super::*;

/// Makes one edit to a good task, and checks the error.
fn refused(from: &str, to: &str, kind: ErrorKind, words: &str) {
    let [domain, problem] = [ROOMS, HOUSE].map(|text| text.replacen(from, to, 1));
    let error = read(&domain, &problem).expect_err(to);
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{error}");
    let file = if domain == ROOMS { "problem" } else { "domain" };
    assert!(error.location().unwrap().file.starts_with(file), "{error}");
}

#[test]
fn an_error_shows_its_file_line_and_source() {
    let problem = "(define (problem p)\r\n(:objects hall - room)\r(:goal (IN Hal)))";
    let error = read_files(&format!("(define (domain d) {ROOMS})"), problem).unwrap_err();
    let expected = "\
problem.pddl:3:12: unknown object `hal`
  |
3 | (:goal (IN Hal)))
  |            ^^^ did you mean `hall`?";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    for (from, to, meant) in [
        ("(door ?a ?b))", "(dor ?a ?b))", "door"),
        ("(in ?b)", "(in ?bb)", "?b"),
        ("(?a ?b - room)", "(?a ?b - rom)", "room"),
        ("- box)", "- bxo)", "box"),
        ("(in attic)", "(in atic)", "attic"),
        ("(in attic)", "(> (widht hall) 1)", "width"),
        ("(in attic)", "(nto (in attic))", "not"),
        (":effect", ":effects", ":effect"),
        (":predicates", ":predicate", ":predicates"),
        ("(:goal", "(:requirements :typng) (:goal", ":typing"),
        (
            "(:goal",
            "(:metric minimise (total-cost)) (:goal",
            "minimize",
        ),
    ] {
        refused(from, to, Invalid, &format!("did you mean `{meant}`?"));
    }
}

#[test]
fn nonsense_is_refused() {
    for (from, to, words) in [
        ("(in attic)", "(in attic hall)", "takes 1 argument, not 2"),
        ("(in attic)", "(in crate)", "but `crate` does not"),
        ("(in attic)", "(in ?x)", "unknown variable"),
        ("(in attic)", "(width attic)", "is a function"),
        ("(in attic)", "(in attic) (in hall)", "(and ...)"),
        (
            "(?a ?b - room)",
            "(?a - room ?b - box)",
            "`?b` has the type `box`",
        ),
        ("(?a ?b - room)", "(?a ?b ?a - room)", "listed twice"),
        ("(in ?b)", "(or (in ?b))", "cannot be used here"),
        (
            "(in hall)",
            "(in hall) (not (in hall))",
            "both true and false",
        ),
        (
            "(in hall)",
            "(= (width hall) 1) (= (width hall) 2)",
            "already given",
        ),
        ("(:goal", "(:goal (and)) (:goal", "given twice"),
        ("(:action", "(:action walk) (:action", "defined twice"),
        ("(:action", "(:predicates (in)) (:action", "declared twice"),
        (
            "(:action",
            "(:derived (in ?r) (and)) (:action",
            "is derived",
        ),
        (
            "(:action",
            "(:derived (p) (not (p))) (:action",
            "through negation",
        ),
        ("room box)", "room - box box - room)", "cycle"),
        ("room box)", "object room - box box - room)", "cycle"),
    ] {
        refused(from, to, Invalid, words);
    }
}

#[test]
fn a_wrong_shape_is_refused() {
    for (from, to, words) in [
        ("(in ?b)", "(in ?b", "never closed"),
        ("(in ?b)", "(in ?b))", "closes nothing"),
        ("(?a ?b - room)", "(a b - room)", "expected a variable"),
        ("(?a ?b - room)", "(?a ?b -)", "expected a type"),
        ("(in attic)", "attic", "expected a condition"),
        ("(in attic)", "(in at\u{fffd}ic)", "not UTF-8"),
        ("(:goal (in attic))", "", "no `:goal`"),
    ] {
        refused(from, to, Syntax, words);
    }
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (from, to, words) in [
        ("(:action", "(:process a) (:action", "processes"),
        (
            "(:action",
            "(:requirements :open-world) (:action",
            "`:open-world` is not supported",
        ),
        (
            "(:action",
            "(:requirements :mdp) (:action",
            "`:mdp` is not supported",
        ),
        (
            "(:goal",
            "(:requirements :timed-initial-fluents) (:goal",
            "is not supported",
        ),
        (
            "(:goal",
            "(:constraints (and (and) (sometime (in hall)))) (:goal",
            "trajectory",
        ),
        (
            "(:action",
            "(:functions (f) - room) (:action",
            "object fluents",
        ),
        (
            "(:goal",
            "(:constraints (always (in hall))) (:goal",
            "trajectory",
        ),
        (
            "(in attic)",
            "(or (preference p (in attic)))",
            "preferences",
        ),
        ("(in hall)", "(= (width hall) 1e-30)", "nearer to 0"),
        (
            "(in hall)",
            "(= (width hall) 9223372036854775808)",
            "64-bit",
        ),
        ("(in ?b)", "(oneof (in ?a) (in ?b))", "uncertain effects"),
    ] {
        refused(from, to, Unsupported, words);
    }
}

#[test]
fn a_lookalike_is_named_where_it_stands() {
    for (from, to, kind, words) in [
        (
            "attic - room",
            "attic – room",
            Syntax,
            "1:60: `–` is an en dash (U+2013), not `-`",
        ),
        ("?b - room", "?b —room", Syntax, "`—` is an em dash"),
        (
            "(in hall)",
            "(= (width hall) −1)",
            Syntax,
            "`−` is a minus sign",
        ),
        ("(in attic)", "（in attic）", Syntax, "(U+FF08), not `(`"),
        ("(in attic)", "(in attic）", Syntax, "(U+FF09), not `)`"),
        ("- box)", "- box；spare\n)", Syntax, "(U+FF1B), not `;`"),
        (":effect", "：effect", Syntax, "(U+FF1A), not `:`"),
        ("(in ?b)", "(in ？b)", Syntax, "(U+FF1F), not `?`"),
        ("(in attic)", "(in “attic”)", Syntax, "`“` is a curly quote"),
        (
            "study attic",
            "study \u{200b} attic",
            Syntax,
            "zero-width character (U+200B)",
        ),
        (
            "(in attic)",
            "(in at\u{ad}tic)",
            Invalid,
            "a soft hyphen (U+00AD)",
        ),
        (
            "(in attic)",
            "(in \u{430}ttic)",
            Invalid,
            "a Cyrillic letter (U+0430), not `a`",
        ),
        (
            "(in hall)",
            "(= (width hall) ５)",
            Syntax,
            "(U+FF15), not `5`",
        ),
        (
            "(in ?b)",
            "(increase (total‑cost) 1)",
            Invalid,
            "`‑` is a typographic hyphen",
        ),
    ] {
        refused(from, to, kind, words);
    }
    let error = read("(:predicates (a–b))", "(:goal (a-b))").unwrap_err();
    assert!(error.to_string().contains("`–` is an en dash"), "{error}");
    let error = read(ROOMS, &HOUSE.replace("(in attic)", "(in кухня)")).unwrap_err();
    assert_eq!(error.message(), "unknown object `кухня`");
}

#[test]
fn the_wrong_files_are_noticed() {
    let (domain, problem) = (
        "(define (domain d))",
        "(define (problem p) (:domain e) (:goal))",
    );
    for (domain, problem, words) in [
        (problem, domain, "the domain file comes first"),
        (
            domain,
            &problem.replace("(:goal)", "(:goal (lit))"),
            "for the domain `e`",
        ),
        ("; nothing", problem, "the file is empty"),
        (domain, "(walk hall study)", "expected `(define (problem"),
        ("(define (domain d)) (:action a)", problem, "a `)` too many"),
    ] {
        let error = read_files(domain, problem).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    let missing = Source::open("no/such.pddl").unwrap_err();
    assert_eq!(missing.kind(), ErrorKind::Io);
    assert!(missing.message().contains("no/such.pddl"));
}
