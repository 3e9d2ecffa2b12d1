//! Which words are names, and how to write any text as a literal.

use super::scan::{Kind, Scanner};

/// The words of the grammar, which `build.rs` reads from it.
const WORDS: (&[&str], &[&str]) = include!(concat!(env!("OUT_DIR"), "/keywords.rs"));
/// The reserved words.
pub(super) const KEYWORDS: &[&str] = WORDS.0;
/// Words that are keywords only before what their form takes.
pub(super) const SOFT_KEYWORDS: &[&str] = WORDS.1;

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

/// Every run of letters and digits in some code. Among them is each name that it uses, even inside
/// a text.
pub(crate) fn possible_names(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c| !continues_name(c)).filter(|word| !word.is_empty())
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
