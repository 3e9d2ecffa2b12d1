//! Says why the grammar refused a statement, in its author's terms.
//!
//! The grammar tells where it stopped and what it wanted there. Each topic looks at the tokens
//! around that spot for a slip that it knows; failing that, `wanted` says what is missing.

mod forms;
mod marks;
mod names;
mod numbers;
mod spoken;
mod wanted;
mod words;

use std::ops::Range;

use super::grammar::Rule;
use super::layout::Layout;
use super::scan::Kind;
use crate::diagnostic::{Fault, Span, error};

pub(super) use marks::hiding_bracket;
pub(crate) use names::quoted_declaration;
pub(super) use spoken::{modified, rolled_twice, split_count};

type Found = Option<Box<Fault>>;

pub(super) fn refusal(
    layout: &Layout,
    statement: Range<usize>,
    at: usize,
    wanted: &[Rule],
) -> Box<Fault> {
    let spot = Spot::new(layout, statement, at, wanted);
    let topics = [
        words::foreign_start,
        spoken::slip,
        numbers::slip,
        marks::slip,
        words::slip,
        names::slip,
        forms::slip,
    ];
    topics.iter().find_map(|topic| topic(&spot)).unwrap_or_else(|| wanted::missing(&spot))
}

/// Where parsing stopped. Its methods take a distance in tokens from there, on the same line or a
/// continued one: 0 is the token that was refused, and -1 the last that was accepted.
struct Spot<'a> {
    layout: &'a Layout<'a>,
    statement: Range<usize>,
    wanted: &'a [Rule],
    /// The tokens of code from the start of the innermost item (a statement, field, row or
    /// argument) to the end of its line.
    tokens: Vec<usize>,
    /// How many of them were accepted.
    accepted: usize,
    /// The bracket around the item.
    opener: Option<usize>,
}

