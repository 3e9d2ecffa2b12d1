//! Cuts any text, however broken, into tokens.
//!
//! The grammar decides what is legal. Tokens serve the work that must go on without it: matching
//! brackets, finding where statements end, explaining faults and highlighting.

use std::ops::Range;

use super::figures::{
    comparison, digits, number, starts_counted_die, starts_lone_die, takes_condition,
};
use super::words::{KEYWORDS, continues_name, starts_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Newline,
    Comment,
    Doc,
    /// A reserved word, except where it names a field.
    Keyword,
    Name,
    /// Also a whole `12/25/45/70`, and a number with letters stuck to it.
    Number,
    /// A dice term, or a part of one between its bracketed numbers.
    Dice,
    /// A text, or a part of one between its holes.
    Text,
    /// The `{` of a hole in a text.
    HoleOpen,
    HoleClose,
    /// The `:>6` of a hole.
    Format,
    /// Takes no room, and marks where a text ran out without being closed.
    Cut,
    /// An operator or a punctuation mark.
    Mark,
    Open,
    Close,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token {
    pub kind: Kind,
    start: u32,
    end: u32,
}

impl Token {
    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn text(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }

    /// Whether the token is a line break or a comment.
    pub fn is_trivia(self) -> bool {
        matches!(self.kind, Kind::Newline | Kind::Comment | Kind::Doc)
    }
}

/// A text that was never closed.
#[derive(Clone, Debug)]
pub(super) struct Cut {
    pub quote: Range<usize>,
    /// The `{` of a hole in it that was still open.
    pub hole: Option<usize>,
    pub end: usize,
}

/// How a text was opened, which decides what closes it.
#[derive(Clone, Copy)]
struct Quote {
    start: usize,
    length: usize,
    double: bool,
    curly: bool,
    long: bool,
}

#[derive(Clone, Copy)]
enum Frame {
    Bracket { in_dice: bool },
    Hole { quote: Quote, start: usize },
}

/// What the last token has decided about the next.
#[derive(Clone, Copy)]
enum Next {
    Code,
    FieldName,
    /// Straight after `)`, where `d6` or the rest of a dice term may follow.
    AfterBracket {
        in_dice: bool,
    },
    DiceBracket,
    Hole(Quote),
    Text(Quote),
    Cut(Quote),
}

pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    next: Next,
    frames: Vec<Frame>,
    /// The outermost hole of a one-line text, which a line break cuts off.
    short_hole: Option<usize>,
    pub cuts: Vec<Cut>,
}

