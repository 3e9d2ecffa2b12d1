//! Turns the grammar's pairs into the tree, and reports the faults that only show then.

mod declaration;
mod dice;
mod expr;
mod habits;
mod number;
mod statement;
mod text;

pub(crate) use number::dice_for;

use super::ast::{Name, Path};
use super::grammar::{Pair, Pairs, Rule};
use super::layout::Layout;
use crate::diagnostic::{Fallible, Fault, Span, error};

/// More than this many in one statement would never be shown.
const MOST_FAULTS: usize = 100;

pub(super) struct Builder<'a> {
    layout: &'a Layout<'a>,
    /// Where in the file the parsed text starts.
    start: usize,
    /// How tall the tree may be above what is being built.
    depth: usize,
    /// Faults that building can go on after.
    pub faults: Vec<Fault>,
}

/// Takes the next pair if it matched `rule`.
fn take<'a>(pairs: &mut Pairs<'a>, rule: Rule) -> Option<Pair<'a>> {
    if pairs.peek()?.as_rule() == rule { pairs.next() } else { None }
}

impl<'a> Builder<'a> {
    pub fn new(layout: &'a Layout<'a>, start: usize) -> Builder<'a> {
        Builder { layout, start, depth: 0, faults: Vec::new() }
    }

    /// The next pair, which the grammar promises.
    pub fn next<'p>(&self, pairs: &mut Pairs<'p>) -> Fallible<Pair<'p>> {
        pairs.next().ok_or_else(|| self.unreadable())
    }

    /// For a pair that the grammar never makes.
    fn unreadable(&self) -> Box<Fault> {
        error("syntax", "This statement cannot be read.").at(Span::new(
            self.layout.file,
            self.start,
            self.start,
        ))
    }

    /// A rule that ends in something optional also matches the spaces after it; its span does not.
    fn span(&self, pair: &Pair) -> Span {
        let start = self.start + pair.as_span().start();
        Span::new(self.layout.file, start, start + pair.as_str().trim_end_matches(' ').len())
    }

    fn source(&self, span: Span) -> &'a str {
        self.layout.text.get(span.range()).unwrap_or_default()
    }

    /// The code at `span` for use in a message, or `otherwise` if it is too long for one.
    fn quoted(&self, span: Span, otherwise: &'a str) -> &'a str {
        Some(self.source(span))
            .filter(|code| code.len() <= 40 && !code.contains('\n'))
            .unwrap_or(otherwise)
    }

    fn report(&mut self, fault: Box<Fault>) {
        let is_first_error =
            || fault.is_error() && !self.faults.last().is_some_and(Fault::is_error);
        if self.faults.len() < MOST_FAULTS || is_first_error() {
            self.faults.push(*fault);
        }
    }

    /// A bare or a quoted name.
    fn name(&mut self, pair: Pair) -> Fallible<Name> {
        let span = self.span(&pair);
        let text = match pair.as_rule() {
            Rule::quoted_name => self.plain_text(self.next(&mut pair.into_inner())?)?,
            Rule::text => self.plain_text(pair)?,
            _ => pair.as_str().into(),
        };
        Ok(Name { text, span })
    }

    fn next_name(&mut self, pairs: &mut Pairs) -> Fallible<Name> {
        self.name(self.next(pairs)?)
    }

    fn path(&mut self, pair: Pair) -> Fallible<Path> {
        pair.into_inner().map(|name| self.name(name)).collect()
    }
}
