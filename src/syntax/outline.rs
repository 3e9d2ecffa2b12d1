//! Lists the top-level statements of a valid file without parsing them.

use std::ops::Range;

use super::ast::{Name, Stmt, StmtKind, UseTarget};
use super::layout::Layout;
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
    let layout = Layout::outermost(file, text);
    layout.statements().map(|statement| heading(&layout, statement)).collect()
}

fn heading<'a>(layout: &Layout<'a>, statement: Range<usize>) -> Heading<'a> {
    let (first, mut last) = (statement.start, statement.start);
    while last + 2 < statement.end && layout.word(last + 1) == "." {
        last += 2;
    }
    let is_word = matches!(layout.kind(first), Some(Kind::Name | Kind::Keyword));
    let word =
        if is_word { &layout.text[layout.span(first).to(layout.span(last)).range()] } else { "" };
    let name = match layout.kind(last + 1).filter(|_| is_word && last + 1 < statement.end) {
        Some(Kind::Name) => layout.word(last + 1),
        Some(Kind::Text) => {
            let inside = layout.word(last + 1).strip_prefix(is_quote).unwrap_or_default();
            inside.strip_suffix(is_quote).unwrap_or(inside)
        }
        _ => "",
    };
    let start = layout.doc_lines(first).last().unwrap_or(first);
    Heading { word, name, span: layout.span(start).to(layout.span(statement.end - 1)) }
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
