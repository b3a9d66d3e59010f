//! Text as a word, facts, rules and a query, and its first item as a pattern for the others.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use search_core::pattern::{Error, Facts, Pattern, Query, Sexp, Translator};
use search_fuzz::mutate;

/// The number of matches can be exponential.
const MOST_MATCHES: usize = 50;
/// So can the time for a join of many clauses.
const LONGEST_QUERY: usize = 200;

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

fuzz_target!(|data: &[u8]| {
    let text = &*String::from_utf8_lossy(data);
    check_printing(&Sexp::word(text));
    let Some(facts) = parsed::<Facts>(text) else {
        return;
    };
    let items = facts.as_slice();
    items.iter().for_each(check_printing);
    if let Some(rules) = parsed::<Translator>(text) {
        items.iter().for_each(|item| drop(rules.translate(item)));
    }
    if let Some(query) = parsed::<Query>(text) {
        assert_eq!(
            parsed::<Query>(&query.to_string()).unwrap().to_string(),
            query.to_string()
        );
        if text.len() <= LONGEST_QUERY {
            query.matches(&facts).next();
        }
    }
    if let Some(first) = items.first()
        && let Some(pattern) = parsed::<Pattern>(&first.to_string())
    {
        assert_eq!(pattern.to_string(), first.to_string());
        check_matches(&pattern, &facts);
    }
});

/// An error must mark a part of the text.
fn parsed<T: std::str::FromStr<Err = Error>>(text: &str) -> Option<T> {
    let check = |error: &Error| assert!(text.get(error.span()).is_some(), "{error}");
    text.parse().inspect_err(check).ok()
}

fn check_printing(item: &Sexp) {
    assert_eq!(item.to_string().parse().as_ref(), Ok(item));
}

/// A query's index must lose nothing that the pattern matches.
fn check_matches(pattern: &Pattern, facts: &Facts) {
    let each = facts
        .as_slice()
        .iter()
        .flat_map(|fact| pattern.matches(fact));
    let each: Vec<_> = each.take(MOST_MATCHES).collect();
    // Inside `?is`, `?or` and the like are about one fact. The test accepts everything.
    let syntax = search_core::pattern::Syntax::new().predicate("\0", |[_]| true);
    let Ok(query) = syntax.query(&format!("(?is {pattern} \"\\0\")")) else {
        return;
    };
    let indexed: Vec<_> = query.matches(facts).take(MOST_MATCHES).collect();
    assert_eq!(indexed, each);
}
