//! Compares the matcher with one that tries everything, on seeded random patterns.

use std::collections::BTreeMap;

use fastrand::Rng;
use search_core::pattern::{Bindings, Facts, Pattern, Query, Sexp};

use crate::patterns::sexp;

type Env = BTreeMap<String, Sexp>;

fn bind(variable: &Sexp, value: Sexp, env: &Env) -> Option<Env> {
    let (name, mut env) = (&variable.as_word().unwrap()[1..], env.clone());
    (name == "_" || *env.entry(name.to_owned()).or_insert(value.clone()) == value).then_some(env)
}

fn form(pattern: &Sexp) -> (&str, &[Sexp]) {
    match pattern.as_list() {
        Some([head, rest @ ..]) => (head.as_word().unwrap_or(""), rest),
        _ => ("", &[]),
    }
}

/// `?and`, `?or`, `?not` and `?if`, over whatever `one` matches.
fn logic(pattern: &Sexp, env: &Env, one: &dyn Fn(&Sexp, &Env) -> Vec<Env>) -> Option<Vec<Env>> {
    let only_if = |holds: bool| Vec::from_iter(holds.then(|| env.clone()));
    let value = |variable: &Sexp| env.get(&variable.as_word().unwrap()[1..]);
    Some(match form(pattern) {
        ("?and", parts) => parts.iter().fold(only_if(true), |envs, part| {
            envs.iter().flat_map(|env| one(part, env)).collect()
        }),
        ("?or", parts) => parts.iter().flat_map(|part| one(part, env)).collect(),
        ("?not", parts) => only_if(parts.iter().all(|part| one(part, env).is_empty())),
        ("?if", [_, x, y]) => only_if(value(x).is_some() && value(x) == value(y)),
        _ => return None,
    })
}

fn item(pattern: &Sexp, input: &Sexp, env: &Env) -> Vec<Env> {
    if let Some(envs) = logic(pattern, env, &|part, env| item(part, input, env)) {
        return envs;
    }
    match (form(pattern), pattern.as_list(), input.as_list()) {
        (("?is", [_, _]), _, Some(_)) => Vec::new(),
        (("?is", [inner, _]), _, None) => item(inner, input, env),
        (_, Some(patterns), Some(inputs)) => list(patterns, inputs, env),
        (_, None, _) if pattern.to_string().starts_with('?') => {
            Vec::from_iter(bind(pattern, input.clone(), env))
        }
        _ => Vec::from_iter((pattern == input).then(|| env.clone())),
    }
}

fn list(patterns: &[Sexp], inputs: &[Sexp], env: &Env) -> Vec<Env> {
    let Some((first, rest)) = patterns.split_first() else {
        return Vec::from_iter(inputs.is_empty().then(|| env.clone()));
    };
    let mut found = Vec::new();
    for length in 0..=inputs.len() {
        let (taken, left) = inputs.split_at(length);
        let envs = match (form(first), length) {
            (("?*", [x]), _) | (("?+", [x]), 1..) | (("??", [x]), 0 | 1) => {
                Vec::from_iter(bind(x, Sexp::list(taken.to_vec()), env))
            }
            (("?if", _), 0) => item(first, first, env),
            (("?if", _), _) | (_, 0 | 2..) => Vec::new(),
            _ => item(first, &taken[0], env),
        };
        found.extend(envs.iter().flat_map(|env| list(rest, left, env)));
    }
    found
}

fn clause(pattern: &Sexp, facts: &Facts, env: &Env) -> Vec<Env> {
    logic(pattern, env, &|part, env| clause(part, facts, env)).unwrap_or_else(|| {
        let facts = facts.as_slice().iter();
        facts.flat_map(|fact| item(pattern, fact, env)).collect()
    })
}

fn pick<'a>(rng: &mut Rng, words: &[&'a str]) -> &'a str {
    words[rng.usize(..words.len())]
}

