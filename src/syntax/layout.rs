//! Where statements start and end, and which line breaks end nothing.

use std::ops::Range;

use super::brackets::Brackets;
use super::scan::{Cut, Kind, Scanner, Token, is_space};
use crate::diagnostic::{FileId, Span};

/// A scanned text, with its brackets matched. Its methods take indexes of tokens.
pub(super) struct Layout<'a> {
    pub file: FileId,
    pub text: &'a str,
    pub tokens: Vec<Token>,
    pub cuts: Vec<Cut>,
    pub brackets: Brackets,
}

/// Whether a line that ends in this token goes on.
pub(super) fn goes_on_after(text: &str, last: Token) -> bool {
    let word = last.text(text);
    match last.kind {
        Kind::Mark => !matches!(word, ";" | ":" | "." | "?"),
        Kind::Keyword => {
            matches!(word, "and" | "or" | "not" | "in" | "div" | "mod" | "of" | "with")
        }
        _ => false,
    }
}

/// Whether a line that starts with this token carries on the line before.
fn goes_on_before(text: &str, first: Token) -> bool {
    let rest = || text[first.end()..].trim_start_matches(is_space);
    match first.text(text) {
        "." => !rest().starts_with(|c: char| c.is_ascii_digit()),
        "else" => first.kind == Kind::Keyword && !rest().starts_with("=>"),
        _ => false,
    }
}

impl<'a> Layout<'a> {
    /// Scans `text` from the byte `start` on.
    pub fn new(file: FileId, text: &'a str, start: usize) -> Layout<'a> {
        let mut scanner = Scanner::new(text, start);
        Layout::of(file, text, scanner.by_ref().collect(), scanner.cuts)
    }

    /// Scans a valid text without what its brackets hold, which is enough to find its statements.
    pub fn outermost(file: FileId, text: &'a str) -> Layout<'a> {
        let (mut scanner, mut tokens) = (Scanner::new(text, 0), Vec::new());
        while let Some(token) = scanner.next() {
            tokens.push(token);
            if token.kind == Kind::Open {
                scanner.skip_to_closing_bracket();
            }
        }
        Layout::of(file, text, tokens, scanner.cuts)
    }

    fn of(file: FileId, text: &'a str, tokens: Vec<Token>, cuts: Vec<Cut>) -> Layout<'a> {
        Layout { file, text, brackets: Brackets::pair(text, &tokens, &cuts), tokens, cuts }
    }

    pub fn kind(&self, index: usize) -> Option<Kind> {
        self.tokens.get(index).map(|token| token.kind)
    }

    /// A token's text, or nothing past the end.
    pub fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text(self.text))
    }

    /// Where a token starts. Past the last one, that is the end of the text.
    pub fn offset(&self, index: usize) -> usize {
        self.tokens.get(index).map_or(self.text.len(), |token| token.start())
    }

    pub fn span(&self, index: usize) -> Span {
        let start = self.offset(index);
        Span::new(self.file, start, start + self.word(index).len())
    }

    /// The first token that starts at or after a byte.
    pub fn index_at(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.start() < offset)
    }

    /// The first token from `index` on that is neither a line break nor a comment.
    pub fn code_from(&self, index: usize) -> Option<usize> {
        (index..self.tokens.len()).find(|&index| !self.tokens[index].is_trivia())
    }

    pub fn code_before(&self, index: usize) -> Option<usize> {
        self.tokens[..index.min(self.tokens.len())].iter().rposition(|token| !token.is_trivia())
    }

    /// The bracket that is open at a token, looking back no further than `first`.
    pub fn opener_of(&self, mut index: usize, first: usize) -> Option<usize> {
        loop {
            index = index.checked_sub(1).filter(|&index| index >= first)?;
            if matches!(self.kind(index), Some(Kind::Open | Kind::HoleOpen)) {
                return Some(index);
            }
            index = self.brackets.partner(index).unwrap_or(index);
        }
    }

    pub fn starts_line(&self, index: usize) -> bool {
        index == 0 || self.kind(index - 1) == Some(Kind::Newline)
    }

    /// How far the first token of a line is indented. A tab counts as four spaces.
    pub fn indent(&self, index: usize) -> usize {
        let before = self.text[..self.offset(index)].chars().rev().take_while(|&c| is_space(c));
        before.map(|c| if c == '\t' { 4 } else { 1 }).sum()
    }

    /// Whether the line break between two tokens of code ends nothing, inside `{ }` or outside all
    /// brackets.
    pub fn joins(&self, last: usize, next: usize) -> bool {
        // A value may stand under its field's name, but another field is no value.
        let is_value = self.word(last) == ":" && self.word(next + 1) != ":";
        goes_on_after(self.text, self.tokens[last])
            || goes_on_before(self.text, self.tokens[next])
            || is_value && self.brackets.is_inside(last)
    }

