//! Turns text into a flat list of nodes.

use super::{MAX_BYTES, MAX_DEPTH, Node, SyntaxError, SyntaxErrorKind, quoted_length};

const BYTE_ORDER_MARK: char = '\u{feff}';

fn is_space(letter: char) -> bool {
    letter.is_whitespace() || letter == BYTE_ORDER_MARK
}

/// A replacement character stands for bytes that could not be decoded.
fn is_binary(letter: char) -> bool {
    letter.is_control() || letter == char::REPLACEMENT_CHARACTER
}

pub(super) fn nodes(text: &str, word_starts: &[u8]) -> Result<Vec<Node>, SyntaxError> {
    let fail = |kind, span| Err(SyntaxError { kind, span });
    if text.len() > MAX_BYTES {
        return fail(SyntaxErrorKind::TooLarge, 0..0);
    }
    let ends_word = |letter: char| {
        matches!(letter, '(' | ')' | ';')
            || is_space(letter)
            || is_binary(letter)
            || word_starts.iter().any(|&start| letter == char::from(start))
    };
    let mut nodes = Vec::<Node>::new();
    let mut open = Vec::new();
    let mut at = 0;
    while let Some(letter) = text[at..].chars().next() {
        let start = at;
        at += letter.len_utf8();
        let rest = &text[at..];
        let node = |end: usize| Node {
            start: start as u32,
            end: end as u32,
            size: 1,
        };
        match letter {
            '(' if open.len() == MAX_DEPTH => return fail(SyntaxErrorKind::TooDeep, start..at),
            '(' => {
                open.push(nodes.len());
                nodes.push(node(at));
            }
            ')' => {
                let Some(list) = open.pop() else {
                    return fail(SyntaxErrorKind::Unopened, start..at);
                };
                nodes[list].size = (nodes.len() - list) as u32;
                nodes[list].end = at as u32;
            }
            '"' if word_starts.contains(&b'"') => {
                let Some(length) = quoted_length(&text[start..]) else {
                    return fail(SyntaxErrorKind::UnclosedString, start..at);
                };
                at = start + length;
                nodes.push(node(at));
            }
            ';' => at += rest.find(['\n', '\r']).unwrap_or(rest.len()),
            _ if is_space(letter) => {}
            _ if is_binary(letter) => return fail(SyntaxErrorKind::NotText, start..at),
            _ => {
                at += rest.find(ends_word).unwrap_or(rest.len());
                nodes.push(node(at));
            }
        }
    }
    match open.pop().map(|list| nodes[list].start as usize) {
        Some(start) => fail(SyntaxErrorKind::Unclosed, start..start + 1),
        None => Ok(nodes),
    }
}
