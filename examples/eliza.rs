//! A few pattern-and-response rules behind the prompt loop, after Weizenbaum's ELIZA (1966).

use std::convert::Infallible;
use std::error::Error;

use search_core::pattern::{Sexp, Translator};
use search_core::prompt::{Prompt, Reply};

/// The patterns see the sentence with "I" and "you" already swapped. A rule's answers take turns.
const RULES: &str = r#"
    (?_* (?or hello hi) ?_*)        => ((Hello. What is on your mind?))
    (?_* you (?or want need) ?it+)  => ((What would change if you had ?it* ?) (Why do you want ?it* ?))
    (?_* you (?or cannot can't) ?do+) => ((What stops you when you try to ?do* ?))
    (?_* you feel ?so+)             => ((When did you first feel ?so* ?) (Do you often feel ?so* ?))
    (?_* you are ?so+)              => ((How long have you been ?so* ?))
    (?_* your (?and ?kin (?or mother father sister brother)) ?_*) => ((Tell me more about your ?kin .))
    (?_* me ?_*)                    => ((We were talking about you, not me.))
    (?_* because ?_*)               => ((Is that the only reason?))
    ?_                              => ((Go on.) (What does that suggest to you?) (I see.))
"#;

struct Eliza {
    rules: Translator,
    turn: usize,
}

impl Eliza {
    fn answer(&mut self, line: &str) -> Reply {
        let line = line.to_lowercase().replace('’', "'").replace("i'm", "i am");
        let words = line.split(|c: char| !c.is_alphanumeric() && c != '\'');
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        if let ["bye" | "goodbye" | "quit"] = words[..] {
            return Reply::Leave("Goodbye.".to_owned());
        }
        let sentence = Sexp::list(words.into_iter().map(mirrored).map(Sexp::word));
        let answers = self.rules.translate(&sentence);
        let answers = answers.as_ref().and_then(Sexp::as_list);
        let answers = answers.expect("the last rule matches anything");
        let answer = answers[self.turn % answers.len()].to_string();
        self.turn += 1;
        let answer = answer.trim_matches(['(', ')']);
        answer.replace(" ?", "?").replace(" .", ".").into()
    }
}

/// The word as the listener would say it.
fn mirrored(word: &str) -> &str {
    match word {
        "i" | "me" => "you",
        "you" => "me",
        "my" => "your",
        "your" => "my",
        "myself" => "yourself",
        "am" => "are",
        other => other,
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let rules = RULES.parse()?;
    let mut eliza = Eliza { rules, turn: 0 };
    let prompt = Prompt::new("you> ").greeting("Tell me what troubles you. Say \"bye\" to leave.");
    Ok(prompt.run(|line, _| Ok::<_, Infallible>(eliza.answer(line)))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_turns_a_sentence_round() {
        let rules = RULES.parse().unwrap();
        let mut eliza = Eliza { rules, turn: 0 };
        for (said, answer) in [
            (
                "I need my (old) job!",
                "What would change if you had your old job?",
            ),
            ("Well, I want a plan", "Why do you want a plan?"),
            ("I'm lost.", "How long have you been lost?"),
            ("It is my Mother", "Tell me more about your mother."),
            ("?x \"", "What does that suggest to you?"),
        ] {
            assert_eq!(eliza.answer(said), answer.into());
        }
        assert_eq!(eliza.answer("Bye!"), Reply::Leave("Goodbye.".to_owned()));
    }
}
