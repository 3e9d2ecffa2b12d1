//! Lists the top-level statements of a valid file without parsing them.

use super::ast::{Name, Stmt, StmtKind, UseTarget};
use super::layout::{goes_on_after, goes_on_before};
use super::scan::{Kind, Scanner, Token, is_quote};
use crate::diagnostic::{FileId, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Heading<'a> {
    /// The statement's first word, or the whole of `t.talent`.
    pub word: &'a str,
    /// The name or text after the first word, without its quotes but otherwise as written.
    pub name: &'a str,
    /// The whole statement, from its `##` lines on.
    pub span: Span,
}

impl Heading<'_> {
    /// The statement, if it is a `use`. A library has hundreds, and parsing them slows every start.
    pub fn as_use(&self, text: &str) -> Option<Stmt> {
        if self.word != "use" {
            return None;
        }
        let name = |written: &str, token: Token| Name {
            text: written.into(),
            span: Span::new(self.span.file, token.start(), token.end()),
        };
        let scanner = Scanner::new(text.get(..self.span.end as usize)?, self.span.start as usize);
        let mut tokens = scanner.filter(|token| !token.is_trivia());
        let target = match tokens.nth(1)? {
            token if token.kind == Kind::Text => UseTarget::File(name(self.name, token)),
            token => UseTarget::Library(name(self.name, token)),
        };
        let alias = tokens.nth(1).map(|token| name(token.text(text), token));
        Some(Stmt { kind: StmtKind::Use { target, alias }, span: self.span, doc: String::new() })
    }
}

/// One heading for each top-level statement of a file that is known to be valid.
pub(crate) fn outline(file: FileId, text: &str) -> Vec<Heading<'_>> {
    let mut headings = Vec::new();
    let mut tokens = Outermost { text, scanner: Scanner::new(text, 0) };
    let mut statement: Vec<Token> = Vec::new();
    let (mut doc, mut start, mut before) = (None, 0, Kind::Newline);
    let mut line_ended = false;
    loop {
        let token = tokens.next();
        match token.map(|token| (token.kind, token)) {
            Some((Kind::Newline, _)) => {
                doc = doc.filter(|_| before != Kind::Newline);
                line_ended = true;
            }
            Some((Kind::Doc, token)) if before == Kind::Newline => {
                doc.get_or_insert(token.start());
            }
            Some((Kind::Doc | Kind::Comment, _)) => {}
            _ => {
                let code = token.filter(|token| token.text(text) != ";");
                if let Some(&last) = statement.last() {
                    let goes_on = |next| goes_on_after(text, last) || goes_on_before(text, next);
                    if code.is_none_or(|next| line_ended && !goes_on(next)) {
                        headings.push(heading(
                            text,
                            &statement,
                            Span::new(file, start, last.end()),
                        ));
                        statement.clear();
                    }
                }
                let Some(token) = token else { return headings };
                if statement.is_empty() {
                    start = doc.unwrap_or(token.start());
                }
                statement.extend(code);
                (doc, line_ended) = (None, false);
            }
        }
        before = token.map_or(before, |token| token.kind);
    }
}

fn heading<'a>(text: &'a str, statement: &[Token], span: Span) -> Heading<'a> {
    let mut last = 0;
    while statement.get(last + 2).is_some() && statement[last + 1].text(text) == "." {
        last += 2;
    }
    let is_word = matches!(statement[0].kind, Kind::Name | Kind::Keyword);
    let word = if is_word { &text[statement[0].start()..statement[last].end()] } else { "" };
    let name = match statement.get(last + 1).filter(|_| is_word) {
        Some(token) if token.kind == Kind::Name => token.text(text),
        Some(token) if token.kind == Kind::Text => {
            let inside = token.text(text).strip_prefix(is_quote).unwrap_or_default();
            inside.strip_suffix(is_quote).unwrap_or(inside)
        }
        _ => "",
    };
    Heading { word, name, span }
}

/// The tokens outside all brackets. A whole bracketed group is one of them.
struct Outermost<'a> {
    text: &'a str,
    scanner: Scanner<'a>,
}

impl Outermost<'_> {
    fn next(&mut self) -> Option<Token> {
        let token = self.scanner.next()?;
        if token.kind != Kind::Open {
            return Some(token);
        }
        self.scanner.jump_to(closing_bracket(self.text, token.end()));
        Some(token.to(self.scanner.next()?))
    }
}

/// The bytes that matter inside brackets. 0xE2 starts a curly quote, among others.
const MATTERS: [bool; 256] = {
    let mut table = [false; 256];
    let bytes = b"([{}])#\"'\xE2";
    let mut index = 0;
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};

fn closing_bracket(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    let mut depth = 0usize;
    while let Some(step) = bytes[at..].iter().position(|&byte| MATTERS[usize::from(byte)]) {
        at += step;
        match bytes[at] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 0 => return at,
            b')' | b']' | b'}' => depth -= 1,
            b'#' => at += text[at..].find('\n').unwrap_or(text.len() - at) - 1,
            _ if text[at..].starts_with(is_quote) => at = end_of_text(text, at) - 1,
            _ => {}
        }
        at += 1;
    }
    text.len()
}

fn end_of_text(text: &str, start: usize) -> usize {
    let mut scanner = Scanner::new(text, start);
    while let Some(token) = scanner.next() {
        if scanner.is_outermost() {
            return token.end();
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_use_reads_as_the_parser_reads_it() {
        let text =
            "use toad\nuse tft as t # short\n## Why.\nuse \"../a b.toad\" as _a; use 'c.toad'\nf()";
        let (file, shown) = (FileId(3), |stmt: &Stmt| format!("{:?}", stmt.kind));
        let uses = outline(file, text).into_iter().filter_map(|heading| heading.as_use(text));
        let parsed = crate::syntax::parse(file, text).statements;
        assert_eq!(
            uses.map(|stmt| shown(&stmt)).collect::<Vec<_>>(),
            parsed[..4].iter().map(shown).collect::<Vec<_>>()
        );
    }
}