const LONG_MARKS: [&str; 27] = [
    "===", "!==", "...", "..=", "=>", "==", "!=", "<=", ">=", "..", "+=", "-=", "*=", "/=", "–=",
    "−=", "×=", "&&", "||", "**", "//", "/*", "->", "<>", "~=", ":=", "::",
];

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, at: usize) -> Scanner<'a> {
        Scanner { text, at, next: Next::Code, frames: vec![], short_hole: None, cuts: vec![] }
    }

    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn skip_while(&mut self, test: impl Fn(char) -> bool) {
        let rest = self.rest();
        self.at += rest.find(|c| !test(c)).unwrap_or(rest.len());
    }

    /// Skips all that the bracket just opened holds, in a valid text. That is far quicker than
    /// cutting it into tokens.
    pub fn skip_to_closing_bracket(&mut self) {
        let mut depth = 0usize;
        // 0xE2 starts a curly quote, among others.
        let matters = |&byte: &u8| {
            matches!(byte, b'(' | b'[' | b'{' | b')' | b']' | b'}' | b'#' | b'"' | b'\'' | 0xE2)
        };
        while let Some(step) = self.text.as_bytes()[self.at..].iter().position(matters) {
            self.at += step;
            let rest = self.rest();
            self.at += match rest.chars().next().unwrap_or_default() {
                '(' | '[' | '{' => {
                    depth += 1;
                    1
                }
                ')' | ']' | '}' if depth == 0 => return,
                ')' | ']' | '}' => {
                    depth -= 1;
                    1
                }
                '#' => rest.find('\n').unwrap_or(rest.len()),
                c if is_quote(c) => Scanner::new(rest, 0).end_of_text(),
                c => c.len_utf8(),
            };
        }
        self.at = self.text.len();
    }

    /// Where the text that starts here ends, with all its holes.
    fn end_of_text(mut self) -> usize {
        while self.next().is_some() {
            if self.frames.is_empty() && !matches!(self.next, Next::Hole(_) | Next::Text(_)) {
                break;
            }
        }
        self.at
    }

    fn code(&mut self, before: Next) -> Option<Kind> {
        let rest = self.rest();
        let first = rest.chars().next();
        if let (None | Some('\n'), Some(depth)) = (first, self.short_hole) {
            return Some(self.cut_hole(depth));
        }
        let Some(first) = first else {
            let depth = self.frames.iter().position(|frame| matches!(frame, Frame::Hole { .. }))?;
            return Some(self.cut_hole(depth));
        };
        Some(match first {
            '\n' => self.take(1, Kind::Newline),
            '#' if self.short_hole.is_none() => {
                self.at += rest.find('\n').unwrap_or(rest.len());
                let is_doc = rest.starts_with("##") && !rest.starts_with("###");
                if is_doc { Kind::Doc } else { Kind::Comment }
            }
            '(' | '[' | '{' => {
                self.frames.push(Frame::Bracket { in_dice: matches!(before, Next::DiceBracket) });
                self.take(1, Kind::Open)
            }
            ')' | ']' | '}' => self.close(first),
            ':' if matches!(self.frames.last(), Some(Frame::Hole { .. })) => {
                self.skip_while(|c| !matches!(c, '}' | '"' | '\'' | '\n'));
                Kind::Format
            }
            '0'..='9' if starts_counted_die(&rest[digits(rest)..]) => self.dice(),
            '0'..='9' => self.take(number(rest), Kind::Number),
            'd' | 'D' if !matches!(before, Next::FieldName) && starts_lone_die(rest) => self.dice(),
            c if starts_name(c) => self.word(before),
            c if is_quote(c) => self.open_text(c),
            c => self.mark(c),
        })
    }

    fn take(&mut self, length: usize, kind: Kind) -> Kind {
        self.at += length;
        kind
    }

    fn close(&mut self, bracket: char) -> Kind {
        match self.frames.last() {
            Some(&Frame::Hole { quote, .. }) if bracket == '}' => {
                self.frames.pop();
                self.short_hole = self.short_hole.filter(|&depth| depth < self.frames.len());
                self.next = Next::Text(quote);
                return self.take(1, Kind::HoleClose);
            }
            Some(&Frame::Bracket { in_dice }) => {
                self.frames.pop();
                if bracket == ')' {
                    self.next = Next::AfterBracket { in_dice };
                }
            }
            _ => {}
        }
        self.take(1, Kind::Close)
    }

    fn word(&mut self, before: Next) -> Kind {
        let start = self.at;
        self.skip_while(continues_name);
        let word = &self.text[start..self.at];
        let reserved = !matches!(before, Next::FieldName) && KEYWORDS.contains(&word);
        let is_label = || self.rest().trim_start_matches(' ').starts_with(':');
        if reserved && !is_label() { Kind::Keyword } else { Kind::Name }
    }

    fn mark(&mut self, first: char) -> Kind {
        let rest = self.rest();
        if let Some(length) = self.foreign_comment() {
            return self.take(length, Kind::Unknown);
        }
        let may_be_long = rest[first.len_utf8()..].starts_with(|c: char| c.is_ascii_punctuation());
        // In `50..=> 1`, the `=` belongs to the arrow.
        let rest = if rest.starts_with("..=>") { ".." } else { rest };
        if may_be_long && let Some(mark) = LONG_MARKS.iter().find(|&mark| rest.starts_with(mark)) {
            return self.take(mark.len(), Kind::Mark);
        }
        if first == '.' {
            self.next = Next::FieldName;
        }
        let known = "+-*/^<>=,;:.?–−×".contains(first);
        self.take(first.len_utf8(), if known { Kind::Mark } else { Kind::Unknown })
    }

    /// The length of another language's comment. As one token, it makes just one fault.
    fn foreign_comment(&self) -> Option<usize> {
        let rest = self.rest();
        if rest.starts_with("/*") && self.short_hole.is_none() {
            return Some(rest.find("*/").map_or(rest.len(), |end| end + 2));
        }
        if !rest.starts_with("//") && !rest.starts_with("-- ") {
            return None;
        }
        let before = self.text[..self.at].trim_end_matches(is_space);
        let starts_line = before.is_empty() || before.ends_with('\n');
        starts_line.then(|| rest.find('\n').unwrap_or(rest.len()))
    }

    fn dice(&mut self) -> Kind {
        let start = self.at;
        loop {
            self.skip_while(continues_name);
            let (term, rest) = (&self.text[start..self.at], self.rest());
            let step = match rest.as_bytes() {
                [b'%', ..] if term.ends_with(['d', 'D']) => 1,
                [b'!', b'=', b'=', ..] => 1,
                [b'!', b'=', ..] => 0,
                [b'!', ..] => 1,
                [b'<' | b'>' | b'=', ..] if takes_condition(term) => comparison(rest),
                _ => 0,
            };
            if step == 0 {
                if rest.starts_with('(') {
                    self.next = Next::DiceBracket;
                }
                return Kind::Dice;
            }
            self.at += step;
        }
    }

    fn open_text(&mut self, first: char) -> Kind {
        let rest = self.rest();
        let double = first == '"' || is_curly_double(first);
        let curly = !first.is_ascii();
        let triple = if curly { three(rest, is_curly_double) } else { three(rest, |c| c == '"') };
        let length = triple.unwrap_or(first.len_utf8());
        let quote = Quote { start: self.at, length, double, curly, long: triple.is_some() };
        self.at += length;
        self.text_part(quote)
    }

    fn text_part(&mut self, quote: Quote) -> Kind {
        let one_line = !quote.long || self.short_hole.is_some();
        loop {
            let stops = |&byte: &u8| matches!(byte, b'"' | b'\'' | b'\\' | b'{' | b'\n' | 0xE2);
            let rest = self.rest();
            self.at += rest.as_bytes().iter().position(stops).unwrap_or(rest.len());
            let rest = self.rest();
            if let Some(length) = quote.closing(rest) {
                return self.take(length, Kind::Text);
            }
            let mut chars = rest.chars();
            match chars.next() {
                Some('{') => self.next = Next::Hole(quote),
                Some('\n') if one_line => self.next = Next::Cut(quote),
                None => self.next = Next::Cut(quote),
                Some(c) => {
                    let escaped = chars.next().filter(|&next| c == '\\' && next != '\n');
                    self.at += c.len_utf8() + escaped.map_or(0, char::len_utf8);
                    continue;
                }
            }
            return Kind::Text;
        }
    }

    fn open_hole(&mut self, quote: Quote) -> Kind {
        if !quote.long {
            self.short_hole.get_or_insert(self.frames.len());
        }
        self.frames.push(Frame::Hole { quote, start: self.at });
        self.take(1, Kind::HoleOpen)
    }

    fn cut_hole(&mut self, depth: usize) -> Kind {
        if let Some(&Frame::Hole { quote, start }) = self.frames.get(depth) {
            self.cut(quote, Some(start));
        }
        self.frames.truncate(depth);
        self.short_hole = None;
        Kind::Cut
    }

    fn cut(&mut self, quote: Quote, hole: Option<usize>) -> Kind {
        self.cuts.push(Cut { quote: quote.start..quote.start + quote.length, hole, end: self.at });
        Kind::Cut
    }

    fn continues_dice(&self, in_dice: bool) -> bool {
        let rest = self.rest();
        let explodes =
            rest.starts_with('!') && (!rest.starts_with("!=") || rest.starts_with("!=="));
        starts_counted_die(rest) || in_dice && (explodes || rest.starts_with(continues_name))
    }
}