impl<'a> Spot<'a> {
    fn new(layout: &'a Layout, statement: Range<usize>, at: usize, wanted: &'a [Rule]) -> Spot<'a> {
        let here = layout.tokens.partition_point(|token| token.end() <= at).min(statement.end);
        let is_code = |&index: &usize| !layout.tokens[index].is_trivia();
        let opener = layout.opener_of(here, statement.start);
        let is_braced = opener.is_none_or(|opener| layout.word(opener) == "{");
        let is_break = |last: usize, next: usize| {
            is_braced && last + 1 < next && is_code(&next) && !layout.joins(last, next)
        };
        let mut start = here;
        while let Some(last) = layout.code_before(start).filter(|&last| last >= statement.start) {
            let is_first = start == here && here == statement.end;
            if Some(last) == opener
                || matches!(layout.word(last), "," | ";")
                || !is_first && is_break(last, start)
            {
                break;
            }
            start = layout.brackets.partner(last).unwrap_or(last).min(last);
        }
        let mut tokens: Vec<usize> = (start..here).filter(is_code).collect();
        let accepted = tokens.len();
        tokens.extend((here..statement.end).take_while(is_code));
        Spot { layout, statement, wanted, tokens, accepted, opener }
    }

    fn index(&self, distance: isize) -> Option<usize> {
        self.tokens.get(self.accepted.checked_add_signed(distance)?).copied()
    }

    /// The distance of the item's first token.
    fn first(&self) -> isize {
        -(self.accepted as isize)
    }

    /// The distance of the last token on the line.
    fn last(&self) -> isize {
        self.first() + self.tokens.len() as isize - 1
    }

    fn word(&self, distance: isize) -> &'a str {
        self.index(distance).map_or("", |index| self.layout.word(index))
    }

    /// The words of the item, counted from its start.
    fn head(&self, position: isize) -> &'a str {
        self.word(self.first() + position)
    }

    fn is(&self, distance: isize, kind: Kind) -> bool {
        self.index(distance).and_then(|index| self.layout.kind(index)) == Some(kind)
    }

    fn is_word(&self, distance: isize) -> bool {
        self.is(distance, Kind::Name) || self.is(distance, Kind::Keyword)
    }

    fn starts_value(&self, distance: isize) -> bool {
        [Kind::Name, Kind::Number, Kind::Dice, Kind::Text, Kind::Open]
            .iter()
            .any(|&kind| self.is(distance, kind))
            || matches!(self.word(distance), "true" | "false" | "none" | "if" | "match" | "fn")
    }

    fn ends_value(&self, distance: isize) -> bool {
        [Kind::Name, Kind::Number, Kind::Dice, Kind::Text, Kind::Close]
            .iter()
            .any(|&kind| self.is(distance, kind))
            || matches!(self.word(distance), "true" | "false" | "none")
    }

    /// Whether the line or the bracket ends where parsing stopped.
    fn is_at_end(&self) -> bool {
        self.index(0).is_none()
            || self.is(0, Kind::Close)
            || self.is(0, Kind::HoleClose)
            || self.word(0) == ";"
    }

    /// Whether no space stands before this token.
    fn is_glued(&self, distance: isize) -> bool {
        let both = self.index(distance - 1).zip(self.index(distance));
        both.is_some_and(|(before, index)| {
            self.layout.tokens[before].end() == self.layout.offset(index)
        })
    }

    /// The word just before the item: a comma, a bracket, or the end of the line before.
    fn before_item(&self) -> Option<usize> {
        let start = self.tokens.first().copied().unwrap_or(self.statement.end);
        self.layout.code_before(start).filter(|&index| index >= self.statement.start)
    }

    fn bracket(&self) -> &'a str {
        self.opener.map_or("", |opener| self.layout.word(opener))
    }

    /// The first distance from `from` on at which the line has this word.
    fn find(&self, from: isize, word: &str) -> Option<isize> {
        (from..=self.last()).find(|&distance| self.word(distance) == word)
    }

    fn wants(&self, rule: Rule) -> bool {
        self.wanted.contains(&rule)
    }

    fn wants_block(&self) -> bool {
        self.wants(Rule::want_block) || self.wants(Rule::block)
    }

    fn wants_value(&self) -> bool {
        self.wants(Rule::want_value) || self.wants(Rule::expr)
    }

    /// A token's span. Past the end of the line, that of the last token.
    fn span(&self, distance: isize) -> Span {
        let index = self.index(distance).or(self.tokens.last().copied()).or(self.before_item());
        self.layout.span(index.unwrap_or(self.statement.start))
    }

    fn spans(&self, from: isize, to: isize) -> Span {
        self.span(from).to(self.span(to.max(from)))
    }

    /// The empty span just after a token.
    fn after(&self, distance: isize) -> Span {
        let span = self.span(distance);
        Span { start: span.end, ..span }
    }

    fn source(&self, from: isize, to: isize) -> &'a str {
        self.layout.text.get(self.spans(from, to).range()).unwrap_or_default()
    }

    /// Some tokens for use in a message, or an ellipsis if they would not fit in one.
    fn shown(&self, from: isize, to: isize) -> &'a str {
        let code = self.source(from, to);
        let fits =
            from <= to && code.len() <= 40 && !code.contains(|c: char| c.is_control() || c == '`');
        if fits { code } else { "…" }
    }

    fn fault(&self, code: &'static str, distance: isize, message: impl Into<String>) -> Box<Fault> {
        error(code, message).at(self.span(distance))
    }

    /// A fault that is mended by writing `mended` in place of some tokens.
    fn rewrite(
        &self,
        code: &'static str,
        (from, to): (isize, isize),
        message: impl Into<String>,
        mended: &str,
    ) -> Box<Fault> {
        let span = self.spans(from, to);
        let shown = if mended.len() <= 80 && !mended.contains('\n') { mended } else { "…" };
        error(code, message).at(span).help(format!("Write `{shown}` instead.")).fix(span, mended)
    }
}
