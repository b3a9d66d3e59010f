use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use search_core::Cancel;
use search_core::pattern::{Pattern, Query, Sexp, Syntax, Translator};

pub fn sexp(text: &str) -> Sexp {
    text.parse().unwrap()
}

fn all(syntax: &Syntax, pattern: &str, input: &str) -> Vec<String> {
    let (pattern, input) = (syntax.pattern(pattern).unwrap(), sexp(input));
    pattern.matches(&input).map(|m| m.to_string()).collect()
}

/// A syntax whose predicate `seen` counts its calls, as a measure of work.
pub fn counting() -> (Syntax, impl Fn() -> usize) {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&calls);
    let syntax = Syntax::new().predicate("seen", move |[]| {
        counter.fetch_add(1, Ordering::Relaxed);
        true
    });
    (syntax, move || calls.swap(0, Ordering::Relaxed))
}

fn copies(word: &str, count: usize) -> Sexp {
    Sexp::list(vec![Sexp::word(word); count])
}

#[test]
fn a_variable_means_the_same_as_an_item_and_as_a_segment() {
    let syntax = Syntax::new();
    assert_eq!(all(&syntax, "(?x ?x*)", "((a b) a b)"), ["x = (a b)"]);
    assert_eq!(all(&syntax, "(?x* ?x*)", "(a b a b)"), ["x = (a b)"]);
    assert!(all(&syntax, "(?x ?x*)", "(a a)").is_empty());
    assert!(all(&syntax, "(?x ?x+)", "(())").is_empty());
    assert_eq!(all(&syntax, "(?_ ?_)", "(a b)"), [""]);
}