impl Iterator for Scanner<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let mut start = self.at;
        let kind = match std::mem::replace(&mut self.next, Next::Code) {
            Next::Hole(quote) => self.open_hole(quote),
            Next::Text(quote) => self.text_part(quote),
            Next::Cut(quote) => match self.short_hole {
                Some(depth) => self.cut_hole(depth),
                None => self.cut(quote, None),
            },
            Next::AfterBracket { in_dice } if self.continues_dice(in_dice) => self.dice(),
            before => {
                self.skip_while(is_space);
                start = self.at;
                self.code(before)?
            }
        };
        Some(Token { kind, start: start as u32, end: self.at as u32 })
    }
}

impl Quote {
    /// The length of the closing quote, if `rest` starts with one.
    fn closing(self, rest: &str) -> Option<usize> {
        let is_double = |c| c == '"' || self.curly && is_curly_double(c);
        if self.long {
            return three(rest, is_double);
        }
        let mut chars = rest.chars();
        let first = chars.next()?;
        let closes = match (self.double, self.curly) {
            (true, _) => is_double(first),
            (false, false) => first == '\'',
            (false, true) => "'‘’".contains(first) && !chars.next().is_some_and(continues_name),
        };
        closes.then_some(first.len_utf8())
    }
}

/// Spaces of any width, and the invisible characters that web pages leave behind.
pub(super) fn is_space(c: char) -> bool {
    c != '\n' && c.is_whitespace() || matches!(c, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{FEFF}')
}

pub(super) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '‘' | '’') || is_curly_double(c)
}

fn is_curly_double(c: char) -> bool {
    matches!(c, '“' | '”' | '„')
}

/// The length of the first three characters, if all of them pass the test.
fn three(text: &str, test: impl Fn(char) -> bool) -> Option<usize> {
    let mut chars = text.chars();
    (0..3).map(|_| chars.next().filter(|&c| test(c)).map(char::len_utf8)).sum()
}