    /// The tokens of each statement of a valid text.
    pub fn statements(&self) -> impl Iterator<Item = Range<usize>> {
        let from = |index| self.statement_from(index).map(|first| first..self.statement_end(first));
        std::iter::successors(from(0), move |last| from(last.end))
    }

    /// The first token of the next statement, from `index` on.
    pub fn statement_from(&self, index: usize) -> Option<usize> {
        (index..self.tokens.len()).find(|&at| !self.tokens[at].is_trivia() && self.word(at) != ";")
    }

    /// The token after the last of the statement that starts at `first`.
    pub fn statement_end(&self, first: usize) -> usize {
        let mut last = first;
        loop {
            if matches!(self.tokens[last].kind, Kind::Open | Kind::HoleOpen) {
                match self.brackets.partner(last) {
                    Some(close) => last = close,
                    None => return last + 1,
                }
            }
            match self.code_from(last + 1) {
                Some(next) if self.word(next) == ";" => return last + 1,
                Some(next) if next == last + 1 || self.joins(last, next) => last = next,
                _ => return last + 1,
            }
        }
    }

    /// Where to go on after a broken statement: past the lines that seem to belong to it.
    pub fn recover(&self, statement: Range<usize>, is_open: bool) -> usize {
        if !is_open && self.word(statement.end) == ";" {
            return statement.end;
        }
        let indent =
            if self.starts_line(statement.start) { self.indent(statement.start) } else { 0 };
        let mut end = statement.end;
        while let Some(next) = self.code_from(end) {
            if self.starts_line(next)
                && self.indent(next) <= indent
                && self.may_start_statement(next, is_open)
            {
                break;
            }
            end = self.brackets.partner(next).unwrap_or(next).max(next) + 1;
        }
        end
    }

    fn may_start_statement(&self, index: usize, is_open: bool) -> bool {
        let word = self.word(index);
        let belongs = matches!(word, "{" | "." | "else" | "elif" | "elseif" | "end" | "=>");
        if belongs || self.kind(index) == Some(Kind::Close) {
            return false;
        }
        // Inside an open bracket, fields and rows may just not be indented.
        let after_gap = index >= 2 && self.starts_line(index - 1);
        let has_heading = matches!(self.kind(index), Some(Kind::Name | Kind::Keyword))
            && (matches!(self.kind(index + 1), Some(Kind::Name | Kind::Text))
                || self.word(index + 1) == "(");
        !is_open || has_heading || after_gap && self.word(index + 1) != ":"
    }

    /// The text of some tokens as the grammar reads it: byte for byte as long, but with a plain
    /// space for comments, other spaces, and line breaks that end nothing.
    pub fn clean(&self, range: Range<usize>) -> String {
        let start = self.offset(range.start);
        let mut clean = String::new();
        let mut open = Vec::new();
        let mut last: Option<usize> = None;
        for index in range.filter(|&index| !self.tokens[index].is_trivia()) {
            let token = self.tokens[index];
            if let Some(last) = last.filter(|&last| last + 1 < index)
                && open.last().is_none_or(|&is_brace| is_brace)
                && !self.joins(last, index)
            {
                clean.push('\n');
            }
            let gap = (token.start() - start).saturating_sub(clean.len());
            clean.extend(std::iter::repeat_n(' ', gap));
            clean.push_str(token.text(self.text));
            match token.kind {
                Kind::Open => open.push(token.text(self.text) == "{"),
                Kind::HoleOpen => open.push(false),
                Kind::Close | Kind::HoleClose => drop(open.pop()),
                _ => {}
            }
            last = Some(index);
        }
        clean
    }

    /// The `##` lines just above the byte `offset`, without their marks.
    pub fn doc_above(&self, offset: usize) -> String {
        let text = |index| {
            let line = &self.word(index)[2..];
            line.strip_prefix(is_space).unwrap_or(line).trim_end()
        };
        let mut lines: Vec<_> = self.doc_lines(self.index_at(offset)).map(text).collect();
        lines.reverse();
        lines.join("\n")
    }

    /// The `##` lines just above a token, nearest first. Plain comments may stand among them.
    pub fn doc_lines(&self, index: usize) -> impl Iterator<Item = usize> {
        let above = |&index: &usize| {
            let line = index
                .checked_sub(2)
                .filter(|&line| self.starts_line(index) && self.starts_line(line))?;
            matches!(self.kind(line), Some(Kind::Doc | Kind::Comment)).then_some(line)
        };
        std::iter::successors(above(&index), above)
            .filter(|&line| self.kind(line) == Some(Kind::Doc))
    }
}