#[test]
fn quotes_make_a_word_of_anything() {
    let syntax = Syntax::new();
    assert_eq!(
        all(&syntax, r#"("?x" ?y)"#, r#"(?x "a (b")"#),
        [r#"y = "a (b""#]
    );
    assert!(all(&syntax, r#"("?x")"#, "(a)").is_empty());
    for text in [
        "",
        "a b",
        "\"",
        "\\",
        "a\\ b",
        ";",
        "(",
        "\n\0\u{7f}",
        "箱 ",
        "e\u{301} x",
    ] {
        let word = Sexp::word(text);
        assert_eq!(sexp(&word.to_string()).as_word(), Some(text));
    }
}

#[test]
fn numbers_compare_exactly() {
    let greater: Pattern = "(?x ?y (?if greater ?x ?y))".parse().unwrap();
    assert!(greater.is_match(&sexp("(9007199254740993 9007199254740992)")));
    assert!(greater.is_match(&sexp("(10 9.5)")));
    assert!(!greater.is_match(&sexp("(inf 1)")));
}

#[test]
fn own_matchers_take_arguments_and_backtrack() {
    let syntax = Syntax::new()
        .single_matcher("?nth", |item, [n]| {
            let part = || item.as_list()?.get(usize::try_from(n.as_integer()?).ok()?);
            part().into_iter().collect()
        })
        .segment_matcher("?exactly", |_, [n]| {
            Vec::from_iter(n.as_integer().map(|n| n as usize))
        });
    assert_eq!(
        all(&syntax, "(?n (?nth ?x ?n))", "(1 (a b c))"),
        ["n = 1, x = b"]
    );
    let fields = all(
        &syntax,
        "(?_* ?n (?exactly ?x ?n) ?_*)",
        "(2 a b 1 c 9 d -1)",
    );
    assert_eq!(fields, ["n = 2, x = (a b)", "n = 1, x = (c)"]);
}

#[test]
fn abbreviations_nest_and_may_be_segments() {
    let syntax = Syntax::new()
        .abbreviation("n", sexp("(?is ?n number)"))
        .abbreviation("...", sexp("?_*"))
        .abbreviation("has-number", sexp("(... n ...)"))
        .abbreviation("loop", sexp("(loop loop)"))
        .abbreviation("echo", sexp("echo"));
    assert_eq!(
        all(&syntax, "(has-number)", "((a 1 b 2))"),
        ["n = 1", "n = 2"]
    );
    for circular in ["(a loop)", "(a echo)"] {
        let error = syntax.pattern(circular).unwrap_err();
        assert!(error.message().contains("circular"), "{error}");
        assert_eq!(error.span(), 3..7);
    }
}

#[test]
fn a_malformed_pattern_names_the_cause_and_the_place() {
    let cases = [
        ("(a (b)", "(", "never closed"),
        ("(a))", ")", "closes nothing"),
        ("(a \"b)", "\"", "never closed"),
        ("a b", "b", "a second"),
        (" ", "", "expected a word"),
        ("?x*", "?x*", "must be an item of a list"),
        ("((?or a ?x+))", "?x+", "must be an item of a list"),
        ("((?* a))", "a", "expected a variable"),
        ("((?* ?x ?y))", "(?* ?x ?y)", "takes 1 argument, not 2"),
        ("((?or))", "(?or)", "needs something"),
        ("(a ?is)", "?is", "first item"),
        ("(?is ?x)", "(?is ?x)", "name of a predicate"),
        ("(?is ?x big)", "big", "no predicate `big`"),
        (
            "(?is ?x greater)",
            "(?is ?x greater)",
            "takes 2 arguments, not 1",
        ),
        ("((?if odd ?x) ?x)", "?x", "before it is bound"),
        ("((?not ?y) (?if odd ?y))", "?y", "before it is bound"),
        ("(?x (?if equal ?x (?x)))", "?x", "one plain variable"),
    ];
    for (text, culprit, cause) in cases {
        let error = text.parse::<Pattern>().unwrap_err();
        assert_eq!(&text[error.span()], culprit, "{text}: {error}");
        assert!(error.message().contains(cause), "{text}: {error}");
    }
    let error = "(é\r\n  é (?+))".parse::<Pattern>().unwrap_err();
    assert_eq!((error.line(), error.column()), (2, 5));
    assert!(
        "(".repeat(100_000)
            .parse::<Pattern>()
            .unwrap_err()
            .message()
            .contains("200")
    );
    assert!("".parse::<Query>().is_err());
}

#[test]
fn the_first_rule_that_matches_fires() {
    let rules: Translator = "(a ?x*) => (first ?x*) (?x* b) => (second ?x) ?_ => other"
        .parse()
        .unwrap();
    for (input, output) in [
        ("(a b)", "(first b)"),
        ("(c b)", "(second (c))"),
        ("c", "other"),
    ] {
        assert_eq!(rules.translate(&sexp(input)), Some(sexp(output)));
    }
    let error = "(a ?x) => (b ?y)".parse::<Translator>().unwrap_err();
    assert_eq!(
        (error.column(), error.message()),
        (14, "the pattern does not bind `?y`")
    );
    assert_eq!("a => b  c d".parse::<Translator>().unwrap_err().column(), 9);
}

#[test]
fn long_and_deep_values_need_no_stack() {
    let long = copies("a", 100_000);
    let same: Pattern = long.to_string().parse().unwrap();
    assert!(same.is_match(&long));
    let nest = || (0..50_000).fold(sexp("?x"), |inner, _| Sexp::list([inner]));
    let twins = Sexp::list([nest(), nest()]);
    let found = "(?x ?x)"
        .parse::<Pattern>()
        .unwrap()
        .first_match(&twins)
        .unwrap();
    assert_eq!(found.substitute(&nest()).to_string().len(), 4 * 50_000 + 2);
}

#[test]
fn distinct_segments_fail_in_linear_time() {
    let (syntax, work) = counting();
    let segments: String = (0..30).map(|n| format!("?x{n}* (?if seen) a ")).collect();
    let flat = syntax.pattern(&format!("({segments} ?_* b ?_*)")).unwrap();
    assert!(!flat.is_match(&copies("a", 500)));
    assert!((500..=30 * 500).contains(&work()));

    let nested = syntax
        .pattern(&format!("({} b)", "(?_* (?if seen) ?_*) ".repeat(30)))
        .unwrap();
    assert!(!nested.is_match(&Sexp::list(vec![copies("a", 9); 31])));
    assert_eq!(work(), 30 * 10);

    let forks = syntax
        .pattern(&format!("({} b)", "(?or a ?_) (?if seen) ".repeat(40)))
        .unwrap();
    assert!(!forks.is_match(&copies("a", 41)));
    assert_eq!(work(), 40 * 2);
}

#[test]
fn matches_are_lazy_and_can_be_cancelled() {
    let pattern: Pattern = "(?a* ?b* ?c* ?d* ?e* ?f*)".parse().unwrap();
    let (input, cancel) = (copies("a", 10_000), Cancel::new());
    let mut matches = pattern.matches(&input).cancel_on(&cancel);
    let third = matches.nth(2).unwrap();
    assert_eq!(third.get("?e").unwrap().to_string(), "(a a)");
    cancel.cancel();
    assert_eq!(matches.next(), None);
}

#[test]
fn any_word_reads_back_as_it_is_printed() {
    for letter in ('\0'..'\u{300}').chain(['\u{2028}', '\u{feff}', '\u{fffd}']) {
        let word = Sexp::word(&format!("a{letter}"));
        assert_eq!(word.to_string().parse(), Ok(word));
    }
}

#[test]
fn any_line_ending_counts_once() {
    for ending in ["\n", "\r", "\r\n"] {
        let error = format!("(a{ending}b{ending} ?or)")
            .parse::<Pattern>()
            .unwrap_err();
        assert_eq!((error.line(), error.column()), (3, 2));
    }
}
