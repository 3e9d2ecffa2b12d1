//! Reads the surroundings of a cursor from tokens alone, since half-written code does not parse.

use crate::syntax::{Token, TokenKind, tokens};

/// The text before a cursor, which is split into the word being typed and what precedes it.
pub(crate) struct Cursor<'t> {
    text: &'t str,
    /// Without comments, and without the word being typed.
    tokens: Vec<Token>,
    /// Where that word begins, or the inside of an open quote.
    pub start: usize,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Code,
    /// In a text that began with this quote.
    Quoted(char),
    /// In a comment, a number or the like.
    Elsewhere,
}

impl<'t> Cursor<'t> {
    pub fn after(text: &'t str) -> Cursor<'t> {
        let mut tokens = tokens(text);
        let (mut start, mut place) = (text.len(), Place::Code);
        if let Some(last) = tokens.pop_if(|last| {
            last.range.end == text.len()
                && !matches!(last.kind, TokenKind::Operator | TokenKind::Bracket)
        }) {
            let word = &text[last.range.clone()];
            match (last.kind, open_quote(word)) {
                (TokenKind::Name | TokenKind::Keyword, _) => start = last.range.start,
                (TokenKind::Text, Some(quote)) => {
                    (start, place) = (last.range.start + 1, Place::Quoted(quote));
                }
                (TokenKind::Text, None) if word.ends_with('{') => {}
                _ => place = Place::Elsewhere,
            }
        }
        tokens.retain(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::Doc));
        Cursor { text, tokens, start, place }
    }

    pub fn typed(&self) -> &'t str {
        &self.text[self.start..]
    }

    /// How many tokens precede the word. The methods below take an index up to this.
    pub fn end(&self) -> usize {
        self.tokens.len()
    }

    /// The token `steps` before an index, or nothing.
    pub fn back(&self, index: usize, steps: usize) -> &'t str {
        let token = index.checked_sub(steps).and_then(|at| self.tokens.get(at));
        token.map_or("", |token| &self.text[token.range.clone()])
    }

    fn is_name(&self, index: usize) -> bool {
        self.tokens[index].kind == TokenKind::Name
    }

    pub fn starts_line(&self, index: usize) -> bool {
        let from = index.checked_sub(1).map_or(0, |before| self.tokens[before].range.end);
        let to = self.tokens.get(index).map_or(self.start, |token| token.range.start);
        index == 0 || self.text[from..to].contains('\n')
    }

    /// The names and dots that end just before an index, as `hero.skills` or `t.talent`.
    pub fn path(&self, index: usize) -> String {
        let mut first = index;
        while first > 0 && self.is_name(first - 1) {
            first -= 1;
            if self.back(first, 1) != "." {
                return (first..index).map(|at| self.back(at, 0)).collect();
            }
            first -= 1;
        }
        String::new()
    }

    /// The innermost bracket that is open at an index.
    pub fn opener(&self, index: usize) -> Option<usize> {
        let mut depth = 0usize;
        (0..index).rev().filter(|&at| self.tokens[at].kind == TokenKind::Bracket).find(|&at| {
            let opens = matches!(self.back(at, 0), "(" | "[" | "{");
            let is_found = opens && depth == 0;
            depth = if opens { depth.saturating_sub(1) } else { depth + 1 };
            is_found
        })
    }

    /// The tokens of the top-level statement so far: from the last line that is not indented.
    fn statement(&self) -> std::ops::Range<usize> {
        let is_flush = |at: usize| at == 0 || self.text[..at].ends_with('\n');
        let first = self.tokens.iter().rposition(|token| is_flush(token.range.start));
        first.filter(|_| !is_flush(self.start)).unwrap_or(self.end())..self.end()
    }

    /// The names that the statement has mentioned, its parameters and locals among them.
    pub fn locals(&self) -> impl Iterator<Item = &'t str> {
        let names = self.statement().filter(|&at| self.is_name(at) && self.back(at, 1) != ".");
        names.map(|at| self.back(at, 0))
    }

    /// The word after the statement's last `name:` or `name =`, which may tell the name's kind.
    pub fn introduction(&self, name: &str) -> Option<&'t str> {
        let introduces =
            |&at: &usize| self.back(at, 2) == name && matches!(self.back(at, 1), ":" | "=");
        self.statement().rfind(introduces).map(|at| self.back(at, 0))
    }

    /// The path that leads the line of a brace: `spell` in `spell "Zap" {` and `patch spell {`.
    pub fn head_of(&self, brace: usize) -> String {
        let is_first =
            |&at: &usize| self.starts_line(at) || matches!(self.back(at, 1), "patch" | ";");
        let first = (0..brace).rfind(is_first).unwrap_or(0);
        let is_path = |&at: &usize| {
            if (at - first) % 2 == 0 { self.is_name(at) } else { self.back(at, 0) == "." }
        };
        (first..brace).take_while(is_path).map(|at| self.back(at, 0)).collect()
    }
}

/// The quote that a text begins with, if nothing in it has closed it.
fn open_quote(text: &str) -> Option<char> {
    let mut letters = text.chars();
    let quote = letters.next().filter(|letter| matches!(letter, '"' | '\''))?;
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => _ = letters.next(),
            _ if letter == quote || letter == '{' => return None,
            _ => {}
        }
    }
    Some(quote)
}
