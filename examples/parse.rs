//! Finds every parse of an ambiguous sentence by search: `parse [WORD...]`.
//!
//! A state is a stack of phrases and a count of the words read. A move shifts the next word onto
//! the stack, or lets a grammar rule join the phrases on top. Each goal state is one parse.

use std::error::Error;
use std::process::ExitCode;

use search_core::pattern::{self, Pattern, Sexp};
use search_core::prelude::*;

const SENTENCE: &str = "the robot saw the fox on the hill with a telescope";

const GRAMMAR: [(&str, &[&str]); 6] = [
    ("S", &["NP", "VP"]),
    ("NP", &["Det", "N"]),
    ("NP", &["NP", "PP"]),
    ("VP", &["V", "NP"]),
    ("VP", &["VP", "PP"]),
    ("PP", &["P", "NP"]),
];

const LEXICON: [(&str, &str); 4] = [
    ("Det", "the a"),
    ("N", "robot man fox hill park river telescope saw"),
    ("V", "saw chased carried"),
    ("P", "on in with by"),
];

struct Parsing {
    /// The phrases that each word can be, such as `(N saw)` and `(V saw)`.
    words: Vec<Vec<Sexp>>,
    /// Each rewrites a whole stack.
    rules: Vec<(Pattern, Sexp)>,
    finished: Pattern,
    buried_noun: Pattern,
}

impl Parsing {
    fn new(sentence: &str) -> Result<Self, Box<dyn Error>> {
        let readings = |word: &str| {
            let kinds = LEXICON
                .iter()
                .filter(|(_, words)| words.split(' ').any(|w| w == word));
            let phrases =
                Vec::from_iter(kinds.map(|(kind, _)| Sexp::list([kind, word].map(Sexp::word))));
            if phrases.is_empty() {
                let known = LEXICON.map(|(_, words)| words).join(" ");
                return Err(format!("`{word}` is not one of these words: {known}"));
            }
            Ok(phrases)
        };
        let sentence = sentence.to_lowercase();
        let words = sentence.trim_end_matches('.').split_whitespace();
        Ok(Self {
            words: words.map(readings).collect::<Result<_, _>>()?,
            rules: GRAMMAR
                .into_iter()
                .map(rewriting)
                .collect::<Result<_, _>>()?,
            finished: "((S ?_*))".parse()?,
            buried_noun: "(?_* (N ?_) ?_)".parse()?,
        })
    }

    fn parses(&self) -> Result<Vec<Sexp>, String> {
        // A noun only ever ends a phrase, so one that is left under something stays there.
        let is_stuck = |(stack, _): &(Sexp, usize)| self.buried_noun.is_match(stack);
        let search = Search::depth_first().prune(is_stuck);
        let mut plans = search.expansion_limit(1_000_000).plans(self);
        let stacks: Vec<_> = plans.by_ref().map(|plan| plan.end().0.clone()).collect();
        if let Some(Ending::Stopped(limit)) = plans.ending() {
            return Err(format!("the sentence is too long: {limit}"));
        }
        Ok(stacks
            .iter()
            .filter_map(Sexp::as_list)
            .flatten()
            .cloned()
            .collect())
    }
}

/// `S -> NP VP` rewrites `(?below* (NP ?0*) (VP ?1*))` as `(?below* (S (NP ?0*) (VP ?1*)))`.
fn rewriting((whole, parts): (&str, &[&str])) -> Result<(Pattern, Sexp), pattern::Error> {
    let parts = parts.iter().enumerate();
    let parts: String = parts.map(|(n, part)| format!("({part} ?{n}*)")).collect();
    let pattern = format!("(?below* {parts})").parse()?;
    Ok((pattern, format!("(?below* ({whole} {parts}))").parse()?))
}

impl Problem for Parsing {
    type State = (Sexp, usize);
    type Action = ();
    type Cost = u32;

    fn start(&self) -> Self::State {
        (Sexp::list([]), 0)
    }

    fn is_goal(&self, (stack, read): &Self::State) -> bool {
        *read == self.words.len() && self.finished.is_match(stack)
    }

    fn successors(&self, (stack, read): &Self::State, mut emit: impl FnMut((), Self::State, u32)) {
        for (pattern, template) in &self.rules {
            if let Some(found) = pattern.first_match(stack) {
                emit((), (found.substitute(template), *read), 1);
            }
        }
        let phrases = stack.as_list().unwrap_or_default();
        for word in self.words.get(*read).into_iter().flatten() {
            let shifted = Sexp::list(phrases.iter().chain([word]).cloned());
            emit((), (shifted, read + 1), 1);
        }
    }
}

fn main() -> ExitCode {
    let words = std::env::args()
        .skip(1)
        .reduce(|text, word| text + " " + &word);
    let sentence = words.as_deref().unwrap_or(SENTENCE);
    match Parsing::new(sentence).and_then(|parsing| Ok(parsing.parses()?)) {
        Ok(parses) => {
            println!("Parses of \"{sentence}\": {}", parses.len());
            parses.iter().for_each(|parse| println!("{parse}"));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parses(sentence: &str) -> Vec<Sexp> {
        Parsing::new(sentence).unwrap().parses().unwrap()
    }

    #[test]
    fn attachments_are_counted_by_the_catalan_numbers() {
        let count = |n| parses(&format!("the man saw a saw{}", " by the river".repeat(n))).len();
        assert_eq!([0, 1, 2, 3].map(count), [1, 2, 5, 14]);
        assert_eq!(parses("the saw the"), []);
    }

    #[test]
    fn a_parse_is_a_tree_of_phrases() {
        let tree = "(S (NP (Det the) (N fox)) (VP (V saw) (NP (Det a) (N saw))))";
        assert_eq!(parses("The fox saw a saw."), [tree.parse().unwrap()]);
    }
}
