//! Parses a file statement by statement, so that one fault hides no other.

use std::ops::Range;

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};

use super::ast::{Expr, Name, Stmt, StmtKind};
use super::build::Builder;
use super::decode::{LARGEST_FILE, too_large};
use super::grammar::{Grammar, Pair, Pairs, Rule};
use super::layout::{Layout, goes_on_after};
use super::scan::{Kind, is_quote};
use super::{brackets, explain, limits};
use crate::diagnostic::{Fallible, Fault, FileId, Span};

/// Past this many errors nobody is reading, so the rest of the file is left alone.
const MOST_ERRORS: usize = 200;

#[derive(Debug, Default)]
pub(crate) struct Parsed {
    pub statements: Vec<Stmt>,
    /// Errors and warnings. A statement with an error has become [`StmtKind::Broken`].
    pub faults: Vec<Fault>,
}

pub(crate) fn parse(file: FileId, text: &str) -> Parsed {
    // A byte of Windows-1252 may have become three.
    let fits = if text.len() > 3 * LARGEST_FILE {
        Err(too_large())
    } else {
        limits::check_size(file, text)
    };
    match fits {
        Ok(()) => parse_at(text, Span::new(file, 0, text.len())),
        Err(fault) => Parsed { statements: Vec::new(), faults: vec![*fault] },
    }
}

/// Parses the statements in one span of a text. Their spans count from the start of the text.
pub(crate) fn parse_at(text: &str, span: Span) -> Parsed {
    let text = text.get(..span.end as usize).unwrap_or(text);
    let layout = Layout::new(span.file, text, span.start as usize);
    let mut parsed = Parsed::default();
    let (mut next, mut errors) = (0, 0);
    while let Some(first) = layout.statement_from(next).filter(|_| errors < MOST_ERRORS) {
        next = layout.statement_end(first);
        let is_open = !layout.brackets.troubles_in(first..next).is_empty();
        if is_open {
            next = layout.recover(first..next, true);
        }
        match read(&layout, first..next, Rule::top_statement, |b, pair| b.statement(pair, true)) {
            Ok((statement, faults)) => {
                let is_sound = !faults.iter().any(Fault::is_error);
                parsed.statements.push(if is_sound {
                    statement
                } else {
                    broken(&layout, first..next)
                });
                errors += usize::from(!is_sound);
                parsed.faults.extend(faults);
            }
            Err(fault) => {
                next = layout.recover(first..next, is_open);
                parsed.statements.push(broken(&layout, first..next));
                parsed.faults.push(*fault);
                errors += 1;
            }
        }
    }
    parsed
}

/// Parses a text that is one expression. Warnings are dropped.
pub(crate) fn parse_expression(file: FileId, text: &str) -> Fallible<Expr> {
    let layout = Layout::new(file, text, 0);
    let first = layout.code_from(0).unwrap_or(0);
    let end = layout.code_before(layout.tokens.len()).map_or(0, |last| last + 1);
    let (expr, faults) = read(&layout, first..end, Rule::top_expression, |b, pair| b.expr(pair))?;
    faults.into_iter().find(Fault::is_error).map_or(Ok(expr), |fault| Err(Box::new(fault)))
}

/// Whether more lines could complete the text, so that the REPL should wait for them.
pub(crate) fn is_incomplete(text: &str) -> bool {
    let layout = Layout::new(FileId::default(), text, 0);
    if let Some(cut) = layout.cuts.first() {
        return cut.end == text.len() && text[cut.quote.clone()].chars().count() == 3;
    }
    let troubles = &layout.brackets.troubles;
    if let Some(&first) = troubles.first() {
        // A bracket that a closer has passed over can no longer be closed.
        let is_passed = (first..layout.tokens.len())
            .any(|index| layout.brackets.partner(index).is_some_and(|partner| partner < first));
        return !is_passed && troubles.iter().all(|&index| layout.kind(index) == Some(Kind::Open));
    }
    match layout.tokens.iter().rfind(|token| !matches!(token.kind, Kind::Newline | Kind::Comment)) {
        Some(last) if last.kind == Kind::Doc => layout.starts_line(layout.index_at(last.start())),
        Some(&last) => {
            let is_habit = text[..last.end()].ends_with("++") || text[..last.end()].ends_with("--");
            goes_on_after(text, last) && !is_habit
        }
        None => false,
    }
}

/// Parses some tokens by one rule of the grammar, and builds what it matched.
fn read<T>(
    layout: &Layout,
    range: Range<usize>,
    rule: Rule,
    build: impl FnOnce(&mut Builder, Pair) -> Fallible<T>,
) -> Fallible<(T, Vec<Fault>)> {
    let mut builder = Builder::new(layout, layout.offset(range.start));
    let built = with_pairs(layout, range, rule, |mut pairs| {
        let pair = builder.next(&mut pairs)?;
        build(&mut builder, pair)
    })??;
    Ok((built, builder.faults))
}

/// Parses some tokens by one rule of the grammar. The pairs count from the first token.
pub(super) fn with_pairs<T>(
    layout: &Layout,
    range: Range<usize>,
    rule: Rule,
    visit: impl FnOnce(Pairs) -> T,
) -> Fallible<T> {
    if let Some(fault) = brackets::fault(layout, range.clone()) {
        return Err(explain::hiding_bracket(layout, range).unwrap_or(fault));
    }
    limits::check(layout, range.clone())?;
    let clean = layout.clean(range.clone());
    Grammar::parse(rule, &clean).map(visit).map_err(|refusal| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = refusal.location;
        match refusal.variant {
            ErrorVariant::ParsingError { positives, .. } => {
                explain::refusal(layout, range.clone(), layout.offset(range.start) + at, &positives)
            }
            // The only other way to fail is to run out of stack.
            ErrorVariant::CustomError { .. } => limits::too_deep().at(layout.span(range.start)),
        }
    })
}

/// Stands in for a statement with an error, so that its names are not reported as unknown too.
fn broken(layout: &Layout, range: Range<usize>) -> Stmt {
    let name = |index| Name { text: layout.word(index).into(), span: layout.span(index) };
    let is_name = |&index: &usize| layout.kind(index) == Some(Kind::Name);
    let mut names = Vec::new();
    let mut index = range.start;
    while index < range.end {
        let word = layout.word(index);
        let starts = index == range.start || layout.starts_line(index) || word == "as";
        let is_word = matches!(layout.kind(index), Some(Kind::Name | Kind::Keyword));
        let declares = !matches!(word, "if" | "while" | "match" | "for" | "extend" | "assert");
        if starts && is_word && declares && is_name(&(index + 1)) {
            names.push(name(index + 1));
        }
        if word == "world" && layout.kind(index + 1) == Some(Kind::Text) {
            let quoted = name(index + 1);
            names.push(Name { text: quoted.text.trim_matches(is_quote).into(), ..quoted });
        }
        if word == "scale" && index == range.start {
            names.extend((index + 2..range.end).filter(is_name).map(name));
        }
        if word == "let" && layout.word(index + 1) == "[" {
            let pattern =
                (index + 2..range.end).take_while(|&at| !matches!(layout.word(at), "=" | "let"));
            names.extend(pattern.filter(is_name).map(name));
        }
        index = layout.brackets.partner(index).unwrap_or(index).max(index) + 1;
    }
    let span = layout.span(range.start).to(layout.span(range.end - 1));
    Stmt { kind: StmtKind::Broken(names), span, doc: layout.doc_above(span.start as usize) }
}
