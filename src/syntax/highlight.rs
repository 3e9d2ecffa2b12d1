//! Tokens for colouring and completion.

use std::ops::Range;

use super::scan::{self, Kind, Scanner};
use super::words::SOFT_KEYWORDS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Comment,
    Doc,
    Keyword,
    Name,
    Number,
    Dice,
    /// A text with its quotes, or a part of one around its `{…}`. It may lack its closing quote.
    Text,
    /// Punctuation too, and any character that means nothing.
    Operator,
    Bracket,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
}

/// The tokens of any text, in order. Only spaces and line breaks lie between them.
pub(crate) fn tokens(text: &str) -> Vec<Token> {
    let scanned: Vec<_> = Scanner::new(text, 0).collect();
    let colour = |(index, token): (usize, &scan::Token)| {
        let kind = match token.kind {
            Kind::Newline | Kind::Cut => return None,
            Kind::Comment => TokenKind::Comment,
            Kind::Doc => TokenKind::Doc,
            Kind::Keyword => TokenKind::Keyword,
            Kind::Name if is_soft_keyword(text, &scanned, index) => TokenKind::Keyword,
            Kind::Name => TokenKind::Name,
            Kind::Number => TokenKind::Number,
            Kind::Dice => TokenKind::Dice,
            Kind::Text | Kind::Format => TokenKind::Text,
            Kind::Mark | Kind::Unknown => TokenKind::Operator,
            Kind::Open | Kind::Close | Kind::HoleOpen | Kind::HoleClose => TokenKind::Bracket,
        };
        (!token.range().is_empty()).then(|| Token { kind, range: token.range() })
    };
    scanned.iter().enumerate().filter_map(colour).collect()
}

fn is_soft_keyword(text: &str, tokens: &[scan::Token], index: usize) -> bool {
    let token = tokens[index];
    let word = token.text(text);
    let Some(next) = tokens.get(index + 1).filter(|_| SOFT_KEYWORDS.contains(&word)) else {
        return false;
    };
    let is_field = index > 0 && tokens[index - 1].text(text) == ".";
    let starts_form = match next.kind {
        Kind::Name | Kind::Text | Kind::Number | Kind::Dice => true,
        Kind::Keyword => matches!(next.text(text), "not" | "true" | "false" | "if" | "match"),
        Kind::Open if next.text(text) == "{" => word == "weighted",
        Kind::Open => next.start() > token.end(),
        _ => false,
    };
    starts_form && !is_field
}
