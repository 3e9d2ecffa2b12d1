//! Which words are names, and how to write any text as a literal.

use super::scan::{Kind, Scanner};

/// The reserved words. Every other keyword is special only where its form starts.
pub(super) const KEYWORDS: [&str; 21] = [
    "let", "fn", "if", "else", "match", "for", "in", "while", "break", "continue", "return", "and",
    "or", "not", "div", "mod", "of", "with", "true", "false", "none",
];

pub(super) fn starts_name(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_' || !c.is_ascii() && pest::unicode::XID_START(c)
}

pub(super) fn continues_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && pest::unicode::XID_CONTINUE(c)
}

/// Whether `word` can be written as a bare name: it is not reserved, and not a dice term.
pub(crate) fn is_name(word: &str) -> bool {
    Scanner::new(word, 0)
        .next()
        .is_some_and(|token| token.kind == Kind::Name && token.range() == (0..word.len()))
}

/// A literal that reads back as exactly `text`.
pub(crate) fn quote(text: &str) -> String {
    let mut literal = String::with_capacity(text.len() + 2);
    literal.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '{' => literal.extend(['\\', c]),
            '\n' => literal.push_str("\\n"),
            '\t' => literal.push_str("\\t"),
            c if c.is_control() => literal.push_str(&format!("\\u({:X})", u32::from(c))),
            c => literal.push(c),
        }
    }
    literal.push('"');
    literal
}
