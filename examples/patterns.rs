//! Shows what each kind of pattern matches. With `PATTERN INPUT`, prints every match of your own.

use std::error::Error;
use std::process::ExitCode;

use search_core::pattern::{self, Pattern, Sexp};

const FAILS: &str = "no match";

/// A pattern, an input, and what the first match binds.
#[rustfmt::skip]
const TABLE: [(&str, &str, &str); 16] = [
    ("(x = (?is ?n number))", "(x = 34)", "n = 34"),
    ("(x = (?is ?n number))", "(x = x)", FAILS),
    ("(?x (?or < = >) ?y)", "(3 < 4)", "x = 3, y = 4"),
    ("(x = (?and (?is ?n number) (?is ?n odd)))", "(x = 3)", "n = 3"),
    ("(?x /= (?not ?x))", "(3 /= 4)", "x = 3"),
    ("(?x > ?y (?if greater ?x ?y))", "(4 > 3)", "x = 4, y = 3"),
    ("(?x > ?y (?if greater ?x ?y))", "(3 > 4)", FAILS),
    ("(a (?* ?x) d)", "(a b c d)", "x = (b c)"),
    ("(a (?* ?x) (?* ?y) d)", "(a b c d)", "x = (), y = (b c)"),
    ("(a (?* ?x) (?* ?y) ?x ?y)", "(a b c d (b c) (d))", "x = (b c), y = (d)"),
    ("(a (?+ ?x) d)", "(a d)", FAILS),
    ("(a (?? ?x) c)", "(a b c)", "x = (b)"),
    ("(a (?? ?x) c)", "(a c)", "x = ()"),
    ("(a ?x* ?y* d)", "(a b c d)", "x = (), y = (b c)"),
    (
        "(?first* (?_* cat ?_*) ?rest*)",
        "((a dog) (bird bath) (a cat sleeps) (every owl))",
        "first = ((a dog) (bird bath)), rest = ((every owl))",
    ),
    ("(((?* ?x) (?* ?y)) ?x ?y)", "((a b c d) (a b) (c d))", "x = (a b), y = (c d)"),
];

/// What the first few matches bind, a line for each.
fn matches(pattern: &str, input: &str, most: usize) -> Result<String, pattern::Error> {
    let (pattern, input): (Pattern, Sexp) = (pattern.parse()?, input.parse()?);
    let lines = pattern
        .matches(&input)
        .take(most)
        .map(|found| match found.iter().next() {
            Some(_) => found.to_string(),
            None => "a match that binds nothing".to_owned(),
        });
    let lines = lines.reduce(|above, line| above + "\n" + &line);
    Ok(lines.unwrap_or_else(|| FAILS.to_owned()))
}

fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    match arguments {
        [] => {
            for (pattern, input, _) in TABLE {
                println!("{pattern} on {input}\n    {}", matches(pattern, input, 1)?);
            }
        }
        [pattern, input] => println!("{}", matches(pattern, input, usize::MAX)?),
        _ => return Err("usage: patterns [PATTERN INPUT]".into()),
    }
    Ok(())
}

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_row_gives_its_result() {
        for (pattern, input, result) in super::TABLE {
            assert_eq!(
                super::matches(pattern, input, 1).unwrap(),
                result,
                "{pattern}"
            );
        }
    }
}