fn variable(rng: &mut Rng) -> &'static str {
    pick(rng, &["?x", "?y", "?z", "?w", "?_", "?_"])
}

fn random_item(rng: &mut Rng, depth: u32) -> String {
    match rng.u32(..if depth == 0 { 5 } else { 10 }) {
        0 | 1 => pick(rng, &["a", "b"]).to_owned(),
        2..5 => variable(rng).to_owned(),
        5 => format!("(?is {} word)", random_item(rng, depth - 1)),
        6 | 7 => {
            let (left, right) = (random_item(rng, depth - 1), random_item(rng, depth - 1));
            format!("({} {left} {right})", pick(rng, &["?or", "?and", "?not"]))
        }
        _ => random_list(rng, depth - 1, 3),
    }
}

fn random_list(rng: &mut Rng, depth: u32, longest: usize) -> String {
    let length = rng.usize(1..=longest);
    let mut element = || match rng.u32(..16) {
        0 => "(?if equal ?x ?y)".to_owned(),
        1..9 => format!(
            "({} {})",
            pick(rng, &["?*", "?*", "?+", "??"]),
            variable(rng)
        ),
        _ => random_item(rng, depth),
    };
    format!(
        "({})",
        Vec::from_iter((0..length).map(|_| element())).join(" ")
    )
}

/// Its inner lists are shared, as they may be in a value that a program builds.
fn random_input(rng: &mut Rng, longest: usize) -> Sexp {
    let pool = ["a", "a", "b", "()", "(a)", "(a b)", "(a (b) a)"].map(sexp);
    Sexp::list((0..rng.usize(..=longest)).map(|_| pool[rng.usize(..pool.len())].clone()))
}

fn owned(found: Bindings<'_>) -> Env {
    let pairs = found.iter();
    pairs
        .map(|(name, value)| (name.to_owned(), value.to_sexp()))
        .collect()
}

#[test]
fn the_same_matches_come_in_the_same_order() {
    let (mut rng, mut matched) = (Rng::with_seed(9), 0);
    for _ in 0..1500 {
        let text = random_list(&mut rng, 2, 6);
        let pattern = match text.parse::<Pattern>() {
            Err(error) if error.message().contains("before it is bound") => continue,
            compiled => compiled.unwrap(),
        };
        for _ in 0..8 {
            let input = random_input(&mut rng, 7);
            let found: Vec<_> = pattern.matches(&input).map(owned).collect();
            assert_eq!(
                found,
                item(&sexp(&text), &input, &Env::new()),
                "{text} on {input}"
            );
            matched += usize::from(!found.is_empty());
        }
    }
    assert!(matched > 1500, "only {matched} inputs matched");
}

#[test]
fn queries_have_the_same_answers() {
    let (mut rng, mut answered) = (Rng::with_seed(10), 0);
    for _ in 0..1500 {
        let facts: Facts = (0..8).map(|_| random_input(&mut rng, 3)).collect();
        let one = |rng: &mut Rng| match rng.u32(..6) {
            0 => random_item(rng, 2),
            1 => random_list(rng, 1, 3),
            _ => format!("({} {})", random_item(rng, 0), random_item(rng, 0)),
        };
        let text = [(); 3].map(|()| one(&mut rng)).join(" ");
        let query = match text.parse::<Query>() {
            Err(error) if error.message().contains("before it is bound") => continue,
            compiled => compiled.unwrap(),
        };
        let mut found: Vec<_> = query.matches(&facts).map(owned).collect();
        let mut expected = clause(&sexp(&format!("(?and {text})")), &facts, &Env::new());
        for envs in [&mut found, &mut expected] {
            envs.sort_by_cached_key(|env| format!("{env:?}"));
        }
        assert_eq!(found, expected, "{text} on {facts:?}");
        answered += usize::from(!found.is_empty());
    }
    assert!(answered > 150, "only {answered} queries had an answer");
}
