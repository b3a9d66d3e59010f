//! Changes S-expressions a word or a list at a time. The fuzz targets use this too.

use std::ops::Range;

const STRAYS: &str = "( ) () - ? : ; 0 -1 1.5 1e99 9223372036854775807 é \0 \r either object and \
    not = forall when increase total-cost :action :derived define [1] 3:";

/// In each, `@` stands for what is replaced and `%` for another list of the text.
const FRAMES: [&str; 14] = [
    "( @ )",
    "@ @",
    "@ %",
    "( not @ )",
    "( and @ % )",
    "( or % @ )",
    "( imply % @ )",
    "( when % @ )",
    "( forall ( ?x ) @ )",
    "( exists ( ?y ) @ )",
    "( - @ % )",
    "( * @ -2 )",
    "( <= @ % )",
    "( assign @ % )",
];

pub fn mutated(text: &str, random: &mut fastrand::Rng) -> String {
    let spaced = text.replace('(', " ( ").replace(')', " ) ");
    let mut tokens: Vec<_> = spaced.split(' ').filter(|t| !t.is_empty()).collect();
    let strays: Vec<_> = STRAYS.split(' ').collect();
    for _ in 0..random.usize(1..3) {
        tokens.push("\n");
        let old = extent(&tokens, random.usize(..tokens.len()));
        let mut pick = |is_list: bool| {
            let fitting = (0..tokens.len()).filter(|&at| (tokens[at] == "(") == is_list);
            let at = random.choice(Vec::from_iter(fitting.filter(|&at| tokens[at] != ")")));
            at.map_or(&[][..], |at| &tokens[extent(&tokens, at)])
        };
        let (alike, list) = (pick(old.len() > 1), pick(true));
        let new = match random.u8(..8) {
            0 => Vec::new(),
            1 => vec![strays[random.usize(..strays.len())]],
            2..5 => alike.to_vec(),
            _ => {
                let frame = FRAMES[random.usize(..FRAMES.len())].split(' ');
                let filled = frame.flat_map(|token| match token {
                    "@" => tokens[old.clone()].to_vec(),
                    "%" => list.to_vec(),
                    _ => vec![token],
                });
                filled.collect()
            }
        };
        tokens.splice(old, new);
    }
    tokens.join(" ")
}

/// The token at `start`, or the whole list that it opens.
fn extent(tokens: &[&str], start: usize) -> Range<usize> {
    let mut depth = 0;
    let length = tokens[start..].iter().position(|&token| {
        depth += i32::from(token == "(") - i32::from(token == ")");
        depth <= 0
    });
    start..start + length.unwrap_or(0) + 1
}
